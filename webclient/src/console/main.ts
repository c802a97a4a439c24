// Shows the way in, or the view that the address names after its #.

import { brandMark, nameTab } from "../brand.ts";
import type { Me } from "../gen/api.ts";
import { href } from "../route.ts";
import { button, el } from "../ui/dom.ts";
import { switches } from "../ui/masthead.ts";
import { Scope } from "../ui/scope.ts";
import { followTheme } from "../ui/theme.ts";
import { call, SHUT_OUT } from "./api.ts";
import { act, failurePanel } from "./parts/feed.ts";
import { hasUnsaved, unlessUnsaved } from "./parts/unsaved.ts";
import { auditView } from "./views/audit.ts";
import { billingView } from "./views/billing.ts";
import { brandView } from "./views/brand.ts";
import { gameView } from "./views/game.ts";
import { gamesView } from "./views/games.ts";
import { gateView } from "./views/gate.ts";
import { nodeView } from "./views/node.ts";
import { nodesView } from "./views/nodes.ts";
import { overviewView } from "./views/overview.ts";
import { scalingView } from "./views/scaling.ts";
import { tokensView } from "./views/tokens.ts";
import { usageView } from "./views/usage.ts";
import { usersView } from "./views/users.ts";
import { words } from "./words/words.ts";

const VIEWS = {
  overview: overviewView,
  usage: usageView,
  games: gamesView,
  nodes: nodesView,
  scaling: scalingView,
  users: usersView,
  billing: billingView,
  brand: brandView,
  tokens: tokensView,
  audit: auditView,
};
type ViewName = keyof typeof VIEWS;
const NAMES = Object.keys(VIEWS) as ViewName[];
/** The views of one thing in a list, whose name follows the list's in the address. */
const DETAILS: Partial<Record<ViewName, (scope: Scope, id: string) => HTMLElement>> = {
  games: gameView,
  nodes: nodeView,
};

let me: Me | undefined;
let setupCode = "";
let scope = new Scope();

async function identify(): Promise<void> {
  try {
    me = await call<Me>("GET", "me");
  } catch (error) {
    scope.close();
    document.body.replaceChildren(el("main", { class: "gate" }, failurePanel(error, identify)));
    return;
  }
  render();
}

function render(): void {
  if (!me) return;
  scope.close();
  scope = new Scope();
  takeSetupCode();
  document.documentElement.lang = words().tag;
  if (me.role !== "operator") {
    nameTab(words().console);
    document.body.replaceChildren(gateView(me, setupCode, identify, render));
    document.querySelector("input")?.focus();
    return;
  }
  const [wanted, id] = location.hash.slice(1).split("/");
  const name = NAMES.find((name) => name === wanted) ?? "overview";
  const view = (id && DETAILS[name]?.(scope, unescaped(id))) || VIEWS[name](scope, me);
  const main = el("main", { tabindex: -1 }, view);
  nameTab(words().views[name]);
  document.body.replaceChildren(el("div", { class: "console" }, header(name, me), main));
  main.focus({ preventScroll: true });
  document.querySelector("nav [aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The code is a secret, so it leaves the address and the history at once. */
function takeSetupCode(): void {
  const code = new URLSearchParams(location.hash.slice(1)).get("setup");
  if (code === null) return;
  setupCode = code;
  history.replaceState(null, "", location.pathname);
}

function header(current: ViewName, operator: Me): HTMLElement {
  const text = words();
  const link = (name: ViewName) =>
    el("a", { href: `#${name}`, "aria-current": name === current ? "page" : "false" }, text.views[name]);
  const logOut = () => unlessUnsaved(scope, () => act(() => call("POST", "logout").then(identify)));
  return el(
    "header",
    {},
    el("a", { class: "brand", href: href("/"), title: text.toLibrary }, ...brandMark()),
    el("nav", { "aria-label": text.console }, ...NAMES.map(link)),
    ...switches(() => unlessUnsaved(scope, render)),
    button({ class: "quiet log-out", title: operator.name ?? "" }, logOut, text.logOut),
  );
}

addEventListener("hashchange", ({ oldURL }) => {
  if (hasUnsaved()) {
    // The step cannot be cancelled, so the view's address is put on top of it again.
    history.pushState(null, "", oldURL);
    unlessUnsaved(scope, () => history.back());
    return;
  }
  render();
  scrollTo(0, 0);
});
addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
// Uploads that still wait are refused one by one, which must not redraw the login form each time.
addEventListener(SHUT_OUT, () => me?.role === "operator" && identify());
// A file dropped beside its target must not replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
followTheme();
identify();
