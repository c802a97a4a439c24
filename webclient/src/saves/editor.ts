// What the sheets of a game's saves share: loading them, changing them, and undoing that.

import type { KeptVersion, Saves } from "../gen/api.ts";
import { confirm } from "../ui/confirm.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { type Act, emptySlot, holdsGame, keptBy, restoreSaves, slotTime } from "./api.ts";
import { confirmKept, keptLabel, label } from "./kept.ts";
import { askAboutOffer } from "./offers.ts";
import { savedAt } from "./time.ts";
import { savesWords } from "./words.ts";

const KEPT_SHOWN_AT_FIRST = 3;

export interface EditorOptions {
  load(game: string): Promise<Saves>;
  /** What stands above the kept versions. */
  draw(saves: Saves): Child[];
  changed?(): void;
}

export class SavesEditor {
  readonly outcome = new Outcome();
  private readonly content = el("div", {}, el("div", { class: "spinner" }));
  private readonly keptList = el("div", { class: "kept" });
  readonly element = el("div", { class: "saves" }, this.content, this.outcome.element, this.keptList);

  constructor(
    private readonly scope: Scope,
    private readonly game: string,
    private readonly options: EditorOptions,
  ) {
    this.load();
  }

  /** `send` gives the words that tell of its success. `before` is what the player was looking at. */
  change(act: Act, before: Saves, send: () => Promise<string>): void {
    if (this.outcome.busy) this.outcome.say(savesWords().busy, true);
    void this.outcome.of(async () => {
      const news = await send().catch(async (error) => {
        // It may have happened with its answer lost, or been refused because what is shown is out of date.
        await this.refresh().catch(() => {});
        throw error;
      });
      this.options.changed?.();
      const after = await this.refresh().catch(() => undefined);
      const kept = after && keptBy(act, before, after);
      const undo = kept && {
        name: "undo",
        label: savesWords().undo,
        run: () => this.bringBack(after, kept),
      };
      this.outcome.say(news, false, undo);
    });
  }

  restore(before: Saves, version: number, act: Act = "restore"): void {
    this.change(act, before, () => restoreSaves(this.game, version).then(() => savesWords().restored));
  }

  slotRow(saves: Saves, number: number, ...controls: Child[]): HTMLElement {
    const text = savesWords();
    const time = slotTime(saves, number);
    const empty = () =>
      this.change("slot", saves, () => emptySlot(this.game, number).then(() => text.emptied(number)));
    const ask = () => confirm(this.scope, { ...text.ask.empty(number), undo: text.ask.undo }, empty);
    const bin = { class: "round", name: "empty", value: number, "aria-label": text.ask.empty(number).action };
    return el(
      "div",
      { class: "row", role: "group", "aria-label": text.slot(number) },
      label(text.slot(number), time ? savedAt(time) : text.empty),
      time && button(bin, ask, icon("bin")),
      ...controls,
    );
  }

  private load(): void {
    void this.outcome.of(() => this.refresh());
  }

  /** After a failure nothing is shown, as an empty slot would invite the player to save over a full one. */
  private async refresh(): Promise<Saves> {
    try {
      const saves = await this.options.load(this.game);
      refill(this.content, ...this.options.draw(saves));
      this.showKept(saves, KEPT_SHOWN_AT_FIRST);
      return saves;
    } catch (error) {
      const retry = button({ class: "secondary", name: "retry" }, () => this.load(), words().tryAgain);
      refill(this.content, el("p", { class: "hint" }, savesWords().failed), retry);
      refill(this.keptList);
      throw error;
    }
  }

  private showKept(saves: Saves, most: number): void {
    const text = savesWords();
    const shown = saves.kept.filter(({ offered }, index) => offered || index < most);
    const rows = shown.map((kept) => {
      const [name, press] = kept.offered
        ? (["choose", () => void this.choose(saves, kept)] as const)
        : (["restore", () => this.bringBack(saves, kept)] as const);
      const pill = button({ class: "pill", name, value: kept.version }, press, text[name]);
      return el("div", { class: "row", "data-reason": kept.reason }, keptLabel(kept), pill);
    });
    const all = saves.kept.length;
    const more = button(
      { class: "secondary", name: "more" },
      () => this.showKept(saves, all),
      text.showAll(all),
    );
    refill(this.keptList, all > 0 && el("h3", {}, text.kept), ...rows, shown.length < all && more);
  }

  private bringBack(saves: Saves, kept: KeptVersion): void {
    confirmKept(this.scope, kept, () =>
      this.restore(saves, kept.version, holdsGame(kept) ? "restore" : "slot"),
    );
  }

  private async choose(saves: Saves, offer: KeptVersion): Promise<void> {
    if (!(await askAboutOffer(this.scope, this.game, saves, offer))) return;
    this.options.changed?.();
    this.load();
  }
}
