// The browser's history. Back closes the dialog on top, and never returns to a game that the player has left.

import { LIBRARY_PATH } from "../route.ts";
import { DIALOG_EVENT, escapeTopDialog, topSheet } from "./dialog.ts";

/** What an entry of the history holds. */
interface Entry {
  /** The entry before this screen's is the library. */
  fromLibrary?: boolean;
  /**
   * It lies on its screen's own entry, to take the Back that closes a dialog. It stays when the dialog is closed
   * in another way, since stepping back takes time and would cancel whatever the player opens next.
   */
  spare?: boolean;
}

export class PageHistory {
  /** Where the player was before the last step. */
  private last = here();
  /** The step that is under way is to end at the library. */
  private leaving = false;

  /** `render` shows the screen that the address names. */
  constructor(private readonly render: () => void) {
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.stepped());
    document.addEventListener(DIALOG_EVENT, () => this.addSpare());
  }

  go(path: string): void {
    const inLibrary = location.pathname === LIBRARY_PATH;
    if (path === LIBRARY_PATH && !inLibrary) {
      this.leave();
      return;
    }
    this.leaving = false;
    this.write(entry().spare ? "replaceState" : "pushState", { fromLibrary: inLibrary }, path);
    this.render();
  }

  /** Goes to the library, and leaves no entry of this screen behind it. */
  private leave(): void {
    if (this.leaving) return;
    const { spare = false, fromLibrary = false } = entry();
    const steps = Number(spare) + Number(fromLibrary);
    this.leaving = true;
    if (steps > 0) history.go(-steps);
    else this.stepped();
  }

  private stepped(): void {
    const from = this.last;
    this.last = here();
    if (this.leaving) {
      this.leaving = false;
      this.write("replaceState", {}, LIBRARY_PATH);
      this.render();
    } else if (from.href !== location.href || from.spare === this.last.spare) this.render();
    else if (from.spare) this.backFromSpare();
  }

  private backFromSpare(): void {
    if (!topSheet()) {
      history.back();
      return;
    }
    escapeTopDialog();
    if (topSheet()) this.addSpare();
  }

  private addSpare(): void {
    if (!entry().spare && !this.leaving) this.write("pushState", { ...entry(), spare: true }, location.href);
  }

  private write(method: "pushState" | "replaceState", state: Entry, path: string): void {
    history[method](state, "", path);
    this.last = here();
  }
}

function entry(): Entry {
  return history.state ?? {};
}

function here(): { href: string; spare?: boolean } {
  return { href: location.href, spare: entry().spare };
}
