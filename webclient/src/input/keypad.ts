// The keys of a feature phone, on the screen.

import { Key } from "../gen/play.ts";
import { el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { words } from "../words/words.ts";
import type { Bindings } from "./bindings.ts";
import { direction } from "./direction.ts";
import type { HeldKeys } from "./held.ts";
import { DIAL_KEYS } from "./keys.ts";
import type { Pointers, Stroke } from "./pointers.ts";
import { keycap } from "./remap.ts";

// Shares of the direction pad's width, from its centre.
const SELECT_RADIUS = 0.18;
const SLIDE_DEAD_ZONE = 0.1;
const ASSISTED_PRESS_MS = 120;

export class Keypad {
  /** Groups of keys, which the layout places. */
  readonly groups: HTMLElement[];
  private readonly buttons = new Map<Element, Key>();

  constructor(
    private readonly held: HeldKeys,
    private readonly pointers: Pointers,
  ) {
    const names = words().keys;
    this.groups = [
      this.single("soft soft-left", Key.KEY_SOFT_LEFT, names.softLeft, icon("dash")),
      this.single("soft soft-right", Key.KEY_SOFT_RIGHT, names.softRight, icon("dash")),
      this.directionPad(),
      this.dialPad(),
      this.single("action", Key.KEY_SELECT, names.select, "OK"),
    ];
  }

  show(key: Key, down: boolean): void {
    for (const [button, its] of this.buttons) if (its === key) button.classList.toggle("down", down);
  }

  /** Names on each soft key the keyboard's key for it, which nobody could guess. */
  hint(bindings: Bindings): void {
    for (const [button, key] of this.buttons) {
      if (!button.matches(".soft .key")) continue;
      const [control] =
        [...bindings.changes, ...bindings.all()].find(
          ([code, its]) => its === key && !code.startsWith("Pad"),
        ) ?? [];
      button.querySelector("kbd")?.remove();
      if (control) button.firstElementChild?.append(keycap(control));
    }
  }

  private single(place: string, key: Key, name: string, ...face: (Node | string)[]): HTMLElement {
    const group = el("div", { class: place }, this.button(key, name, ...face));
    this.pointers.watch(group, (event) => this.stroke(event, () => key));
    return group;
  }

  private directionPad(): HTMLElement {
    const names = words().keys;
    const ring = el(
      "div",
      { class: "ring" },
      this.button(Key.KEY_UP, names.up, icon("up")),
      this.button(Key.KEY_LEFT, names.left, icon("left")),
      this.button(Key.KEY_RIGHT, names.right, icon("right")),
      this.button(Key.KEY_DOWN, names.down, icon("down")),
      this.button(Key.KEY_SELECT, names.select, "OK"),
    );
    const group = el("div", { class: "directions" }, ring);
    this.pointers.watch(group, (landing) => {
      const { left, top, width } = ring.getBoundingClientRect();
      const arrow = (event: PointerEvent, deadZone: number, held?: Key) =>
        direction((event.clientX - left) / width - 0.5, (event.clientY - top) / width - 0.5, deadZone, held);
      // Only landing on the centre selects: a thumb crosses it on the way from left to right.
      if (!arrow(landing, SELECT_RADIUS)) return this.stroke(landing, () => Key.KEY_SELECT);
      return this.stroke(landing, (event, held) => arrow(event, SLIDE_DEAD_ZONE, held));
    });
    return group;
  }

  private dialPad(): HTMLElement {
    const buttons = DIAL_KEYS.map(({ key, label, letters }) =>
      this.button(
        key,
        label,
        label === "*" ? icon("star") : label,
        letters && el("small", { "data-letters": letters }),
      ),
    );
    const group = el("div", { class: "dial" }, ...buttons);
    // Many games steer by 2, 4, 6 and 8, so a thumb may slide here too.
    const keyUnder = (event: PointerEvent, held?: Key) => {
      const button = document.elementFromPoint(event.clientX, event.clientY)?.closest(".dial .key");
      return button ? this.buttons.get(button) : held;
    };
    this.pointers.watch(group, (event) => this.stroke(event, keyUnder));
    return group;
  }

  private stroke(landing: PointerEvent, keyAt: (event: PointerEvent, held?: Key) => Key | undefined): Stroke {
    const source = `pointer ${landing.pointerId}`;
    const move = (event: PointerEvent) => this.held.hold(source, keyAt(event, this.held.heldBy(source)));
    move(landing);
    return { move, end: () => this.held.hold(source, undefined) };
  }

  private button(key: Key, name: string, ...face: (Node | string)[]): HTMLElement {
    const button = el(
      "button",
      { class: "key", type: "button", tabindex: "-1", "aria-label": name, "data-key": key },
      el("span", { class: "cap", "aria-hidden": "true" }, ...face),
    );
    button.addEventListener("click", (event) => {
      // A screen reader clicks with no pointer.
      if (event.detail > 0) return;
      this.held.hold(`click ${key}`, key);
      setTimeout(() => this.held.hold(`click ${key}`, undefined), ASSISTED_PRESS_MS);
    });
    this.buttons.set(button, key);
    return button;
  }
}
