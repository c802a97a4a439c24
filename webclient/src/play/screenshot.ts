// Gives the player a picture of their game.

import { el } from "../ui/dom.ts";
import { download, downloadObstacle } from "../ui/download.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { lazyWords } from "../words/lazy.ts";
import { words } from "../words/words.ts";

export function saveScreenshot(scope: Scope, picture: HTMLCanvasElement, title: string): void {
  if (!downloadObstacle()) {
    picture.toBlob((png) => png && download(png, screenshotName(title, new Date())));
    return;
  }
  // WeChat's own menu cannot read a blob.
  const image = el("img", { alt: words().gamePicture, src: picture.toDataURL() });
  const hint = el("p", { class: "hint" }, lazyWords().files.holdToSave);
  openSheet(scope, "screenshot", words().menu.screenshot, image, hint);
}

/** The game's title, as far as every file system takes it, and the local time. */
export function screenshotName(title: string, at: Date): string {
  const plain = title.replace(/[\p{C}\\/:*?"<>|\s]+/gu, " ").replace(/^[. ]+/, "");
  const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString();
  const time = local.slice(0, 19).replace("T", " ").replace(/:/g, ".");
  return `${[...plain].slice(0, 50).join("").trim()} ${time}.png`.trim();
}
