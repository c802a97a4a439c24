// What every set of keys on the screen has in common.

import type { Key } from "../gen/play.ts";
import { type Child, el } from "../ui/dom.ts";
import type { Bindings } from "./bindings.ts";
import type { HeldKeys } from "./held.ts";
import { keycap, nameOf } from "./names.ts";
import type { Pointers, Stroke } from "./pointers.ts";
import { isPad } from "./schemes.ts";

const ASSISTED_PRESS_MS = 120;

export abstract class KeyGroups {
  /** Groups of keys, which the layout places. */
  abstract readonly groups: HTMLElement[];
  protected readonly buttons = new Map<Element, Key>();

  constructor(
    private readonly held: HeldKeys,
    protected readonly pointers: Pointers,
  ) {}

  show(key: Key, down: boolean): void {
    for (const [button, its] of this.buttons) if (its === key) button.classList.toggle("down", down);
  }

  /** Marks the keys that have turbo, and names the keyboard's key on each for which nobody could guess it. */
  hint(bindings: Bindings): void {
    for (const [button, key] of this.buttons) {
      button.classList.toggle("turbo", bindings.hasTurbo(key));
      if (!button.matches(".hinted .key")) continue;
      const [control] =
        [...bindings.changes, ...bindings.all()].find(([code, its]) => its === key && !isPad(code)) ?? [];
      button.querySelector("kbd")?.remove();
      if (control) button.firstElementChild?.append(keycap(control));
    }
  }

  protected single(place: string, key: Key, face: Child): HTMLElement {
    const group = el("div", { class: place }, this.button(key, face));
    this.pointers.watch(group, (event) => this.stroke(event, () => [key]));
    return group;
  }

  protected stroke(
    landing: PointerEvent,
    keysAt: (event: PointerEvent, held: readonly Key[]) => readonly Key[],
  ): Stroke {
    const source = `pointer ${landing.pointerId}`;
    const move = (event: PointerEvent) => this.held.hold(source, ...keysAt(event, this.held.heldBy(source)));
    move(landing);
    return { move, end: () => this.held.hold(source) };
  }

  protected button(key: Key, ...face: Child[]): HTMLElement {
    const button = el(
      "button",
      { class: "key", type: "button", tabindex: "-1", "aria-label": nameOf(key), "data-key": key },
      el("span", { class: "cap", "aria-hidden": "true" }, ...face),
    );
    button.addEventListener("click", (event) => {
      // A screen reader clicks with no pointer.
      if (event.detail > 0) return;
      this.held.hold(`click ${key}`, key);
      setTimeout(() => this.held.hold(`click ${key}`), ASSISTED_PRESS_MS);
    });
    this.buttons.set(button, key);
    return button;
  }
}

/** Where a pointer is from an element's centre, in widths of the element. */
export function offset(event: PointerEvent, element: Element): [x: number, y: number] {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left - width / 2) / width, (event.clientY - top - height / 2) / width];
}
