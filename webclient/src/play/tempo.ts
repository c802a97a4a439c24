// How a game's time runs: fast-forward, rewind, quick keys, and the waits for a picture to get through.

import { type Down, WaitReason } from "../gen/play.ts";
import { setting } from "../settings.ts";
import type { Dialog } from "../ui/dialog.ts";
import { button } from "../ui/dom.ts";
import { lazily } from "../ui/lazily.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import type { GameRequest } from "./requests.ts";
import type { Rewinder } from "./rewinder.ts";
import type { Session } from "./session.ts";
import type { Toast } from "./toast.ts";

/** A wait is not worth a word until it has lasted this long. */
const NOTICED_MS = 1000;

export interface TempoHost {
  scope: Scope;
  game: string;
  session: Session;
  toast: Toast;
  root: HTMLElement;
  request(request: GameRequest): void;
  /** The rewind's dialog has opened or closed. */
  toggled(): void;
}

export class Tempo {
  /** Shows a speed other than 1 over the picture, and ends it. */
  readonly badge = button({ class: "speed", name: "normal-speed", hidden: "" }, () => this.setSpeed(1));
  speed = 1;
  canRewind = false;
  canFastForward = false;
  private rewinder?: Rewinder;
  private waitTimer?: ReturnType<typeof setTimeout>;

  constructor(private readonly host: TempoHost) {}

  get dialog(): Dialog | undefined {
    return this.rewinder?.dialog;
  }

  receive({ welcome, moments, wait, checkout }: Down): void {
    if (welcome) {
      this.canRewind = welcome.can_rewind ?? false;
      this.canFastForward = welcome.can_fast_forward ?? false;
      if (this.speed > 1) this.setSpeed(this.canFastForward ? this.speed : 1);
      if (!setting("quickKeys")) this.applyPace();
    }
    if (moments) this.rewinder?.list(moments.ago_ms ?? []);
    if (checkout?.number) this.rewinder?.cancel();
    if (wait) this.showWait(wait.reason);
  }

  /** The connection has ended. Only a move keeps the speed, since nobody wants to come back to a racing game. */
  interrupt(moving: boolean): void {
    this.rewinder?.close();
    this.showWait();
    if (!moving && this.speed > 1) this.setSpeed(1);
  }

  setSpeed(times: number): void {
    this.speed = times;
    this.badge.hidden = times === 1;
    this.badge.textContent = `${times}×`;
    this.badge.setAttribute("aria-label", `${times}×, ${words().menu.normalSpeed}`);
    this.host.session.send({ speed: { times } });
  }

  applyPace(): void {
    this.host.session.send({ pace: { even: !setting("quickKeys") } });
  }

  openRewind(): void {
    lazily(this.host.scope, ({ Rewinder }) => {
      if (this.rewinder || this.host.session.state !== "playing") return;
      this.rewinder = new Rewinder(this.host, () => {
        this.rewinder = undefined;
        this.host.toggled();
      });
      this.host.toggled();
    });
  }

  private showWait(reason?: WaitReason): void {
    const { toast } = this.host;
    const { savingData, playerAway } = words().menu;
    const text = reason === WaitReason.WAIT_REASON_DATA_SAVER ? savingData : playerAway;
    clearTimeout(this.waitTimer);
    if (reason) this.waitTimer = setTimeout(() => toast.show("wait", text), NOTICED_MS);
    else toast.hide("wait");
  }
}
