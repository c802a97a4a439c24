import type { Input } from "../gen/play.ts";
import type { Display } from "../play/display.ts";
import type { Scope } from "../ui/scope.ts";
import type { Bindings } from "./bindings.ts";
import { listenToGamepad } from "./gamepad.ts";
import { HeldKeys } from "./held.ts";
import { listenToKeyboard } from "./keyboard.ts";
import { Keypad } from "./keypad.ts";
import { Pointers } from "./pointers.ts";
import { Stylus } from "./stylus.ts";

/** Every way to press a key or touch the picture, as one stream of inputs. */
export class Controls {
  readonly keypad: Keypad;
  private readonly held: HeldKeys;
  private readonly pointers = new Pointers();

  /** `active` says whether the game, rather than a dialog, has the keyboard and the gamepad. */
  constructor(
    scope: Scope,
    display: Display,
    bindings: Bindings,
    send: (input: Input) => void,
    active: () => boolean,
  ) {
    this.held = new HeldKeys(send, (key, down) => this.keypad.show(key, down));
    this.keypad = new Keypad(this.held, this.pointers);
    listenToKeyboard(scope, this.held, bindings, active);
    listenToGamepad(scope, this.held, bindings, active);

    const stylus = new Stylus(send);
    this.pointers.watch(display.canvas, (landing) => {
      if (!stylus.down(display.pixelAt(landing))) return undefined;
      return { move: (event) => stylus.move(display.pixelAt(event)), end: () => stylus.up() };
    });
    // The release of a key that is down goes to whichever window has the focus by then.
    scope.on(window, "blur", () => this.releaseAll());
  }

  releaseAll(): void {
    this.pointers.endAll();
    this.held.releaseAll();
  }
}
