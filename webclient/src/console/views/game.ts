// One game: its details, cover and versions.

import type { AdminGame, GameVersion, UploadedGame } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { button, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { count, moment, size } from "../format.ts";
import { ask, consequence } from "../parts/ask.ts";
import { act, announce, Feed } from "../parts/feed.ts";
import { List } from "../parts/list.ts";
import { action, backTo, badge, fileButton, heading, named, picture, verdictBadge } from "../parts/page.ts";
import { chosen, gameForm } from "../parts/uploads.ts";
import { words } from "../words/words.ts";
import { placement } from "./assignment.ts";
import { describeCharges } from "./charges.ts";
import { detailsForm, settingsForm } from "./gameforms.ts";

export function gameView(scope: Scope, id: string): HTMLElement {
  const view = el("div", {}, backTo("games"));
  const feed = new Feed(scope, {
    load: () => call<AdminGame>("GET", adminPath("games", id)),
    show: (game) => view.append(new Editor(scope, game).element),
  });
  view.append(feed.status);
  return view;
}

/** Each part is redrawn only by what bears on it, so that what was typed in another stays. */
class Editor {
  readonly element: HTMLElement;
  private readonly title = el("div");
  private readonly cover = el("div", { class: "box padded cover-box" });
  private readonly settings = el("section", { class: "box padded settings" });
  private readonly versions: List<GameVersion>;

  constructor(
    private readonly scope: Scope,
    private game: AdminGame,
  ) {
    const text = words().editor;
    this.versions = this.versionList();
    const save = (edit: object) => this.change("PATCH", "", edit);
    const details = el("section", { class: "box padded details" }, detailsForm(game, save));
    const upload = fileButton(text.newVersion, {}, ([file]) => act(() => this.addVersion(file)));
    const nodes = placement(scope, game.id);
    this.element = el(
      "div",
      {},
      this.title,
      nodes.problems,
      el("div", { class: "editor" }, this.cover, details, nodes.assignment, this.settings),
      heading("h2", text.versions, upload),
      this.versions.element,
    );
    this.showGame();
    this.showSettings();
  }

  private async change<G extends AdminGame>(method: string, route: string, body?: object): Promise<G> {
    const game = await call<G>(method, adminPath("games", this.game.id) + route, body);
    const otherVersion = game.version !== this.game.version;
    this.game = game;
    this.showGame();
    if (otherVersion) {
      this.showSettings();
      this.versions.refresh();
    }
    announce(words().editor.saved);
    return game;
  }

  private async addVersion(file: File): Promise<void> {
    announce(words().upload.sending);
    const { notes } = await this.change<UploadedGame>("POST", "/versions", gameForm([chosen(file)]));
    if (notes) announce(notes.join(" · "), true);
  }

  private showGame(): void {
    const { game } = this;
    const text = words().editor;
    const play = game.published && el("a", { class: "secondary", href: href(`/play/${game.id}`) }, text.play);
    const remove =
      !game.bundled && button({ class: "secondary delete" }, () => this.remove(), words().delete);
    this.title.replaceChildren(heading("h1", game.title, play, remove));

    const reset = () => act(() => this.change("DELETE", "/cover"));
    const set = ([file]: File[]) => act(() => this.change("PUT", "/cover", file));
    this.cover.replaceChildren(
      picture(game, text.cover),
      el(
        "div",
        { class: "about" },
        verdictBadge(game),
        el("p", { class: "hint" }, game.reason),
        ...describeCharges(game.charges).map((line) => el("p", { class: "hint charges" }, line)),
        fileButton(text.changeCover, { accept: "image/*" }, set),
        game.cover_uploaded && button({ class: "quiet" }, reset, text.ownCover),
      ),
    );
  }

  private showSettings(): void {
    const save = (settings: object) => this.change("PATCH", "", { settings });
    this.settings.replaceChildren(settingsForm(this.game, save));
  }

  private versionList(): List<GameVersion> {
    const text = words().editor;
    const name = ({ version }: GameVersion) => `${words().games.version} ${version}`;
    const use = ({ version }: GameVersion) => act(() => this.change("POST", "/rollback", { version }));
    const state = (version: GameVersion) =>
      version.version === this.game.version
        ? badge("good", text.current)
        : action("use", text.use, name(version), () => use(version));
    return new List<GameVersion>(this.scope, {
      path: adminPath("games", this.game.id, "versions"),
      name: "versions",
      label: text.versions,
      key: ({ version }) => String(version),
      empty: ["clock", words().noMatch],
      columns: [
        {
          title: words().games.version,
          cell: (version) => named(name(version), version.package.slice(0, 12)),
        },
        { title: words().created, cell: (version) => moment(version.created_at) },
        { title: words().games.verdict, cell: verdictBadge },
        { title: text.resources, kind: "number", cell: (version) => count(version.resources) },
        { title: words().games.size, kind: "number", cell: (version) => size(version.bytes) },
        { title: words().actions, kind: "actions", cell: state },
      ],
    });
  }

  private remove(): void {
    ask(this.scope, {
      title: words().editor.deleteTitle,
      content: consequence(this.game.title, words().editor.deleteText),
      confirm: words().delete,
      send: () => call("DELETE", adminPath("games", this.game.id)),
      done: () => location.replace("#games"),
    });
  }
}
