import type { Preferences } from "../account/preferences.ts";

export function isFavourite(preferences: Preferences, game: string): boolean {
  return preferences.get(`v1.favourite:${game}`) === true;
}

export function setFavourite(preferences: Preferences, game: string, wanted: boolean): Promise<void> {
  return preferences.set(`v1.favourite:${game}`, wanted || undefined);
}
