import { Key } from "../gen/play.ts";

/** The twelve keys of a phone, row by row, with what is printed on them. */
export const DIAL_KEYS: readonly { key: Key; label: string; letters: string }[] = [
  { key: Key.KEY_1, label: "1", letters: "" },
  { key: Key.KEY_2, label: "2", letters: "abc" },
  { key: Key.KEY_3, label: "3", letters: "def" },
  { key: Key.KEY_4, label: "4", letters: "ghi" },
  { key: Key.KEY_5, label: "5", letters: "jkl" },
  { key: Key.KEY_6, label: "6", letters: "mno" },
  { key: Key.KEY_7, label: "7", letters: "pqrs" },
  { key: Key.KEY_8, label: "8", letters: "tuv" },
  { key: Key.KEY_9, label: "9", letters: "wxyz" },
  { key: Key.KEY_STAR, label: "*", letters: "" },
  { key: Key.KEY_0, label: "0", letters: "" },
  { key: Key.KEY_POUND, label: "#", letters: "" },
];

export const ARROWS: readonly Key[] = [Key.KEY_UP, Key.KEY_DOWN, Key.KEY_LEFT, Key.KEY_RIGHT];

export const PHONE_KEYS: readonly Key[] = [
  ...ARROWS,
  Key.KEY_SELECT,
  Key.KEY_SOFT_LEFT,
  Key.KEY_SOFT_RIGHT,
  ...DIAL_KEYS.map(({ key }) => key),
];

// Numbers are those of the standard gamepad layout.
export const PAD = new Map<string, Key>([
  ["Pad0", Key.KEY_SELECT],
  ["Pad1", Key.KEY_5],
  ["Pad2", Key.KEY_0],
  ["Pad3", Key.KEY_1],
  ["Pad4", Key.KEY_SOFT_LEFT],
  ["Pad5", Key.KEY_SOFT_RIGHT],
  ["Pad6", Key.KEY_STAR],
  ["Pad7", Key.KEY_POUND],
  ["Pad12", Key.KEY_UP],
  ["Pad13", Key.KEY_DOWN],
  ["Pad14", Key.KEY_LEFT],
  ["Pad15", Key.KEY_RIGHT],
]);

// Keyed by position, so that they hold in any keyboard layout and under an input method.
export const KEYBOARD = new Map<string, Key>([
  ...DIAL_KEYS.filter(({ label }) => /\d/.test(label)).map(
    ({ key, label }) => [`Digit${label}`, key] as const,
  ),
  ["ArrowUp", Key.KEY_UP],
  ["ArrowDown", Key.KEY_DOWN],
  ["ArrowLeft", Key.KEY_LEFT],
  ["ArrowRight", Key.KEY_RIGHT],
  ["KeyW", Key.KEY_UP],
  ["KeyS", Key.KEY_DOWN],
  ["KeyA", Key.KEY_LEFT],
  ["KeyD", Key.KEY_RIGHT],
  ["Enter", Key.KEY_SELECT],
  ["NumpadEnter", Key.KEY_SELECT],
  ["Space", Key.KEY_SELECT],
  ["KeyQ", Key.KEY_SOFT_LEFT],
  ["F1", Key.KEY_SOFT_LEFT],
  ["KeyE", Key.KEY_SOFT_RIGHT],
  ["F2", Key.KEY_SOFT_RIGHT],
  ["KeyZ", Key.KEY_STAR],
  ["KeyX", Key.KEY_POUND],
  ["NumpadDivide", Key.KEY_POUND],
]);

/** The phone's key for a key of a keyboard. */
export function phoneKey(event: { code: string; key: string }): Key | undefined {
  const dialKey = (label?: string) => DIAL_KEYS.find((dial) => dial.label === label)?.key;
  const digit = /^Numpad(\d)$/.exec(event.code)?.[1];
  return dialKey(event.key) ?? dialKey(digit) ?? KEYBOARD.get(event.code);
}
