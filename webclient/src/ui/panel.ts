import { type Child, el } from "./dom.ts";
import { type IconName, icon } from "./icons.ts";

export interface Wording {
  title: string;
  text?: string;
}

/** What stands in for missing content: a sign, a few words, and the ways on. */
export function panel(sign: IconName | "spinner", { title, text }: Wording, ...rest: Child[]): HTMLElement {
  return el(
    "div",
    { class: "panel" },
    sign === "spinner" ? el("div", { class: "spinner" }) : el("div", { class: "sign" }, icon(sign)),
    el("h2", {}, title),
    text && el("p", {}, text),
    ...rest,
  );
}
