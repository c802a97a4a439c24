// The sheet on which a player gives a game's keys other keys and buttons.

import { Key } from "../gen/play.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet, refill } from "../ui/sheet.ts";
import { lazyWords } from "../words/lazy.ts";
import { words } from "../words/words.ts";
import type { Bindings } from "./bindings.ts";
import { PAD_EVENT, type PadEvent } from "./gamepad.ts";
import { keycap, nameOf } from "./names.ts";
import { type Control, isPad } from "./schemes.ts";

// The page needs the first two, and the game never sees a key that is pressed with one of the others.
const RESERVED = /^(Escape|Tab|Control.*|Alt.*|Meta.*|)$/;

export class Remapper {
  private readonly list = el("div", { class: "bindings" });
  private readonly outcome = new Outcome();
  private readonly reset = button(
    { class: "secondary", name: "reset" },
    () => this.store(() => this.bindings.reset()),
    lazyWords().remap.reset,
  );
  /** The key that waits for a press. */
  private waiting?: Key;

  constructor(
    private readonly scope: Scope,
    private readonly bindings: Bindings,
  ) {}

  open(): void {
    const text = lazyWords().remap;
    this.draw();
    const hint = el("p", { class: "hint" }, text.hint);
    const help = el("p", { class: "hint" }, text.help);
    openSheet(
      this.scope,
      "remap",
      words().remap.title,
      hint,
      this.outcome.element,
      this.list,
      help,
      this.reset,
    );
    // Ahead of the dialog, which has its own uses for Escape, the arrows and a pad's buttons.
    this.scope.on(window, "keydown", (event: KeyboardEvent) => this.keyDown(event), true);
    this.scope.on(window, PAD_EVENT, (event: PadEvent) => this.padRead(event), true);
  }

  private draw(focused?: Key): void {
    const all = [...this.bindings.all()];
    const rows = this.bindings.scheme.keys.map((key) => {
      const waiting = key === this.waiting;
      const controls = all.filter(([, its]) => its === key).map(([control]) => control);
      const lack = controls.every(isPad) && el("em", {}, lazyWords().remap.noKey);
      return button(
        { class: "row", value: key, "aria-pressed": `${waiting}` },
        () => this.waitFor(waiting ? undefined : key),
        el("b", {}, nameOf(key)),
        waiting ? el("span", {}, lazyWords().remap.press) : el("span", {}, lack, ...controls.map(keycap)),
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
  }

  private keyDown(event: KeyboardEvent): void {
    if (!this.waiting || !this.list.isConnected) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (RESERVED.test(event.code)) this.waitFor(undefined);
    else this.take(event.code, this.waiting);
  }

  private padRead(event: PadEvent): void {
    const [control] = event.detail.fresh;
    if (!control || !this.waiting || !this.list.isConnected) return;
    event.preventDefault();
    event.stopPropagation();
    this.take(control, this.waiting);
  }

  private take(control: Control, key: Key): void {
    const stranded = this.bindings.strandedBy(control, key);
    this.waitFor(undefined);
    this.store(
      () => this.bindings.bind(control, key),
      key,
      stranded && (() => this.pointOut(stranded, control)),
    );
  }

  /** A gamepad has too few buttons for every key. A keyboard has not, so there the key waits for another at once. */
  private pointOut(stranded: Key, lost: Control): void {
    const text = lazyWords().remap;
    const tell = isPad(lost) ? text.noButtonLeft : text.noKeyLeft;
    if (!isPad(lost) && !this.waiting) this.waitFor(stranded);
    this.list.querySelector(`[value=${stranded}]`)?.scrollIntoView({ block: "center" });
    this.outcome.say(tell(nameOf(stranded)), true);
  }

  /** Unlike most requests these may overlap: a quick player is at the next key before the last is stored. */
  private store(change: () => Promise<void>, key?: Key, stored?: () => void): void {
    this.outcome.say("");
    change().then(
      () => {
        if (!this.list.isConnected) return;
        this.draw(this.waiting ?? key ?? Key.KEY_UP);
        stored?.();
      },
      (error) => this.outcome.fail(error),
    );
  }
}
