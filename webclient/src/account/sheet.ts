// The account's sheet and screens, which the first view does without.

import { el } from "../ui/dom.ts";
import { lazily } from "../ui/lazily.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import type { Account, LoginMode } from "./account.ts";

export function openAccount(scope: Scope, account: Account, mode: LoginMode = "login"): void {
  lazily(scope, (lazy) => lazy.openAccountSheet(scope, account, mode));
}

/** Stands in for every screen while a login is under way, or needed. */
export function showEntrance(scope: Scope, account: Account, rerender: () => void): void {
  const { arriving } = account;
  document.body.replaceChildren(
    el("main", { class: "arrival", role: "status" }, arriving && words().account.arriving),
  );
  if (arriving) return;
  import("../lazy.ts").then(
    (lazy) => scope.closed || lazy.showWall(account, rerender),
    () => lazily(scope, rerender),
  );
}
