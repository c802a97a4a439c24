// A running game's progress: offers, slots, Restart and Undo, and where its newest save is.

import { ApiError } from "../api.ts";
import type { KeptVersion, Saves } from "../gen/api.ts";
import { NoticeKind } from "../gen/play.ts";
import { getSaves, holdsGame, restoreSaves } from "../saves/api.ts";
import { confirmKept } from "../saves/kept.ts";
import { askAboutOffers, firstOffer } from "../saves/offers.ts";
import { within } from "../transport/dial.ts";
import { confirm } from "../ui/confirm.ts";
import type { Action } from "../ui/dom.ts";
import { explain } from "../ui/form.ts";
import { lazily } from "../ui/lazily.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import { type GameRequest, Requests, type Result } from "./requests.ts";
import type { Session } from "./session.ts";
import { isOver, SAVE_TROUBLES, type SaveTrouble, type State } from "./states.ts";
import type { Toast } from "./toast.ts";

/** How long the question of offers may hold up a game's start. */
const OFFERS_TIMEOUT_MS = 1500;

/** How long after this page changed the saves an end of the game is put down to that. */
const OWN_CHANGE_MS = 10_000;

export interface ProgressHost {
  /** Pauses the game, and gives the scope of a sheet that opens over it. */
  pause(): Scope;
  resume(): void;
}

export class Progress {
  /** How many slots the game has. */
  slots = 0;
  /** Why the newest save is not stored. */
  trouble?: SaveTrouble;
  readonly requests = new Requests(
    () => getSaves(this.game),
    (request, result, undo) => this.report(request, result, undo),
  );
  /** When this page last changed the saves. A game that ends for that reason starts again by itself. */
  private changedAt = 0;

  constructor(
    private readonly scope: Scope,
    private readonly game: string,
    private readonly session: Session,
    private readonly toast: Toast,
    private readonly host: ProgressHost,
  ) {}

  /** Resolves when the game may start. Offers that come too late for that are pointed out in the game. */
  async settleOffers(): Promise<void> {
    const { scope } = this;
    const loading = getSaves(this.game);
    const saves = await within(OFFERS_TIMEOUT_MS, loading).catch(() => undefined);
    if (scope.closed) return;
    if (saves) await askAboutOffers(scope, this.game, saves);
    else
      loading.then(
        (late) => this.pointOutOffers(late),
        () => {},
      );
  }

  stateChanged(state: State): void {
    if (state !== "playing" && state !== "quitting") this.requests.connectionEnded();
    if (state === "playing" || isOver(state)) void this.requests.check();
    // The next Welcome, or the end of the game, says anew where the save is.
    if (state === "playing" || isOver(state)) this.setTrouble(undefined);
  }

  notice(kind: NoticeKind): void {
    this.requests.notice(kind);
    // Their Undo was offered before the purchase, and would drop it with no warning.
    if (kind === NoticeKind.NOTICE_KIND_PURCHASED)
      for (const topic of ["load", "restart", "rewind"]) this.toast.hide(topic);
    if (SAVE_TROUBLES[kind]) this.setTrouble(SAVE_TROUBLES[kind]);
    if (kind !== NoticeKind.NOTICE_KIND_SAVE_STORED) return;
    this.setTrouble(undefined);
    this.toast.show("save", words().notices.stored, 4);
  }

  /** What the player can do about the trouble. */
  get remedy(): Action | undefined {
    return this.trouble === "refused" ? this.makeRoom() : undefined;
  }

  openSlots(): void {
    const scope = this.host.pause();
    lazily(scope, (lazy) =>
      lazy.openSlots(scope, this.game, this.slots, {
        request: (kind, slot, before) => this.send({ kind, slot, before }),
        changed: () => this.savesChanged(),
      }),
    );
  }

  askToRestart(): void {
    const { ask } = words().saves;
    const request: GameRequest = { kind: "restart", slot: 0 };
    const keeps = this.slots > 0;
    const note = (saves: Saves) => {
      request.before = saves;
    };
    if (keeps) getSaves(this.game).then(note, () => {});
    // A copy, since saves that load after the restart was sent say nothing of how things stood before.
    confirm(this.host.pause(), { ...ask.restart, undo: keeps ? ask.undo : ask.final }, () =>
      this.send({ ...request }),
    );
  }

  /** Starts again a game that ended because this page changed its saves. */
  restartIfOwnChange(): void {
    if (this.session.state !== "savesChanged" || this.scope.closed) return;
    if (Date.now() - this.changedAt > OWN_CHANGE_MS) return;
    this.changedAt = 0;
    this.session.start();
  }

  /** The game's end and the server's answer come by different paths, in either order. */
  private savesChanged(): void {
    this.changedAt = Date.now();
    this.restartIfOwnChange();
  }

  private makeRoom(): Action {
    const run = () => {
      const scope = this.host.pause();
      lazily(scope, (lazy) => lazy.openStorage(scope));
    };
    return { name: "make-room", label: words().makeRoom, run };
  }

  private setTrouble(trouble: SaveTrouble | undefined): void {
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    if (trouble) this.toast.show("save", words().saveTroubles[trouble], 10, this.remedy);
    else this.toast.hide("save");
  }

  private pointOutOffers(saves: Saves): void {
    const run = () => {
      this.toast.hide("offer");
      void askAboutOffers(this.host.pause(), this.game, saves).then(() => this.savesChanged());
    };
    const action = { name: "choose", label: words().saves.choose, run };
    if (firstOffer(saves)) this.toast.show("offer", words().offers.waiting, 15, action);
  }

  /** The connection may have gone while the menu was open, and the player must not think that all went well. */
  send(request: GameRequest): void {
    this.host.resume();
    if (this.session.state !== "playing") {
      this.toast.show(request.kind, words().notices.notConnected, 8);
      return;
    }
    this.requests.add(request);
    if (request.kind === "save") this.session.send({ save_slot: { number: request.slot } });
    else if (request.kind === "load") this.session.send({ load_slot: { number: request.slot } });
    else if (request.kind === "rewind") this.session.send({ rewind: { number: request.slot } });
    else this.session.send({ restart: {} });
  }

  private report({ kind }: GameRequest, result: Result, undo?: KeptVersion): void {
    const text = words().requests[kind];
    const { why } = words().requests;
    if (result === "sent") this.toast.show(kind, text.sent, 30);
    else if (result === "checking") this.toast.show(kind, why.checking);
    else if (result === "done")
      this.toast.show(kind, text.done, undo ? 8 : 2, undo && this.undoAction(kind, undo));
    else if (result === "unknown") this.toast.show(kind, text.unknown, 15);
    else this.toast.show(kind, text.not + why[result], 15, result === "failed" ? this.makeRoom() : undefined);
  }

  private undoAction(topic: string, kept: KeptVersion): Action {
    const text = words().saves;
    const undo = async () => {
      try {
        await restoreSaves(this.game, kept.version);
        this.toast.show(topic, text.restored, 4);
        if (holdsGame(kept)) this.savesChanged();
        this.host.resume();
      } catch (error) {
        const result = error instanceof ApiError ? text.notRestored : text.maybeRestored;
        this.toast.show(topic, result + explain(error), 15);
      }
    };
    const run = () => {
      this.toast.hide(topic);
      confirmKept(this.host.pause(), kept, () => void undo());
    };
    return { name: "undo", label: text.undo, run };
  }
}
