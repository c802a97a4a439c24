import { el } from "./dom.ts";

/** Has the browser save a file. */
export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  // Safari reads it only once the player has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
