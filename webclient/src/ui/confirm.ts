// Asks before anything is replaced or deleted.

import { words } from "../words/words.ts";
import { button, type Child, el } from "./dom.ts";
import { guarded } from "./guard.ts";
import type { Scope } from "./scope.ts";
import { openModal } from "./sheet.ts";

export interface Question {
  title: string;
  /** What goes. */
  text: string;
  /** Whether it can be undone, and how. */
  undo?: string;
  /** What the player might not expect to lose. */
  warning?: string;
  action: string;
}

export function confirm(scope: Scope, question: Question, act: () => void, subject?: Child): void {
  openModal(scope, { class: "over confirm", title: question.title, ignoresDoubleTap: true }, (close) => {
    const accept = () => {
      close();
      act();
    };
    const buttons = el(
      "div",
      { class: "buttons" },
      button({ class: "secondary", name: "cancel", "data-first": "" }, close, words().prompt.cancel),
      guarded(button({ class: "primary", name: "confirm" }, accept, question.action)),
    );
    const undo = question.undo && el("p", { class: "hint" }, question.undo);
    const warning = question.warning && el("p", { class: "outcome failed" }, question.warning);
    return el("div", { class: "sheet-body" }, subject, el("p", {}, question.text), warning, undo, buttons);
  });
}
