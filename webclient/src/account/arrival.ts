// A login that comes in the page's address: a login link, or a step of OpenID Connect.

import { ApiError, request } from "../api.ts";
import { gameAt, inviteAt } from "../route.ts";
import { keepForTab, keptForTab } from "../settings.ts";
import type { Account } from "./account.ts";
import { isFramed } from "./frame.ts";

/** Starts that login, if there is one. The account tells when it is over. */
export function takeArrival(account: Account): void {
  const given = new URLSearchParams(location.hash.slice(1));
  const code = given.get("login");
  if (code === null && !given.has("oidc")) return;
  // The code is a secret, so it leaves the address and the history at once.
  history.replaceState(null, "", awaitedInvite() ?? location.pathname + location.search);
  // Anybody can send a link to their own account, but only a named site can frame one.
  const isExpected = isFramed || keptForTab("awaitsLink") === true;
  keepForTab("awaitsLink", null);
  void account.arrive(async (agreed) => {
    await untilSeen();
    if (code === null || code === "oidc") return (await import("../lazy.ts")).followProvider(given);
    await request("POST", "/api/v1/login", { code, ask: !isExpected && !agreed }).catch((error) => {
      if (!(error instanceof ApiError && error.code === "already_logged_in")) throw error;
    });
  });
}

/** A login on another site comes back without the address's fragment, so an invite in that waits in the tab. */
export function keepInvite(awaitsLogin: boolean): void {
  const { pathname, search, hash } = location;
  keepForTab("invite", awaitsLogin && inviteAt(hash) ? pathname + search + hash : null);
}

/** A login link to another game goes first. */
function awaitedInvite(): string | undefined {
  const kept = keptForTab("invite");
  if (typeof kept !== "string") return undefined;
  const game = gameAt(location.pathname);
  return !game || game === gameAt(kept.split(/[?#]/)[0]) ? kept : undefined;
}

/** A page that a browser or a link preview loads out of sight must not use the link up. */
function untilSeen(): Promise<void> {
  return new Promise((resolve) => {
    const check = () => document.hidden || resolve();
    document.addEventListener("visibilitychange", check);
    check();
  });
}
