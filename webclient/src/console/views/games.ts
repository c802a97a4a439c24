import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import type { Game } from "../api.ts";
import { count, size } from "../format.ts";
import { List, type Query } from "../parts/list.ts";
import { badge, heading, named, picture, segments, tags, verdictBadge } from "../parts/page.ts";
import { words } from "../words/words.ts";
import { uploader } from "./uploader.ts";

const query: Query = { page: 1, filters: { published: "" } };

export function gamesView(scope: Scope): HTMLElement {
  const text = words().games;
  const link = (game: Game) =>
    el("a", { class: "game", href: `#games/${game.id}` }, picture(game), named(game.title, game.vendor));
  const list = new List<Game>(scope, {
    path: "admin/games",
    name: "games",
    label: words().views.games,
    query,
    key: (game) => game.id,
    empty: ["grid", text.none],
    columns: [
      { title: text.game, cell: link },
      {
        title: words().status,
        cell: (game) => (game.published ? text.published : badge("plain", text.hidden)),
      },
      { title: text.verdict, cell: verdictBadge },
      {
        title: text.tags,
        kind: "wrapping",
        cell: (game) => tags(game.tags),
      },
      { title: text.version, kind: "minor number", cell: (game) => count(game.version) },
      { title: text.size, kind: "minor number", cell: (game) => size(game.bytes) },
    ],
  });
  const choices: [string, string][] = [
    ["", words().all],
    ["true", text.published],
    ["false", text.hidden],
  ];
  const status = segments(words().status, choices, query.filters.published, (value) =>
    list.filter("published", value),
  );
  const top = heading("h1", words().views.games, list.searchBox(text.search), status);
  const drop = uploader(scope, () => list.refresh());
  return el("div", {}, top, drop, list.element);
}
