// What the games took, and every purchase.

import { yuan } from "../../billing/money.ts";
import type { Revenue, RevenueRow, Sale } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { el, update } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { count, moment, wordFor } from "../format.ts";
import { ask, consequence } from "../parts/ask.ts";
import { field, input } from "../parts/form.ts";
import { List } from "../parts/list.ts";
import { action, badge, exportLink, heading, named, type Tone, total } from "../parts/page.ts";
import { words } from "../words/words.ts";
import { codeBatches } from "./codes.ts";

const DAYS_AT_FIRST = 30;
const TONES: Partial<Record<Sale["state"], Tone>> = { paid: "good", refunding: "warn" };

export function billingView(scope: Scope): HTMLElement {
  const text = words().billing;
  const first = new Date(Date.now() - DAYS_AT_FIRST * 86_400_000).toISOString().slice(0, 10);
  const days: Record<string, string> = { from: first, to: "" };
  const query = () => new URLSearchParams(Object.entries(days).filter(([, day]) => day));
  const totals = el("div");

  const revenue = revenueList(scope, async () => {
    const answer = await call<Revenue>("GET", `admin/revenue?${query()}`);
    update(totals, answer.billing === "off" && el("p", { class: "hint off" }, text.off), totalsOf(answer));
    return answer.rows;
  });
  const sales = salesList(scope, { ...days }, () => revenue.refresh());

  const links = {
    revenue: exportLink(text.export),
    purchases: exportLink(text.export),
    ledger: exportLink(text.exportLedger),
  };
  const aimLinks = () => {
    for (const [name, link] of Object.entries(links))
      link.href = href(`/api/v1/admin/${name}.csv?${query()}`);
  };
  aimLinks();
  const dayField = (name: "from" | "to") => {
    const control = input(name, { type: "date", value: days[name] });
    control.addEventListener("change", () => {
      days[name] = control.value;
      aimLinks();
      revenue.refresh();
      sales.filter(name, control.value);
    });
    return field(text[name], control);
  };

  return el(
    "div",
    { class: "billing" },
    heading("h1", words().views.billing, links.ledger),
    el("div", { class: "days" }, dayField("from"), dayField("to")),
    totals,
    heading("h2", text.revenue, links.revenue),
    revenue.element,
    heading("h2", text.purchases, links.purchases),
    sales.element,
    codeBatches(scope),
  );
}

function totalsOf(revenue: Revenue): HTMLElement {
  const text = words().billing;
  return el(
    "dl",
    { class: "totals" },
    total(text.net, yuan(revenue.net_fen)),
    total(text.purchases, count(revenue.purchases)),
    total(text.refunded, yuan(revenue.refunded_fen)),
    total(text.wallets, yuan(revenue.wallets_fen)),
    revenue.debts_fen !== 0 && total(text.debts, yuan(revenue.debts_fen)),
    revenue.refunds_due_fen !== 0 && total(text.refundsDue, yuan(revenue.refunds_due_fen)),
  );
}

function revenueList(scope: Scope, load: () => Promise<RevenueRow[]>): List<RevenueRow> {
  const text = words().billing;
  return new List<RevenueRow>(scope, {
    path: load,
    name: "revenue",
    label: text.revenue,
    key: (row) => `${row.day} ${row.game}`,
    empty: ["flag", text.noRevenue],
    columns: [
      { title: text.game, cell: (row) => named(row.game_title, row.game) },
      { title: text.day, cell: (row) => row.day },
      { title: text.purchases, kind: "number", cell: (row) => count(row.purchases) },
      { title: text.paid, kind: "minor number", cell: (row) => yuan(row.paid_fen) },
      { title: text.refunded, kind: "minor number", cell: (row) => yuan(row.refunded_fen) },
      { title: text.net, kind: "number", cell: (row) => yuan(row.net_fen) },
    ],
  });
}

function salesList(scope: Scope, filters: Record<string, string>, refunded: () => void): List<Sale> {
  const text = words().billing;
  const buyer = (sale: Sale) => sale.player_name || text.deletedAccount;
  const subject = (sale: Sale) => `${buyer(sale)} · ${sale.game_title} · ${yuan(sale.price_fen)}`;
  const refund = (sale: Sale) =>
    ask(scope, {
      title: text.refundTitle,
      content: consequence(subject(sale), text.refundText[sale.kind]),
      confirm: text.refund,
      send: () => call("POST", adminPath("purchases", sale.id, "refund")),
      done() {
        list.refresh();
        refunded();
      },
    });
  const state = (sale: Sale) =>
    sale.state === "paid" && !sale.delivered
      ? badge("warn", text.undelivered)
      : badge(TONES[sale.state] ?? "plain", wordFor(text.states, sale.state));
  const list: List<Sale> = new List<Sale>(scope, {
    path: "admin/purchases",
    name: "purchases",
    label: text.purchases,
    key: (sale) => sale.id,
    query: { page: 1, filters },
    empty: ["flag", text.noRevenue],
    columns: [
      { title: text.game, cell: (sale) => named(sale.game_title, sale.title || text.kinds[sale.kind]) },
      { title: text.buyer, cell: (sale) => el("bdi", {}, buyer(sale)) },
      { title: text.time, cell: (sale) => moment(sale.paid_at ?? sale.created_at) },
      { title: text.price, kind: "number", cell: (sale) => yuan(sale.price_fen) },
      { title: words().status, cell: state },
      {
        title: words().actions,
        kind: "actions",
        cell: (sale) =>
          sale.state === "paid" && action("refund", text.refund, subject(sale), () => refund(sale)),
      },
    ],
  });
  return list;
}
