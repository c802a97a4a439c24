// The ways of money into a wallet: redeem codes, and an operator's credit.

import { ApiError } from "../../api.ts";
import { parseYuan, yuan } from "../../billing/money.ts";
import type { CodeBatch, User, Wallet } from "../../gen/api.ts";
import { button, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { count, moment } from "../format.ts";
import { ask, consequence } from "../parts/ask.ts";
import { announce } from "../parts/feed.ts";
import { field, input, options } from "../parts/form.ts";
import { List } from "../parts/list.ts";
import { action, badge, exportLink, heading, named } from "../parts/page.ts";
import { words } from "../words/words.ts";

function amountField(): HTMLElement {
  return field(words().billing.amount, input("amount", { inputmode: "decimal", required: "" }));
}

function fenOf(amount: string): number {
  const fen = parseYuan(amount);
  if (!fen) throw new ApiError("bad_amount", words().billing.badAmount);
  return fen;
}

export function codeBatches(scope: Scope): HTMLElement {
  const text = words().billing;
  const nameOf = (batch: CodeBatch) => batch.label || moment(batch.created_at);
  const create = () =>
    ask(scope, {
      title: text.makeCodes,
      content: [
        field(text.count, input("count", { type: "number", min: 1, max: 10_000, required: "" })),
        amountField(),
        field(text.label, input("label", { maxlength: 200 })),
      ],
      confirm: words().create,
      send: async ({ count, amount, label }) =>
        call("POST", "admin/code-batches", { count: Number(count), amount_fen: fenOf(amount), label }),
      done: () => list.refresh(),
    });
  const revoke = (batch: CodeBatch) =>
    ask(scope, {
      title: text.revokeTitle,
      content: consequence(nameOf(batch), text.revokeText),
      confirm: text.revoke,
      send: () => call("POST", adminPath("code-batches", batch.id, "revoke")),
      done: () => list.refresh(),
    });
  const actions = (batch: CodeBatch) =>
    el(
      "div",
      {},
      exportLink(text.export, `/api/v1/${adminPath("code-batches", batch.id, "codes.csv")}`, "quiet"),
      !batch.revoked && action("delete", text.revoke, nameOf(batch), () => revoke(batch)),
    );
  const used = (batch: CodeBatch) => [
    `${count(batch.redeemed)} / ${count(batch.count)} `,
    batch.revoked && badge("bad", text.revoked),
  ];
  const list: List<CodeBatch> = new List<CodeBatch>(scope, {
    path: "admin/code-batches",
    name: "batches",
    label: text.codes,
    key: (batch) => batch.id,
    empty: ["flag", text.noCodes],
    columns: [
      { title: text.label, cell: (batch) => named(nameOf(batch), batch.label && moment(batch.created_at)) },
      { title: text.value, kind: "number", cell: (batch) => yuan(batch.amount_fen) },
      { title: text.redeemed, kind: "number", cell: used },
      { title: words().actions, kind: "actions", cell: actions },
    ],
  });
  const top = heading("h2", text.codes, button({ class: "primary create" }, create, text.makeCodes));
  return el("div", {}, top, list.element);
}

export async function changeWallet(scope: Scope, user: User): Promise<void> {
  const text = words().billing;
  const wallet = await call<Wallet>("GET", adminPath("users", user.id, "wallet"));
  // The same reference counts once, so sending the form again after a lost answer is safe.
  const reference = `console-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  ask(scope, {
    title: text.wallet,
    content: [
      ...consequence(user.name, text.balance(yuan(wallet.balance_fen))),
      amountField(),
      options("way", text.way, Object.entries(text.ways), "credits"),
      field(text.reference, input("reference", { value: reference, required: "" }), text.referenceHint),
    ],
    confirm: words().save,
    send: async ({ way, amount, reference }) =>
      call<Wallet>("POST", adminPath("users", user.id, way), { amount_fen: fenOf(amount), reference }),
    done: ({ balance_fen }) => announce(text.balance(yuan(balance_fen))),
  });
}
