// The routes for a player's own saves.

import { ApiError, type Game, request, send } from "../api.ts";

export interface Version {
  version: number;
  saved_at: string;
  origin: "played" | "imported" | "restored";
  bytes: number;
}

export interface Saves {
  played_at?: string;
  /** Those that are not empty. */
  slots: { slot: number; saved_at: string }[];
  /** The current one is first. */
  versions: Version[];
}

const UPLOAD_TIMEOUT_MS = 10 * 60_000;

function pathOf(game: string): string {
  return `/api/v1/me/saves/${encodeURIComponent(game)}`;
}

/** The latest first. */
export async function playedGames(): Promise<Game[]> {
  const { saves } = await unlessStranger(request<{ saves: { game: Game }[] }>("/api/v1/me/saves"), {
    saves: [],
  });
  return saves.map(({ game }) => game);
}

export function getSaves(game: string): Promise<Saves> {
  return unlessStranger(request<Saves>(pathOf(game)), { slots: [], versions: [] });
}

export function exportPath(game: string): string {
  return `${pathOf(game)}/export`;
}

/** Gives the number of files that were taken. */
export async function importSaves(game: string, zip: File): Promise<number> {
  const body = new FormData();
  body.append("file", zip);
  const init = { method: "POST", body };
  const { taken } = await request<{ taken: unknown[] }>(`${pathOf(game)}/import`, init, UPLOAD_TIMEOUT_MS);
  return taken.length;
}

export function restoreSaves(game: string, version: number): Promise<unknown> {
  return send("POST", `${pathOf(game)}/restore`, { version });
}

export function deleteSaves(game: string): Promise<unknown> {
  return send("DELETE", pathOf(game));
}

/** Somebody who has never played has no account yet, and so no saves. */
function unlessStranger<T>(answer: Promise<T>, nothing: NoInfer<T>): Promise<T> {
  return answer.catch((error) =>
    error instanceof ApiError && error.code === "login_required" ? nothing : Promise.reject(error),
  );
}
