// Who played what: yesterday at a glance, and then any span of days.

import type { DayUsage, GameUsage, Return, Usage } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { type Child, el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { call } from "../api.ts";
import { addDays, allZones, dayIn, dayName, ownZone } from "../days.ts";
import { count, percent, wordFor } from "../format.ts";
import { Chart } from "../parts/chart.ts";
import { Feed } from "../parts/feed.ts";
import { field, input } from "../parts/form.ts";
import { List } from "../parts/list.ts";
import { exportLink, heading, named, total } from "../parts/page.ts";
import { words } from "../words/words.ts";

const DAYS_AT_FIRST = 30;
const TOP_GAMES = 10;
const WEEK = 7;

/** An empty day is the default. */
const chosen = { time_zone: ownZone(), from: "", to: "" };

function spanQuery() {
  const to = chosen.to || dayIn(chosen.time_zone);
  return { time_zone: chosen.time_zone, from: chosen.from || addDays(to, 1 - DAYS_AT_FIRST), to };
}

function getUsage(query: Record<string, string>): Promise<Usage> {
  return call("GET", `admin/usage?${new URLSearchParams(query)}`);
}

export function usageView(scope: Scope): HTMLElement {
  const text = words().usage;
  const yesterday = el("div", { class: "yesterday" });
  const glance = new Feed(scope, {
    load() {
      const { time_zone } = chosen;
      const to = addDays(dayIn(time_zone), -1);
      return Promise.all([addDays(to, -WEEK), to].map((from) => getUsage({ time_zone, from, to })));
    },
    show: ([week, day]) => update(yesterday, ...glanceAt(week.days, day.games)),
  });

  let games: GameUsage[] = [];
  const list = gameList(scope, async () => games);
  const figures = el("div");
  const details = el("div", { hidden: "" }, figures, heading("h2", text.byGame), list.element);
  const span = new Feed(scope, {
    load: () =>
      getUsage(spanQuery()).catch((error) => {
        // The figures of other days must not stand under these dates.
        details.hidden = true;
        throw error;
      }),
    show(usage) {
      games = usage.games;
      figures.replaceChildren(totalsOf(usage), chartsOf(usage), rankingsOf(usage), footnote(usage));
      details.hidden = false;
      list.refresh();
    },
  });

  const download = exportLink(words().billing.export);
  const days = { from: input("from", { type: "date" }), to: input("to", { type: "date" }) };
  const zones = el("select", { name: "time_zone" }, ...allZones().map((zone) => el("option", {}, zone)));
  const controls = [
    ["from", days.from],
    ["to", days.to],
    ["time_zone", zones],
  ] as const;
  const showChoice = () => {
    const query = spanQuery();
    for (const [name, control] of controls) {
      if (control !== document.activeElement) control.value = query[name];
    }
    download.href = href(`/api/v1/admin/usage.csv?${new URLSearchParams(query)}`);
  };
  for (const [name, control] of controls) {
    control.addEventListener("blur", showChoice);
    control.addEventListener("change", () => {
      chosen[name] = control.value;
      showChoice();
      span.refresh();
      if (control === zones) glance.refresh();
    });
  }
  showChoice();
  const choice = el(
    "div",
    { class: "days" },
    field(words().billing.from, days.from),
    field(words().billing.to, days.to),
    field(text.zone, zones),
  );
  const top = heading("h1", words().views.usage);
  const below = [heading("h2", text.byDay, download), choice, span.status, details];
  return el("div", { class: "usage" }, top, glance.status, yesterday, ...below);
}

function hours(seconds: number): string {
  return count(seconds / 3600, seconds < 3600 ? 2 : seconds < 360_000 ? 1 : 0);
}

function figure(label: string, value: string, note: string): HTMLElement {
  const box = total(label, value);
  box.append(el("dd", { class: "note" }, note));
  return box;
}

function returnFigure(label: string, { new_players, returned }: Return): HTMLElement {
  const text = words().usage;
  if (new_players === 0) return figure(label, "–", text.noNewcomers);
  return figure(label, percent(returned / new_players), text.cameBack(count(returned), count(new_players)));
}

/** The days end with yesterday, and reach back to those whose new players were due to return on it. */
function glanceAt(days: DayUsage[], [top]: GameUsage[]): Child[] {
  const text = words().usage;
  const [day, before, weekBefore] = [0, 1, WEEK].map((ago) => days[days.length - 1 - ago]);
  return [
    heading("h2", `${text.yesterday} · ${dayName(day.day, "short")}`),
    el(
      "dl",
      { class: "totals" },
      figure(text.players, count(day.players), text.dayBefore(count(before.players))),
      figure(text.newPlayers, count(day.new_players), text.dayBefore(count(before.new_players))),
      figure(text.hours, hours(day.seconds), text.dayBefore(hours(before.seconds))),
      returnFigure(text.day1, { new_players: before.new_players, returned: before.returned_day_1 ?? 0 }),
      returnFigure(text.day7, {
        new_players: weekBefore.new_players,
        returned: weekBefore.returned_day_7 ?? 0,
      }),
      figure(text.failed, count(day.failed_starts), text.ofStarts(count(day.sessions + day.failed_starts))),
    ),
    top?.sessions > 0 &&
      el(
        "p",
        { class: "hint" },
        text.mostPlayed,
        el("a", { href: `#games/${top.game}` }, el("bdi", {}, top.title || top.game)),
        ` · ${text.inHours(hours(top.seconds))}`,
      ),
  ];
}

function totalsOf(usage: Usage): HTMLElement {
  const text = words().usage;
  const daily = (sum: number) => sum / usage.days.length;
  const playerDays = usage.days.reduce((sum, day) => sum + day.players, 0);
  return el(
    "dl",
    { class: "totals" },
    figure(text.players, count(usage.players), text.aDay(count(daily(playerDays), 1))),
    figure(text.newPlayers, count(usage.new_players), text.aDay(count(daily(usage.new_players), 1))),
    figure(text.hours, hours(usage.seconds), text.aDay(hours(daily(usage.seconds)))),
    returnFigure(text.day1, usage.day_1),
    returnFigure(text.day7, usage.day_7),
    figure(
      text.failed,
      count(usage.failed_starts),
      text.ofStarts(count(usage.sessions + usage.failed_starts)),
    ),
  );
}

function chartsOf({ days }: Usage): HTMLElement {
  const text = words().usage;
  const chart = (title: string, value: (day: DayUsage) => number | undefined, unit = "") => {
    const drawn = new Chart(title, unit);
    drawn.drawBars(days.map((day) => ({ label: dayName(day.day), value: value(day) })));
    return drawn.element;
  };
  const share = (day: DayUsage, returned?: number) =>
    returned === undefined || day.new_players === 0 ? undefined : (100 * returned) / day.new_players;
  return el(
    "div",
    { class: "charts" },
    chart(text.players, (day) => day.players),
    chart(text.newPlayers, (day) => day.new_players),
    chart(text.hours, (day) => day.seconds / 3600),
    chart(text.day1, (day) => share(day, day.returned_day_1), "%"),
    chart(text.day7, (day) => share(day, day.returned_day_7), "%"),
    chart(text.failed, (day) => day.failed_starts),
  );
}

function rankingsOf({ games, failures }: Usage): HTMLElement {
  const text = words().usage;
  const ranking = (title: string, none: string, rows: [name: string, value: number, shown: string][]) => {
    const lines = rows.map(([name, value, shown]) => {
      const bar = el("i");
      bar.style.width = `${(100 * value) / (rows[0][1] || 1)}%`;
      return el("li", {}, el("bdi", {}, name), el("span", {}, shown), bar);
    });
    const body = lines.length > 0 ? el("ol", {}, ...lines) : el("p", { class: "hint" }, none);
    return el("figure", { class: "box ranking" }, el("figcaption", {}, el("strong", {}, title)), body);
  };
  const top = games.filter((game) => game.sessions > 0).slice(0, TOP_GAMES);
  return el(
    "div",
    { class: "charts rankings" },
    ranking(
      text.topGames,
      text.none.title,
      top.map((game) => [game.title || game.game, game.seconds, text.inHours(hours(game.seconds))]),
    ),
    ranking(
      text.whyFailed,
      text.noFailures,
      failures.map((failure) => [wordFor(text.causes, failure.cause), failure.count, count(failure.count)]),
    ),
  );
}

function footnote({ kept_days }: Usage): HTMLElement {
  return el("p", { class: "hint" }, words().usage.footnote(count(kept_days)));
}

function gameList(scope: Scope, load: () => Promise<GameUsage[]>): List<GameUsage> {
  const text = words().usage;
  const title = (game: GameUsage) => el("a", { href: `#games/${game.game}` }, named(game.title || game.game));
  return new List(scope, {
    path: load,
    name: "games-played",
    label: text.byGame,
    key: (game) => game.game,
    empty: ["clock", text.none],
    columns: [
      { title: words().games.game, cell: title },
      { title: text.hours, kind: "number", cell: (game) => hours(game.seconds) },
      { title: text.sessions, kind: "number", cell: (game) => count(game.sessions) },
      { title: text.failed, kind: "number", cell: (game) => count(game.failed_starts) },
    ],
  });
}
