// Lets the player choose between their progress in a game and other progress that has turned up.

import type { KeptVersion, Saves } from "../gen/api.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { guarded } from "../ui/guard.ts";
import type { Scope } from "../ui/scope.ts";
import { openModal } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import { declineOffer, restoreSaves } from "./api.ts";
import { contents, keptLabel, label, purchaseWarning } from "./kept.ts";
import { savedAt } from "./time.ts";

export function firstOffer(saves: Saves): KeptVersion | undefined {
  return saves.kept.find(({ offered }) => offered);
}

/** Asks about each of a game's offers. Gives false if the player left one for later. */
export async function askAboutOffers(
  scope: Scope,
  game: string,
  saves: Saves,
  title?: string,
): Promise<boolean> {
  const offer = firstOffer(saves);
  if (!offer) return true;
  const after = await askAboutOffer(scope, game, saves, offer, title);
  return after !== undefined && askAboutOffers(scope, game, after, title);
}

/** Gives the saves as the answer left them, or nothing if the player gave none. */
export function askAboutOffer(
  scope: Scope,
  game: string,
  saves: Saves,
  offer: KeptVersion,
  title?: string,
): Promise<Saves | undefined> {
  const text = words().offers;
  const outcome = new Outcome();
  const time = saves.played_at ?? saves.versions[0]?.saved_at;
  const slots = saves.slots.map(({ slot }) => slot);
  const holds = contents(saves.versions.length > 0, saves.has_place ?? false, slots);
  const current = label(words().saves.current, time && savedAt(time), holds);
  const warning = purchaseWarning(offer);
  let answer: Promise<Saves | undefined> | undefined;
  return new Promise((resolve) => {
    // An answer that is on its way counts, even if the dialog is closed meanwhile.
    const closed = () => resolve(answer?.catch(() => undefined));
    const options = { class: "over confirm offer", title: text.title, ignoresDoubleTap: true, closed };
    openModal(scope, options, (close) => {
      const choice = (name: "keep" | "take", subject: HTMLElement, send: typeof restoreSaves) => {
        const choose = () => {
          answer = send(game, offer.version);
          return answer.then(close);
        };
        const pill = button({ class: "pill", name }, () => void outcome.of(choose), text[name]);
        return el("div", { class: "row" }, subject, guarded(pill));
      };
      return el(
        "div",
        { class: "sheet-body" },
        title && el("h3", {}, title),
        el("p", {}, (text.why as Record<string, string>)[offer.reason] ?? text.why.late),
        choice("keep", current, declineOffer),
        choice("take", keptLabel(offer), restoreSaves),
        warning && el("p", { class: "outcome failed" }, warning),
        el("p", { class: "hint" }, text.safe),
        outcome.element,
      );
    });
  });
}
