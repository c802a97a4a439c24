import type { Input, Key } from "../gen/play.ts";
import type { Display } from "../play/display.ts";
import type { Scope } from "../ui/scope.ts";
import type { Bindings } from "./bindings.ts";
import { asksForMenu, PAD_EVENT, type PadEvent, PadKeys, type PadReader } from "./gamepad.ts";
import { HeldKeys } from "./held.ts";
import { Joypad } from "./joypad.ts";
import { listenToKeyboard } from "./keyboard.ts";
import type { KeyGroups } from "./keygroups.ts";
import { Keypad } from "./keypad.ts";
import { Pointers } from "./pointers.ts";
import { PHONE, type Scheme } from "./schemes.ts";
import { showFocus } from "./steer.ts";
import { Stylus } from "./stylus.ts";
import { TURBO_STEP_MS, Turbo } from "./turbo.ts";

export interface ControlsListener {
  input(input: Input): void;
  /** Whether the game, rather than a dialog, has the keyboard and the gamepad. */
  active(): boolean;
  toggleMenu(): void;
}

/** Every way to press a key or touch the picture, as one stream of inputs. */
export class Controls {
  keys: KeyGroups;
  private readonly held: HeldKeys;
  private readonly padKeys: PadKeys;
  private readonly pointers = new Pointers();

  constructor(
    scope: Scope,
    display: Display,
    private readonly bindings: Bindings,
    private readonly gamepad: PadReader,
    private readonly listener: ControlsListener,
  ) {
    const turbo = new Turbo(listener.input, (key) => this.turboStep(key));
    this.held = new HeldKeys(
      (input) => turbo.input(input),
      (key, down) => this.keys.show(key, down),
    );
    this.padKeys = new PadKeys(this.held);
    this.keys = new Keypad(this.held, this.pointers);
    listenToKeyboard(scope, this.held, bindings, listener.active);
    scope.on(document, PAD_EVENT, (event: PadEvent) => this.followPad(event));

    const stylus = new Stylus(listener.input);
    this.pointers.watch(display.canvas, (landing) => {
      if (!stylus.down(display.pixelAt(landing))) return undefined;
      return { move: (event) => stylus.move(display.pixelAt(event)), end: () => stylus.up() };
    });
    // The release of a key that is down goes to whichever window has the focus by then.
    scope.on(window, "blur", () => this.releaseAll());
  }

  /** Puts another machine's keys in the place of those on the screen. */
  use(scheme: Scheme): void {
    if (scheme === this.bindings.scheme) return;
    this.releaseAll();
    this.bindings.scheme = scheme;
    const old = this.keys.groups;
    const { held, pointers } = this;
    this.keys = scheme === PHONE ? new Keypad(held, pointers) : new Joypad(held, pointers, scheme);
    old[0].before(...this.keys.groups);
    for (const group of old) group.remove();
    this.hint();
  }

  hint(): void {
    this.keys.hint(this.bindings);
  }

  releaseAll(): void {
    this.pointers.endAll();
    this.padKeys.release();
    this.held.releaseAll();
  }

  private turboStep(key: Key): number | undefined {
    if (!this.bindings.hasTurbo(key)) return undefined;
    return this.bindings.scheme === PHONE ? TURBO_STEP_MS.phone : TURBO_STEP_MS.console;
  }

  private followPad(event: PadEvent): void {
    const bound = this.bindings.all();
    const active = this.listener.active();
    this.gamepad.diagonals = active && this.bindings.scheme !== PHONE;
    if (asksForMenu(event.detail, bound)) {
      event.preventDefault();
      showFocus();
      this.listener.toggleMenu();
    } else if (active) {
      event.preventDefault();
      this.padKeys.follow(event.detail, bound);
    }
  }
}
