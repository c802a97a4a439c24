// The news that a game's start and the agent's notices give the player.

import { NoticeKind, type Welcome } from "../gen/play.ts";
import type { Action } from "../ui/dom.ts";
import type { Words } from "../words/en.ts";
import { words } from "../words/words.ts";
import type { Toast } from "./toast.ts";

const NOTICES: Partial<Record<NoticeKind, keyof Words["notices"]>> = {
  [NoticeKind.NOTICE_KIND_NETWORK_REFUSED]: "network",
  [NoticeKind.NOTICE_KIND_SAVES_FULL]: "savesFull",
  [NoticeKind.NOTICE_KIND_AUTOSAVE_LOST]: "autosaveKept",
  [NoticeKind.NOTICE_KIND_REPLAY_FAILED]: "notReplayed",
  [NoticeKind.NOTICE_KIND_IDLE]: "idle",
};

/** Whether the newest save is late, by the notices that say so. */
const LATE: Partial<Record<NoticeKind, boolean>> = {
  [NoticeKind.NOTICE_KIND_SAVE_STORED]: false,
  [NoticeKind.NOTICE_KIND_SAVE_DELAYED]: true,
  [NoticeKind.NOTICE_KIND_SAVE_REFUSED]: true,
  [NoticeKind.NOTICE_KIND_SAVE_UNSAFE]: true,
};

export class Notices {
  private saveIsLate = false;

  constructor(
    private readonly toast: Toast,
    /** Gives the way to sign up, if a guest is due a reminder. */
    private readonly invite: () => Action | undefined,
  ) {}

  notice(kind: NoticeKind): void {
    const notice = NOTICES[kind];
    const slot = notice === "autosaveKept" || notice === "notReplayed" ? "welcome" : notice;
    if (notice && slot) this.toast.show(slot, words().notices[notice], 8);
    this.saveIsLate = LATE[kind] ?? this.saveIsLate;
  }

  /** `underWay` says that the player was in the game a moment ago, and expects it to go on. */
  welcome({ resumed, interrupted, replayed }: Welcome, underWay: boolean): void {
    const text = words().notices;
    // A replay reaches only what was stored.
    const lost = interrupted || (replayed && this.saveIsLate);
    this.saveIsLate = false;
    if (lost) this.toast.show("welcome", text.interrupted, 10);
    else if (resumed && !underWay) this.welcomeBack();
    else if (!resumed && underWay) this.toast.show("welcome", text.restarted, 6);
  }

  private welcomeBack(): void {
    const text = words().notices;
    const signUp = this.invite();
    if (signUp) this.toast.show("welcome", text.resumed + text.guest, 8, signUp);
    else this.toast.show("welcome", text.resumed, 2.5);
  }
}
