/** The path of the server's public address: "", or like "/games". Tests have no document. */
const BASE = globalThis.document?.documentElement?.dataset.base ?? "";

/** Where the browser finds one of the server's paths, such as "/admin" or a game's cover. `request` does this itself. */
export function href(path: string): string {
  return BASE + path;
}

export const LIBRARY_PATH = href("/");

export function gamePath(id: string): string {
  return href(`/play/${encodeURIComponent(id)}`);
}

/** The code in an invite's link, if the address is one. */
export function inviteAt(hash: string): string | undefined {
  return new URLSearchParams(hash.slice(1)).get("join") ?? undefined;
}

/** The game that a path names, if any. */
export function gameAt(path: string): string | undefined {
  const own = path.startsWith(LIBRARY_PATH) ? path.slice(BASE.length) : path;
  const id = /^\/play\/([^/]+)\/?$/.exec(own)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    return id;
  }
}
