import { words } from "../words/words.ts";
import { Dialog } from "./dialog.ts";
import { button, type Child, el } from "./dom.ts";
import { icon } from "./icons.ts";
import type { Scope } from "./scope.ts";

/** Opens a dialog over all else, until it or the scope is closed. Returns what closes it. */
export function openSheet(scope: Scope, kind: string, title: string, ...content: Child[]): () => void {
  const opener = document.activeElement;
  const beneath = [...document.body.children].filter((element) => !element.hasAttribute("inert"));
  const remove = () => {
    dialog.close();
    for (const element of beneath) element.removeAttribute("inert");
  };
  const close = () => {
    remove();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
  const corner = button({ class: "round", name: "close", "aria-label": words().close }, close, icon("close"));
  const options = { class: `over ${kind}`, title, corner, onEscape: close, onBackdrop: close };
  const dialog = new Dialog(document.body, options, el("div", { class: "sheet-body" }, ...content));
  for (const element of beneath) element.setAttribute("inert", "");
  scope.defer(remove);
  return close;
}

/** Replaces an element's content, and keeps the focus in its dialog, which would otherwise lose the keyboard. */
export function refill(element: HTMLElement, ...content: Child[]): void {
  const hadFocus = element.contains(document.activeElement);
  element.replaceChildren(...content.flatMap((child) => child || []));
  if (hadFocus) element.closest<HTMLElement>(".sheet")?.focus({ preventScroll: true });
}
