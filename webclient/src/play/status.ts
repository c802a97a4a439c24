// Words and a way on, for every state in which there is no game to see.

import { LIBRARY_PATH } from "../route.ts";
import { button, el } from "../ui/dom.ts";
import type { IconName } from "../ui/icons.ts";
import { panel } from "../ui/panel.ts";
import { words } from "../words/words.ts";
import type { Detail, State } from "./states.ts";

type Action = "tryAgain" | "playAgain" | "playHere" | "goOn" | "reload" | "logIn";

const LOOKS: Record<Exclude<State, "playing" | "moving">, { sign: IconName | "spinner"; action?: Action }> = {
  connecting: { sign: "spinner" },
  reconnecting: { sign: "spinner" },
  full: { sign: "clock" },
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

  /** `underWay` says that the player has a game to go back to. */
  show(state: State, { cause, position }: Detail, underWay: boolean): void {
    this.element.hidden = state === "playing" || state === "moving";
    if (state === "playing" || state === "moving") {
      this.element.replaceChildren();
      return;
    }
    if (state === "full" && position) {
      this.showLine(position, underWay);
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
    const code = cause && el("code", { lang: "en" }, cause);
    this.element.replaceChildren(panel(sign, words().states[state], code, buttons));
  }

  /** The panel stays while the number falls, so that a finger or the focus on its link is not lost. */
  private showLine(position: number, underWay: boolean): void {
    const text = words().line;
    if (!this.element.querySelector(".place")) {
      const leave = el("a", { class: "secondary", href: LIBRARY_PATH }, text.leave);
      const wording = { title: "", text: underWay ? text.stored : text.full };
      const line = panel("clock", wording, el("div", { class: "buttons" }, leave));
      line.firstElementChild?.replaceWith(el("div", { class: "place", "aria-hidden": "true" }));
      this.element.replaceChildren(line);
    }
    this.element.querySelector(".place")?.replaceChildren(el("b", {}, `${position}`));
    this.element.querySelector("h2")?.replaceChildren(position === 1 ? text.next : text.position(position));
  }
}
