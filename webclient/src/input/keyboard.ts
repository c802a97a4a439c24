import type { Scope } from "../ui/scope.ts";
import type { Bindings } from "./bindings.ts";
import type { HeldKeys } from "./held.ts";

export function listenToKeyboard(
  scope: Scope,
  held: HeldKeys,
  bindings: Bindings,
  active: () => boolean,
): void {
  scope.on(window, "keydown", (event: KeyboardEvent) => {
    const key = bindings.ofKeyboard(event);
    if (!key || !active() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (pressesControl(event)) return;
    event.preventDefault();
    if (!event.repeat) held.hold(event.code, key);
  });
  scope.on(window, "keyup", (event: KeyboardEvent) => {
    // macOS reports no release for keys that were let go while Command was down.
    if (event.key === "Meta") held.releaseAll();
    else held.hold(event.code);
  });
}

function pressesControl(event: KeyboardEvent): boolean {
  const onControl = event.target instanceof Element && event.target.matches("a, button");
  return onControl && (event.key === "Enter" || event.key === " ");
}
