// Reading from the server, and telling how a change went.

import { button, el } from "../../ui/dom.ts";
import { panel } from "../../ui/panel.ts";
import type { Scope } from "../../ui/scope.ts";
import { causeOf } from "../format.ts";
import { words } from "../words/words.ts";

export const LIVE_MS = 2000;
const NEWS_MS = 5000;

export interface FeedOptions<T> {
  load(): Promise<T>;
  show(value: T): void;
  everyMs?: number;
}

/** Loads a value now, on demand, and again and again while the page is seen. */
export class Feed<T> {
  /** A spinner at first, and later what went wrong, if anything. */
  readonly status = el(
    "div",
    { class: "feed", role: "status" },
    panel("spinner", { title: words().loading }),
  );
  private latest = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private failure?: string;

  constructor(
    private readonly scope: Scope,
    private readonly options: FeedOptions<T>,
  ) {
    scope.defer(() => clearTimeout(this.timer));
    if (options.everyMs) scope.on(document, "visibilitychange", () => document.hidden || this.refresh());
    this.refresh();
  }

  async refresh(): Promise<void> {
    if (this.scope.closed) return;
    const request = ++this.latest;
    clearTimeout(this.timer);
    const [result] = await Promise.allSettled([this.options.load()]);
    if (request !== this.latest || this.scope.closed) return;
    if (result.status === "fulfilled") {
      this.failure = undefined;
      this.status.replaceChildren();
      this.options.show(result.value);
    } else if (this.failure !== causeOf(result.reason)) {
      this.failure = causeOf(result.reason);
      this.status.replaceChildren(failurePanel(result.reason, () => this.refresh()));
    }
    const { everyMs } = this.options;
    if (everyMs && !document.hidden) this.timer = setTimeout(() => this.refresh(), everyMs);
  }
}

export function failurePanel(error: unknown, retry: () => void): HTMLElement {
  const again = el("div", { class: "buttons" }, button({ class: "secondary" }, retry, words().tryAgain));
  return panel("warning", { title: words().notLoaded, text: causeOf(error) }, again);
}

export function announce(text: string, failed = false): void {
  const news = el("p", { class: failed ? "news failed" : "news", role: "alert" }, text);
  document.querySelector(".news")?.remove();
  document.body.append(news);
  setTimeout(() => news.remove(), failed ? 3 * NEWS_MS : NEWS_MS);
}

/** Makes a change that has no form in which to show its failure. */
export function act(change: () => Promise<unknown>): void {
  change().catch((error) => announce(causeOf(error), true));
}
