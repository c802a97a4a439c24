import { words } from "../words/words.ts";
import { button, el } from "./dom.ts";
import type { Scope } from "./scope.ts";
import { openSheet } from "./sheet.ts";

/** A second tap while the script is on its way must not open a second sheet. */
let loading = false;

/** Opens a sheet whose script the first view does without. After the server's upgrade, only a reload finds that. */
export function lazily(scope: Scope, open: (lazy: typeof import("../lazy.ts")) => void): void {
  if (loading) return;
  loading = true;
  const { pathname } = location;
  import("../lazy.ts")
    .finally(() => (loading = false))
    .then(
      (lazy) => location.pathname === pathname && open(lazy),
      () => askToReload(scope),
    );
}

export function askToReload(scope: Scope): void {
  const reload = button({ class: "primary", name: "reload" }, () => location.reload(), words().reload);
  openSheet(scope, "unloaded", words().problems.other, el("div", { class: "buttons" }, reload));
}
