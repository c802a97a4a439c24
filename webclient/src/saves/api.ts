// The routes for a player's own saves.

import { ApiError, request } from "../api.ts";
import type { ImportReport, KeptVersion, Saves, SavesPage, SavesSummary } from "../gen/api.ts";

export type Act = "load" | "restart" | "rewind" | "restore" | "import" | "delete" | "slot";

const EXPORT_TIMEOUT_MS = 10 * 60_000;

function pathOf(game: string): string {
  return `/api/v1/me/saves/${encodeURIComponent(game)}`;
}

/** The latest first. */
export async function playedGames(page = 1): Promise<SavesSummary[]> {
  const answer = request<SavesPage>("GET", `/api/v1/me/saves?page=${page}`);
  const { saves, next_page } = await unlessAnonymous(answer, { saves: [], total: 0 });
  return next_page ? [...saves, ...(await playedGames(next_page))] : saves;
}

export function getSaves(game: string): Promise<Saves> {
  return request("GET", pathOf(game));
}

/** For the library, where the player may never have played. */
export function getSavesIfAny(game: string): Promise<Saves> {
  return unlessAnonymous(getSaves(game), noSaves(game));
}

export function noSaves(id: string): Saves {
  const game = { id, title: "", vendor: "", description: "", tags: [], bundled: false };
  return { game, has_place: false, offers: 0, slots: [], versions: [], kept: [] };
}

export function exportSaves(game: string): Promise<File> {
  const read = async (response: Response) => {
    const disposition = response.headers.get("Content-Disposition");
    // A Wi-Fi's login page must not pass for an export.
    if (!disposition) throw new Error("not an export");
    const name = /filename(?:\*=utf-8''|="?)([^";]+)/.exec(disposition)?.[1] ?? "saves.zip";
    return new File([await response.blob()], decodeURIComponent(name), { type: "application/zip" });
  };
  return request("GET", `${pathOf(game)}/export`, undefined, { timeoutMs: EXPORT_TIMEOUT_MS, read });
}

/** Gives the number of files that were taken. */
export async function importSaves(game: string, file: File): Promise<number> {
  const { taken } = await request<ImportReport>("POST", `${pathOf(game)}/import`, file);
  return taken.length;
}

export function restoreSaves(game: string, version: number): Promise<Saves> {
  return request("POST", `${pathOf(game)}/restore`, { version });
}

export function declineOffer(game: string, version: number): Promise<Saves> {
  return request("POST", `${pathOf(game)}/decline`, { version });
}

export function deleteSaves(game: string): Promise<unknown> {
  return request("DELETE", pathOf(game));
}

export function emptySlot(game: string, slot: number): Promise<unknown> {
  return request("DELETE", `${pathOf(game)}/slots/${slot}`);
}

export function slotTime(saves: Saves, number: number): string | undefined {
  return saves.slots.find(({ slot }) => slot === number)?.saved_at;
}

/** The version that an act left behind, which undoes it. */
export function keptBy(act: Act, before: Saves, after: Saves): KeptVersion | undefined {
  const isNew = ({ version }: KeptVersion) => !before.kept.some((old) => old.version === version);
  return after.kept.find((kept) => kept.reason === act && isNew(kept));
}

/** Whether bringing it back replaces the game itself, and so ends a live one. */
export function holdsGame(kept: KeptVersion): boolean {
  return kept.has_files || kept.has_place;
}

/** Somebody who has never played has no account yet, and so no saves. */
function unlessAnonymous<T>(answer: Promise<T>, nothing: NoInfer<T>): Promise<T> {
  return answer.catch((error) =>
    error instanceof ApiError && error.code === "login_required" ? nothing : Promise.reject(error),
  );
}
