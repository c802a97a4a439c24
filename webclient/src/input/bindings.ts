// Which of a game's keys each key of a keyboard, and each button of a gamepad, presses.

import type { Preferences } from "../account/preferences.ts";
import type { Key } from "../gen/play.ts";
import { phoneKey } from "./keys.ts";
import { type Control, PHONE } from "./schemes.ts";

/** Only what the player changed is stored. The rest is as in every game. */
export class Bindings {
  scheme = PHONE;
  private readonly preference;

  constructor(
    private readonly preferences: Preferences,
    game: string,
  ) {
    this.preference = `v1.keys:${game}` as const;
  }

  get changes(): Map<Control, Key> {
    const stored = [...parse(this.preferences.get(this.preference))];
    return new Map(stored.filter(([, key]) => this.scheme.keys.includes(key)));
  }

  ofKeyboard(event: { code: string; key: string }): Key | undefined {
    const usual = this.scheme === PHONE ? phoneKey(event) : this.scheme.usual.get(event.code);
    return this.changes.get(event.code) ?? usual;
  }

  all(): Map<Control, Key> {
    return new Map([...this.scheme.usual, ...this.changes]);
  }

  bind(control: Control, key: Key): Promise<void> {
    return this.preferences.update(this.preference, (stored) =>
      Object.fromEntries(parse(stored).set(control, key)),
    );
  }

  reset(): Promise<void> {
    return this.preferences.set(this.preference, undefined);
  }
}

function parse(stored: unknown): Map<Control, Key> {
  return new Map(Object.entries<Key>(Object(stored)));
}
