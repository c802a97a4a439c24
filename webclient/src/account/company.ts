// The way to a company's own login: its page, or else its OpenID Connect provider.

import { ApiError } from "../api.ts";
import { gameAt } from "../route.ts";
import { keepForTab, keptForTab } from "../settings.ts";
import { button, el } from "../ui/dom.ts";
import { Outcome } from "../ui/form.ts";
import type { Account } from "./account.ts";
import { isFramed } from "./frame.ts";
import { askInWindow, goToProvider } from "./oidc.ts";
import { accountWords } from "./words.ts";

/** A stranger who is back sooner than this, still with no login, is not sent round again. */
const LOOP_MS = 60_000;

/** The button that leads there. With `atOnce`, nobody need press it. */
export function companyLogin(account: Account, atOnce: boolean): HTMLElement {
  const outcome = new Outcome();
  const go = (how: "assign" | "replace") => void outcome.of(() => leave(account, how));
  const text = accountWords();
  const label = account.me?.passwords ? text.login : text.companyLogin;
  const way = button({ class: "primary", name: "company" }, () => go("assign"), label);
  // A browser lets a frame open a window, or move the page around it, only at a tap.
  const isDue = atOnce && !isFramed && Date.now() - Number(keptForTab("sent")) > LOOP_MS;
  if (isDue && keepForTab("sent", Date.now())) go("replace");
  return el("div", { class: "company-login" }, way, outcome.element);
}

async function leave(account: Account, how: "assign" | "replace"): Promise<void> {
  const page = account.me?.login_url;
  if (page) {
    keepForTab("awaitsLink", true);
    return top?.location[isFramed ? "replace" : how](returningHere(page));
  }
  if (!isFramed) return goToProvider(how);
  // Safari opens it only before anything is awaited.
  const popup = open("", "_blank", "popup,width=480,height=680");
  if (!popup) throw new ApiError("no_window", "");
  try {
    await askInWindow(popup, (finish) => void account.arrive(finish));
  } catch (error) {
    popup.close();
    throw error;
  }
}

function returningHere(page: string): string {
  const address = new URL(page);
  const wanted = {
    return_to: location.origin + location.pathname + location.search,
    game: gameAt(location.pathname),
    framed: isFramed && "true",
  };
  for (const [name, value] of Object.entries(wanted)) if (value) address.searchParams.set(name, value);
  return address.href;
}
