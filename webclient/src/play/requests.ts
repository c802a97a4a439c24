// Follows a slot save, a load, a restart or a rewind until it is known how it went.

import type { KeptVersion, Saves } from "../gen/api.ts";
import { NoticeKind } from "../gen/play.ts";
import { keptBy, slotTime } from "../saves/api.ts";

export interface GameRequest {
  kind: "save" | "load" | "restart" | "rewind";
  /** For a rewind, the number of the moment. */
  slot: number;
  /** How the saves stood before. Absent if they cannot tell whether it happened. */
  before?: Saves;
}

/** `checking` lasts from a lost connection to the answer. `dropped` means that it never happened. */
export type Result = "sent" | "done" | "failed" | "checking" | "dropped" | "unknown";

export type Report = (request: GameRequest, result: Result, undo?: KeptVersion) => void;

const ANSWERS: Partial<Record<NoticeKind, [Result, ...GameRequest["kind"][]]>> = {
  [NoticeKind.NOTICE_KIND_SLOT_SAVED]: ["done", "save"],
  [NoticeKind.NOTICE_KIND_SLOT_LOADED]: ["done", "load"],
  [NoticeKind.NOTICE_KIND_RESTARTED]: ["done", "restart"],
  [NoticeKind.NOTICE_KIND_REWOUND]: ["done", "rewind"],
  [NoticeKind.NOTICE_KIND_REWIND_FAILED]: ["failed", "rewind"],
  [NoticeKind.NOTICE_KIND_SLOT_FAILED]: ["failed", "save", "load"],
  [NoticeKind.NOTICE_KIND_RESTART_FAILED]: ["failed", "restart"],
};

export class Requests {
  /** Sent on this connection, which answers in order. */
  private sent: GameRequest[] = [];
  /** Sent on a connection that ended with no answer. */
  private unanswered: GameRequest[] = [];
  private newest?: GameRequest;

  constructor(
    private readonly loadSaves: () => Promise<Saves>,
    private readonly report: Report,
  ) {}

  get pending(): boolean {
    return this.sent.length + this.unanswered.length > 0;
  }

  add(request: GameRequest): void {
    this.sent.push(request);
    this.newest = request;
    this.report(request, "sent");
  }

  notice(kind: NoticeKind): void {
    const [result, ...kinds] = ANSWERS[kind] ?? [];
    const request = this.sent.find((sent) => kinds.some((answered) => answered === sent.kind));
    if (!result || !request) return;
    this.sent = this.sent.filter((sent) => sent !== request);
    this.report(request, result);
    // A store that answered too late for the node may have taken the slot all the same.
    if (result === "done" || request.kind === "save") void this.followUp(request, result);
  }

  connectionEnded(): void {
    for (const request of this.sent.splice(0)) {
      this.unanswered.push(request);
      this.report(request, "checking");
    }
  }

  /** Asks the server what happened. Call it once the game is back or over: until then its node may still act. */
  async check(): Promise<void> {
    const requests = this.unanswered.splice(0);
    if (requests.length === 0) return;
    const after = await this.loadSaves().catch(() => undefined);
    for (const request of requests) this.report(request, ...resultOf(request, after));
  }

  /** Adds what only the stored saves can tell, unless the player has gone on to something else. */
  private async followUp(request: GameRequest, told: Result): Promise<void> {
    const after = request.before && (await this.loadSaves().catch(() => undefined));
    const [result, undo] = resultOf(request, after);
    if (result === "done" && (undo || told !== "done") && request === this.newest)
      this.report(request, result, undo);
  }
}

function resultOf(
  { kind, slot, before }: GameRequest,
  after: Saves | undefined,
): [Result, undo?: KeptVersion] {
  if (!before || !after) return ["unknown"];
  const undo = keptBy(kind === "save" ? "slot" : kind, before, after);
  const done = kind === "save" ? slotTime(after, slot) !== slotTime(before, slot) : undo !== undefined;
  return done ? ["done", undo] : ["dropped"];
}
