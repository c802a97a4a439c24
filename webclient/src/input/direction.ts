// Which keys a thumb or a stick presses from where it is.

import { Key } from "../gen/play.ts";

// How far the other axis must lead before a held direction turns, so that a boundary does not flicker.
const TURN_LEAD = 1.25;
// A diagonal gets 30° and a straight way 60°, as a thumb that means "right" is seldom level.
const DIAGONAL_SLOPE = Math.tan(Math.PI / 6);
// How much farther than the nearest button a second one may be, in widths of a button.
const THUMB_SLACK = 0.36;

/** The arrows for a thumb or stick at (x, y) from the centre, or none within `deadZone` of it. */
export type Ways = (x: number, y: number, deadZone: number, held: readonly Key[]) => Key[];

/** No diagonals: the phones had none, and their games mishandle two arrows. */
export const fourWays: Ways = (x, y, deadZone, held) => {
  if (Math.hypot(x, y) < deadZone) return [];
  const [horizontal, vertical] = axes(x, y, held);
  return [horizontal.pull > vertical.pull ? horizontal.key : vertical.key];
};

export const eightWays: Ways = (x, y, deadZone, held) => {
  if (Math.hypot(x, y) < deadZone) return [];
  const least = Math.max(Math.abs(x), Math.abs(y)) * DIAGONAL_SLOPE;
  return axes(x, y, held).flatMap(({ key, pull }) => (pull > least ? key : []));
};

function axes(x: number, y: number, held: readonly Key[]): { key: Key; pull: number }[] {
  const axis = (key: Key, at: number) => ({ key, pull: Math.abs(at) * (held.includes(key) ? TURN_LEAD : 1) });
  return [axis(x < 0 ? Key.KEY_LEFT : Key.KEY_RIGHT, x), axis(y < 0 ? Key.KEY_UP : Key.KEY_DOWN, y)];
}

/** The nearest button, or the two that a thumb lies between. Amid more, or far from two, it means no pair. */
export function buttonsUnder(keys: readonly Key[], distances: readonly number[]): Key[] {
  const nearest = Math.min(...distances);
  const near = keys.filter((_, i) => distances[i] < nearest + THUMB_SLACK);
  if (near.length > 2) return [];
  return nearest < 1 ? near : [keys[distances.indexOf(nearest)]];
}
