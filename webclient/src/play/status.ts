// Words and a way on, for every state in which there is no game to see.

import { LIBRARY_PATH } from "../route.ts";
import { button, el, update } from "../ui/dom.ts";
import type { IconName } from "../ui/icons.ts";
import { panel, type Wording } from "../ui/panel.ts";
import { words } from "../words/words.ts";
import type { Detail, JoinerState, State } from "./states.ts";

type Action = "tryAgain" | "playAgain" | "playHere" | "goOn" | "reload" | "logIn" | "signUp" | "makeRoom";

export interface StatusListener {
  start(): void;
  logIn(): void;
  signUp?(): void;
  makeRoom?(): void;
  /** In place of the words for a host. */
  wording?(state: State): Wording | undefined;
}

const LOOKS: Record<Exclude<State, "playing" | "moving">, { sign: IconName | "spinner"; action?: Action }> = {
  connecting: { sign: "spinner" },
  reconnecting: { sign: "spinner" },
  full: { sign: "clock" },
  queueAway: { sign: "offline" },
  addressFull: { sign: "clock", action: "tryAgain" },
  guestsFull: { sign: "person", action: "signUp" },
  savesWaiting: { sign: "spinner" },
  savesStuck: { sign: "clock", action: "tryAgain" },
  savesFull: { sign: "warning", action: "tryAgain" },
  serverFull: { sign: "warning", action: "tryAgain" },
  savesChanged: { sign: "restart", action: "goOn" },
  gameRemoved: { sign: "search" },
  quitting: { sign: "spinner" },
  quit: { sign: "power" },
  quitUnanswered: { sign: "offline", action: "goOn" },
  loginEnded: { sign: "person", action: "logIn" },
  loggedOut: { sign: "person", action: "logIn" },
  disabled: { sign: "person" },
  unreachable: { sign: "offline", action: "tryAgain" },
  noPath: { sign: "warning", action: "tryAgain" },
  refused: { sign: "warning", action: "tryAgain" },
  unknownGame: { sign: "search" },
  ended: { sign: "flag", action: "playAgain" },
  crashed: { sign: "warning", action: "playAgain" },
  takenOver: { sign: "phone", action: "playHere" },
  idle: { sign: "clock", action: "goOn" },
  endedByOperator: { sign: "power", action: "playAgain" },
  shutdown: { sign: "power", action: "tryAgain" },
  outdated: { sign: "restart", action: "reload" },
  hostAway: { sign: "spinner" },
  hostLeft: { sign: "flag" },
  removed: { sign: "power" },
  inviteEnded: { sign: "clock" },
  sessionFull: { sign: "people", action: "tryAgain" },
};

export class Status {
  readonly element = el("div", { class: "status", role: "status" });

  constructor(private readonly listener: StatusListener) {}

  /** `underWay` says that the player has a game to go back to. */
  show(state: State, { cause, position, save }: Detail, underWay: boolean): void {
    this.element.hidden = state === "playing" || state === "moving";
    if (state === "playing" || state === "moving") {
      this.element.replaceChildren();
      return;
    }
    if (state === "full" && position) {
      this.showQueue(position, underWay);
      return;
    }
    const { sign, action } = LOOKS[state];
    const needsRoom = state === "savesFull" || save === "refused";
    const buttons = el(
      "div",
      { class: "buttons" },
      needsRoom && this.button("makeRoom", "primary"),
      action && this.button(action, needsRoom ? "secondary" : "primary"),
      // Leaving now would miss the answer.
      state !== "quitting" && el("a", { class: "secondary", href: LIBRARY_PATH }, words().allGames),
    );
    const wording =
      this.listener.wording?.(state) ?? words().states[state as Exclude<typeof state, JoinerState>];
    const code = cause && el("code", { lang: "en" }, cause);
    const trouble = save && el("p", { class: "trouble" }, words().saveTroubles[save]);
    update(this.element, panel(save ? "warning" : sign, wording, trouble, code, buttons));
  }

  private button(action: Action, look: string): HTMLElement {
    const { start, logIn, signUp, makeRoom } = this.listener;
    const acts: Partial<Record<Action, () => void>> = {
      logIn,
      signUp,
      makeRoom,
      reload: () => location.reload(),
    };
    return button({ class: look, name: action }, acts[action] ?? start, words()[action]);
  }

  /** The panel stays while the number falls, so that a finger or the focus on its link is not lost. */
  private showQueue(position: number, underWay: boolean): void {
    const text = words().queue;
    if (!this.element.querySelector(".position")) {
      const leave = el("a", { class: "secondary", href: LIBRARY_PATH }, text.leave);
      const wording = { title: "", text: underWay ? text.stored : text.full };
      const queuePanel = panel("clock", wording, el("div", { class: "buttons" }, leave));
      queuePanel.firstElementChild?.replaceWith(el("div", { class: "position", "aria-hidden": "true" }));
      this.element.replaceChildren(queuePanel);
    }
    this.element.querySelector(".position")?.replaceChildren(el("b", {}, `${position}`));
    this.element.querySelector("h2")?.replaceChildren(position === 1 ? text.next : text.position(position));
  }
}
