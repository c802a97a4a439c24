// Where games are dropped, and what became of each.

import { ApiError } from "../../api.ts";
import type { ImportedFile } from "../../gen/api.ts";
import { button, el } from "../../ui/dom.ts";
import { icon } from "../../ui/icons.ts";
import type { Scope } from "../../ui/scope.ts";
import { causeOf, count } from "../format.ts";
import { act, announce } from "../parts/feed.ts";
import { input } from "../parts/form.ts";
import { action, badge, fileButton, named, verdictBadge } from "../parts/page.ts";
import { chosen, type Dropped, dropped, type Upload, uploads } from "../parts/uploads.ts";
import { words } from "../words/words.ts";
import { askAboutVersion } from "./review.ts";

export function uploader(scope: Scope, onTaken: () => void): HTMLElement {
  const text = words().upload;
  const summary = el("span", { role: "status" });
  const bar = el("progress", { "aria-label": text.progress });
  const clear = button({ class: "quiet" }, clearAll);
  const failed = () => uploads.all.filter((upload) => upload.state === "failed");
  const retry = button({ class: "quiet retry-all" }, () => uploads.retry(failed()), text.retryAll);
  const lines = el("ul", { tabindex: 0, "aria-label": text.progress });
  const results = el(
    "div",
    { class: "box uploads" },
    el("div", { class: "summary" }, summary, bar, retry, clear),
    lines,
  );

  function showSummary(): void {
    const { all } = uploads;
    const among = (test: (upload: Upload) => unknown) => all.filter(test).length;
    const taken = among((upload) => upload.game);
    const refused = among((upload) => upload.state === "refused");
    summary.textContent = summaryOf(all.flatMap(outcomesOf));
    const failures = failed().length;
    if (failures > 0) summary.append(text.failures(count(failures)));
    retry.hidden = failures === 0;
    bar.max = Math.max(1, all.length);
    const ended = taken + refused + failures;
    bar.value = ended;
    bar.hidden = ended === all.length;
    clear.textContent = bar.hidden ? text.clear : text.stop;
    results.hidden = all.length === 0;
  }
  function showAll(): void {
    lines.replaceChildren(...uploads.all.map((upload) => line(scope, upload)));
    showSummary();
  }
  function clearAll(): void {
    uploads.clear();
    showAll();
  }
  function take(files: Dropped[]): void {
    act(async () => {
      if ((await uploads.add(files)) === 0) announce(text.noGames, true);
      showAll();
    });
  }
  uploads.onChange = (upload) => {
    lines.children[uploads.all.indexOf(upload)]?.replaceWith(line(scope, upload));
    showSummary();
    if (upload.game) onTaken();
  };
  scope.defer(() => {
    uploads.onChange = undefined;
  });
  showAll();
  return el("div", {}, dropZone(scope, take), results);
}

/** The whole page takes a drop. The zone says so. */
function dropZone(scope: Scope, take: (files: Dropped[]) => void): HTMLElement {
  const text = words().upload;
  const takeChosen = (files: File[]) => take(files.map(chosen));
  const hidden = input("hidden", { type: "checkbox" });
  hidden.checked = uploads.hidden;
  hidden.addEventListener("change", () => {
    uploads.hidden = hidden.checked;
  });
  const zone = el(
    "div",
    { class: "drop" },
    el("div", { class: "sign" }, icon("upload")),
    named(text.title, text.advice),
    fileButton(text.files, { multiple: "" }, takeChosen),
    fileButton(text.folder, { webkitdirectory: "" }, takeChosen),
    el("label", { class: "check" }, hidden, text.asHidden),
  );
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;
  scope.on<DragEvent>(window, "dragover", (event) => zone.classList.toggle("over", hasFiles(event)));
  scope.on(window, "dragleave", () => zone.classList.remove("over"));
  scope.on<DragEvent>(window, "drop", (event) => {
    zone.classList.remove("over");
    if (event.dataTransfer && hasFiles(event)) {
      dropped(event.dataTransfer).then(take, () => announce(text.unreadable, true));
    }
  });
  return zone;
}

type Outcome = ImportedFile["outcome"];

/** An archive may have several. */
function outcomesOf({ game, state }: Upload): Outcome[] {
  if (game) return game.files?.map((file) => file.outcome) ?? [game.duplicate ? "known" : "added"];
  return state === "refused" ? ["refused"] : [];
}

function summaryOf(outcomes: Outcome[]): string {
  const of = (wanted: Outcome) => count(outcomes.filter((outcome) => outcome === wanted).length);
  return words().upload.summary(of("added"), of("known"), of("refused"));
}

function line(scope: Scope, upload: Upload): HTMLElement {
  const {
    files: [main],
    state,
    game,
    error,
  } = upload;
  const change = state === "refused" && error instanceof ApiError && error.change;
  const text = words().upload;
  const item = el("li", { "data-state": state });
  if (game?.files) {
    const remarks = game.files.flatMap(({ path, outcome, reason, notes = [] }) =>
      (outcome === "refused" ? [reason] : notes).map((remark) => `${path}: ${remark}`),
    );
    item.append(named(main.path, [summaryOf(outcomesOf(upload)), ...remarks].join(" · ")));
  } else if (game) {
    const detail = [main.path, game.reason, ...(game.notes ?? [])].filter(Boolean).join(" · ");
    item.append(el("a", { href: `#games/${game.id}` }, named(game.title, detail)));
    item.append(game.duplicate ? badge("plain", text.known) : "", verdictBadge(game));
  } else if (change) {
    const send = async (consent: string) => {
      upload.consent = consent;
      uploads.retry([upload]);
    };
    const review = action("review", text.review, main.path, () => askAboutVersion(scope, { change, send }));
    item.append(named(main.path, text.harmful(change.from.title)), review);
  } else if (state === "failed") {
    const retry = action("retry", words().tryAgain, main.path, () => uploads.retry([upload]));
    item.append(named(main.path, causeOf(error)), badge("bad", text.failed), retry);
  } else if (state === "refused") {
    item.append(named(main.path, causeOf(error)), badge("bad", text.refused));
  } else {
    item.append(named(main.path), badge("plain", state === "sending" ? text.sending : text.waiting));
  }
  return item;
}
