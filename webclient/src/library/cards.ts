import type { Game } from "../api.ts";
import { gamePath } from "../route.ts";
import { el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { cover } from "./cover.ts";

export function card(game: Game): HTMLElement {
  const link = el("a", { class: "card", href: gamePath(game.id) }, cover(game), caption(game));
  if (game.description) link.title = game.description;
  return el("li", {}, link);
}

/** A wide card, for a game that was played lately. */
export function recentCard(game: Game): HTMLElement {
  const play = el("span", { class: "go" }, icon("play"));
  return el(
    "li",
    {},
    el("a", { class: "recent", href: gamePath(game.id) }, cover(game), caption(game), play),
  );
}

function caption(game: Game): HTMLElement {
  const byline = game.vendor || game.description;
  return el("span", { class: "caption" }, el("strong", {}, game.title), byline && el("small", {}, byline));
}
