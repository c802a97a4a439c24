// Invites a guest who has progress to sign up, since a cookie is all that ties it to them.

import { isSnoozed, snooze } from "../settings.ts";
import { button, el } from "../ui/dom.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import type { Account } from "./account.ts";
import { openAccount } from "./sheet.ts";

/** `where` tells the library's invitation from the one in a game: each rests for a week once it is seen off. */
export function shouldInvite(account: Account, where: "library" | "game"): boolean {
  return (account.me?.signup || account.hasCompanyLogin) && !account.me?.name && !isSnoozed(where);
}

export function invitation(scope: Scope, account: Account): HTMLElement {
  const text = words().account;
  const later = () => {
    snooze("library");
    element.hidden = true;
  };
  const element = el(
    "aside",
    { class: "invitation", hidden: "" },
    el("p", {}, text.invitation),
    el(
      "div",
      { class: "buttons" },
      button({ class: "secondary", name: "later" }, later, text.notNow),
      button({ class: "primary", name: "signup" }, () => openAccount(scope, account, "signup"), text.signup),
    ),
  );
  return element;
}
