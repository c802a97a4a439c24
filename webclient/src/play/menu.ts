// The player's own menu. The game is paused while it is open.

import { changeSetting, choicesOf, type Settings, setting } from "../settings.ts";
import { Dialog } from "../ui/dialog.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { words } from "../words/words.ts";

export interface MenuListener {
  changed(name: keyof Settings): void;
  screenshot(): void;
  remap(): void;
  /** Absent when no game is running, or it has no snapshots. */
  slots?(): void;
  /** Absent when no game is running. */
  restart?(): void;
  quit(): void;
  close(): void;
}

/** `warning` stands above all else. */
export function openMenu(
  parent: HTMLElement,
  title: string,
  phone: boolean,
  warning: Child,
  listener: MenuListener,
): Dialog {
  const text = words().menu;
  const { changed, close } = listener;
  const budget = (bytes: number) => (bytes ? `${bytes / 1000}` : text.off);
  const body = el(
    "div",
    { class: "sheet-body" },
    warning,
    el(
      "div",
      { class: "rows" },
      toggle("sound", text.sound, changed),
      phone
        ? segments("layout", [text.keypad], (layout) => text.layouts[layout], changed)
        : toggle("joypad", text.joypad, changed),
      segments("bytesPerSecond", [text.dataSaver, text.dataSaverHint], budget, changed),
      toggle("figures", text.figures, changed),
    ),
    el(
      "div",
      { class: "tiles" },
      listener.slots &&
        button({ class: "wide", name: "slots" }, listener.slots, icon("bookmark"), text.slots),
      button({ class: "wide", name: "remap" }, listener.remap, icon("keyboard"), words().remap.title),
      button({ name: "screenshot" }, listener.screenshot, icon("camera"), text.screenshot),
      listener.restart && button({ name: "restart" }, listener.restart, icon("restart"), text.restart),
      button({ name: "quit" }, listener.quit, icon("power"), text.quit),
    ),
  );
  const resume = button({ class: "primary", name: "resume", "data-first": "" }, close, text.resume);
  const corner = button({ class: "round", "aria-label": text.resume }, close, icon("close"));
  const options = { class: "menu", title, corner, onEscape: close, onBackdrop: close };
  return new Dialog(parent, options, body, el("div", { class: "buttons" }, resume));
}

function toggle(
  name: "sound" | "joypad" | "figures",
  label: string,
  changed: MenuListener["changed"],
): HTMLElement {
  const flip = () => {
    changeSetting(name, !setting(name));
    row.setAttribute("aria-checked", `${setting(name)}`);
    changed(name);
  };
  const attributes = { class: "row", name, role: "switch", "aria-checked": `${setting(name)}` };
  const row = button(attributes, flip, label, el("span", { class: "switch" }));
  return row;
}

function segments<Name extends "layout" | "bytesPerSecond">(
  name: Name,
  [label, hint]: string[],
  describe: (value: Settings[Name]) => string,
  changed: MenuListener["changed"],
): HTMLElement {
  const values = choicesOf(name);
  const mark = () => {
    for (const [i, value] of values.entries())
      buttons[i].setAttribute("aria-pressed", `${value === setting(name)}`);
  };
  const buttons = values.map((value) => {
    const choose = () => {
      changeSetting(name, value);
      mark();
      changed(name);
    };
    return button({ name, value }, choose, describe(value));
  });
  mark();
  return el(
    "div",
    { class: "row" },
    el("span", {}, label, hint && el("small", {}, hint)),
    el("div", { class: "segments", role: "group", "aria-label": label }, ...buttons),
  );
}
