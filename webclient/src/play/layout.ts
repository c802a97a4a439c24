// Where the parts of the play screen stand, and what its heading and tab are called.

import { brand, nameTab } from "../brand.ts";
import { PHONE, type Scheme } from "../input/schemes.ts";
import { LIBRARY_PATH } from "../route.ts";
import { setting } from "../settings.ts";
import { button, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { words } from "../words/words.ts";
import type { State } from "./states.ts";

export interface Parts {
  /** Holds the picture. */
  stage: HTMLElement;
  /** Over the corners of the picture. */
  corners: HTMLElement[];
  /** In place of the picture. */
  status: HTMLElement;
  keys: HTMLElement[];
  /** Over all else, the last on top. */
  layers: HTMLElement[];
}

export class Layout {
  readonly root = el("main", { class: "play", "data-keys": PHONE.name });
  private readonly heading = el("h1", {}, brand.name);
  private gameTitle?: string;
  private position?: number;

  get title(): string {
    return this.heading.textContent ?? "";
  }

  show({ stage, corners, status, keys, layers }: Parts, openMenu: () => void): void {
    const back = el(
      "a",
      { class: "round", href: LIBRARY_PATH, "aria-label": words().allGames },
      icon("left"),
    );
    const menu = button({ class: "open-menu", "aria-label": words().menu.open }, openMenu, icon("menu"));
    stage.append(el("div", { class: "overlay" }, ...corners), status);
    const phone = el("div", { class: "phone" }, stage, menu, ...keys);
    this.root.append(el("header", {}, back, this.heading), phone, ...layers);
    document.body.replaceChildren(this.root);
  }

  name(gameTitle: string): void {
    this.gameTitle = gameTitle;
    this.heading.textContent = gameTitle;
    this.nameTab();
  }

  /** `position` is the player's in the queue. */
  mark(state: State, path: string | undefined, position: number | undefined): void {
    this.root.dataset.state = state;
    this.markPath(path);
    this.position = position;
    this.nameTab();
  }

  markPath(path: string | undefined): void {
    this.root.dataset.path = path ?? "";
  }

  markUnsaved(unsaved: boolean): void {
    this.root.classList.toggle("unsaved", unsaved);
  }

  /** Places the keys as the player's settings say, or shows none. */
  arrange(scheme: Scheme, shown: boolean): void {
    const joypad = setting("joypad") ? "joypad" : "bare";
    const layout = scheme === PHONE ? setting("layout") : joypad;
    this.root.dataset.keys = scheme.name;
    this.root.dataset.layout = shown ? layout : "bare";
  }

  /** A player who waits in another tab sees the queue move. */
  private nameTab(): void {
    const position = this.position ? `(${this.position}) ` : "";
    if (this.gameTitle) nameTab(position + this.gameTitle);
  }
}
