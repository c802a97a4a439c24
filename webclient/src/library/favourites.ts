import type { Preferences } from "../account/preferences.ts";

export function isFavourite(preferences: Preferences, game: string): boolean {
  return preferences.get(`v1.favourite:${game}`) === true;
}

export function toggleFavourite(preferences: Preferences, game: string): Promise<void> {
  return preferences.update(`v1.favourite:${game}`, (was) => (was === true ? undefined : true));
}
