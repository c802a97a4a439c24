// The forms that change an account's password, and delete it.

import { el } from "../ui/dom.ts";
import { form, passwordField, submitButton } from "../ui/form.ts";
import { guarded } from "../ui/guard.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet } from "../ui/sheet.ts";
import type { Account } from "./account.ts";
import { accountWords } from "./words.ts";

export function openPasswordChange(scope: Scope, account: Account, done: () => void): void {
  const text = accountWords();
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

export function openErasure(scope: Scope, account: Account): void {
  const text = accountWords();
  const fields = [
    el("p", {}, text.eraseWarning),
    !account.me?.external && passwordField(text.password, "password", "current"),
  ];
  // A password manager may have filled the field already.
  const content = form(fields, guarded(submitButton(text.eraseForGood)), (value) =>
    account.erase(account.me?.external ? "" : value("password")),
  );
  openSheet(scope, "account", text.erase, content);
}
