// A phone's dialogs are answered with its soft keys, so a game's own dialogs here are too.

import { Key } from "../gen/play.ts";
import type { Scope } from "../ui/scope.ts";
import type { Bindings } from "./bindings.ts";
import { PAD_EVENT, type PadEvent } from "./gamepad.ts";

export type SoftKey = Key.KEY_SOFT_LEFT | Key.KEY_SOFT_RIGHT;

/** Hears the keyboard, the gamepad and the keys under a dialog's backdrop. `press` says whether it had a use for one. */
export function listenToSoftKeys(scope: Scope, bindings: Bindings, press: (key: SoftKey) => boolean): void {
  const offer = (event: Event, key: string | undefined) => {
    if ((key !== Key.KEY_SOFT_LEFT && key !== Key.KEY_SOFT_RIGHT) || !press(key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const keyDown = (event: KeyboardEvent) => {
    const inField = event.target instanceof Element && event.target.matches("input, textarea");
    const isTyping = inField && !/^F\d+$/.test(event.code);
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    offer(event, bindings.ofKeyboard(event));
  };
  const padRead = (event: PadEvent) => {
    for (const control of event.detail.fresh) offer(event, bindings.all().get(control));
  };
  const click = (event: MouseEvent) => {
    if (!(event.target instanceof Element && event.target.matches(".backdrop"))) return;
    const beneath = document.elementsFromPoint(event.clientX, event.clientY);
    offer(event, beneath.find((element) => element.matches(".key"))?.getAttribute("data-key") ?? undefined);
  };
  scope.on(window, "keydown", keyDown, true);
  scope.on(window, PAD_EVENT, padRead, true);
  scope.on(window, "click", click, true);
}
