import type { Token } from "../../gen/api.ts";
import { button, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath, call } from "../api.ts";
import { moment, wordFor } from "../format.ts";
import { ask, consequence, showSecret } from "../parts/ask.ts";
import { field, input, options } from "../parts/form.ts";
import { List } from "../parts/list.ts";
import { action, heading, named } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function tokensView(scope: Scope): HTMLElement {
  const text = words().tokens;
  const create = () =>
    ask(scope, {
      title: text.create,
      content: [
        field(words().name, input("name", { required: "" }), text.nameHint),
        options("role", text.purpose, Object.entries(text.purposes), "operator"),
      ],
      confirm: words().create,
      send: (values) => call<Token>("POST", "admin/tokens", values),
      done(token) {
        showSecret(scope, text.create, token.name, token.secret ?? "");
        list.refresh();
      },
    });
  const revoke = (token: Token) =>
    ask(scope, {
      title: text.revokeTitle,
      content: consequence(token.name, text.revokeText),
      confirm: text.revoke,
      send: () => call("DELETE", adminPath("tokens", token.id)),
      done: () => list.refresh(),
    });
  const list: List<Token> = new List(scope, {
    path: "admin/tokens",
    name: "tokens",
    label: words().views.tokens,
    key: (token) => token.id,
    empty: ["flag", text.none],
    columns: [
      {
        title: words().name,
        cell: (token) =>
          named(token.name, [wordFor(text.purposes, token.role), token.node].filter(Boolean).join(" · ")),
      },
      { title: words().created, cell: (token) => moment(token.created_at) },
      { title: text.used, cell: (token) => (token.used_at ? moment(token.used_at) : text.never) },
      {
        title: words().actions,
        kind: "actions",
        cell: (token) => action("delete", text.revoke, token.name, () => revoke(token)),
      },
    ],
  });
  const top = heading("h1", words().views.tokens, button({ class: "primary create" }, create, text.create));
  return el("div", {}, top, list.element);
}
