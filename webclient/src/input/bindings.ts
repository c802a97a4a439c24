// Which key of the phone each key of a keyboard, and each button of a gamepad, presses in one game.

import type { Preferences } from "../account/preferences.ts";
import type { Key } from "../gen/play.ts";
import { KEYBOARD, PAD, PHONE_KEYS, phoneKey } from "./keys.ts";

/** A keyboard's key by its `code`, or a pad's button as `Pad0`, `Pad1` and so on. */
export type Control = string;

/** Only what the player changed is stored. The rest is as in every game. */
export class Bindings {
  private readonly preference;

  constructor(
    private readonly preferences: Preferences,
    game: string,
  ) {
    this.preference = `v1.keys:${game}` as const;
  }

  get changes(): Map<Control, Key> {
    return parse(this.preferences.get(this.preference));
  }

  ofKeyboard(event: { code: string; key: string }): Key | undefined {
    return this.changes.get(event.code) ?? phoneKey(event);
  }

  all(): Map<Control, Key> {
    return new Map([...KEYBOARD, ...PAD, ...this.changes]);
  }

  bind(control: Control, key: Key): Promise<void> {
    return this.preferences.update(this.preference, (stored) =>
      Object.fromEntries(parse(stored).set(control, key)),
    );
  }

  reset(): Promise<void> {
    return this.preferences.update(this.preference, () => undefined);
  }
}

/** Leaves out whatever this version does not know. */
function parse(stored: unknown): Map<Control, Key> {
  return new Map(Object.entries<Key>(Object(stored)).filter(([, key]) => PHONE_KEYS.includes(key)));
}
