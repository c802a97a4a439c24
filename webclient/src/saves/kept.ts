// How a kept version is shown, and asked about.

import type { KeptVersion } from "../gen/api.ts";
import { confirm } from "../ui/confirm.ts";
import { type Child, el } from "../ui/dom.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import { holdsGame } from "./api.ts";
import { day, savedAt } from "./time.ts";

/** Such as "Save files, autosave, slot 2". */
export function contents(files: boolean, autosave: boolean, slots: number[] = []): string {
  const text = words().saves.parts;
  const parts = [files && text.files, autosave && text.autosave, slots.length > 0 && text.slots(slots)];
  return parts.filter(Boolean).join(text.separator) || text.nothing;
}

/** A row's label, with its lines of small print. */
export function label(title: Child, ...lines: Child[]): HTMLElement {
  return el("span", {}, title, ...lines.map((line) => line && el("small", {}, line)));
}

export function keptLabel(kept: KeptVersion): HTMLElement {
  const text = words().saves;
  return label(
    text.reasons[kept.reason],
    savedAt(kept.saved_at),
    contents(kept.has_files, kept.has_place, kept.slots),
    kept.expires_at && text.until(day(kept.expires_at)),
  );
}

/** For going back to a slot or a version. */
export function purchaseWarning(saved?: { before_purchase?: boolean }): string | undefined {
  return saved?.before_purchase ? words().saves.ask.beforePurchase : undefined;
}

export function confirmKept(scope: Scope, kept: KeptVersion, act: () => void): void {
  const { ask, restore } = words().saves;
  const goes = contents(holdsGame(kept), holdsGame(kept), kept.slots);
  const warning = holdsGame(kept) ? purchaseWarning(kept) : undefined;
  const question = {
    title: ask.bringBack,
    text: ask.replaces(goes),
    warning,
    undo: ask.undo,
    action: restore,
  };
  confirm(scope, question, act, el("div", { class: "row" }, keptLabel(kept)));
}
