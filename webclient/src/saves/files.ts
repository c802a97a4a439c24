// A game's own save files: their versions, export, import and deletion.

import { button, el } from "../ui/dom.ts";
import { askingButton, Outcome } from "../ui/form.ts";
import { icon } from "../ui/icons.ts";
import { refill } from "../ui/sheet.ts";
import { words } from "../words/words.ts";
import {
  deleteSaves,
  exportPath,
  getSaves,
  importSaves,
  restoreSaves,
  type Saves,
  type Version,
} from "./api.ts";
import { savedAt } from "./time.ts";

export class SaveFiles {
  private readonly content = el("div", {}, el("div", { class: "spinner" }));
  private readonly outcome = new Outcome();
  readonly element = el(
    "section",
    { class: "save-files" },
    el("h3", {}, words().saves.title),
    this.content,
    this.outcome.element,
  );

  constructor(
    private readonly game: string,
    private readonly changed: () => void,
  ) {
    void this.outcome.of(() => this.refresh());
  }

  private async refresh(): Promise<void> {
    this.show(await getSaves(this.game).finally(() => refill(this.content)));
  }

  /** `change` gives the words that tell of its success. */
  private apply(change: () => Promise<string>): void {
    void this.outcome.of(async () => {
      const news = await change();
      this.changed();
      await this.refresh();
      this.outcome.say(news);
    });
  }

  private show({ versions, played_at }: Saves): void {
    const text = words().saves;
    const hasFiles = versions.length > 0;
    const erase = () => this.apply(() => deleteSaves(this.game).then(() => text.deleted));
    const tiles = el(
      "div",
      { class: "tiles" },
      hasFiles && el("a", { href: exportPath(this.game), download: "" }, icon("download"), text.export),
      ...this.importer(),
      (hasFiles || played_at) &&
        askingButton({ name: "delete" }, text.reallyDelete, erase, text.delete, icon("bin")),
    );
    const rows = versions.map((version, index) => this.versionRow(version, index === 0));
    refill(this.content, ...rows, !hasFiles && el("p", { class: "hint" }, text.none), tiles);
  }

  private versionRow({ version, saved_at, origin, bytes }: Version, current: boolean): HTMLElement {
    const text = words().saves;
    const restore = () => this.apply(() => restoreSaves(this.game, version).then(() => text.restored));
    const facts = `${text.origins[origin]} · ${Math.ceil(bytes / 1000)} KB`;
    return el(
      "div",
      { class: "row" },
      el("span", {}, savedAt(saved_at), el("small", {}, facts)),
      current
        ? el("small", { class: "current" }, text.current)
        : askingButton(
            { class: "pill", name: "restore", value: version },
            text.reallyRestore,
            restore,
            text.restore,
          ),
    );
  }

  private importer(): HTMLElement[] {
    const text = words().saves;
    const chooser = el("input", { type: "file", accept: ".zip,application/zip", hidden: "" });
    chooser.addEventListener("change", () => {
      const zip = chooser.files?.[0];
      // Choosing the same file again must count as a change.
      chooser.value = "";
      if (zip) this.apply(() => importSaves(this.game, zip).then(text.imported));
    });
    return [chooser, button({ name: "import" }, () => chooser.click(), icon("upload"), text.import)];
  }
}
