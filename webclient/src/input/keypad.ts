// The keys of a feature phone, on the screen.

import { Key } from "../gen/play.ts";
import { el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { fourWays } from "./direction.ts";
import { KeyGroups, offset } from "./keygroups.ts";
import { DIAL_KEYS } from "./keys.ts";

// Shares of the direction pad's width, from its centre.
const SELECT_RADIUS = 0.18;
const SLIDE_DEAD_ZONE = 0.1;

export class Keypad extends KeyGroups {
  readonly groups = [
    this.single("soft soft-left hinted", Key.KEY_SOFT_LEFT, icon("dash")),
    this.single("soft soft-right hinted", Key.KEY_SOFT_RIGHT, icon("dash")),
    this.directionPad(),
    this.dialPad(),
    this.single("action", Key.KEY_SELECT, "OK"),
  ];

  private directionPad(): HTMLElement {
    const ring = el(
      "div",
      { class: "ring" },
      this.button(Key.KEY_UP, icon("up")),
      this.button(Key.KEY_LEFT, icon("left")),
      this.button(Key.KEY_RIGHT, icon("right")),
      this.button(Key.KEY_DOWN, icon("down")),
      this.button(Key.KEY_SELECT, "OK"),
    );
    const group = el("div", { class: "directions" }, ring);
    this.pointers.watch(group, (landing) => {
      // Only landing on the centre selects: a thumb crosses it on the way from left to right.
      const selects = Math.hypot(...offset(landing, ring)) < SELECT_RADIUS;
      return this.stroke(landing, (event, held) =>
        selects ? [Key.KEY_SELECT] : fourWays(...offset(event, ring), SLIDE_DEAD_ZONE, held),
      );
    });
    return group;
  }

  private dialPad(): HTMLElement {
    const buttons = DIAL_KEYS.map(({ key, label, letters }) =>
      this.button(
        key,
        label === "*" ? icon("star") : label,
        letters && el("small", { "data-letters": letters }),
      ),
    );
    const group = el("div", { class: "dial" }, ...buttons);
    // Many games steer by 2, 4, 6 and 8, so a thumb may slide here too.
    const keyUnder = (event: PointerEvent, held: readonly Key[]) => {
      const button = document.elementFromPoint(event.clientX, event.clientY)?.closest(".dial .key");
      const key = button && this.buttons.get(button);
      return key ? [key] : held;
    };
    this.pointers.watch(group, (event) => this.stroke(event, keyUnder));
    return group;
  }
}
