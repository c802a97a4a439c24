import type { AuditEntry } from "../../gen/api.ts";
import { type Child, el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { moment, wordFor } from "../format.ts";
import { List, type Query } from "../parts/list.ts";
import { badge, heading, named, segments } from "../parts/page.ts";
import { words } from "../words/words.ts";

/** These keys of an entry's detail say what it was about. */
const SUBJECTS = ["title", "name", "node"];
/** These only repeat that, as ids. */
const IDS = ["game", "games", "user", "player", "token", "batch"];

export function auditView(scope: Scope): HTMLElement {
  const text = words().audit;
  const query: Query = { page: 1, filters: {} };
  const list = new List<AuditEntry>(scope, {
    path: "admin/audit",
    name: "entries",
    label: words().views.audit,
    query,
    key: (entry) => entry.id,
    empty: ["clock", text.none],
    columns: [
      { title: text.action, cell: whatWasDone },
      { title: text.who, cell: (entry) => named(entry.actor, entry.address) },
      { title: text.time, cell: (entry) => moment(entry.time) },
      { title: text.result, cell: result },
    ],
  });
  const search = list.searchBox(text.search);
  search.addEventListener("input", ({ target }) => {
    query.filters.or_action = actionsCalled((target as HTMLInputElement).value).join();
  });
  const kinds: [string, string][] = [
    ["", text.changes],
    ["true", text.links],
  ];
  const kind = segments(words().views.audit, kinds, "", (value) => list.filter("links", value));
  return el("div", {}, heading("h1", words().views.audit, search, kind), list.element);
}

/** The server knows actions only by their ids. */
function actionsCalled(typed: string): string[] {
  const terms = typed.toLowerCase().match(/\S+/g);
  if (!terms) return [];
  return Object.entries(words().audit.actions)
    .filter(([, label]) => terms.every((term) => label.toLowerCase().includes(term)))
    .map(([action]) => action);
}

function whatWasDone({ action, method, path, detail }: AuditEntry): HTMLElement {
  const text = words().audit;
  const request = `${method} ${path}`;
  const subjects = SUBJECTS.map((key) => detail[key]).filter(Boolean);
  // A guest or a deleted account has no name, and a request that was refused may be about nothing that exists.
  const id = detail.user ?? detail.player ?? /\/admin\/(?!brand)[^/]+\/([^/]+)/.exec(path)?.[1];
  const isGuest = id && detail.name === "";
  const subject = subjects.join(" · ") || (isGuest ? words().guest(id) : id);
  const particulars = particularsOf(detail).map(
    ([key, value]) => `${wordFor(text.details, key)}: ${inWords(key, value)}`,
  );
  const label = wordFor(text.actions, action, request);
  const cell = named(subject ? `${label} · ${subject}` : label, particulars.join(" · "));
  cell.title = request;
  return cell;
}

function inWords(key: string, value: string): string {
  const { audit, roles, tokens } = words();
  if (key === "confirmed")
    return (value.match(/\w+/g) ?? []).map((harm) => wordFor(audit.harms, harm)).join(", ");
  return wordFor(key === "role" ? { ...tokens.purposes, ...roles } : audit.values, value);
}

/** An edit's change is the JSON of its fields, unless that was too long to keep whole. */
function particularsOf({ change, ...detail }: AuditEntry["detail"]): [string, string][] {
  const pairs = Object.entries(detail).filter(
    ([key, value]) => value && ![...SUBJECTS, ...IDS].includes(key),
  );
  if (!change) return pairs;
  try {
    const fields = Object.entries(JSON.parse(change));
    const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
    return [...pairs, ...fields.map(([key, value]): [string, string] => [key, shown(value)])];
  } catch {
    return [...pairs, ["change", change]];
  }
}

function result({ status }: AuditEntry): Child {
  const text = words().audit;
  if (status < 400) return badge("good", text.done);
  return badge("bad", `${status < 500 ? text.refused : text.failed} ${status}`);
}
