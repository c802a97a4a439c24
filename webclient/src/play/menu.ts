// The player's own menu. The game is paused while it is open.

import { changeSetting, choicesOf, type Settings, setting } from "../settings.ts";
import { Dialog } from "../ui/dialog.ts";
import { type Action, actionButton, button, el } from "../ui/dom.ts";
import { type IconName, icon } from "../ui/icons.ts";
import { Scope } from "../ui/scope.ts";
import { refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";

/** A button of the menu that does something. */
export interface Tile extends Action {
  icon: IconName;
}

/** What the menu offers as the game stands. */
export interface MenuContent {
  /** Whether the game has a phone's keys, and not a console's. Unset for somebody with no keys. */
  phone?: boolean;
  /** The game is somebody else's. */
  joined?: boolean;
  /** Stands above all else. */
  warning?: { text: string; remedy?: Action };
  /** Absent unless the game can fast-forward. */
  speed?: { times: number; choose(times: number): void };
  tiles: (Tile | false)[];
}

export interface MenuListener {
  title(): string;
  content(): MenuContent;
  changed(name: keyof Settings): void;
  /** The menu has opened or closed. */
  toggled(): void;
}

const SPEEDS = [1, 2, 4];

export class Menu {
  /** Holds the sheets that open from the menu. */
  readonly scope = new Scope();
  dialog?: Dialog;
  private readonly body = el("div", { class: "sheet-body" });
  private drawn = "";

  constructor(
    private readonly parent: HTMLElement,
    private readonly listener: MenuListener,
  ) {}

  /** Gives the scope of a sheet that opens over it. */
  open(): Scope {
    if (this.dialog) return this.scope;
    const text = words().menu;
    const close = () => this.close();
    const resume = button({ class: "primary", name: "resume", "data-first": "" }, close, text.resume);
    const corner = button({ class: "round", "aria-label": text.resume }, close, icon("close"));
    const title = this.listener.title();
    const options = { class: "menu", title, corner, onEscape: close, onBackdrop: close };
    this.dialog = new Dialog(this.parent, options, this.body, el("div", { class: "buttons" }, resume));
    this.drawn = "";
    this.refresh();
    this.listener.toggled();
    return this.scope;
  }

  close(): void {
    this.scope.close();
    this.dialog?.close();
    this.dialog = undefined;
    this.listener.toggled();
  }

  toggle(): void {
    if (this.dialog) this.close();
    else this.open();
  }

  /** Follows a change in the game. It leaves the buttons in place while they are right: a finger may be on one. */
  refresh(): void {
    if (!this.dialog) return;
    const content = this.listener.content();
    const drawing = JSON.stringify(content);
    if (drawing === this.drawn) return;
    this.drawn = drawing;
    const { warning, tiles } = content;
    refill(
      this.body,
      warning &&
        el("p", { class: "outcome failed" }, warning.text, warning.remedy && actionButton(warning.remedy)),
      settings(content, this.listener.changed),
      el("div", { class: "tiles" }, ...tiles.map((tile) => tile && tileButton(tile))),
    );
  }
}

function settings({ phone, speed, joined }: MenuContent, changed: MenuListener["changed"]): HTMLElement {
  const text = words().menu;
  const budget = (bytes: number) => (bytes ? `${bytes / 1000}` : text.off);
  return el(
    "div",
    { class: "rows" },
    speed && choices("speed", [text.speed], SPEEDS, speed.times, (times) => `${times}×`, speed.choose),
    toggle("sound", text.sound, changed),
    phone && segments("layout", [text.keypad], (layout) => text.layouts[layout], changed),
    phone === false && toggle("joypad", text.joypad, changed),
    segments("bytesPerSecond", [text.dataSaver, text.dataSaverHint], budget, changed),
    !joined && toggle("quickKeys", text.quickKeys, changed, text.quickKeysHint),
    toggle("figures", text.figures, changed),
  );
}

function tileButton(tile: Tile): HTMLElement {
  return button({ name: tile.name }, tile.run, icon(tile.icon), tile.label);
}

function toggle(
  name: "sound" | "joypad" | "quickKeys" | "figures",
  label: string,
  changed: MenuListener["changed"],
  hint?: string,
): HTMLElement {
  const flip = () => {
    changeSetting(name, !setting(name));
    row.setAttribute("aria-checked", `${setting(name)}`);
    changed(name);
  };
  const attributes = { class: "row", name, role: "switch", "aria-checked": `${setting(name)}` };
  const row = button(attributes, flip, labelled(label, hint), el("span", { class: "switch" }));
  return row;
}

function labelled(label: string, hint?: string): HTMLElement {
  return el("span", {}, label, hint && el("small", {}, hint));
}

function segments<Name extends "layout" | "bytesPerSecond">(
  name: Name,
  label: string[],
  describe: (value: Settings[Name]) => string,
  changed: MenuListener["changed"],
): HTMLElement {
  return choices(name, label, choicesOf(name), setting(name), describe, (value) => {
    changeSetting(name, value);
    changed(name);
  });
}

function choices<Value extends string | number>(
  name: string,
  [label, hint]: string[],
  values: readonly Value[],
  first: Value,
  describe: (value: Value) => string,
  chosen: (value: Value) => void,
): HTMLElement {
  const mark = (marked: Value) => {
    for (const [i, value] of values.entries()) buttons[i].setAttribute("aria-pressed", `${value === marked}`);
  };
  const buttons = values.map((value) => {
    const choose = () => {
      mark(value);
      chosen(value);
    };
    return button({ name, value }, choose, describe(value));
  });
  mark(first);
  return el(
    "div",
    { class: "row" },
    labelled(label, hint),
    el("div", { class: "segments", role: "group", "aria-label": label }, ...buttons),
  );
}
