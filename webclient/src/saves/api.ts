// The routes for a player's own saves.

import { ApiError, type Game, request, send } from "../api.ts";

export interface Version {
  version: number;
  saved_at: string;
  origin: "played" | "imported" | "restored";
  bytes: number;
}

export type Act = "load" | "restart" | "restore" | "import" | "delete" | "slot";

/** Progress that was replaced or deleted, or came late, and can be brought back. */
export interface Kept {
  version: number;
  reason: Act | "ended" | "unrestorable" | "late" | "guest";
  /** The player has yet to say whether they want it. */
  offered: boolean;
  saved_at: string;
  expires_at?: string;
  has_files: boolean;
  has_place: boolean;
  slots?: number[];
}

export interface Saves {
  played_at?: string;
  has_place?: boolean;
  /** Those that are not empty. */
  slots: { slot: number; saved_at: string }[];
  /** The current one is first. */
  versions: Version[];
  /** The newest is first. */
  kept: Kept[];
}

export interface Played {
  game: Game;
  played_at?: string;
  offers: number;
}

const TRANSFER_TIMEOUT_MS = 10 * 60_000;

function pathOf(game: string): string {
  return `/api/v1/me/saves/${encodeURIComponent(game)}`;
}

/** The latest first. */
export async function playedGames(page = 1): Promise<Played[]> {
  const answer = request<{ saves: Played[]; next_page?: number }>(`/api/v1/me/saves?page=${page}`);
  const { saves, next_page } = await unlessAnonymous(answer, { saves: [] });
  return next_page ? [...saves, ...(await playedGames(next_page))] : saves;
}

export function getSaves(game: string): Promise<Saves> {
  return request(pathOf(game));
}

/** For the library, where the visitor may never have played. */
export function getSavesIfAny(game: string): Promise<Saves> {
  return unlessAnonymous(getSaves(game), { slots: [], versions: [], kept: [] });
}

export function exportSaves(game: string): Promise<File> {
  return request(`${pathOf(game)}/export`, {}, TRANSFER_TIMEOUT_MS, async (response) => {
    const disposition = response.headers.get("Content-Disposition");
    // A Wi-Fi's login page must not pass for an export.
    if (!disposition) throw new Error("not an export");
    const name = /filename(?:\*=utf-8''|="?)([^";]+)/.exec(disposition)?.[1] ?? "saves.zip";
    return new File([await response.blob()], decodeURIComponent(name), { type: "application/zip" });
  });
}

/** Gives the number of files that were taken. */
export async function importSaves(game: string, file: File): Promise<number> {
  const body = new FormData();
  body.append("file", file);
  const init = { method: "POST", body };
  const { taken } = await request<{ taken: unknown[] }>(`${pathOf(game)}/import`, init, TRANSFER_TIMEOUT_MS);
  return taken.length;
}

export function restoreSaves(game: string, version: number): Promise<Saves> {
  return send("POST", `${pathOf(game)}/restore`, { version });
}

export function declineOffer(game: string, version: number): Promise<Saves> {
  return send("POST", `${pathOf(game)}/decline`, { version });
}

export function deleteSaves(game: string): Promise<unknown> {
  return send("DELETE", pathOf(game));
}

export function emptySlot(game: string, slot: number): Promise<unknown> {
  return send("DELETE", `${pathOf(game)}/slots/${slot}`);
}

export function slotTime(saves: Saves, number: number): string | undefined {
  return saves.slots.find(({ slot }) => slot === number)?.saved_at;
}

/** The version that an act left behind, which undoes it. */
export function keptBy(act: Act, before: Saves, after: Saves): Kept | undefined {
  const isNew = ({ version }: Kept) => !before.kept.some((old) => old.version === version);
  return after.kept.find((kept) => kept.reason === act && isNew(kept));
}

/** Whether bringing it back replaces the game itself, and so ends a live one. */
export function holdsGame(kept: Kept): boolean {
  return kept.has_files || kept.has_place;
}

/** Somebody who has never played has no account yet, and so no saves. */
function unlessAnonymous<T>(answer: Promise<T>, nothing: NoInfer<T>): Promise<T> {
  return answer.catch((error) =>
    error instanceof ApiError && error.code === "login_required" ? nothing : Promise.reject(error),
  );
}
