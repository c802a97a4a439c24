// All of a player's progress in one game: versions of its files, slots, export, import and deletion.

import { ApiError } from "../api.ts";
import type { Saves, SaveVersion } from "../gen/api.ts";
import { confirm } from "../ui/confirm.ts";
import { button, type Child, el } from "../ui/dom.ts";
import { download, downloadObstacle } from "../ui/download.ts";
import { icon } from "../ui/icons.ts";
import type { Scope } from "../ui/scope.ts";
import { lazyWords } from "../words/lazy.ts";
import { deleteSaves, exportSaves, getSavesIfAny, importSaves } from "./api.ts";
import { SavesEditor } from "./editor.ts";
import { label, purchaseWarning } from "./kept.ts";
import { savedAt } from "./time.ts";
import { savesWords } from "./words.ts";

// iOS greys out files whose extension it does not know, unless the last type is here.
const IMPORT_TYPES = ".zip,.sav,.srm,application/zip,application/octet-stream";

export class SaveFiles {
  readonly element: HTMLElement;
  private readonly editor: SavesEditor;

  constructor(
    private readonly scope: Scope,
    private readonly game: string,
    changed?: () => void,
  ) {
    this.editor = new SavesEditor(scope, game, {
      load: getSavesIfAny,
      draw: (saves) => this.draw(saves),
      changed,
    });
    this.element = el(
      "section",
      { class: "save-files" },
      el("h3", {}, savesWords().title),
      this.editor.element,
    );
  }

  private draw(saves: Saves): Child[] {
    const text = savesWords();
    const hasFiles = saves.versions.length > 0;
    const hasAny = hasFiles || saves.has_place || saves.slots.length > 0;
    const erase = () =>
      this.editor.change("delete", saves, () => deleteSaves(this.game).then(() => text.deleted));
    const askToErase = () => confirm(this.scope, { ...text.ask.delete, undo: text.ask.undo }, erase);
    const tiles = el(
      "div",
      { class: "tiles" },
      hasFiles && button({ name: "export" }, () => this.export(), icon("download"), text.export),
      ...this.importer(saves, hasFiles || saves.has_place === true),
      hasAny && button({ name: "delete" }, askToErase, icon("bin"), text.delete),
    );
    return [
      ...saves.versions.map((version) => this.versionRow(saves, version)),
      ...saves.slots.map(({ slot }) => this.editor.slotRow(saves, slot)),
      !hasFiles && el("p", { class: "hint" }, text.none),
      tiles,
    ];
  }

  private versionRow(saves: Saves, version: SaveVersion): HTMLElement {
    const text = savesWords();
    const facts = `${text.origins[version.origin]} · ${Math.ceil(version.bytes / 1000)} KB`;
    const row = (control?: Child) =>
      el("div", { class: "row" }, label(savedAt(version.saved_at), facts), control);
    if (version === saves.versions[0]) return row(el("small", { class: "current" }, text.current));
    const restore = () => this.editor.restore(saves, version.version);
    const ask = () =>
      confirm(
        this.scope,
        { ...text.ask.restore, warning: purchaseWarning(version), undo: text.ask.undo },
        restore,
        row(),
      );
    return row(button({ class: "pill", name: "restore", value: version.version }, ask, text.restore));
  }

  private export(): void {
    const text = savesWords();
    const { outcome } = this.editor;
    const obstacle = downloadObstacle();
    if (obstacle === "wechat" || (obstacle && !navigator.canShare)) {
      outcome.say(lazyWords().files[obstacle], true);
      return;
    }
    void outcome.of(async () => {
      try {
        const file = await exportSaves(this.game);
        if (obstacle) this.offerToShare(file);
        else {
          download(file, file.name);
          outcome.say(text.exported);
        }
      } catch (error) {
        if (error instanceof ApiError && error.code === "no_saves") outcome.say(text.nothingToExport, true);
        else outcome.fail(error, text.notExported);
      }
    });
  }

  /** Sharing needs a tap of its own, since the one on Export has expired by now. */
  private offerToShare(file: File): void {
    const text = lazyWords().files;
    const { outcome } = this.editor;
    const files = [file];
    const refused = (error: Error) => error.name === "AbortError" || outcome.say(text.homeScreen, true);
    const run = () => void navigator.share({ files }).catch(refused);
    if (navigator.canShare({ files }))
      outcome.say(text.ready, false, { name: "share", label: text.share, run });
    else outcome.say(text.homeScreen, true);
  }

  private importer(saves: Saves, replaces: boolean): HTMLElement[] {
    const text = savesWords();
    const chooser = el("input", { type: "file", accept: IMPORT_TYPES, hidden: "" });
    const question = replaces
      ? { ...text.ask.import, undo: text.ask.undo }
      : { ...text.ask.import, text: text.ask.firstImport };
    chooser.addEventListener("change", () => {
      const file = chooser.files?.[0];
      // Choosing the same file again must count as a change.
      chooser.value = "";
      if (!file) return;
      const send = () =>
        this.editor.change("import", saves, () => importSaves(this.game, file).then(text.imported));
      confirm(this.scope, question, send, el("h3", {}, file.name));
    });
    return [chooser, button({ name: "import" }, () => chooser.click(), icon("upload"), text.import)];
  }
}
