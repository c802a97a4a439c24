// The console's dialogs.

import { Dialog } from "../../ui/dialog.ts";
import { button, type Child, el } from "../../ui/dom.ts";
import { icon } from "../../ui/icons.ts";
import type { Scope } from "../../ui/scope.ts";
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
  open(scope, question.title, (close) => {
    const cancel = button({ class: "secondary" }, close, words().cancel);
    const send = async (values: Values) => {
      const answer = await question.send(values);
      close();
      question.done(answer);
    };
    const element = form(send, question.content, cancel, submit(question.confirm));
    (element.querySelector("input") ?? cancel).setAttribute("data-first", "");
    return element;
  });
}

/** What a question is about, and what saying yes does. */
export function consequence(subject: string, text: string): Child[] {
  return [el("p", { class: "subject" }, el("bdi", {}, subject)), el("p", { class: "hint" }, text)];
}

export function showSecret(scope: Scope, title: string, owner: string, secret: string): void {
  open(scope, title, (close) => {
    const value = input("secret", { readonly: "", value: secret, class: "secret", "data-first": "" });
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

function open(scope: Scope, title: string, content: (close: () => void) => HTMLElement): void {
  const opener = document.activeElement;
  const page = document.querySelector(".console");
  const corner = button({ class: "round", "aria-label": words().close }, close, icon("close"));
  const dialog = new Dialog(document.body, { class: "ask", title, corner, onEscape: close }, content(close));
  page?.setAttribute("inert", "");
  scope.defer(() => dialog.close());

  function close(): void {
    dialog.close();
    page?.removeAttribute("inert");
    if (opener instanceof HTMLElement) opener.focus();
  }
}
