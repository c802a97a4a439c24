// The ways in: logging in, and signing up.

import { footer, nameTab } from "../brand.ts";
import { button, el } from "../ui/dom.ts";
import { field, form, Outcome, passwordField } from "../ui/form.ts";
import { masthead } from "../ui/masthead.ts";
import { words } from "../words/words.ts";
import type { Account, LoginMode } from "./account.ts";

/** One form for both, with a switch above it where sign-up is open. */
export function loginForms(account: Account, first: LoginMode): HTMLElement {
  const text = words().account;
  const element = el("div", { class: "login-forms" });
  const name = field(text.name, { name: "name", autocomplete: "username" });
  const open = account.me?.signup ?? true;
  const hasGuestSaves = account.me?.role === "guest";

  const show = (mode: LoginMode) => {
    const tabs = (["login", "signup"] as const).map((choice) => {
      const choose = () => {
        show(choice);
        element.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
      };
      return button({ value: choice, "aria-pressed": `${choice === mode}` }, choose, text[choice]);
    });
    const fields = [
      open && el("div", { class: "segments" }, ...tabs),
      name,
      passwordField(text.password, "password", mode === "signup" ? "new" : "current"),
      !open && el("p", { class: "hint" }, text.hints.closed),
      hasGuestSaves && el("p", { class: "hint" }, text.hints[mode]),
      mode === "login" &&
        el("p", { class: "hint forgotten" }, text.forgotten, account.me?.password_help || text.askOperator),
    ];
    element.replaceChildren(
      form(fields, text[mode], (value) => account.enter(mode, value("name"), value("password"))),
    );
  };
  show(open ? first : "login");
  return element;
}

/** Stands in for every screen, on a server where guests may not play, and once a login has ended. */
export function showWall(account: Account, rerender: () => void): void {
  nameTab();
  const text = words().account;
  const ended = account.me?.login_ended;
  const outcome = new Outcome();
  const asGuest = () => void outcome.of(() => account.goOnAsGuest());
  const wall = el(
    "main",
    { class: "wall" },
    el("h2", {}, ended ? words().states.loginEnded.title : text.wall),
    ended && el("p", { class: "hint" }, text.whyEnded),
    loginForms(account, "login"),
    ended && account.me?.guests && button({ class: "secondary", name: "guest" }, asGuest, text.asGuest),
    outcome.element,
  );
  document.body.replaceChildren(el("div", { class: "library" }, masthead(rerender), wall, footer()));
}
