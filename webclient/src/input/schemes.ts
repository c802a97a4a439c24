// The keys of each kind of machine, and what usually presses them.

import { Key, PadLayout } from "../gen/play.ts";
import { ARROWS, KEYBOARD, PAD, PHONE_KEYS } from "./keys.ts";

/** A keyboard's key by its `code`, or a pad's button as `Pad0`, `Pad1` and so on. */
export type Control = string;

export function isPad(control: Control): boolean {
  return /^Pad\d/.test(control);
}

export interface Scheme {
  name: "phone" | "nes" | "gameboy" | "gba" | "snes";
  keys: readonly Key[];
  usual: ReadonlyMap<Control, Key>;
}

export const PHONE: Scheme = { name: "phone", keys: PHONE_KEYS, usual: new Map([...KEYBOARD, ...PAD]) };

// Each goes by its place and not its letter: a Nintendo pad has A to the right of B.
// Z X C V suit a hand beside the arrows, and J K U I one beside W A S D.
const BUTTONS: [Key, ...Control[]][] = [
  [Key.KEY_PAD_A, "KeyX", "KeyK", "Pad1"],
  [Key.KEY_PAD_B, "KeyZ", "KeyJ", "Pad0"],
  [Key.KEY_PAD_START, "Enter", "Pad9"],
  [Key.KEY_PAD_SELECT, "Space", "ShiftRight", "Pad8"],
  [Key.KEY_PAD_L, "KeyQ", "Pad4", "Pad6"],
  [Key.KEY_PAD_R, "KeyE", "Pad5", "Pad7"],
  [Key.KEY_PAD_X, "KeyV", "KeyI", "Pad3"],
  [Key.KEY_PAD_Y, "KeyC", "KeyU", "Pad2"],
];

/** A console with the first `count` of BUTTONS. */
function consoleScheme(name: Scheme["name"], count: number): Scheme {
  const buttons = BUTTONS.slice(0, count);
  const usual = new Map([...PHONE.usual].filter(([, key]) => ARROWS.includes(key)));
  for (const [key, ...controls] of buttons) for (const control of controls) usual.set(control, key);
  return { name, keys: [...ARROWS, ...buttons.map(([key]) => key)], usual };
}

const CONSOLES = new Map<PadLayout | undefined, Scheme>([
  [PadLayout.PAD_LAYOUT_NES, consoleScheme("nes", 4)],
  [PadLayout.PAD_LAYOUT_GAME_BOY, consoleScheme("gameboy", 4)],
  [PadLayout.PAD_LAYOUT_GBA, consoleScheme("gba", 6)],
  [PadLayout.PAD_LAYOUT_SNES, consoleScheme("snes", 8)],
]);

export function schemeOf(layout: PadLayout | undefined): Scheme {
  return CONSOLES.get(layout) ?? PHONE;
}

const KINDS = new Map<string | undefined, PadLayout>([
  ["nes", PadLayout.PAD_LAYOUT_NES],
  ["gb", PadLayout.PAD_LAYOUT_GAME_BOY],
  ["gba", PadLayout.PAD_LAYOUT_GBA],
]);

/** What a game of the catalog is expected to ask for. */
export function schemeOfKind(kind: string | undefined): Scheme {
  return schemeOf(KINDS.get(kind));
}
