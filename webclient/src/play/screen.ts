// The play screen: joins a session to the picture, the controls, the speaker and the dialogs.

import type { Account } from "../account/account.ts";
import { shouldInvite } from "../account/invitation.ts";
import { openAccount } from "../account/sheet.ts";
import type { Game } from "../gen/api.ts";
import { type Down, NoticeKind, type Welcome } from "../gen/play.ts";
import { Bindings } from "../input/bindings.ts";
import { Controls } from "../input/controls.ts";
import type { PadReader } from "../input/gamepad.ts";
import { PHONE, type Scheme, schemeOf, schemeOfKind } from "../input/schemes.ts";
import type { Catalog } from "../library/catalog.ts";
import { LIBRARY_PATH } from "../route.ts";
import { type Settings, setting, snooze } from "../settings.ts";
import { Speaker } from "../sound/speaker.ts";
import { openCache } from "../tile/cache.ts";
import type { Dialer } from "../transport/dial.ts";
import type { Dialog } from "../ui/dialog.ts";
import { actionButton, button, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { lazily } from "../ui/lazily.ts";
import { Scope } from "../ui/scope.ts";
import type { Words } from "../words/en.ts";
import { words } from "../words/words.ts";
import { keepAwake } from "./awake.ts";
import { Charges } from "./charges.ts";
import { Display } from "./display.ts";
import { Figures } from "./figures.ts";
import { openMenu } from "./menu.ts";
import { Progress } from "./progress.ts";
import { Prompts } from "./prompt.ts";
import { playPastSilentSwitch } from "./ringer.ts";
import { Session } from "./session.ts";
import { type Detail, isOver, type State } from "./states.ts";
import { Status } from "./status.ts";
import { Toast } from "./toast.ts";

const NOTICES: Partial<Record<NoticeKind, keyof Words["notices"]>> = {
  [NoticeKind.NOTICE_KIND_NETWORK_REFUSED]: "network",
  [NoticeKind.NOTICE_KIND_SAVES_FULL]: "savesFull",
  [NoticeKind.NOTICE_KIND_AUTOSAVE_LOST]: "autosaveKept",
  [NoticeKind.NOTICE_KIND_IDLE]: "idle",
};

/** In any other state the player may be long gone, and the phone should sleep. */
const LIT_STATES: State[] = ["connecting", "playing", "moving", "reconnecting", "full", "savesWaiting"];

/** How long after this page changed the saves an end of the game is put down to that. */
const OWN_CHANGE_MS = 10_000;

export interface PlayListener {
  playing(game: Game): void;
  left(): void;
  /** Shows this address anew, for whoever is playing now. */
  reload(): void;
}

export class PlayScreen {
  private readonly root = el("main", { class: "play", "data-keys": PHONE.name });
  private readonly title = el("h1", {}, "tilecast");
  private readonly speaker = new Speaker((audible) => this.session.setAudible(audible));
  private readonly toast = new Toast();
  private readonly status = new Status({
    start: () => void this.start(),
    logIn: () => void this.account.load().then(() => this.scope.closed || this.listener.reload()),
    signUp: () => openAccount(this.scope, this.account, "signup"),
    makeRoom: () => lazily(this.scope, (lazy) => lazy.openStorage(this.scope)),
  });
  private readonly prompts = new Prompts({
    answer: (answer) => this.session.input({ answer }),
    openMenu: () => this.openMenu(),
  });
  private readonly session: Session;
  private readonly progress: Progress;
  private readonly charges: Charges;
  private readonly display: Display;
  private readonly controls: Controls;
  private readonly figures: Figures;
  private readonly bindings: Bindings;
  private readonly updateRinger: () => void;
  private readonly updateWakeLock: () => void;
  private menu?: Dialog;
  /** Holds the sheets that open from the menu. */
  private readonly menuScope = new Scope();
  /** Quit came while a slot or a restart had no answer, which the player is to stay and read. */
  private awaitsAnswer = false;
  /** This page changed the saves, so a game that ends for that reason starts again by itself. */
  private changedSavesAt = 0;
  private position?: number;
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
    this.session = new Session((reconnect, signal) => dialer.dial(game, reconnect, signal), openCache(game), {
      state: (state, detail) => this.enter(state, detail),
      picture: (picture) => this.display.show(picture),
      message: (down) => this.receive(down),
      track: (stream) => this.speaker.playTrack(stream),
    });
    this.progress = new Progress(game, this.session, this.toast, {
      pause: () => {
        this.openMenu();
        return this.menuScope;
      },
      resume: () => this.closeMenu(),
      savesChanged: () => this.savesChanged(),
    });
    this.charges = new Charges({
      scope,
      account,
      session: this.session,
      toast: this.toast,
      picture: () => this.display.canvas,
      changed: () => {
        this.controls.releaseAll();
        this.focusDialog();
      },
      openMenu: () => this.openMenu(),
      quit: () => this.quit(),
    });
    this.display = new Display(scope);
    this.figures = new Figures(this.session, this.display);
    this.bindings = new Bindings(account.preferences, game);
    this.updateRinger = playPastSilentSwitch(scope, () => setting("sound"));
    this.updateWakeLock = keepAwake(scope, () => LIT_STATES.includes(this.session.state));
    this.controls = new Controls(scope, this.display, this.bindings, gamepad, {
      input: (input) => this.session.input(input),
      active: () => this.session.live && !this.menu && !this.prompts.dialog && !this.charges.dialog,
      toggleMenu: () => (this.menu ? this.closeMenu() : this.openMenu()),
    });
  }

  show(): void {
    this.layOut();
    void this.introduce();
    this.listen();
    for (const name of ["sound", "layout", "joypad", "bytesPerSecond", "figures"] as const) this.apply(name);
    this.speaker.unlock();
    this.visibilityChanged();
    void this.start();
    this.scope.defer(() => {
      this.menuScope.close();
      this.controls.releaseAll();
      this.session.close();
      this.speaker.close();
      this.figures.setShown(false);
    });
  }

  private async start(): Promise<void> {
    this.session.prepare();
    await this.progress.settleOffers(this.scope);
    if (!this.scope.closed && this.session.state === "connecting") this.session.start();
  }

  /** The game's end and the server's answer come by different paths, in either order. */
  private savesChanged(): void {
    this.changedSavesAt = Date.now();
    if (this.session.state === "savesChanged") this.startFromChangedSaves();
  }

  private startFromChangedSaves(): void {
    if (Date.now() - this.changedSavesAt > OWN_CHANGE_MS || this.scope.closed) return;
    this.changedSavesAt = 0;
    this.session.start();
  }

  private layOut(): void {
    const back = el(
      "a",
      { class: "round", href: LIBRARY_PATH, "aria-label": words().allGames },
      icon("left"),
    );
    const menu = button(
      { class: "open-menu", "aria-label": words().menu.open },
      () => this.openMenu(),
      icon("menu"),
    );
    this.display.stage.append(el("div", { class: "overlay" }, this.figures.element), this.status.element);
    const phone = el("div", { class: "phone" }, this.display.stage, menu, ...this.controls.keys.groups);
    this.root.append(
      el("header", {}, back, this.title),
      phone,
      this.prompts.element,
      this.charges.element,
      this.toast.element,
    );
    document.body.replaceChildren(this.root);
  }

  private async introduce(): Promise<void> {
    // If this fails so does the session, which tells the player why.
    const game = await this.catalog.find(this.game).catch(() => undefined);
    if (!game || this.scope.closed) return;
    this.title.textContent = game.title;
    // A pad that the game itself has asked for goes first.
    if (this.bindings.scheme === PHONE) this.use(schemeOfKind(game.kind));
    this.nameTab();
  }

  /** A player who waits in another tab sees the queue move. */
  private nameTab(): void {
    const game = this.catalog.known(this.game);
    const place = this.position ? `(${this.position}) ` : "";
    if (game) document.title = `${place}${game.title} · tilecast`;
  }

  private listen(): void {
    this.scope.on(document, "visibilitychange", () => this.visibilityChanged());
    this.scope.on(window, "keydown", (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.repeat) this.openMenu();
    });
  }

  private visibilityChanged(): void {
    this.updatePause();
    this.session.setHidden(document.hidden);
  }

  private updatePause(): void {
    const paused = document.hidden || this.menu !== undefined;
    if (paused) this.controls.releaseAll();
    this.session.setPaused(paused);
  }

  private apply(name: keyof Settings): void {
    if (name === "sound") this.speaker.setMuted(!setting(name));
    if (name === "sound") this.updateRinger();
    if (name === "layout" || name === "joypad") this.arrange();
    if (name === "bytesPerSecond") this.session.setBytesPerSecond(setting(name));
    if (name === "figures") this.figures.setShown(setting(name));
  }

  private use(scheme: Scheme): void {
    this.controls.use(scheme);
    this.root.dataset.keys = scheme.name;
    this.arrange();
  }

  private arrange(): void {
    const joypad = setting("joypad") ? "joypad" : "bare";
    const layout = this.bindings.scheme === PHONE ? setting("layout") : joypad;
    // A program tells its keys only once it runs, and the wrong ones should not stand through a long wait.
    const queued = !this.underWay && this.session.state === "full";
    this.root.dataset.layout = queued ? "bare" : layout;
  }

  private enter(state: State, detail: Detail): void {
    const moved = this.root.dataset.state === "moving" && state === "playing";
    this.root.dataset.state = state;
    this.root.dataset.path = this.session.path ?? "";
    if (state === "connecting") this.underWay = false;
    this.status.show(state, detail, this.underWay);
    this.position = detail.position;
    this.arrange();
    this.nameTab();
    this.updateWakeLock();
    this.progress.stateChanged(state);
    this.markTrouble();
    // The player is not to notice a move. The next node says what is to be heard and answered.
    if (state === "moving") return;
    if (!moved) this.controls.releaseAll();
    this.controls.hint();
    this.speaker.silence();
    this.prompts.close();
    this.charges.close();
    this.display.vibrate(0);
    if (state === "quit" && !detail.save && !this.awaitsAnswer) this.listener.left();
    if (state === "savesChanged") this.startFromChangedSaves();
  }

  private markTrouble(): void {
    this.root.classList.toggle("unsaved", this.progress.trouble !== undefined);
  }

  private receive(down: Down): void {
    if (down.welcome) this.welcome(down.welcome);
    if (down.pad) this.use(schemeOf(down.pad.layout));
    if (down.clip) this.speaker.addClip(down.clip);
    if (down.samples) this.speaker.addSamples(down.samples);
    if (down.sound) this.speaker.play(down.sound);
    if (down.volume) this.speaker.setGameVolume(down.volume.percent ?? 0);
    if (down.vibration) this.display.vibrate(down.vibration.ms ?? 0);
    if (down.prompt) {
      this.controls.releaseAll();
      this.prompts.show(down.prompt);
      this.focusDialog();
    }
    if (down.checkout) this.charges.show(down.checkout);
    if (down.notice?.kind) this.notice(down.notice.kind);
  }

  /** Gives the keyboard to the dialog that is on top. */
  private focusDialog(): void {
    (this.menu ?? this.charges.dialog ?? this.prompts.dialog)?.focus();
  }

  private notice(kind: NoticeKind): void {
    const notice = NOTICES[kind];
    if (notice) this.toast.show(notice === "autosaveKept" ? "welcome" : notice, words().notices[notice], 8);
    this.progress.notice(kind);
    this.charges.notice(kind);
    this.markTrouble();
  }

  private welcome({ resumed, interrupted, slots = 0 }: Welcome): void {
    const text = words().notices;
    if (interrupted) this.toast.show("welcome", text.interrupted, 10);
    else if (resumed && !this.underWay) this.welcomeBack();
    else if (!resumed && this.underWay) this.toast.show("welcome", text.restarted, 6);
    if (!resumed) this.prompts.forgetEntry();
    this.charges.welcome();
    this.underWay = true;
    this.speaker.setGameVolume(100);
    this.progress.slots = slots;
    const game = this.catalog.known(this.game);
    if (game) this.listener.playing(game);
  }

  /** A guest who always comes by a game's link never sees the library's invitation. */
  private welcomeBack(): void {
    const text = words().notices;
    if (this.catalog.state === "loaded" || !shouldInvite(this.account, "game")) {
      this.toast.show("welcome", text.resumed, 2.5);
      return;
    }
    const run = () => {
      this.openMenu();
      openAccount(this.menuScope, this.account, "signup");
    };
    snooze("game");
    this.toast.show("welcome", text.resumed + text.guest, 8, { name: "signup", label: words().signUp, run });
  }

  private openMenu(): void {
    // The agent takes no slot request or restart during a checkout.
    const playing = this.session.state === "playing" && !this.charges.dialog;
    const { trouble, remedy, slots } = this.progress;
    // The menu says the same.
    if (trouble) this.toast.hide("save");
    const warning =
      trouble &&
      el("p", { class: "outcome failed" }, words().saveTroubles[trouble], remedy && actionButton(remedy));
    this.menu ??= openMenu(this.root, this.title.textContent ?? "", this.bindings.scheme === PHONE, warning, {
      changed: (name) => this.apply(name),
      screenshot: () => this.display.saveScreenshot(this.game),
      remap: () =>
        lazily(this.menuScope, ({ Remapper }) => new Remapper(this.menuScope, this.bindings).open()),
      slots: playing && slots > 0 ? () => this.progress.openSlots() : undefined,
      restart: playing ? () => this.progress.askToRestart() : undefined,
      quit: () => this.quit(),
      close: () => this.closeMenu(),
    });
    this.updatePause();
  }

  private quit(): void {
    this.awaitsAnswer = this.progress.requests.pending;
    if (isOver(this.session.state)) this.listener.left();
    else this.session.quit();
    this.closeMenu();
  }

  private closeMenu(): void {
    this.menuScope.close();
    this.menu?.close();
    this.menu = undefined;
    this.controls.hint();
    this.focusDialog();
    this.updatePause();
  }
}
