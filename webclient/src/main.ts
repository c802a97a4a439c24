// Shows the screen that the address names: the library, or a game.

import { claimSeat } from "./api.ts";
import { Catalog } from "./library/catalog.ts";
import { Library } from "./library/library.ts";
import { Dialer } from "./link/dial.ts";
import { offerPeer } from "./link/peer.ts";
import { socketWire } from "./link/wire.ts";
import { PlayScreen } from "./play/screen.ts";
import { gameAt, LIBRARY_PATH } from "./route.ts";
import { Scope } from "./ui/scope.ts";
import { followTheme } from "./ui/theme.ts";
import { words } from "./words/words.ts";

const catalog = new Catalog();
const dialer = new Dialer({ claimSeat, offerPeer, socketWire });
const library = new Library(catalog, render);
let scope = new Scope();

function render(): void {
  scope.close();
  scope = new Scope();
  document.documentElement.lang = words().tag;
  const game = gameAt(location.pathname);
  if (game === undefined) library.show(scope);
  else new PlayScreen(scope, game, catalog, dialer, () => go(LIBRARY_PATH)).show();
}

function go(path: string): void {
  history.pushState(null, "", path);
  render();
}

// Staying in the page keeps the tap that chose a game, which is what lets its sound start.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a:not([download])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href") ?? LIBRARY_PATH);
});
window.addEventListener("popstate", render);
history.scrollRestoration = "manual";
followTheme();
render();
