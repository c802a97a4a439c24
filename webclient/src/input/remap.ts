// The sheet on which a player gives a game's keys other keys and buttons.

import { Key } from "../gen/play.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet, refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import type { Bindings, Control } from "./bindings.ts";
import { connectedPad } from "./gamepad.ts";
import { DIAL_KEYS, PHONE_KEYS } from "./keys.ts";

const PAD_NAMES = "A B X Y LB RB LT RT Back Start L3 R3 ↑ ↓ ← →".split(" ");
const ARROW_SIGNS = new Map(
  Object.entries({ ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" }),
);
// The page needs the first two, and the game never sees a key that is pressed with one of the others.
const RESERVED = /^(Escape|Tab|Control.*|Alt.*|Meta.*|)$/;

export class Remapper {
  private readonly list = el("div", { class: "bindings" });
  private readonly outcome = new Outcome();
  private readonly reset = button(
    { class: "secondary", name: "reset" },
    () => this.store(() => this.bindings.reset()),
    words().remap.reset,
  );
  /** The key that waits for a press. */
  private waiting?: Key;
  private padFrame = 0;

  constructor(
    private readonly scope: Scope,
    private readonly bindings: Bindings,
  ) {}

  open(): void {
    const text = words().remap;
    this.draw();
    const hint = el("p", { class: "hint" }, text.hint);
    openSheet(this.scope, "remap", text.title, hint, this.list, this.outcome.element, this.reset);
    // Ahead of the dialog, which has its own uses for Escape and the arrows.
    const keyDown = (event: KeyboardEvent) => this.keyDown(event);
    window.addEventListener("keydown", keyDown, true);
    this.scope.defer(() => window.removeEventListener("keydown", keyDown, true));
  }

  private draw(focused?: Key): void {
    const all = [...this.bindings.all()];
    const rows = PHONE_KEYS.map((key) => {
      const waiting = key === this.waiting;
      const controls = all.filter(([, its]) => its === key).map(([control]) => keycap(control));
      return button(
        { class: "row", value: key, "aria-pressed": `${waiting}` },
        () => this.waitFor(waiting ? undefined : key),
        el("b", {}, nameOf(key)),
        waiting ? el("span", {}, words().remap.press) : el("span", {}, ...controls),
      );
    });
    refill(this.list, ...rows);
    rows.find((row) => row.value === focused)?.focus({ preventScroll: true });
    this.reset.hidden = this.bindings.changes.size === 0;
  }

  private waitFor(key: Key | undefined): void {
    const focused = key ?? this.waiting;
    this.waiting = key;
    this.draw(focused);
    cancelAnimationFrame(this.padFrame);
    this.watchPad(pressedButtons());
  }

  private keyDown(event: KeyboardEvent): void {
    if (!this.waiting || !this.list.isConnected) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (RESERVED.test(event.code)) this.waitFor(undefined);
    else this.take(event.code, this.waiting);
  }

  private watchPad(before: Control[]): void {
    if (!this.waiting || !this.list.isConnected) return;
    const pressed = pressedButtons();
    const fresh = pressed.find((control) => !before.includes(control));
    if (fresh) this.take(fresh, this.waiting);
    else this.padFrame = requestAnimationFrame(() => this.watchPad(pressed));
  }

  private take(control: Control, key: Key): void {
    this.waitFor(undefined);
    this.store(() => this.bindings.bind(control, key), key);
  }

  /** Unlike most requests these may overlap: a quick player is at the next key before the last is stored. */
  private store(change: () => Promise<void>, key?: Key): void {
    this.outcome.say("");
    change().then(
      () => (this.list.isConnected ? this.draw(this.waiting ?? key ?? Key.KEY_UP) : undefined),
      (error) => this.outcome.fail(error),
    );
  }
}

function pressedButtons(): Control[] {
  return connectedPad()?.buttons.flatMap(({ pressed }, index) => (pressed ? `Pad${index}` : [])) ?? [];
}

function nameOf(key: Key): string {
  const { up, down, left, right, select, softLeft, softRight } = words().keys;
  const dial = DIAL_KEYS.map(({ label }) => label);
  return [up, down, left, right, select, softLeft, softRight, ...dial][PHONE_KEYS.indexOf(key)];
}

export function keycap(control: Control): HTMLElement {
  const index = /^Pad(\d+)$/.exec(control)?.[1];
  if (index) return el("kbd", { class: "pad" }, PAD_NAMES[Number(index)] ?? index);
  const name = ARROW_SIGNS.get(control) ?? control.replace(/^(Key|Digit)/, "").replace("Numpad", "Num ");
  return el("kbd", {}, name);
}
