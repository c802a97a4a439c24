import { Key } from "../gen/play.ts";

// How far the other axis must lead before a held direction turns, so that a diagonal does not flicker.
const TURN_LEAD = 1.25;

/**
 * The arrow for a thumb or stick at (x, y) from the centre, or none within `deadZone` of it.
 * There are no diagonals, as the phones had none and their games mishandle two arrows.
 */
export function direction(x: number, y: number, deadZone: number, held?: Key): Key | undefined {
  if (Math.hypot(x, y) < deadZone) return undefined;
  const horizontal = x < 0 ? Key.KEY_LEFT : Key.KEY_RIGHT;
  const vertical = y < 0 ? Key.KEY_UP : Key.KEY_DOWN;
  const weight = (key: Key, distance: number) => Math.abs(distance) * (key === held ? TURN_LEAD : 1);
  return weight(horizontal, x) > weight(vertical, y) ? horizontal : vertical;
}
