// Days, written as in the API: 2027-01-31. They belong to no time zone.

import { words } from "./words/words.ts";

const DAY_MS = 86_400_000;

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

export function dayIn(timeZone: string, time = Date.now()): string {
  const style = { timeZone, year: "numeric", month: "2-digit", day: "2-digit" } as const;
  const parts = new Intl.DateTimeFormat("en", style).formatToParts(time);
  return ["year", "month", "day"].map((type) => parts.find((part) => part.type === type)?.value).join("-");
}

export function dayName(day: string, weekday?: "short"): string {
  const style = { timeZone: "UTC", month: "short", day: "numeric", weekday } as const;
  return new Date(day).toLocaleDateString(words().tag, style);
}

export function ownZone(): string {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone && zone !== "Etc/Unknown" ? zone : "UTC";
}

/** An older browser knows only its own. */
export function allZones(): string[] {
  const known = (Intl as { supportedValuesOf?(key: string): string[] }).supportedValuesOf?.("timeZone");
  return [...new Set([ownZone(), "UTC", ...(known ?? [])])];
}
