// The screen of somebody who has joined another's game. It has no saves and no checkout, and keys only with a pad.

import type { Account } from "../account/account.ts";
import { type Down, type Party, Role, WaitReason } from "../gen/play.ts";
import { Bindings } from "../input/bindings.ts";
import { Controls } from "../input/controls.ts";
import type { PadReader } from "../input/gamepad.ts";
import { Remapper } from "../input/remap.ts";
import { PHONE, schemeOf } from "../input/schemes.ts";
import { listenToSoftKeys } from "../input/softkeys.ts";
import { openTurbo } from "../input/turbosheet.ts";
import type { Catalog } from "../library/catalog.ts";
import { GameAudio } from "../play/audio.ts";
import { keepAwake } from "../play/awake.ts";
import { Display } from "../play/display.ts";
import { Figures } from "../play/figures.ts";
import { Layout } from "../play/layout.ts";
import { Menu, type MenuContent } from "../play/menu.ts";
import { Prompts } from "../play/prompt.ts";
import type { PlayListener } from "../play/screen.ts";
import { saveScreenshot } from "../play/screenshot.ts";
import { Session } from "../play/session.ts";
import { type Detail, isOver, type State } from "../play/states.ts";
import { Status } from "../play/status.ts";
import { Toast } from "../play/toast.ts";
import { type Settings, setting } from "../settings.ts";
import { openCache } from "../tile/cache.ts";
import { Dialer, type Network } from "../transport/dial.ts";
import type { Dialog } from "../ui/dialog.ts";
import { el } from "../ui/dom.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet, refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { join } from "./api.ts";
import { listPeople, nameOf } from "./people.ts";
import { togetherWords } from "./words.ts";

export class JoinScreen {
  private readonly layout = new Layout();
  private readonly toast = new Toast();
  private readonly status = new Status({
    start: () => this.session.start(),
    logIn: () => void this.account.load().then(() => this.scope.closed || this.listener.reload()),
    wording: (state) => togetherWords().states[state],
  });
  private readonly prompts = new Prompts({
    answer: (answer) => this.session.input({ answer }),
    openMenu: () => this.menu.open(),
  });
  private readonly menu: Menu = new Menu(this.layout.root, {
    title: () => this.layout.title,
    content: () => this.menuContent(),
    changed: (name) => this.apply(name),
    toggled: () => this.dialogChanged(),
  });
  private readonly people = el("div");
  private readonly session: Session;
  private readonly audio: GameAudio;
  private readonly display: Display;
  private readonly controls: Controls;
  private readonly figures: Figures;
  private readonly bindings: Bindings;
  private readonly updateWakeLock: () => void;
  /** The pad that they hold, from 1, or 0. It is unset until the first Party. */
  private pad?: number;

  constructor(
    private readonly scope: Scope,
    private readonly game: string,
    code: string,
    private readonly catalog: Catalog,
    network: Network,
    gamepad: PadReader,
    private readonly account: Account,
    private readonly listener: PlayListener,
  ) {
    const dialer = new Dialer({
      ...network,
      requestSeat: (_game, offer, _reconnect, signal) => join(code, offer, signal),
    });
    this.session = new Session((reconnect, signal) => dialer.dial(game, reconnect, signal), openCache(game), {
      state: (state, detail) => this.enter(state, detail),
      picture: (picture) => this.display.show(picture),
      message: (down) => this.receive(down),
      track: (stream) => this.audio.speaker.playTrack(stream),
    });
    this.audio = new GameAudio(scope, (audible) => this.session.setAudible(audible));
    this.display = new Display(scope);
    this.figures = new Figures(this.session, this.display);
    this.bindings = new Bindings(account.preferences, game);
    this.updateWakeLock = keepAwake(scope, () => !isOver(this.session.state));
    this.controls = new Controls(scope, this.display, this.bindings, gamepad, {
      input: (input) => this.pad && this.session.input(input),
      active: () => this.session.live && Boolean(this.pad) && !this.topDialog,
      toggleMenu: () => this.menu.toggle(),
    });
    listenToSoftKeys(scope, this.bindings, (key) => !this.menu.dialog && this.prompts.press(key));
  }

  show(): void {
    const { scope, session } = this;
    const parts = {
      stage: this.display.stage,
      corners: [this.figures.element],
      status: this.status.element,
      keys: this.controls.keys.groups,
      layers: [this.prompts.element, this.toast.element],
    };
    this.layout.show(parts, () => this.menu.open());
    this.catalog.find(this.game).then(
      (game) => game && !scope.closed && this.layout.name(game.title),
      () => {},
    );
    scope.on(document, "visibilitychange", () => {
      this.controls.releaseAll();
      session.setHidden(document.hidden);
    });
    scope.on(window, "keydown", (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.repeat) this.menu.open();
    });
    for (const name of ["sound", "layout", "bytesPerSecond", "figures"] as const) this.apply(name);
    this.audio.speaker.unlock();
    session.setHidden(document.hidden);
    session.start();
    scope.defer(() => {
      this.menu.close();
      // This frees their pad at once.
      session.send({ quit: {} });
      session.close();
      this.figures.setShown(false);
    });
  }

  private apply(name: keyof Settings): void {
    if (name === "sound") this.audio.applySetting();
    if (name === "layout" || name === "joypad") this.arrange();
    if (name === "bytesPerSecond") this.session.setBytesPerSecond(setting(name));
    if (name === "figures") this.figures.setShown(setting(name));
  }

  private arrange(): void {
    this.layout.arrange(this.bindings.scheme, Boolean(this.pad));
    this.menu.refresh();
  }

  private enter(state: State, detail: Detail): void {
    const moved = this.layout.root.dataset.state === "moving" && state === "playing";
    this.layout.mark(state, this.session.path, undefined);
    this.status.show(state, detail, false);
    this.updateWakeLock();
    if (state === "moving") return;
    if (isOver(state) || state === "hostAway") {
      this.pad = undefined;
      this.toast.hide("pad");
    }
    if (!moved) this.controls.releaseAll();
    this.audio.speaker.silence();
    this.prompts.close();
    this.display.vibrate(0);
    this.toast.hide("wait");
    this.arrange();
  }

  private receive(down: Down): void {
    this.audio.receive(down);
    if (down.party) this.follow(down.party);
    if (down.wait) this.explainWait(down.wait.reason);
    if (down.vibration) this.display.vibrate(down.vibration.ms ?? 0);
    if (down.pad) {
      this.controls.use(schemeOf(down.pad.layout));
      this.arrange();
    }
    if (down.prompt) {
      this.prompts.show(down.prompt);
      this.dialogChanged();
    }
  }

  private follow(party: Party): void {
    const text = togetherWords();
    const { participants = [], you, pads } = party;
    refill(this.people, listPeople(party));
    const { pad = 0, role } = participants.find(({ number }) => number === you) ?? {};
    if (pad === this.pad) return;
    this.controls.releaseAll();
    this.pad = pad;
    this.arrange();
    const player = participants.find((who) => who.pad === 1) ?? {};
    const without = role === Role.ROLE_PLAYER ? text.yourTurnLater : text.watching(nameOf(player));
    const holding = pads === 1 ? text.yourKeypad : text.yourPad(pad);
    this.toast.show("pad", pad ? holding : without, 5);
  }

  private explainWait(reason?: WaitReason): void {
    const { waits } = togetherWords();
    if (reason === WaitReason.WAIT_REASON_HOST_AWAY) this.toast.show("wait", waits.away);
    else if (reason === WaitReason.WAIT_REASON_HOST_BUSY) this.toast.show("wait", waits.busy);
    else if (reason === WaitReason.WAIT_REASON_PLAYER_AWAY) this.toast.show("wait", words().menu.playerAway);
    else this.toast.hide("wait");
  }

  private get topDialog(): Dialog | undefined {
    return this.menu.dialog ?? this.prompts.dialog;
  }

  private dialogChanged(): void {
    this.controls.releaseAll();
    this.controls.hint();
    this.topDialog?.focus();
  }

  private menuContent(): MenuContent {
    const text = togetherWords();
    const { scope } = this.menu;
    const showPeople = () => openSheet(scope, "together", text.people, this.people);
    const remap = () => new Remapper(scope, this.bindings).open();
    const screenshot = () => saveScreenshot(scope, this.display.canvas, this.layout.title);
    const turbo = () => openTurbo(scope, this.bindings);
    const { live } = this.session;
    return {
      phone: this.pad ? this.bindings.scheme === PHONE : undefined,
      joined: true,
      tiles: [
        live && { name: "people", label: text.people, icon: "people", run: showPeople },
        Boolean(this.pad) && {
          name: "remap",
          label: words().remap.title,
          icon: "keyboard",
          run: remap,
        },
        Boolean(this.pad) && { name: "turbo", label: words().menu.turbo, icon: "bolt", run: turbo },
        live && {
          name: "screenshot",
          label: words().menu.screenshot,
          icon: "camera",
          run: screenshot,
        },
        { name: "quit", label: text.leave, icon: "power", run: () => this.listener.left() },
      ],
    };
  }
}
