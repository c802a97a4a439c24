import type { AuditEntry } from "../../gen/api.ts";
import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { moment } from "../format.ts";
import { List } from "../parts/list.ts";
import { badge, heading, named } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function auditView(scope: Scope): HTMLElement {
  const text = words().audit;
  const request = ({ method, path, detail }: AuditEntry) => {
    const pairs = Object.entries(detail).map(([key, value]) => `${key}: ${value}`);
    return named(`${method} ${path.replace(/^\/api\/v1(\/admin)?/, "")}`, pairs.join(" · "));
  };
  const list = new List<AuditEntry>(scope, {
    path: "admin/audit",
    name: "entries",
    label: words().views.audit,
    key: (entry) => entry.id,
    empty: ["clock", text.none],
    columns: [
      { title: text.request, cell: request },
      { title: text.who, cell: (entry) => named(entry.actor, entry.address) },
      { title: text.time, cell: (entry) => moment(entry.time) },
      { title: text.result, cell: ({ status }) => badge(status < 400 ? "good" : "bad", String(status)) },
    ],
  });
  return el("div", {}, heading("h1", words().views.audit, list.searchBox(text.search)), list.element);
}
