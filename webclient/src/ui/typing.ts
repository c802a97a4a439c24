/**
 * Calls `typed` when a field's text has changed, but not while an input method is still spelling a character.
 * Before iOS 16.4 an input event does not say that it is.
 */
export function onTyped(field: EventTarget, typed: () => void): void {
  let composing = false;
  field.addEventListener("compositionstart", () => {
    composing = true;
  });
  field.addEventListener("compositionend", () => {
    composing = false;
    typed();
  });
  field.addEventListener("input", () => composing || typed());
}
