// The recordings of one game's crashes.

import type { Recording } from "../../gen/api.ts";
import { el } from "../../ui/dom.ts";
import type { Scope } from "../../ui/scope.ts";
import { adminPath } from "../api.ts";
import { moment, size } from "../format.ts";
import { List } from "../parts/list.ts";
import { exportLink, heading, named } from "../parts/page.ts";
import { words } from "../words/words.ts";

export function recordings(scope: Scope, game: string): HTMLElement[] {
  const text = words().recordings;
  const download = ({ id, bytes, withheld }: Recording) =>
    withheld
      ? el("span", { class: "hint" }, text.withheld)
      : exportLink(`${text.download} (${size(bytes)})`, `/api/v1/${adminPath("recordings", id)}`, "quiet");
  const list = new List<Recording>(scope, {
    path: "admin/recordings",
    query: { page: 1, filters: { game } },
    name: "recordings",
    label: text.title,
    key: ({ id }) => id,
    empty: ["clock", text.none],
    columns: [
      {
        title: text.fault,
        kind: "wrapping",
        cell: ({ fault, version }) => named(fault, `${words().games.version} ${version}`),
      },
      { title: text.time, cell: (recording) => moment(recording.crashed_at) },
      { title: words().actions, kind: "actions", cell: download },
    ],
  });
  return [heading("h2", text.title), el("p", { class: "hint recordings-hint" }, text.hint), list.element];
}
