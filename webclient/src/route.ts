export const LIBRARY_PATH = "/";

export function gamePath(id: string): string {
  return `/play/${encodeURIComponent(id)}`;
}

/** The game that a path names, if any. */
export function gameAt(path: string): string | undefined {
  const id = /^\/play\/([^/]+)$/.exec(path)?.[1];
  try {
    return id && decodeURIComponent(id);
  } catch {
    return id;
  }
}
