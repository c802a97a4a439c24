import { el } from "./dom.ts";

/** Has the browser save a file. */
export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  // Safari reads it only once the player has agreed to the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Why `download` will not do here, if so. WeChat ignores it. In a Home Screen app, iOS covers the page with
 * a preview from which there may be no way back.
 */
export function downloadObstacle(): "wechat" | "homeScreen" | undefined {
  if (navigator.userAgent.includes("MicroMessenger")) return "wechat";
  return (navigator as { standalone?: boolean }).standalone ? "homeScreen" : undefined;
}
