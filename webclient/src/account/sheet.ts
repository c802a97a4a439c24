// What the account button opens.

import { button, el } from "../ui/dom.ts";
import { form, Outcome, passwordField, submitButton } from "../ui/form.ts";
import { guarded } from "../ui/guard.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import type { Account, LoginMode } from "./account.ts";
import { loginForms } from "./login.ts";

export function openAccount(scope: Scope, account: Account, mode: LoginMode = "login"): void {
  const text = words().account;
  const name = account.me?.name;
  if (!name) {
    openSheet(scope, "account", text.title, loginForms(account, mode));
    return;
  }
  const outcome = new Outcome();
  const choice = (action: string, label: string, choose: () => void) =>
    el("li", {}, button({ name: action }, choose, label, icon("right")));
  const choices = el(
    "ul",
    { class: "choices" },
    choice("change-password", text.changePassword, () =>
      openPasswordChange(scope, account, () => outcome.say(text.passwordChanged)),
    ),
    choice("log-out", text.logOut, () => void outcome.of(() => account.logOut())),
    choice("erase", text.erase, () => openErasure(scope, account)),
  );
  openSheet(scope, "account", name, choices, outcome.element);
}

function openPasswordChange(scope: Scope, account: Account, done: () => void): void {
  const text = words().account;
  const fields = [
    // It tells a password manager which entry to update.
    el("input", { hidden: "", autocomplete: "username", value: account.me?.name ?? "" }),
    passwordField(text.presentPassword, "password", "current"),
    passwordField(text.newPassword, "replacement", "new"),
  ];
  const content = form(fields, text.changePassword, async (value) => {
    await account.changePassword(value("password"), value("replacement"));
    close();
    done();
  });
  const close = openSheet(scope, "account", text.changePassword, content);
}

function openErasure(scope: Scope, account: Account): void {
  const text = words().account;
  const fields = [el("p", {}, text.eraseWarning), passwordField(text.password, "password", "current")];
  // A password manager may have filled the field already.
  const content = form(fields, guarded(submitButton(text.eraseForGood)), (value) =>
    account.erase(value("password")),
  );
  openSheet(scope, "account", text.erase, content);
}
