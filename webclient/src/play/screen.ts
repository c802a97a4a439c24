// The play screen: joins a session to the picture, the controls, the sound and the dialogs.

import type { Account } from "../account/account.ts";
import { shouldInvite } from "../account/invitation.ts";
import { openAccount } from "../account/sheet.ts";
import type { Game } from "../gen/api.ts";
import type { Down, NoticeKind, Welcome } from "../gen/play.ts";
import { Bindings } from "../input/bindings.ts";
import { Controls } from "../input/controls.ts";
import type { PadReader } from "../input/gamepad.ts";
import { PHONE, type Scheme, schemeOf, schemeOfKind } from "../input/schemes.ts";
import { listenToSoftKeys } from "../input/softkeys.ts";
import type { Catalog } from "../library/catalog.ts";
import { type Settings, setting, snooze } from "../settings.ts";
import { openCache } from "../tile/cache.ts";
import type { Dialer } from "../transport/dial.ts";
import type { Dialog } from "../ui/dialog.ts";
import type { Action } from "../ui/dom.ts";
import { lazily } from "../ui/lazily.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import { watchActivity } from "./activity.ts";
import { GameAudio } from "./audio.ts";
import { keepAwake } from "./awake.ts";
import { Charges } from "./charges.ts";
import { Display } from "./display.ts";
import { Figures } from "./figures.ts";
import { Layout } from "./layout.ts";
import { Menu, type MenuContent } from "./menu.ts";
import { Notices } from "./notices.ts";
import { HostsParty } from "./party.ts";
import { Progress } from "./progress.ts";
import { Prompts } from "./prompt.ts";
import { Session } from "./session.ts";
import { type Detail, isOver, isQueued, type State } from "./states.ts";
import { Status } from "./status.ts";
import { Tempo } from "./tempo.ts";
import { Toast } from "./toast.ts";

/** In any other state the player may be long gone, and the phone should sleep. */
const LIT_STATES: State[] = ["connecting", "playing", "moving", "reconnecting", "full", "savesWaiting"];

export interface PlayListener {
  playing(game: Game): void;
  left(): void;
  /** Shows this address anew, for whoever is playing now. */
  reload(): void;
}

export class PlayScreen {
  private readonly layout = new Layout();
  private readonly toast = new Toast();
  private readonly notices = new Notices(this.toast, () => this.invitation());
  private readonly status = new Status({
    start: () => void this.start(),
    logIn: () => void this.account.load().then(() => this.scope.closed || this.listener.reload()),
    signUp: () => openAccount(this.scope, this.account, "signup"),
    makeRoom: () => lazily(this.scope, (lazy) => lazy.openStorage(this.scope)),
  });
  private readonly prompts = new Prompts({
    answer: (answer) => this.session.input({ answer }),
    openMenu: () => this.menu.open(),
  });
  private readonly menu: Menu = new Menu(this.layout.root, {
    title: () => this.layout.title,
    content: () => this.menuContent(),
    changed: (name) => this.apply(name),
    toggled: () => this.menuToggled(),
  });
  private readonly session: Session;
  private readonly audio: GameAudio;
  private readonly progress: Progress;
  private readonly charges: Charges;
  private readonly tempo: Tempo;
  private readonly party: HostsParty;
  private readonly display: Display;
  private readonly controls: Controls;
  private readonly figures: Figures;
  private readonly bindings: Bindings;
  private readonly updateWakeLock: () => void;
  /** Quit came while a slot or a restart had no answer, which the player is to stay and read. */
  private awaitsAnswer = false;
  /** The game has run since the player last started it, so a new connection should resume it. */
  private underWay = false;

  constructor(
    private readonly scope: Scope,
    private readonly game: string,
    private readonly catalog: Catalog,
    dialer: Dialer,
    gamepad: PadReader,
    private readonly account: Account,
    private readonly listener: PlayListener,
  ) {
    // The WebSocket opens while the saves are asked for.
    dialer.prepare();
    this.session = new Session((reconnect, signal) => dialer.dial(game, reconnect, signal), openCache(game), {
      state: (state, detail) => this.enter(state, detail),
      picture: (picture) => this.display.show(picture),
      message: (down) => this.receive(down),
      switched: () => this.layout.markPath(this.session.path),
      track: (stream) => this.audio.speaker.playTrack(stream),
    });
    this.audio = new GameAudio(scope, (audible) => this.session.setAudible(audible));
    this.progress = new Progress(scope, game, this.session, this.toast, {
      pause: () => this.menu.open(),
      resume: () => this.menu.close(),
    });
    this.charges = new Charges({
      scope,
      account,
      session: this.session,
      toast: this.toast,
      picture: () => this.display.canvas,
      changed: () => this.dialogChanged(),
      openMenu: () => this.menu.open(),
      quit: () => this.quit(),
    });
    this.tempo = new Tempo({
      scope,
      game,
      session: this.session,
      toast: this.toast,
      root: this.layout.root,
      request: (request) => this.progress.send(request),
      // Closing the menu looks at the pause again.
      toggled: () => this.menu.close(),
    });
    this.party = new HostsParty(this.menu.scope, this.session, this.toast);
    this.display = new Display(scope);
    this.figures = new Figures(this.session, this.display);
    this.bindings = new Bindings(account.preferences, game);
    this.updateWakeLock = keepAwake(scope, () => LIT_STATES.includes(this.session.state));
    this.controls = new Controls(scope, this.display, this.bindings, gamepad, {
      input: (input) => this.session.input(input),
      active: () => this.session.live && this.party.hasPad && !this.topDialog,
      toggleMenu: () => this.menu.toggle(),
    });
    listenToSoftKeys(
      scope,
      this.bindings,
      (key) => this.topDialog === this.prompts.dialog && this.prompts.press(key),
    );
    watchActivity(
      scope,
      () => this.topDialog !== undefined,
      () => this.session.send({ active: {} }),
    );
  }

  show(): void {
    const parts = {
      stage: this.display.stage,
      corners: [this.figures.element, this.tempo.badge],
      status: this.status.element,
      keys: this.controls.keys.groups,
      layers: [this.prompts.element, this.charges.element, this.toast.element],
    };
    this.layout.show(parts, () => this.menu.open());
    void this.introduce();
    this.scope.on(document, "visibilitychange", () => this.visibilityChanged());
    this.scope.on(window, "keydown", (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.repeat) this.menu.open();
    });
    for (const name of ["sound", "layout", "joypad", "bytesPerSecond", "figures"] as const) this.apply(name);
    this.audio.speaker.unlock();
    this.visibilityChanged();
    void this.start();
    this.scope.defer(() => {
      this.menu.close();
      this.controls.releaseAll();
      this.session.close();
      this.figures.setShown(false);
    });
  }

  private async start(): Promise<void> {
    this.session.prepare();
    await this.progress.settleOffers();
    if (!this.scope.closed && this.session.state === "connecting") this.session.start();
  }

  private quit(): void {
    this.awaitsAnswer = this.progress.requests.pending;
    if (isOver(this.session.state)) this.listener.left();
    else this.session.quit();
    this.menu.close();
  }

  private async introduce(): Promise<void> {
    // If this fails so does the session, which tells the player why.
    const game = await this.catalog.find(this.game).catch(() => undefined);
    if (!game || this.scope.closed) return;
    this.layout.name(game.title);
    // A pad that the game itself has asked for goes first.
    if (this.bindings.scheme === PHONE) this.use(schemeOfKind(game.kind));
  }

  private visibilityChanged(): void {
    this.updatePause();
    this.session.setHidden(document.hidden);
  }

  private updatePause(): void {
    const paused = document.hidden || (this.menu.dialog ?? this.tempo.dialog) !== undefined;
    if (paused) this.controls.releaseAll();
    this.session.setPaused(paused);
  }

  private apply(name: keyof Settings): void {
    if (name === "sound") this.audio.applySetting();
    if (name === "layout" || name === "joypad") this.arrange();
    if (name === "bytesPerSecond") this.session.setBytesPerSecond(setting(name));
    if (name === "quickKeys") this.tempo.applyPace();
    if (name === "figures") this.figures.setShown(setting(name));
  }

  private use(scheme: Scheme): void {
    this.controls.use(scheme);
    this.arrange();
    this.menu.refresh();
  }

  private arrange(): void {
    // A program tells its keys only once it runs, and the wrong ones should not stand through a long wait.
    const known = this.underWay || !isQueued(this.session.state);
    this.layout.arrange(this.bindings.scheme, known && this.party.hasPad);
  }

  private enter(state: State, detail: Detail): void {
    const moved = this.layout.root.dataset.state === "moving" && state === "playing";
    if (state === "connecting") this.underWay = false;
    this.layout.mark(state, this.session.path, detail.position);
    this.status.show(state, detail, this.underWay);
    if (state !== "playing") this.party.follow();
    this.arrange();
    this.updateWakeLock();
    this.progress.stateChanged(state);
    this.progressChanged();
    if (state !== "playing") this.tempo.interrupt(state === "moving");
    // The player is not to notice a move. The next node says what is to be heard and answered.
    if (state === "moving") return;
    if (!moved) this.controls.releaseAll();
    this.controls.hint();
    this.audio.speaker.silence();
    this.prompts.close();
    this.charges.close();
    this.display.vibrate(0);
    if (state === "quit" && !detail.save && !this.awaitsAnswer) this.listener.left();
    this.progress.restartIfOwnChange();
  }

  private receive(down: Down): void {
    this.audio.receive(down);
    this.tempo.receive(down);
    if (down.welcome) this.welcome(down.welcome);
    if (down.pad) this.use(schemeOf(down.pad.layout));
    if (down.vibration) this.display.vibrate(down.vibration.ms ?? 0);
    if (down.prompt) {
      this.prompts.show(down.prompt);
      this.dialogChanged();
    }
    if (down.party) {
      this.party.follow(down.party);
      if (!this.party.hasPad) this.controls.releaseAll();
      this.arrange();
    }
    if (down.checkout) this.charges.show(down.checkout);
    if (down.notice?.kind) this.notice(down.notice.kind);
  }

  private welcome(welcome: Welcome): void {
    this.notices.welcome(welcome, this.underWay);
    if (!welcome.resumed) this.prompts.forgetEntry();
    this.charges.welcome();
    this.underWay = true;
    this.progress.slots = welcome.slots ?? 0;
    this.progressChanged();
    const game = this.catalog.known(this.game);
    if (game) this.listener.playing(game);
  }

  private notice(kind: NoticeKind): void {
    this.notices.notice(kind);
    this.progress.notice(kind);
    this.charges.notice(kind);
    this.progressChanged();
  }

  /** A guest who always comes by a game's link never sees the library's invitation. */
  private invitation(): Action | undefined {
    if (this.catalog.state === "loaded" || !shouldInvite(this.account, "game")) return undefined;
    snooze("game");
    const run = () => openAccount(this.menu.open(), this.account, "signup");
    return { name: "signup", label: words().signUp, run };
  }

  private progressChanged(): void {
    this.layout.markUnsaved(this.progress.trouble !== undefined);
    this.menu.refresh();
  }

  /** The dialog that has the keyboard. */
  private get topDialog(): Dialog | undefined {
    return this.menu.dialog ?? this.tempo.dialog ?? this.charges.dialog ?? this.prompts.dialog;
  }

  private dialogChanged(): void {
    this.controls.releaseAll();
    this.menu.refresh();
    this.topDialog?.focus();
  }

  private menuToggled(): void {
    if (this.menu.dialog) this.display.keepStill();
    // The menu says the same.
    if (this.menu.dialog && this.progress.trouble) this.toast.hide("save");
    this.controls.hint();
    this.topDialog?.focus();
    this.updatePause();
  }

  private menuContent(): MenuContent {
    const text = words().menu;
    const { progress, bindings, tempo } = this;
    const { scope } = this.menu;
    // The agent takes no slot request or restart during a checkout.
    const playing = this.session.state === "playing" && !this.charges.dialog;
    const hasSlots = playing && progress.slots > 0;
    const remap = () => lazily(scope, ({ Remapper }) => new Remapper(scope, bindings).open());
    const turbo = () => lazily(scope, (lazy) => lazy.openTurbo(scope, bindings));
    const screenshot = () =>
      lazily(scope, (lazy) => lazy.saveScreenshot(scope, this.display.still, this.layout.title));
    return {
      phone: bindings.scheme === PHONE,
      warning: progress.trouble && { text: words().saveTroubles[progress.trouble], remedy: progress.remedy },
      speed:
        playing && tempo.canFastForward
          ? { times: tempo.speed, choose: (times) => tempo.setSpeed(times) }
          : undefined,
      tiles: [
        playing &&
          tempo.canRewind && {
            name: "rewind",
            label: text.rewind,
            icon: "rewind",
            run: () => tempo.openRewind(),
          },
        hasSlots && {
          name: "slots",
          label: text.slots,
          icon: "bookmark",
          run: () => progress.openSlots(),
        },
        { name: "remap", label: words().remap.title, icon: "keyboard", run: remap },
        { name: "turbo", label: text.turbo, icon: "bolt", run: turbo },
        this.session.live && {
          name: "invite",
          label: text.invite,
          icon: "people",
          run: () => this.party.open(),
        },
        { name: "screenshot", label: text.screenshot, icon: "camera", run: screenshot },
        playing && {
          name: "restart",
          label: text.restart,
          icon: "restart",
          run: () => progress.askToRestart(),
        },
        { name: "quit", label: text.quit, icon: "power", run: () => this.quit() },
      ],
    };
  }
}
