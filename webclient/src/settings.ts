// The player's choices, kept in localStorage where there is one.

const CHOICES = {
  language: ["auto", "en", "zh"],
  theme: ["auto", "light", "dark"],
  layout: ["full", "compact", "touch"],
  joypad: [true, false],
  sound: [true, false],
  quickKeys: [true, false],
  figures: [false, true],
  popularFirst: [false, true],
  bytesPerSecond: [0, 4000, 2000, 1000],
  /** Somebody logged in here, and has not chosen to log out. */
  loggedIn: [false, true],
} as const;

export type Settings = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

const PREFIX = "tilecast.v1.";
// No label is longer, and a broken link must not spoil every later request.
const LONGEST_REGION = 63;
const changed: Partial<Settings> = {};
const SNOOZE_MS = 7 * 24 * 3600_000;
const snoozed = new Set<string>();
let secret = "none";
let linkedRegion: string | undefined;

export function choicesOf<Name extends keyof Settings>(name: Name): readonly Settings[Name][] {
  const choices: { [N in keyof Settings]: readonly Settings[N][] } = CHOICES;
  return choices[name];
}

/** A setting that was never made, or that this version does not know, has its first choice. */
export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  const choices = choicesOf(name);
  const value = changed[name] ?? load(name);
  return choices.find((choice) => choice === value) ?? choices[0];
}

export function changeSetting<Name extends keyof Settings>(name: Name, value: Settings[Name]): void {
  changed[name] = value;
  store(name, value);
}

/** Where the player would like to be served from. A link names it with `?region=`, and an empty one forgets it. */
export function noteRegion(query: string): void {
  const named = new URLSearchParams(query).get("region");
  if (named === null) return;
  linkedRegion = named.trim();
  store("region", linkedRegion);
}

export function region(): string | undefined {
  const known = linkedRegion ?? load("region");
  return typeof known === "string" && known && known.length <= LONGEST_REGION ? known : undefined;
}

/** Keeps a reminder away for a week. */
export function snooze(reminder: string): void {
  snoozed.add(reminder);
  store(`snoozed.${reminder}`, Date.now());
}

export function isSnoozed(reminder: string): boolean {
  return snoozed.has(reminder) || Date.now() - Number(load(`snoozed.${reminder}`)) < SNOOZE_MS;
}

/** That of the login, where the browser keeps no cookie for it. It is read each time, since another tab may have changed it. */
export function loginSecret(): string {
  return String(load("secret") ?? secret);
}

export function keepLoginSecret(given: string): void {
  secret = given;
  store("secret", given);
}

/** Keeps a value while the tab visits another site, and says whether it could. */
export function keepForTab(name: string, value: unknown): boolean {
  try {
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keptForTab(name: string): unknown {
  return load(name, "sessionStorage");
}

function load(name: string, storage: "localStorage" | "sessionStorage" = "localStorage"): unknown {
  try {
    return JSON.parse(globalThis[storage].getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

function store(name: string, value: unknown): void {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is blocked or full. A setting still lasts as long as the page.
  }
}
