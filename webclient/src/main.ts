// Shows the screen that the address names: the library or a game, or else the way to log in.

import { Account } from "./account/account.ts";
import { keepInvite, takeArrival } from "./account/arrival.ts";
import { isFramed } from "./account/frame.ts";
import { openAccount, showEntrance } from "./account/sheet.ts";
import { onLoginEnded, requestSeat } from "./api.ts";
import type { Game } from "./gen/api.ts";
import { PAD_EVENT, PadReader, watchGamepad } from "./input/gamepad.ts";
import { followHold, steer } from "./input/steer.ts";
import { Catalog } from "./library/catalog.ts";
import { Library } from "./library/library.ts";
import { type PlayListener, PlayScreen } from "./play/screen.ts";
import { gameAt, inviteAt, LIBRARY_PATH } from "./route.ts";
import { noteRegion, region } from "./settings.ts";
import { Dialer, type Network } from "./transport/dial.ts";
import { offerPeer } from "./transport/peer.ts";
import { socketWire } from "./transport/wire.ts";
import { remedies } from "./ui/form.ts";
import { PageHistory } from "./ui/history.ts";
import { askToReload, lazily } from "./ui/lazily.ts";
import { Scope } from "./ui/scope.ts";
import { followTheme } from "./ui/theme.ts";
import { words } from "./words/words.ts";

const catalog = new Catalog();
const network: Network = {
  requestSeat: (game, offer, reconnect, signal) =>
    requestSeat(game, offer, { reconnect, wait: true, region: region() }, signal),
  offerPeer,
  socketWire,
};
const dialer = new Dialer(network);
const pages = new PageHistory(render);
const gamepad = new PadReader();
const account = new Account(() => welcome(true));
let library: Library;
let scope = new Scope();

function render(): void {
  scope.close();
  scope = new Scope();
  document.documentElement.lang = words().tag;
  const game = gameAt(location.pathname);
  takeArrival(account);
  const awaitsLogin = Boolean(account.arriving || account.mustLogIn);
  keepInvite(awaitsLogin);
  if (awaitsLogin) showEntrance(scope, account, render);
  else if (game === undefined) library.show(scope);
  else {
    const host = {
      left: () => pages.go(LIBRARY_PATH),
      playing: (game: Game) => library.recents.remember(game),
      reload: render,
    };
    const invite = inviteAt(location.hash);
    if (invite === undefined) new PlayScreen(scope, game, catalog, dialer, gamepad, account, host).show();
    else join(scope, game, invite, host);
  }
}

function join(scope: Scope, game: string, invite: string, host: PlayListener): void {
  document.body.replaceChildren();
  import("./lazy.ts").then(
    ({ JoinScreen }) =>
      scope.closed || new JoinScreen(scope, game, invite, catalog, network, gamepad, account, host).show(),
    () => askToReload(scope),
  );
}

/** Each player gets a new library, which holds nothing of the last one's. */
function welcome(entered: boolean): void {
  // On a game's screen it is the game that asks about its offers.
  library = new Library(catalog, account, render, entered && !gameAt(location.pathname));
  render();
}

// Staying in the page keeps the tap that chose a game, which is what lets its sound start.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a:not([download], [target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  pages.go(link.getAttribute("href") ?? LIBRARY_PATH);
});
// The picture and the keypad cancel their mouse events, and so the click that would give a frame the keyboard.
if (isFramed) addEventListener("pointerdown", () => document.hasFocus() || focus(), true);
followTheme();
noteRegion(location.search);
addEventListener(PAD_EVENT, followHold, true);
watchGamepad(gamepad, steer);
onLoginEnded(() => account.identify().catch(() => {}));
remedies.set("guests_full", () => ({
  name: "signup",
  label: words().account.signup,
  run: () => openAccount(scope, account, "signup"),
}));
remedies.set("too_large", () => ({
  name: "make-room",
  label: words().makeRoom,
  run: () => lazily(scope, (lazy) => lazy.openStorage(scope)),
}));
// A link to a game does not wait to learn who is playing.
if (gameAt(location.pathname)) void account.load();
welcome(false);
