import assert from "node:assert/strict";
import { test } from "node:test";
import type { KeptVersion, Saves } from "../src/gen/api.ts";
import { NoticeKind } from "../src/gen/play.ts";
import { type GameRequest, Requests } from "../src/play/requests.ts";
import { noSaves } from "../src/saves/api.ts";

function kept(version: number, reason: KeptVersion["reason"]): KeptVersion {
  return {
    version,
    reason,
    offered: false,
    kept_at: "then",
    saved_at: "then",
    slots: [],
    has_files: true,
    has_place: true,
  };
}

const before: Saves = { ...noSaves("demo"), slots: [{ slot: 1, saved_at: "then" }], kept: [kept(4, "load")] };
const replaced: Saves = { ...before, slots: [{ slot: 1, saved_at: "now" }], kept: [kept(5, "slot")] };
const keeping = (reason: KeptVersion["reason"]): Saves => ({
  ...before,
  kept: [kept(5, reason), ...before.kept],
});

/** Sends a request. With no `after` the API is away. */
function send(kind: GameRequest["kind"], after: Saves | undefined) {
  const told: string[] = [];
  const requests = new Requests(
    async () => after ?? assert.fail("offline"),
    (_request, result, undo) => told.push(undo ? `${result}, undo ${undo.version}` : result),
  );
  requests.add({ kind, slot: 1, before });
  return { requests, told };
}

for (const [kind, after, want] of [
  ["save", replaced, "done, undo 5"],
  ["save", before, "dropped"],
  ["save", undefined, "unknown"],
  ["load", keeping("load"), "done, undo 5"],
  ["load", keeping("late"), "dropped"],
  ["restart", keeping("restart"), "done, undo 5"],
  ["restart", before, "dropped"],
] as const) {
  test(`a ${kind} that lost its connection can turn out ${want}`, async () => {
    const { requests, told } = send(kind, after);
    requests.connectionEnded();
    await requests.check();
    assert.deepEqual([told, requests.pending], [["sent", "checking", want], false]);
  });
}

test("a slot that was stored after its node gave up is told as saved", async () => {
  const { requests, told } = send("save", replaced);
  requests.notice(NoticeKind.NOTICE_KIND_SLOT_FAILED);
  await new Promise(setImmediate);
  assert.deepEqual(told, ["sent", "failed", "done, undo 5"]);
});

test("a notice answers only a request of its kind", () => {
  const { requests, told } = send("restart", before);
  requests.notice(NoticeKind.NOTICE_KIND_SLOT_SAVED);
  requests.notice(NoticeKind.NOTICE_KIND_RESTART_FAILED);
  assert.deepEqual(told, ["sent", "failed"]);
});
