// What the account button opens.

import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import { lazily } from "../ui/lazily.ts";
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
    choice("wallet", text.wallet, () => lazily(scope, ({ openWallet }) => openWallet(scope))),
    choice("change-password", text.changePassword, () =>
      lazily(scope, ({ openPasswordChange }) =>
        openPasswordChange(scope, account, () => outcome.say(text.passwordChanged)),
      ),
    ),
    choice("log-out", text.logOut, () => void outcome.of(() => account.logOut())),
    choice("erase", text.erase, () => lazily(scope, ({ openErasure }) => openErasure(scope, account))),
  );
  openSheet(scope, "account", name, choices, outcome.element);
}
