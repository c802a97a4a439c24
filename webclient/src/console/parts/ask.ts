// The console's dialogs.

import { button, type Child, el } from "../../ui/dom.ts";
import { guarded } from "../../ui/guard.ts";
import type { Scope } from "../../ui/scope.ts";
import { openModal } from "../../ui/sheet.ts";
import { words } from "../words/words.ts";
import { field, form, input, submit, type Values } from "./form.ts";

export interface Question<T> {
  title: string;
  content: Child[];
  confirm: string;
  send(values: Values): Promise<T>;
  /** Called once the dialog has closed. */
  done(answer: T): void;
}

export function ask<T>(scope: Scope, question: Question<T>): void {
  openModal(scope, { class: "ask", title: question.title }, (close) => {
    const cancel = button({ class: "secondary" }, close, words().cancel);
    const send = async (values: Values) => {
      const answer = await question.send(values);
      close();
      question.done(answer);
    };
    const confirm = submit(question.confirm);
    const element = form(send, question.content, cancel, confirm);
    const firstField = element.querySelector("input");
    (firstField ?? cancel).setAttribute("data-first", "");
    // With nothing to fill in, the second half of a double click could answer it.
    if (!firstField) guarded(confirm);
    return element;
  });
}

/** What a question is about, and what saying yes does. */
export function consequence(subject: string, text: string): Child[] {
  return [el("p", { class: "subject" }, el("bdi", {}, subject)), el("p", { class: "hint" }, text)];
}

export function showSecret(scope: Scope, title: string, owner: string, secret: string): void {
  openModal(scope, { class: "ask", title }, (close) => {
    const attributes = { readonly: "", class: "secret", "data-first": "" };
    // A whole command is to be read before it is run.
    const value = secret.includes(" ")
      ? el("textarea", { ...attributes, rows: 5 }, secret)
      : input("secret", { ...attributes, value: secret });
    value.addEventListener("focus", () => value.select());
    const copy = button({ class: "secondary" }, copySecret, words().copy);
    function copySecret(): void {
      value.select();
      // The newer clipboard interface is missing at a plain http:// address.
      if (document.execCommand("copy")) copy.textContent = words().copied;
    }
    return form(async () => close(), [field(owner, value, words().shownOnce)], copy, submit(words().done));
  });
}
