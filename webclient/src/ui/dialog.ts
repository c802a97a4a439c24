// A modal sheet. Safari has the dialog element only from 15.4.

import { type Child, el } from "./dom.ts";

export interface DialogOptions {
  class: string;
  title: string;
  /** A control beside the title. */
  corner: HTMLElement;
  onEscape(): void;
  onBackdrop?(): void;
  /** The second half of the double tap that opened it does not close it again. */
  ignoresDoubleTap?: boolean;
}

const FOCUSABLE = "a, button, input, textarea";
export const DOUBLE_TAP_MS = 500;

/** Sent to the document when a dialog opens. */
export const DIALOG_EVENT = "dialog";

export function topSheet(): Element | undefined {
  return [...document.querySelectorAll(".sheet")].pop();
}

/** Does what Escape does in it. */
export function escapeTopDialog(): void {
  topSheet()?.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
}

export class Dialog {
  private readonly backdrop: HTMLElement;
  private readonly sheet: HTMLElement;

  constructor(parent: HTMLElement, options: DialogOptions, ...content: Child[]) {
    const { title, corner } = options;
    this.sheet = el(
      "div",
      { class: "sheet", role: "dialog", "aria-modal": "true", "aria-label": title, tabindex: "-1" },
      el("div", { class: "sheet-head" }, el("h2", {}, title), corner),
      ...content,
    );
    this.backdrop = el("div", { class: `backdrop ${options.class}`, tabindex: "-1" }, this.sheet);
    this.backdrop.addEventListener("click", (event) => {
      if (event.target === this.backdrop) options.onBackdrop?.();
    });
    if (options.ignoresDoubleTap) this.ignoreEarlyTaps();
    this.backdrop.addEventListener("keydown", (event) => {
      // Keys belong to the dialog alone, and those of an input method to that alone.
      event.stopPropagation();
      if (event.isComposing || event.keyCode === 229) return;
      if (event.key === "Escape" && !event.repeat) options.onEscape();
      else this.keyDown(event);
    });
    parent.append(this.backdrop);
    this.focus();
    document.dispatchEvent(new Event(DIALOG_EVENT));
  }

  focus(): void {
    const first = this.controls().find((control) => control.hasAttribute("data-first"));
    (first ?? this.sheet).focus({ preventScroll: true });
  }

  close(): void {
    this.backdrop.remove();
  }

  private ignoreEarlyTaps(): void {
    const ignore = (event: MouseEvent) => event.detail > 0 && event.stopPropagation();
    this.backdrop.addEventListener("click", ignore, true);
    setTimeout(() => this.backdrop.removeEventListener("click", ignore, true), DOUBLE_TAP_MS);
  }

  private controls(): HTMLElement[] {
    return [...this.sheet.querySelectorAll<HTMLElement>(FOCUSABLE)].filter((control) => control.offsetParent);
  }

  private keyDown(event: KeyboardEvent): void {
    const inField = event.target instanceof Element && event.target.matches("input, textarea");
    // The key that opened the dialog may still be down.
    if (event.repeat && (event.key === "Enter" || event.key === " ")) event.preventDefault();
    else if (event.key === "Tab") this.moveFocus(event, event.shiftKey ? -1 : 1);
    else if (event.key === "ArrowUp" && !inField) this.moveFocus(event, -1);
    else if (event.key === "ArrowDown" && !inField) this.moveFocus(event, 1);
  }

  private moveFocus(event: KeyboardEvent, step: number): void {
    event.preventDefault();
    // The arrows and Enter are a game's keys too, so only Tab reaches a guarded button.
    const controls = this.controls().filter(
      (control) => event.key === "Tab" || !control.hasAttribute("aria-disabled"),
    );
    const index = controls.indexOf(event.target as HTMLElement) + step;
    controls[index < 0 ? controls.length - 1 : index % controls.length].focus();
  }
}
