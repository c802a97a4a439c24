// The ways in: the company's login, a password, and signing up.

import { ApiError } from "../api.ts";
import { footer, nameTab } from "../brand.ts";
import { actionButton, button, type Child, el } from "../ui/dom.ts";
import { explain, field, form, Outcome, passwordField } from "../ui/form.ts";
import { guarded } from "../ui/guard.ts";
import { masthead } from "../ui/masthead.ts";
import { words } from "../words/words.ts";
import type { Account, LoginMode } from "./account.ts";
import { companyLogin } from "./company.ts";
import { accountWords } from "./words.ts";

/** Every way in that the server has. With `atOnce`, the company's is taken unasked if there is no other. */
export function loginForms(account: Account, first: LoginMode, atOnce = false): HTMLElement {
  const text = accountWords();
  const { me, hasCompanyLogin } = account;
  if (!me?.passwords) {
    return el("div", {}, hasCompanyLogin && companyLogin(account, false), passwordForms(account, first));
  }
  return el(
    "div",
    {},
    hasCompanyLogin ? companyLogin(account, atOnce) : el("p", { class: "hint" }, text.hints.linksOnly),
    me.role === "guest" && el("p", { class: "hint" }, text.hints.login),
  );
}

/** One form for logging in and signing up, with a switch above it where sign-up is open. */
function passwordForms(account: Account, first: LoginMode): HTMLElement {
  const text = accountWords();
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

/** Stands in for every screen, on a server where guests may not play, and once a login has ended or failed. */
export function showWall(account: Account, rerender: () => void): void {
  nameTab();
  const wall = el("main", { class: "wall" }, ...(linkQuestion(account) ?? waysOn(account)));
  document.body.replaceChildren(el("div", { class: "library" }, masthead(rerender), wall, footer()));
}

/** Asks before a link, which somebody else may have sent, ends a login or moves a guest's progress. */
function linkQuestion(account: Account): Child[] | undefined {
  const { me, refusal } = account;
  if (!(refusal?.error instanceof ApiError && refusal.error.code === "confirm_login")) return undefined;
  const text = accountWords();
  const name = refusal.error.account ?? "";
  return [
    el("h2", {}, text.link.title),
    el("p", { class: "whose" }, el("bdi", {}, name)),
    el("p", { class: "hint" }, me?.name ? text.link.endsLogin : text.link.movesProgress),
    guarded(button({ class: "primary", name: "accept" }, refusal.retry, text.link.accept)),
    stayButton(account),
  ];
}

function stayButton(account: Account): HTMLElement {
  const label = accountWords().stay(account.me?.name);
  return button({ class: "secondary", name: "stay" }, () => account.stay(), label);
}

function waysOn(account: Account): Child[] {
  const text = accountWords();
  const { me, refusal } = account;
  const ended = me?.login_ended;
  const outcome = new Outcome();
  const asGuest = () => void outcome.of(() => account.goOnAsGuest());
  return [
    el("h2", {}, ended ? words().states.loginEnded.title : text.wall),
    ended && el("p", { class: "hint" }, text.whyEnded),
    refusal && whyRefused(refusal),
    me && loginForms(account, "login", !ended && !refusal && !account.hasLeft),
    !ended && (me?.name || me?.guests) && stayButton(account),
    ended && me.guests && button({ class: "secondary", name: "guest" }, asGuest, text.asGuest),
    outcome.element,
  ];
}

/** Only a login that the server never judged is worth another try. */
function whyRefused({ error, retry }: NonNullable<Account["refusal"]>): HTMLElement {
  const { element } = new Outcome();
  const code = error instanceof ApiError ? error.code : "unavailable";
  if (code === "must_log_in") return element;
  element.classList.add("failed");
  element.append(explain(error));
  if (/unavailable|internal/.test(code))
    element.append(actionButton({ name: "retry", label: words().tryAgain, run: retry }));
  return element;
}
