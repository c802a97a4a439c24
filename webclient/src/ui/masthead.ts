import { brandMark } from "../brand.ts";
import { switchLanguage, words } from "../words/words.ts";
import { button, type Child, el } from "./dom.ts";
import { icon } from "./icons.ts";
import { switchTheme } from "./theme.ts";

/** The top of a page: the name, the switches for language and theme, and whatever stands before and after them. */
export function masthead(rerender: () => void, before?: Child, after?: Child): HTMLElement {
  return el("header", {}, el("h1", {}, ...brandMark()), before, ...switches(rerender), after);
}

export function switches(rerender: () => void): HTMLElement[] {
  const text = words().library;
  const changeLanguage = () => {
    switchLanguage();
    rerender();
  };
  return [
    button({ class: "round language", lang: text.otherTag }, changeLanguage, text.otherLanguage),
    button({ class: "round theme", "aria-label": text.theme }, switchTheme, icon("moon"), icon("sun")),
  ];
}
