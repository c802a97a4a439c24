import type { Activity, LiveSession as Session } from "../../gen/api.ts";
import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { clock, count, percent, rate, wordFor } from "../format.ts";
import { ask, consequence } from "../parts/ask.ts";
import { Chart } from "../parts/chart.ts";
import { Feed, LIVE_MS } from "../parts/feed.ts";
import { List } from "../parts/list.ts";
import { action, badge, heading, named, segments, total } from "../parts/page.ts";
import { words } from "../words/words.ts";

let minutes = 10;

export function overviewView(scope: Scope): HTMLElement {
  const text = words().overview;
  const totals = el("dl", { class: "totals" });
  const players = new Chart(text.players);
  const traffic = new Chart(text.trafficChart);
  const queue = new Chart(text.lineChart);
  const charts = el("div", { class: "charts", hidden: "" }, players.element, traffic.element, queue.element);

  const feed = new Feed(scope, {
    load: () => call<Activity>("GET", `admin/activity?minutes=${minutes}`),
    everyMs: LIVE_MS,
    show(activity) {
      const to = Date.parse(activity.time);
      const draw = (chart: Chart, value: (point: Activity["history"][number]) => number) => {
        const points = activity.history.map((point) => ({
          time: Date.parse(point.time),
          value: value(point),
        }));
        chart.draw(points, to - minutes * 60_000, to);
      };
      draw(players, (point) => point.players);
      draw(traffic, (point) => point.bytes_per_second / 1000);
      draw(queue, (point) => point.line);
      queue.element.hidden = !activity.history.some((point) => point.line);
      totals.replaceChildren(...totalsOf(activity));
      charts.hidden = false;
    },
  });
  const spans: [number, string][] = [
    [10, text.tenMinutes],
    [60, text.hour],
    [1440, text.day],
  ];
  const span = segments(text.span, spans, minutes, (chosen) => {
    minutes = chosen;
    feed.refresh();
  });
  const top = heading("h1", words().views.overview, span);
  return el("div", {}, top, feed.status, totals, charts, heading("h2", text.sessions), sessions(scope));
}

function totalsOf({ seats, nodes, draining, drained, line, bytes_per_second }: Activity): HTMLElement[] {
  const text = words().overview;
  const all = Object.values(seats).reduce((sum, some) => sum + some, 0);
  const leaving = [
    draining > 0 && text.draining(count(draining)),
    drained > 0 && text.drained(count(drained)),
  ];
  return [
    total(text.playing, count(seats.busy)),
    total(text.seatsInUse, count(all - seats.idle), `/ ${count(all)}`),
    total(text.line, count(line)),
    total(text.traffic, count(bytes_per_second / 1000, 1), "KB/s"),
    total(
      words().views.nodes,
      count(nodes),
      leaving
        .map((part) => (part ? `· ${part}` : ""))
        .join(" ")
        .trim(),
    ),
  ];
}

function pathOf({ path, sound }: Session): HTMLElement {
  const text = words().overview;
  const loss = sound && percent(sound.packets_lost / Math.max(1, sound.packets_sent), 1);
  const figures = sound && loss && text.sound(loss, count(sound.nacks), count(sound.jitter_ms, 1));
  return el(
    "span",
    { class: "named" },
    path ? wordFor(text.paths, path) : "–",
    figures && el("small", {}, figures),
  );
}

function sessions(scope: Scope): HTMLElement {
  const text = words().overview;
  const who = (session: Session) => session.player_name || words().guest(session.player);
  const whileConnected = (cell: (session: Session) => string) => (session: Session) =>
    session.path ? cell(session) : "–";
  const state = ({ state }: Session) =>
    badge(state === "busy" ? "good" : "warn", wordFor(words().seats, state));
  const end = (session: Session) =>
    ask(scope, {
      title: text.endTitle,
      content: consequence(who(session), text.endText),
      confirm: text.end,
      send: () => call("DELETE", adminPath("sessions", session.player)),
      done: () => list.refresh(),
    });
  const list: List<Session> = new List(scope, {
    path: "admin/sessions",
    name: "sessions",
    label: text.sessions,
    key: (session) => session.player,
    everyMs: LIVE_MS,
    empty: ["phone", text.nobody],
    columns: [
      { title: text.player, cell: (session) => named(who(session), session.game_title || session.game) },
      { title: words().status, cell: state },
      { title: text.since, cell: (session) => clock(session.since) },
      { title: words().node, cell: (session) => el("bdi", {}, session.node_name) },
      { title: text.path, cell: pathOf },
      { title: text.roundTrip, kind: "number", cell: whileConnected((s) => `${count(s.round_trip_ms)} ms`) },
      { title: text.traffic, kind: "number", cell: whileConnected((s) => rate(s.bytes_per_second)) },
      { title: words().actions, kind: "actions", cell: (s) => action("end", text.end, who(s), () => end(s)) },
    ],
  });
  return list.element;
}
