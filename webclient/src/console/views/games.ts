import type { AdminGame, GameFacets } from "../../gen/api.ts";
import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { count, moment, size } from "../format.ts";
import { act, announce, Feed } from "../parts/feed.ts";
import { List, type Query } from "../parts/list.ts";
import { action, badge, heading, named, picture, segments, tags } from "../parts/page.ts";
import { words } from "../words/words.ts";
import { Stranded } from "./assignment.ts";
import { GameFilters } from "./gamefilters.ts";
import { Selection } from "./selection.ts";
import { uploader } from "./uploader.ts";

const query: Query = { page: 1, filters: { published: "", deleted: "" } };

export function gamesView(scope: Scope): HTMLElement {
  const text = words().games;
  const link = (game: AdminGame) => {
    const content = [picture(game), named(game.title, game.vendor)];
    return game.purge_at
      ? el("span", { class: "game" }, ...content)
      : el(
          "div",
          { class: "ticked" },
          selection.box(game),
          el("a", { class: "game", href: `#games/${game.id}` }, ...content),
        );
  };
  const refresh = () => {
    for (const part of [list, facets, stranded]) part.refresh();
  };
  const selection = new Selection(scope, { query: () => list.search, changed: refresh });
  const stranded = new Stranded(scope, () => list.redraw());
  const restore = async (game: AdminGame) => {
    await call("POST", adminPath("games", game.id, "restore"));
    announce(text.restored);
    refresh();
  };
  const state = (game: AdminGame) => {
    if (!game.purge_at) return game.published ? text.published : badge("plain", text.hidden);
    return [
      badge("plain", text.keptUntil(moment(game.purge_at))),
      action("restore", text.restore, game.title, () => act(() => restore(game))),
    ];
  };
  const list: List<AdminGame> = new List<AdminGame>(scope, {
    path: "admin/games",
    name: "games",
    label: words().views.games,
    query,
    key: (game) => game.id,
    empty: ["grid", text.none],
    filtered(name) {
      if (name === "order_by") return;
      selection.clear();
      facets.refresh();
    },
    shown: (total) => selection.show(query.filters.deleted ? 0 : total),
    columns: [
      { title: text.game, cell: link },
      { title: words().status, cell: state },
      { title: text.verdict, cell: (game) => stranded.verdictOf(game) },
      {
        title: text.tags,
        kind: "wrapping",
        cell: (game) => tags(game.tags),
      },
      { title: text.version, kind: "minor number", cell: (game) => count(game.version) },
      { title: text.size, kind: "minor number", cell: (game) => size(game.bytes) },
    ],
  });
  const filters = new GameFilters(query.filters, (name, value) => list.filter(name, value));
  // The list says so if the server does not answer.
  const facets: Feed<GameFacets> = new Feed(scope, {
    load: () => call<GameFacets>("GET", `admin/game-facets?${list.search}`),
    show: (counted) => filters.show(counted),
  });
  const choices: [string, string][] = [
    ["", words().all],
    ["true", text.published],
    ["false", text.hidden],
    ["deleted", text.deleted],
  ];
  const chosen = query.filters.deleted ? "deleted" : query.filters.published;
  const status = segments(words().status, choices, chosen, (value) => {
    query.filters.deleted = value === "deleted" ? "true" : "";
    list.filter("published", value === "deleted" ? "" : value);
  });
  const top = heading("h1", words().views.games, list.searchBox(text.search), status);
  const drop = uploader(scope, refresh);
  return el("div", {}, top, drop, filters.element, selection.element, list.element);
}
