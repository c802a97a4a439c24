// What the account button opens.

import { openWallet } from "../billing/wallet.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import type { Account, LoginMode } from "./account.ts";
import { openErasure, openPasswordChange } from "./changes.ts";
import { loginForms } from "./login.ts";
import { accountWords } from "./words.ts";

export function openAccountSheet(scope: Scope, account: Account, mode: LoginMode): void {
  if (!account.me) {
    awaitIdentity(scope, account, () => openAccountSheet(scope, account, mode));
    return;
  }
  const text = accountWords();
  const { name, external, passwords, role } = account.me;
  if (!name) {
    openSheet(scope, "account", text.title, loginForms(account, mode));
    return;
  }
  const hasPassword = !external && (!passwords || (passwords === "operators" && role === "operator"));
  const outcome = new Outcome();
  const choice = (action: string, label: string, choose: () => void) =>
    el("li", {}, button({ name: action }, choose, label, icon("right")));
  const choices = el(
    "ul",
    { class: "choices" },
    choice("wallet", text.wallet, () => openWallet(scope)),
    hasPassword &&
      choice("change-password", text.changePassword, () =>
        openPasswordChange(scope, account, () => outcome.say(text.passwordChanged)),
      ),
    choice("log-out", text.logOut, () => void outcome.of(() => account.logOut())),
    choice("erase", text.erase, () => openErasure(scope, account)),
  );
  openSheet(scope, "account", name, choices, outcome.element);
}

/** Only the server can say whether the player is logged in, and which ways in there are. */
function awaitIdentity(scope: Scope, account: Account, known: () => void): void {
  const spinner = el("div", { class: "spinner" });
  const outcome = new Outcome();
  const close = openSheet(scope, "account", accountWords().title, spinner, outcome.element);
  void outcome.of(async () => {
    await account.identify().finally(() => spinner.remove());
    if (!outcome.element.isConnected) return;
    close();
    known();
  });
}
