// The console's dialogs.

import { button, type Child, el } from "../../ui/dom.ts";
import { guarded } from "../../ui/guard.ts";
import type { Scope } from "../../ui/scope.ts";
import { openModal } from "../../ui/sheet.ts";
import { words } from "../words/words.ts";
import { act } from "./feed.ts";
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
  if (scope.closed) return;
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

let preparing = false;

/** For a question that first needs something from the server. A double click asks it once. */
export function prepare(question: () => Promise<void>): void {
  if (preparing) return;
  preparing = true;
  act(() =>
    question().finally(() => {
      preparing = false;
    }),
  );
}

/** What a question is about, and what saying yes does. */
export function consequence(subject: string, text: string): Child[] {
  return [el("p", { class: "subject" }, el("bdi", {}, subject)), el("p", { class: "hint" }, text)];
}

/** A consequence that the operator may not expect. */
export function caution(text: string): HTMLElement {
  return el("p", { class: "caution" }, text);
}

export function showSecret(
  scope: Scope,
  title: string,
  owner: string,
  secret: string,
  ...more: Child[]
): void {
  openModal(scope, { class: "ask", title }, (close) => {
    const value = input("secret", { readonly: "", class: "secret", "data-first": "", value: secret });
    value.addEventListener("focus", () => value.select());
    const copy = button({ class: "secondary" }, copySecret, words().copy);
    function copySecret(): void {
      value.select();
      // The newer clipboard interface is missing at a plain http:// address.
      if (document.execCommand("copy")) copy.textContent = words().copied;
    }
    // Neither a second Enter nor a second click on the question before may close it unread.
    value.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    const done = guarded(submit(words().done));
    return form(async () => close(), [field(owner, value, words().shownOnce), ...more], copy, done);
  });
}
