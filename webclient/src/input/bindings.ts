// Which of a game's keys each key of a keyboard, and each button of a gamepad, presses, and which have turbo.

import type { Preferences } from "../account/preferences.ts";
import type { Key } from "../gen/play.ts";
import { phoneKey } from "./keys.ts";
import { type Control, isPad, PHONE } from "./schemes.ts";

/** Only what the player changed is stored. The rest is as in every game. */
export class Bindings {
  scheme = PHONE;
  private readonly preference;
  private readonly turboPreference;

  constructor(
    private readonly preferences: Preferences,
    game: string,
  ) {
    this.preference = `v1.keys:${game}` as const;
    this.turboPreference = `v1.turbo:${game}` as const;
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

  /** The key that would have nothing left to press it, on that keyboard or gamepad, if `control` went to `key`. */
  strandedBy(control: Control, key: Key): Key | undefined {
    const all = this.all();
    const owner = all.get(control);
    all.delete(control);
    const hasOther = [...all].some(([other, its]) => its === owner && isPad(other) === isPad(control));
    return owner === key || hasOther ? undefined : owner;
  }

  bind(control: Control, key: Key): Promise<void> {
    return this.preferences.update(this.preference, (stored) =>
      Object.fromEntries(parse(stored).set(control, key)),
    );
  }

  reset(): Promise<void> {
    return this.preferences.set(this.preference, undefined);
  }

  hasTurbo(key: Key): boolean {
    return parseList(this.preferences.get(this.turboPreference)).includes(key);
  }

  setTurbo(key: Key, on: boolean): Promise<void> {
    return this.preferences.update(this.turboPreference, (stored) => {
      const keys = parseList(stored).filter((other) => other !== key);
      if (on) keys.push(key);
      return keys.length > 0 ? keys : undefined;
    });
  }
}

function parseList(stored: unknown): unknown[] {
  return Array.isArray(stored) ? stored : [];
}

function parse(stored: unknown): Map<Control, Key> {
  return new Map(Object.entries<Key>(Object(stored)));
}
