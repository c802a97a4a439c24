// Keeps what has been typed into a view's forms from being dropped unasked.

import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { words } from "../words/words.ts";
import { ask } from "./ask.ts";

const unsavedForms = () => [...document.querySelectorAll<HTMLFormElement>("form[data-unsaved]")];

/** Says beside a form's buttons whether it holds something that has not been saved. */
export function markUnsaved(element: HTMLFormElement, isUnsaved: boolean): void {
  if (element.hasAttribute("data-unsaved") === isUnsaved) return;
  element.toggleAttribute("data-unsaved", isUnsaved);
  element.querySelector(".not-saved")?.remove();
  if (isUnsaved)
    element
      .querySelector(":scope > .buttons")
      ?.append(el("small", { class: "not-saved" }, words().editor.unsaved));
}

export function hasUnsaved(): boolean {
  return unsavedForms().length > 0;
}

export function unsavedHeadings(): string[] {
  return unsavedForms().flatMap((form) => form.querySelector("h2")?.textContent ?? []);
}

export function giveUpUnsaved(): void {
  for (const form of unsavedForms()) markUnsaved(form, false);
}

/** Leaves the view, once the operator has agreed to lose what they typed. */
export function unlessUnsaved(scope: Scope, leave: () => void): void {
  if (!hasUnsaved()) leave();
  else if (!document.querySelector(".ask .leaving")) {
    const text = words().editor;
    ask(scope, {
      title: text.leaveTitle,
      content: [el("p", { class: "hint leaving" }, text.leaveText)],
      confirm: text.leave,
      send: async () => giveUpUnsaved(),
      done: leave,
    });
  }
}
