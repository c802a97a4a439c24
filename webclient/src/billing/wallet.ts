// The player's wallet: its balance, redeeming a code, and what they have bought.

import type { Purchase, Wallet } from "../gen/api.ts";
import { label } from "../saves/kept.ts";
import { savedAt } from "../saves/time.ts";
import { button, el } from "../ui/dom.ts";
import { field, form, Outcome } from "../ui/form.ts";
import type { Scope } from "../ui/scope.ts";
import { openSheet, refill } from "../ui/sheet.ts";
import { getWallet, listPurchases, redeem } from "./api.ts";
import { yuan } from "./money.ts";
import { billingWords } from "./words.ts";

export function amountRow(name: string, title: string, fen: number): HTMLElement {
  return el("div", { class: `row amount ${name}` }, el("span", {}, title), el("strong", {}, yuan(fen)));
}

/** `done` is given the news. */
export function openRedeem(scope: Scope, done: (news: string) => void): void {
  const text = billingWords();
  const code = field(text.code, { name: "code", autocomplete: "off", maxlength: "100", "data-first": "" });
  const content = form([code], text.redeem, async (value) => {
    const { amount_fen } = await redeem(value("code"));
    close();
    done(text.redeemed(yuan(amount_fen)));
  });
  const close = openSheet(scope, "account redeem", text.redeem, content);
}

export function openWallet(scope: Scope): void {
  const text = billingWords();
  const summary = el("div", {}, el("div", { class: "spinner" }));
  const history = el("div", { class: "purchases" });
  const outcome = new Outcome();

  const redeemed = (news: string) => void outcome.of(() => showWallet().then(() => outcome.say(news)));
  const showWallet = async () => {
    const wallet = await getWallet();
    const redeemButton = button(
      { class: "secondary", name: "redeem" },
      () => openRedeem(scope, redeemed),
      text.redeem,
    );
    const selling = wallet.billing !== "off";
    refill(
      summary,
      amountRow("balance", text.balance, wallet.balance_fen),
      el("p", { class: "hint" }, selling ? spending(wallet) : text.sellsNothing),
      selling && redeemButton,
    );
  };

  const rows: HTMLElement[] = [];
  const showPurchases = async (page: number) => {
    const { purchases, next_page } = await listPurchases(page);
    rows.push(...purchases.map(purchaseRow));
    const more = () => void outcome.of(() => showPurchases(page + 1));
    refill(
      history,
      el("h3", {}, text.purchases),
      ...rows,
      rows.length === 0 && el("p", { class: "hint" }, text.noPurchases),
      Boolean(next_page) && button({ class: "secondary", name: "more" }, more, text.more),
    );
  };

  openSheet(scope, "wallet", text.wallet, summary, outcome.element, history);
  const load = () => Promise.all([showWallet(), showPurchases(1)]);
  void outcome.of(load).then(() => summary.querySelector(".spinner")?.remove());
}

function spending(wallet: Wallet): string {
  const text = billingWords();
  const part = (spent: number, limit: number) =>
    limit ? text.ofLimit(yuan(spent), yuan(limit)) : yuan(spent);
  return text.spent(
    part(wallet.spent_today_fen, wallet.daily_limit_fen),
    part(wallet.spent_month_fen, wallet.monthly_limit_fen),
  );
}

function purchaseRow(purchase: Purchase): HTMLElement {
  const text = billingWords();
  const what = el("bdi", {}, purchase.title || text.kinds[purchase.kind]);
  return el(
    "div",
    { class: "row", "data-state": purchase.state },
    label(el("bdi", {}, purchase.game_title), what, savedAt(purchase.paid_at ?? purchase.created_at)),
    label(yuan(purchase.price_fen), text.states[purchase.state]),
  );
}
