import { words } from "../words/words.ts";
import { Dialog } from "./dialog.ts";
import { button, type Child, el } from "./dom.ts";
import { icon } from "./icons.ts";
import type { Scope } from "./scope.ts";

/** Opens a dialog over all else, until it or the scope is closed. Returns what closes it. */
export function openSheet(scope: Scope, kind: string, title: string, ...content: Child[]): () => void {
  const body = el("div", { class: "sheet-body" }, ...content);
  return openModal(scope, { class: `over ${kind}`, title, closesOnBackdrop: true }, () => body);
}

/** The same, with no frame around its content, which is given what closes it. */
export function openModal(
  scope: Scope,
  options: {
    class: string;
    title: string;
    closesOnBackdrop?: boolean;
    ignoresDoubleTap?: boolean;
    closed?(): void;
  },
  content: (close: () => void) => HTMLElement,
): () => void {
  const opener = document.activeElement;
  const beneath = [...document.body.children].filter((element) => !element.hasAttribute("inert"));
  let open = true;
  const remove = () => {
    if (!open) return;
    open = false;
    dialog.close();
    for (const element of beneath) element.removeAttribute("inert");
    options.closed?.();
  };
  const close = () => {
    remove();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
  const corner = button({ class: "round", name: "close", "aria-label": words().close }, close, icon("close"));
  const onBackdrop = options.closesOnBackdrop ? close : undefined;
  const dialog = new Dialog(
    document.body,
    { ...options, corner, onEscape: close, onBackdrop },
    content(close),
  );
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
