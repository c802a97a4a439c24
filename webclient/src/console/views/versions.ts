// A game's versions, and who is on which.

import { ApiError } from "../../api.ts";
import type {
  AdminGame,
  GameVersion,
  MovedPlayers,
  PlayerMove,
  VersionChange,
  VersionPlayer,
  VersionPlayerPage,
} from "../../gen/api.ts";
import { button, el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call, TRIAL_MS } from "../api.ts";
import { count, moment, size } from "../format.ts";
import { ask, consequence } from "../parts/ask.ts";
import { act, announce, Feed } from "../parts/feed.ts";
import { List } from "../parts/list.ts";
import { action, badge, fileButton, heading, named, verdictBadge } from "../parts/page.ts";
import { chosen, type Dropped, gameForm, grouped } from "../parts/uploads.ts";
import { words } from "../words/words.ts";
import { askAboutVersion } from "./review.ts";

export interface VersionsHost {
  game(): AdminGame;
  /** Sends a request below the game's path, whose answer is the game. */
  change(method: string, route: string, body?: object): Promise<unknown>;
  /** Throws what to say of a request that failed. */
  fail(error: unknown): Promise<never>;
}

export class Versions {
  readonly element: HTMLElement;
  /** Says how many players the current version has not reached. */
  readonly behind = el("div");
  private readonly path: string;
  private readonly versions: List<GameVersion>;
  private readonly players: List<VersionPlayer>;
  private readonly counts: Feed<VersionPlayerPage>;
  private playersOn = new Map<number, number>();

  constructor(
    private readonly scope: Scope,
    private readonly host: VersionsHost,
  ) {
    const text = words().editor;
    this.path = adminPath("games", host.game().id);
    this.versions = this.versionList();
    this.players = this.playerList();
    this.counts = new Feed(scope, {
      load: () => call<VersionPlayerPage>("GET", `${this.path}/players`),
      show: (page) => this.showCounts(page),
    });
    const take = (files: File[]) => act(() => this.upload(files.map(chosen)));
    const fromFiles = fileButton(text.newVersion, { multiple: "" }, take);
    const fromFolder = fileButton(text.newVersionFolder, { webkitdirectory: "" }, take);
    this.element = el(
      "div",
      { class: "history" },
      heading("h2", text.versions, fromFiles, fromFolder),
      this.versions.element,
      heading("h2", words().moves.players),
      this.players.element,
    );
  }

  refresh(): void {
    this.counts.refresh();
    this.versions.refresh();
    this.players.refresh();
  }

  private showCounts({ versions, current }: VersionPlayerPage): void {
    const text = words().moves;
    this.playersOn = new Map(versions.map(({ version, players }) => [version, players]));
    this.versions.redraw();
    const others = versions.reduce(
      (sum, { version, players }) => sum + (version === current ? 0 : players),
      0,
    );
    const moveAll = button({ class: "secondary move" }, () => this.move(text.everybody, {}), text.moveAll);
    update(
      this.behind,
      others > 0 && el("div", { class: "box behind" }, el("p", {}, text.behind(count(others))), moveAll),
    );
  }

  private async upload(files: Dropped[]): Promise<void> {
    const games = files.length > 1 ? await grouped(files) : [files];
    if (games.length !== 1) throw new ApiError("", words().editor.notOneGame(count(games.length)));
    const leftOut = files.length - games[0].length;
    await this.review(games[0], leftOut > 0 ? [words().editor.leftOut(count(leftOut))] : [], false);
  }

  private async review(files: Dropped[], notes: string[], keep: boolean): Promise<void> {
    announce(words().upload.sending);
    const change = await call<VersionChange>(
      "POST",
      `${this.path}/preview?keep_files=${keep}`,
      gameForm(files),
    );
    if (this.scope.closed) return;
    if (change.to.version === change.from.version) return announce(words().editor.sameVersion);
    document.querySelector(".news")?.remove();
    askAboutVersion(this.scope, {
      change: { ...change, notes: [...notes, ...(change.notes ?? [])] },
      send: (query) => this.host.change("POST", `/versions?keep_files=${keep}&${query}`, gameForm(files)),
      keepFiles: () => act(() => this.review(files, notes, true)),
    });
  }

  private async use(version: number): Promise<void> {
    const change = await call<VersionChange>(
      "GET",
      `${this.path}/versions/${version}/preview`,
      undefined,
      TRIAL_MS,
    );
    if (this.scope.closed) return;
    askAboutVersion(this.scope, {
      change,
      send: (query) => this.host.change("POST", `/rollback?${query}`, { version }),
    });
  }

  private move(subject: string, who: PlayerMove): void {
    const text = words().moves;
    const to = this.host.game().version;
    ask(this.scope, {
      title: text.title(count(to)),
      content: consequence(subject, text.consequence),
      confirm: text.move,
      send: () =>
        call<MovedPlayers>("POST", `${this.path}/players/move`, { ...who, to }, TRIAL_MS).catch(
          this.host.fail,
        ),
      done: ({ moved }) => {
        announce(text.moved(count(moved)));
        this.refresh();
      },
    });
  }

  private isCurrent(version: number): boolean {
    return version === this.host.game().version;
  }

  private versionList(): List<GameVersion> {
    const text = words().editor;
    const { moves } = words();
    const actions = ({ version }: GameVersion) => {
      if (this.isCurrent(version)) return badge("good", text.current);
      const name = versionName(version);
      const move = () => this.move(moves.thoseOn(count(version)), { from: version });
      return [
        this.playersOn.has(version) && action("move", moves.movePlayers, name, move),
        action("use", text.use, name, () => act(() => this.use(version))),
      ];
    };
    return new List<GameVersion>(this.scope, {
      path: `${this.path}/versions`,
      name: "versions",
      label: text.versions,
      key: ({ version }) => String(version),
      empty: ["clock", words().noMatch],
      columns: [
        { title: words().games.version, cell: (v) => named(versionName(v.version), v.package.slice(0, 12)) },
        { title: words().created, cell: (version) => moment(version.created_at) },
        { title: words().games.verdict, cell: verdictBadge },
        {
          title: moves.players,
          kind: "number",
          cell: ({ version }) => count(this.playersOn.get(version) ?? 0),
        },
        { title: text.resources, kind: "number", cell: (version) => count(version.resources) },
        { title: words().games.size, kind: "number", cell: (version) => size(version.bytes) },
        { title: words().actions, kind: "actions", cell: actions },
      ],
    });
  }

  private playerList(): List<VersionPlayer> {
    const text = words().moves;
    const nameOf = ({ name, player }: VersionPlayer) => name || words().guest(player);
    const move = (player: VersionPlayer) =>
      !this.isCurrent(player.version) &&
      action("move", text.move, nameOf(player), () =>
        this.move(nameOf(player), { players: [player.player] }),
      );
    return new List<VersionPlayer>(this.scope, {
      path: `${this.path}/players`,
      name: "players",
      label: text.players,
      key: ({ player }) => player,
      empty: ["clock", text.none],
      columns: [
        { title: words().name, cell: (player) => named(nameOf(player)) },
        { title: words().games.version, kind: "number", cell: ({ version }) => count(version) },
        { title: text.savedAt, cell: (player) => moment(player.saved_at) },
        { title: words().actions, kind: "actions", cell: move },
      ],
    });
  }
}

function versionName(version: number): string {
  return `${words().games.version} ${version}`;
}
