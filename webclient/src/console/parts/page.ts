// The small pieces that views are made of.

import type { AdminGame, GameVersion } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { button, type Child, el } from "../../ui/dom.ts";
import { icon } from "../../ui/icons.ts";
import { wordFor } from "../format.ts";
import { words } from "../words/words.ts";

export function heading(level: "h1" | "h2", title: string, ...tools: Child[]): HTMLElement {
  return el("div", { class: "heading" }, el(level, {}, title), ...tools);
}

export type Tone = "good" | "warn" | "bad" | "plain";

export function badge(tone: Tone, text: string): HTMLElement {
  return el("span", { class: `badge ${tone}` }, text);
}

export function verdictBadge({ verdict }: GameVersion): HTMLElement {
  if (!verdict) return badge("plain", words().untried);
  if (verdict === "not-tried") return badge("plain", words().verdicts[verdict]);
  const doubtful = ["few-changes", "asks-for-payment", "needs-download"].includes(verdict);
  return badge(verdict === "plays" ? "good" : doubtful ? "warn" : "bad", wordFor(words().verdicts, verdict));
}

export function tags(texts: string[]): HTMLElement[] {
  return texts.map((text) => el("bdi", { class: "tag" }, text));
}

/** One figure in a `dl` of totals. */
export function total(label: string, value: string, unit = ""): HTMLElement {
  return el("div", { class: "box" }, el("dt", {}, label), el("dd", {}, value, el("small", {}, unit)));
}

export function backTo(view: "games" | "nodes"): HTMLElement {
  return el("a", { class: "back", href: `#${view}` }, icon("left"), words().views[view]);
}

/** Something that needs the operator, and its particulars. */
export function alarm(title: string, ...lines: Child[]): HTMLElement {
  const body = el("div", {}, el("strong", {}, title), ...lines);
  return el("div", { class: "alarm" }, icon("warning"), body);
}

/** A name over a smaller line. Right-to-left marks in either stay inside it. */
export function named(name: string, more?: string): HTMLElement {
  const detail = more && el("small", {}, el("bdi", {}, more));
  return el("span", { class: "named" }, el("strong", {}, el("bdi", {}, name)), detail);
}

/** With no `alt` it is one of many in a list. */
export function picture(game: AdminGame, alt = ""): HTMLElement {
  const loading = alt ? "eager" : "lazy";
  const src = href(`${game.cover}${alt ? "" : "&size=small"}`);
  const image = game.cover ? el("img", { loading, alt, src }) : icon("camera");
  return el("span", { class: "picture" }, image);
}

/** A button in a row. Its subject tells it from those of the other rows. */
export function action(name: string, label: string, subject: string, run: () => void): HTMLElement {
  return button({ class: `quiet ${name}`, "aria-label": `${label}: ${subject}` }, run, label);
}

/** A link that downloads a file. */
export function exportLink(label: string, path = "", kind = "secondary"): HTMLAnchorElement {
  return el("a", { class: `${kind} export`, href: href(path), download: "" }, label);
}

export function segments<T>(label: string, choices: [T, string][], first: T, choose: (value: T) => void) {
  const buttons = choices.map(([value, text], index) => {
    const press = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === buttons[index]));
      choose(value);
    };
    return button({ "aria-pressed": String(value === first) }, press, text);
  });
  return el("div", { class: "segments", role: "group", "aria-label": label }, ...buttons);
}

export function fileButton(label: string, attributes: Record<string, string>, take: (files: File[]) => void) {
  const input = el("input", { type: "file", hidden: "", ...attributes });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    // Otherwise the same file could not be chosen twice.
    input.value = "";
    if (files.length > 0) take(files);
  });
  const opener = button({ class: "secondary" }, () => input.click(), label);
  return el("span", { class: "file-button" }, opener, input);
}
