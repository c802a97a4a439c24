// The page at /selftest.

import { brand, brandLogo, nameTab } from "../brand.ts";
import { href } from "../route.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { followTheme } from "../ui/theme.ts";
import { switchLanguage, words } from "../words/words.ts";
import { type Hop, isUntried, tryHops } from "./hops.ts";
import { copy, type Findings, report } from "./report.ts";
import { playChime, watchPads } from "./senses.ts";
import { selftestWords } from "./words.ts";

const findings: Findings = { hops: [], pads: 0 };
let testing = false;
let chimed = false;
let copied: boolean | undefined;

// These outlive each drawing, so that a finger or a selection is not lost to one.
const pads = [el("div", { class: "pad" }, icon("left")), el("div", { class: "pad" }, icon("right"))];
const field = el("textarea", { readonly: "", rows: 9 });
const parts = {
  header: el("header"),
  network: el("div"),
  sound: el("div"),
  touch: el("div"),
  report: el("div"),
  copy: el("div"),
};

function change(make: () => void): () => void {
  return () => {
    make();
    draw();
  };
}

function draw(): void {
  const text = selftestWords();
  const page = words();
  const fill = (part: HTMLElement, ...children: Child[]) =>
    part.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  document.documentElement.lang = page.tag;
  nameTab(text.title);
  fill(
    parts.header,
    el("h1", {}, el("a", { href: href("/"), "aria-label": brand.name }, brandLogo()), text.title),
    button(
      { class: "round", name: "language", lang: page.library.otherTag },
      change(switchLanguage),
      page.library.otherLanguage,
    ),
  );
  fill(parts.network, el("h2", {}, text.network), ...networkPart());
  fill(parts.sound, el("h2", {}, text.sound), ...soundPart());
  fill(
    parts.touch,
    el("h2", {}, text.touch),
    findings.pads === 2 ? verdict("ok", text.touchWorks) : el("p", {}, text.touchHint),
  );
  fill(parts.report, el("h2", {}, text.report));
  const label = copied === undefined ? text.copy : copied ? text.copied : text.copyByHand;
  fill(parts.copy, buttons(button({ class: "secondary", name: "copy" }, () => void copyReport(), label)));
  field.setAttribute("aria-label", text.report);
}

function networkPart(): Child[] {
  const text = selftestWords();
  const { hops } = findings;
  if (hops.length === 0) return [el("p", {}, text.networkHint), startButton("primary", text.start)];
  const list = el("ul", { class: "hops" }, ...hops.map(hopRow));
  if (testing) return [list];
  const works = (name: string) => hops.some((hop) => hop.name === name && !hop.failure);
  const best = (["direct", "relay", "websocket"] as const).find(works);
  // A path that could not be tried may well be the best.
  const untried = hops.some(isUntried) && best !== "direct";
  const result = untried
    ? verdict("untried", text.verdicts.untried)
    : verdict(best ? "ok" : "broken", text.verdicts[best ?? "none"]);
  return [list, result, startButton("secondary", text.again)];
}

function hopRow(hop: Hop): HTMLElement {
  const { name, url, ms, failure } = hop;
  const text = selftestWords();
  const transport = url && (url.startsWith("turns:") ? "TLS" : url.endsWith("tcp") ? "TCP" : "UDP");
  const state = ms === undefined ? "trying" : isUntried(hop) ? "untried" : failure ? "broken" : "ok";
  return el(
    "li",
    { "data-hop": name, "data-state": state },
    el("span", { class: "mark" }),
    el("b", {}, text.hops[name], transport && ` (${transport})`),
    state !== "trying" &&
      el("span", {}, failure ? text[state === "untried" ? "untried" : "failed"] : `${ms} ms`),
    failure && el("p", {}, text.fixes[failure.obstacle ?? name]),
  );
}

function soundPart(): Child[] {
  const text = selftestWords();
  const { heard } = findings;
  const chime = change(() => {
    playChime();
    chimed = true;
    findings.heard = undefined;
  });
  const answer = (name: "yes" | "no") =>
    button({ class: "secondary", name }, () => note({ heard: name === "yes" }), text[name]);
  if (chimed && heard === undefined) return [el("p", {}, text.heard), buttons(answer("yes"), answer("no"))];
  return [
    heard !== undefined && verdict(heard ? "ok" : "broken", heard ? text.soundWorks : text.soundFix),
    buttons(button({ class: "secondary", name: "chime" }, chime, text.play)),
  ];
}

function verdict(state: "ok" | "broken" | "untried", text: string): HTMLElement {
  return el("p", { class: "verdict", role: "status", "data-state": state }, text);
}

function buttons(...children: Child[]): HTMLElement {
  return el("div", { class: "buttons" }, ...children);
}

function startButton(style: string, label: string): HTMLElement {
  return buttons(button({ class: style, name: "start" }, () => void testNetwork(), label));
}

function note(found: Partial<Findings>): void {
  field.value = report(Object.assign(findings, found));
  copied = undefined;
  draw();
}

async function testNetwork(): Promise<void> {
  testing = true;
  await tryHops((hops) => note({ hops }));
  testing = false;
  draw();
}

async function copyReport(): Promise<void> {
  copied = await copy(field);
  draw();
}

watchPads(pads, (held) => held > findings.pads && note({ pads: held }));
followTheme();
document.body.append(
  el(
    "main",
    { class: "selftest" },
    parts.header,
    el("section", {}, parts.network),
    el("section", {}, parts.sound),
    el("section", {}, parts.touch, el("div", { class: "pads" }, ...pads)),
    el("section", {}, parts.report, field, parts.copy),
  ),
);
note({});
