// The dialogs, menus and entry fields that a game asks its phone for, as the browser's own controls.

import { type Answer, Key, type Prompt, PromptKind } from "../gen/play.ts";
import type { SoftKey } from "../input/softkeys.ts";
import { Dialog } from "../ui/dialog.ts";
import { button, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { onTyped } from "../ui/typing.ts";
import { words } from "../words/words.ts";
import { admit } from "./entry.ts";

// An answer must fit in one message.
const LONGEST_ENTRY = 8192;
const LONGEST_SINGLE_LINE = 80;

type Field = HTMLInputElement | HTMLTextAreaElement;

export interface PromptListener {
  answer(answer: Answer): void;
  openMenu(): void;
}

/** A prompt stays until the game closes or replaces it, as it did on the phone. */
export class Prompts {
  readonly element = el("div");
  dialog?: Dialog;
  /** The last entry field, whose text outlives a dropped connection. */
  private entry?: { prompt: string; field: Field };

  constructor(private readonly listener: PromptListener) {}

  close(): void {
    this.dialog?.close();
    this.dialog = undefined;
  }

  /** The left soft key accepts, or takes a menu's marked item, and the right one cancels. Says whether it did. */
  press(key: SoftKey): boolean {
    const find = (selector: string) => this.element.querySelector<HTMLElement>(selector);
    const accepting = find(".choices :focus") ?? find(".choices button, .primary");
    const control = key === Key.KEY_SOFT_LEFT ? accepting : find(".secondary");
    control?.click();
    return control !== null;
  }

  forgetEntry(): void {
    this.entry = undefined;
  }

  show(prompt: Prompt): void {
    this.close();
    if (!prompt.kind) return;
    const text = words().prompt;
    const answer = (reply: Answer) => this.listener.answer({ prompt: prompt.id, ...reply });
    const cancel = () => answer({ accepted: false });
    const form = el("form");
    const body = el("div", { class: "sheet-body" });
    const accept = el("button", { class: "primary" }, text.accept);
    let title = prompt.title;
    let read: (() => string) | undefined;

    if (prompt.kind === PromptKind.PROMPT_KIND_MENU) {
      title ||= text.menu;
      body.append(choices(prompt.items ?? [], (item) => answer({ accepted: true, item })));
    } else if (prompt.kind === PromptKind.PROMPT_KIND_MESSAGE) {
      title ||= text.message;
      body.append(el("p", { class: "message" }, prompt.text));
      accept.dataset.first = "";
    } else {
      title ||= text.entry;
      read = this.addField(body, prompt, title);
    }

    const buttons = el(
      "div",
      { class: "buttons" },
      prompt.can_cancel && button({ class: "secondary" }, cancel, text.cancel),
      prompt.can_accept && prompt.kind !== PromptKind.PROMPT_KIND_MENU && accept,
    );
    form.append(body, buttons);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (prompt.can_accept) answer({ accepted: true, text: read?.() });
    });
    const { openMenu } = this.listener;
    const options = {
      class: read ? "prompt entry" : "prompt",
      title,
      corner: button({ class: "round", "aria-label": words().menu.open }, openMenu, icon("menu")),
      onEscape: prompt.can_cancel ? cancel : openMenu,
    };
    this.dialog = new Dialog(this.element, options, form);
  }

  /** Returns a function that reads the field. */
  private addField(parent: HTMLElement, prompt: Prompt, label: string): () => string {
    const limit = Math.min(prompt.max_length || LONGEST_ENTRY, LONGEST_ENTRY);
    const digitsOnly = prompt.kind === PromptKind.PROMPT_KIND_NUMBER_ENTRY;
    const attributes = { "aria-label": label, "data-first": "", autocomplete: "off", autocapitalize: "off" };
    const field: Field =
      prompt.kind === PromptKind.PROMPT_KIND_TEXT_ENTRY && limit > LONGEST_SINGLE_LINE
        ? el("textarea", { ...attributes, rows: 3 })
        : el("input", {
            ...attributes,
            type: prompt.kind === PromptKind.PROMPT_KIND_PASSWORD_ENTRY ? "password" : "text",
            inputmode: digitsOnly ? "numeric" : "text",
            enterkeyhint: "done",
          });
    const identity = JSON.stringify(prompt);
    field.value = this.entry?.prompt === identity ? this.entry.field.value : (prompt.text ?? "");
    this.entry = { prompt: identity, field };

    // The maxlength attribute would count the pinyin that a character is spelled with.
    const counter = el("small", { class: "counter" });
    const read = () => {
      const admitted = admit(field.value, limit, digitsOnly);
      if (admitted !== field.value) field.value = admitted;
      counter.textContent = `${admitted.length} / ${limit}`;
      return admitted;
    };
    onTyped(field, read);
    read();
    parent.append(field, counter);
    return read;
  }
}

function choices(items: string[], choose: (index: number) => void): HTMLElement {
  const rows = items.map((item, index) => {
    const first: Record<string, string> = index === 0 ? { "data-first": "" } : {};
    return el(
      "li",
      {},
      button(first, () => choose(index), el("span", {}, item), icon("right")),
    );
  });
  return el("ul", { class: "choices" }, ...rows);
}
