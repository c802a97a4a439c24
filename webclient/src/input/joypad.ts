// A console's pad, on the screen.

import { Key } from "../gen/play.ts";
import { el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { buttonsUnder, eightWays } from "./direction.ts";
import type { HeldKeys } from "./held.ts";
import { KeyGroups, offset } from "./keygroups.ts";
import { nameOf } from "./names.ts";
import type { Pointers } from "./pointers.ts";
import type { Scheme } from "./schemes.ts";

/** A share of the cross's width, from its centre. */
const DEAD_ZONE = 0.09;

const FACE_BUTTONS = [Key.KEY_PAD_X, Key.KEY_PAD_Y, Key.KEY_PAD_B, Key.KEY_PAD_A];
const OTHER_BUTTONS: [place: string, Key][] = [
  ["soft soft-left", Key.KEY_PAD_L],
  ["soft soft-right", Key.KEY_PAD_R],
  ["system select", Key.KEY_PAD_SELECT],
  ["system start", Key.KEY_PAD_START],
];

export class Joypad extends KeyGroups {
  readonly groups: HTMLElement[];

  constructor(held: HeldKeys, pointers: Pointers, { keys }: Scheme) {
    super(held, pointers);
    const others = OTHER_BUTTONS.filter(([, key]) => keys.includes(key));
    this.groups = [
      this.cross(),
      this.face(FACE_BUTTONS.filter((key) => keys.includes(key))),
      ...others.map(([place, key]) => this.single(`${place} hinted`, key, nameOf(key))),
    ];
  }

  private cross(): HTMLElement {
    const cross = el(
      "div",
      { class: "cross" },
      this.button(Key.KEY_UP, icon("up")),
      this.button(Key.KEY_LEFT, icon("left")),
      this.button(Key.KEY_RIGHT, icon("right")),
      this.button(Key.KEY_DOWN, icon("down")),
    );
    const group = el("div", { class: "directions" }, cross);
    this.pointers.watch(group, (landing) =>
      this.stroke(landing, (event, held) => eightWays(...offset(event, cross), DEAD_ZONE, held)),
    );
    return group;
  }

  private face(keys: Key[]): HTMLElement {
    const buttons = keys.map((key) => this.button(key, nameOf(key)));
    const group = el("div", { class: "face hinted" }, el("div", {}, ...buttons));
    const distances = (event: PointerEvent) => buttons.map((button) => Math.hypot(...offset(event, button)));
    this.pointers.watch(group, (landing) =>
      this.stroke(landing, (event) => buttonsUnder(keys, distances(event))),
    );
    return group;
  }
}
