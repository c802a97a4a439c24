// The autoscaler: the size that it wants, the size that there is, and what it decided.

import type { ScalingDecision as Decision, Phrase, Scaling } from "../../gen/api.ts";
import { type Child, el, update } from "../../ui/dom.ts";
import { panel } from "../../ui/panel.ts";
import type { Scope } from "../../ui/scope.ts";
import { call } from "../api.ts";
import { count, duration, moment, percent, wordFor } from "../format.ts";
import { Feed, LIVE_MS } from "../parts/feed.ts";
import { List } from "../parts/list.ts";
import { alarm, badge, heading, named, total } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function scalingView(scope: Scope): HTMLElement {
  const text = words().scaling;
  const top = el("div", {}, heading("h1", words().views.scaling));
  const state = el("div");
  const decisions = el("div");
  const feed = new Feed(scope, {
    load: () => call<Scaling>("GET", "admin/scaling"),
    everyMs: LIVE_MS,
    show(scaling) {
      const on = scaling.mode !== "off";
      update(
        top,
        heading("h1", words().views.scaling, on && badge("good", wordFor(text.modes, scaling.mode))),
      );
      update(state, ...(on ? stateOf(scaling) : [el("div", { class: "box" }, panel("power", text.off))]));
      if (on && !decisions.firstChild) decisions.append(heading("h2", text.decisions), decisionList(scope));
    },
  });
  return el("div", { class: "scaling" }, top, feed.status, state, decisions);
}

/** The server's own words serve for English, and for a reason that this page does not know. */
function translated(english = "", phrases: Phrase[] = []): string {
  const { reasons } = words().scaling;
  if (!reasons || phrases.length === 0 || phrases.some(({ code }) => !reasons[code])) return english;
  const fill = ({ code, values }: Phrase) =>
    reasons[code].replace(/\{(\d)(s?)\}/g, (_, index, seconds) =>
      seconds ? duration(Number(values[index])) : values[index],
    );
  return phrases.map(fill).join("");
}

function stateOf({ fleet, policy, note, note_phrases, error }: Scaling): Child[] {
  const text = words().scaling;
  if (!policy) return [];
  const fact = (label: string, ...value: Child[]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, ...value));
  const grows = text.growsWhen(
    percent(policy.high_percent / 100),
    count(policy.line_high),
    duration(policy.grow_cooldown_seconds),
  );
  const shrinks = text.shrinksWhen(
    percent(policy.low_percent / 100),
    count(policy.line_low),
    duration(policy.shrink_cooldown_seconds),
  );
  const others = (["booting", "missing", "leaving", "unmanaged"] as const).map((kind) => {
    const tone = kind === "missing" ? "bad" : kind === "unmanaged" ? "plain" : "warn";
    return fleet && fleet[kind] > 0 && badge(tone, `${text.others[kind]} ${count(fleet[kind])}`);
  });
  return [
    error && alarm(text.failed, el("p", {}, el("bdi", {}, error))),
    fleet &&
      el(
        "dl",
        { class: "totals" },
        total(text.wanted, count(fleet.wanted), text.bounds(count(policy.min), count(policy.max))),
        total(text.serving, count(fleet.serving)),
        total(words().overview.seatsInUse, count(fleet.in_use), `/ ${count(fleet.seats)}`),
        total(words().overview.line, count(fleet.waiting)),
      ),
    el(
      "dl",
      { class: "box padded facts" },
      fact(
        text.now,
        ...others,
        el("bdi", {}, fleet ? translated(note, note_phrases) || "–" : text.notChecked),
      ),
      fact(text.grows, grows),
      fact(text.shrinks, shrinks),
    ),
  ];
}

function decisionList(scope: Scope): HTMLElement {
  const text = words().scaling;
  const reason = ({ reason, reason_phrases, error }: Decision) => [
    el("bdi", {}, translated(reason, reason_phrases)),
    error && el("p", { class: "refusal" }, error),
  ];
  const size = ({ from, to }: Decision) => (from === to ? count(to) : `${count(from)} → ${count(to)}`);
  return new List<Decision>(scope, {
    path: "admin/scaling/decisions",
    name: "decisions",
    label: text.decisions,
    key: ({ id }) => String(id),
    everyMs: LIVE_MS,
    empty: ["clock", text.none],
    columns: [
      {
        title: text.decision,
        cell: ({ action, nodes }) => named(wordFor(text.actions, action), nodes.join(", ")),
      },
      { title: words().audit.time, cell: ({ time }) => moment(time) },
      { title: text.size, cell: size },
      { title: text.reason, kind: "wrapping", cell: reason },
    ],
  }).element;
}
