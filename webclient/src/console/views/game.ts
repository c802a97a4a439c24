// One game: its details, cover and settings.

import { ApiError } from "../../api.ts";
import type { AdminGame, GameEdit } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { button, el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call, TRIAL_MS } from "../api.ts";
import { ask, consequence } from "../parts/ask.ts";
import { act, announce, Feed } from "../parts/feed.ts";
import { backTo, fileButton, heading, picture } from "../parts/page.ts";
import { giveUpUnsaved, unsavedHeadings } from "../parts/unsaved.ts";
import { words } from "../words/words.ts";
import { placement, Stranded } from "./assignment.ts";
import { describeCharges } from "./charges.ts";
import { detailsForm, type GameForm, settingsForm } from "./gameforms.ts";
import { recordings } from "./recordings.ts";
import { askAboutVersion } from "./review.ts";
import { untick } from "./selection.ts";
import { Versions } from "./versions.ts";

export function gameView(scope: Scope, id: string): HTMLElement {
  const view = el("div", {}, backTo("games"));
  const feed = new Feed(scope, {
    load: () => call<AdminGame>("GET", adminPath("games", id)),
    show: (game) => view.append(new Editor(scope, game).element),
  });
  view.append(feed.status);
  return view;
}

/** Its forms follow the game as it changes, and keep what has been typed into them. */
class Editor {
  readonly element: HTMLElement;
  private readonly title = el("div");
  private readonly cover = el("div", { class: "box padded cover-box" });
  private readonly verdict = el("div", { class: "verdict" });
  private readonly settingsBox = el("section", { class: "box padded settings" });
  private readonly details: GameForm;
  private settings: GameForm;
  private readonly versions: Versions;
  private readonly stranded: Stranded;

  constructor(
    private readonly scope: Scope,
    private game: AdminGame,
  ) {
    this.stranded = new Stranded(scope, () => this.showVerdict());
    this.versions = new Versions(scope, {
      game: () => this.game,
      change: (...request) => this.change(...request),
      fail: (error) => this.fail(error),
    });
    this.details = detailsForm(game, () => this.save([this.details]));
    this.settings = this.newSettings();
    const details = el("section", { class: "box padded details" }, this.details.draft.element);
    const nodes = placement(scope, game.id, () => {
      this.stranded.refresh();
      this.announceSaved();
    });
    this.element = el(
      "div",
      {},
      this.title,
      nodes.problems,
      this.versions.behind,
      el("div", { class: "editor" }, this.cover, details, nodes.assignment, this.settingsBox),
      this.versions.element,
      ...recordings(scope, game.id),
    );
    this.show(game);
  }

  /** Its button saves the details too, since a version is taken to be all that the page shows. */
  private newSettings(): GameForm {
    const settings = settingsForm(this.game, () => this.save([this.details, settings]));
    this.settingsBox.replaceChildren(settings.draft.element);
    return settings;
  }

  /** Looks at the game first, so that an edit is made to the game as it is, and not as it was when the page opened. */
  private async save(forms: GameForm[]): Promise<void> {
    await this.reload();
    if (forms.some((form) => form !== this.details && form !== this.settings)) {
      return announce(words().editor.otherKindNow, true);
    }
    for (const { draft } of forms) draft.refuseClashes();
    if (forms.every(({ draft }) => draft.touched.length === 0)) return announce(words().editor.nothingToSave);
    const edit: GameEdit = Object.assign({}, ...forms.map((form) => form.editOf(this.game)));
    const sent = forms.map(({ draft }) => draft.values);
    const send = (query: string) =>
      this.change("PATCH", `?${query}`, edit, () => {
        for (const [index, { draft }] of forms.entries()) draft.accept(sent[index]);
      });
    try {
      await send(edit.settings ? `from=${this.game.version}` : "");
    } catch (error) {
      if (!(error instanceof ApiError && error.change)) throw error;
      if (!this.scope.closed) askAboutVersion(this.scope, { change: error.change, send });
    }
  }

  private async change(method: string, route: string, body?: object, taken?: () => void): Promise<void> {
    const path = adminPath("games", this.game.id) + route;
    const game = await call<AdminGame>(method, path, body, TRIAL_MS).catch((error) => this.fail(error));
    taken?.();
    this.show(game);
    this.announceSaved();
  }

  private async reload(): Promise<void> {
    this.show(await call<AdminGame>("GET", adminPath("games", this.game.id)));
  }

  /** After a conflict the page catches up, so that the next try is made on what is there. */
  private async fail(error: unknown): Promise<never> {
    if (!(error instanceof ApiError && error.code === "conflict")) throw error;
    await this.reload();
    throw new ApiError("", words().editor.overtaken);
  }

  private announceSaved(): void {
    const unsaved = unsavedHeadings();
    announce(unsaved.length > 0 ? words().editor.savedBut(unsaved) : words().editor.saved);
  }

  private show(game: AdminGame): void {
    const before = this.game;
    this.game = game;
    if (game.kind !== before.kind) this.settings = this.newSettings();
    for (const { draft, valuesOf } of [this.details, this.settings]) draft.follow(valuesOf(game));
    if (game.version !== before.version) this.versions.refresh();
    this.showHeading();
    this.showCover();
    this.showVerdict();
  }

  private showHeading(): void {
    const { game } = this;
    const text = words().editor;
    const link = { class: "secondary play", href: href(`/play/${game.id}`), target: "_blank" };
    const play = el("a", link, game.published ? text.play : text.playHidden);
    const remove =
      !game.bundled && button({ class: "secondary delete" }, () => this.remove(), words().delete);
    update(this.title, heading("h1", game.title, play, remove));
  }

  private showVerdict(): void {
    update(this.verdict, ...this.stranded.verdictOf(this.game));
  }

  private showCover(): void {
    const { game } = this;
    const text = words().editor;
    const reset = () => act(() => this.change("DELETE", "/cover"));
    const set = ([file]: File[]) => act(() => this.change("PUT", "/cover", file));
    this.cover.replaceChildren(
      picture(game, text.cover),
      el(
        "div",
        { class: "about" },
        this.verdict,
        el("p", { class: "hint" }, game.reason),
        game.unlisted && el("p", { class: "hint" }, text.unlisted),
        ...describeCharges(game.charges).map((line) => el("p", { class: "hint charges" }, line)),
        fileButton(text.changeCover, { accept: "image/*" }, set),
        game.cover_uploaded && button({ class: "quiet" }, reset, text.ownCover),
      ),
    );
  }

  private remove(): void {
    ask(this.scope, {
      title: words().editor.deleteTitle,
      content: consequence(this.game.title, words().editor.deleteText),
      confirm: words().delete,
      send: () => call("DELETE", adminPath("games", this.game.id)),
      done: () => {
        untick(this.game.id);
        giveUpUnsaved();
        location.replace("#games");
      },
    });
  }
}
