// Controls that ask something of the server, and tell how it went.

import { ApiError, ProxyError } from "../api.ts";
import { words } from "../words/words.ts";
import { type Action, actionButton, type Child, el } from "./dom.ts";

/** Each of these has several causes, and only the server's own words name the one, or the file. */
const BROAD_CODES = ["damaged_save", "bad_zip", "no_saves", "too_large", "rate_limited"];

/** The words for refusals, by their codes. A script that is loaded later adds its own. */
export const explanations: (() => Record<string, string>)[] = [() => words().problems.byCode];

/** Why a request failed, in the player's language. */
export function explain(error: unknown): string {
  const { problems } = words();
  if (error instanceof ProxyError) return error.status === 413 ? problems.proxyLimit : problems.noAnswer;
  if (!(error instanceof ApiError)) return problems.offline;
  const known = new Map(explanations.flatMap((byCode) => Object.entries(byCode()))).get(error.code);
  return known && !BROAD_CODES.includes(error.code) ? known : `${known ?? problems.other} (${error.message})`;
}

/** The way on from a refusal, by its code. */
export const remedies = new Map<string, () => Action>();

/** A line that tells how a request went. It runs one at a time, so a double tap is harmless. */
export class Outcome {
  readonly element = el("p", { class: "outcome", role: "status" });
  busy = false;

  say(text: string, failed = false, action?: Action): void {
    this.element.textContent = text;
    if (action) this.element.append(actionButton(action));
    this.element.classList.toggle("failed", failed);
    if (text) this.element.scrollIntoView({ block: "nearest" });
  }

  /** `what` says what did not happen. */
  fail(error: unknown, what = ""): void {
    this.say(
      what + explain(error),
      true,
      error instanceof ApiError ? remedies.get(error.code)?.() : undefined,
    );
  }

  async of(task: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    this.setBusy(true);
    this.say("");
    await task().catch((error) => this.fail(error));
    this.setBusy(false);
  }

  private setBusy(busy: boolean): void {
    this.busy = busy;
    this.element.parentElement?.classList.toggle("busy", busy);
  }
}

/** `submit` is given a way to read each field by its name. */
export function form(
  fields: Child[],
  action: string | HTMLButtonElement,
  submit: (value: (name: string) => string) => Promise<void>,
): HTMLElement {
  const outcome = new Outcome();
  const confirm = typeof action === "string" ? submitButton(action) : action;
  // The browser's own complaints would be in its language rather than the page's.
  const element = el("form", { class: "form", novalidate: "" }, ...fields, outcome.element, confirm);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = new FormData(element);
    void outcome.of(() => submit((name) => String(values.get(name))));
  });
  return element;
}

export function submitButton(label: string): HTMLButtonElement {
  return el("button", { class: "primary", type: "submit" }, label);
}

export function field(label: string, attributes: Record<string, string>): HTMLElement {
  const input = el("input", {
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
    ...attributes,
  });
  return el("label", {}, label, input);
}

export function passwordField(label: string, name: string, age: "new" | "current"): HTMLElement {
  const placeholder = age === "new" ? words().account.passwordRule : "";
  return field(label, { name, type: "password", autocomplete: `${age}-password`, placeholder });
}
