// Words and a way on, for every state in which there is no game to see.

import { LIBRARY_PATH } from "../route.ts";
import { button, el } from "../ui/dom.ts";
import type { IconName } from "../ui/icons.ts";
import { panel } from "../ui/panel.ts";
import { words } from "../words/words.ts";
import type { State } from "./session.ts";

type Action = "tryAgain" | "playAgain" | "playHere" | "goOn" | "reload" | "logIn";

const LOOKS: Record<Exclude<State, "playing">, { sign: IconName | "spinner"; action?: Action }> = {
  connecting: { sign: "spinner" },
  reconnecting: { sign: "spinner" },
  full: { sign: "clock", action: "tryAgain" },
  addressFull: { sign: "clock", action: "tryAgain" },
  loggedOut: { sign: "person", action: "logIn" },
  disabled: { sign: "person" },
  unreachable: { sign: "offline", action: "tryAgain" },
  refused: { sign: "warning", action: "tryAgain" },
  unknownGame: { sign: "search" },
  ended: { sign: "flag", action: "playAgain" },
  crashed: { sign: "warning", action: "playAgain" },
  takenOver: { sign: "phone", action: "playHere" },
  idle: { sign: "clock", action: "goOn" },
  endedByOperator: { sign: "power", action: "playAgain" },
  shutdown: { sign: "power", action: "tryAgain" },
  outdated: { sign: "restart", action: "reload" },
};

export class Status {
  readonly element = el("div", { class: "status", role: "status" });

  constructor(private readonly start: () => void) {}

  show(state: State, detail?: string): void {
    this.element.hidden = state === "playing";
    if (state === "playing") {
      this.element.replaceChildren();
      return;
    }
    const { sign, action } = LOOKS[state];
    // A page that loads with nobody logged in asks for a login.
    const act = action === "reload" || action === "logIn" ? () => location.reload() : this.start;
    const buttons = el(
      "div",
      { class: "buttons" },
      action && button({ class: "primary" }, act, words()[action]),
      el("a", { class: "secondary", href: LIBRARY_PATH }, words().allGames),
    );
    const cause = detail && el("code", { lang: "en" }, detail);
    this.element.replaceChildren(panel(sign, words().states[state], cause, buttons));
  }
}
