import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiError, requestSeat } from "../src/api.ts";
import { noteRegion, region } from "../src/settings.ts";

test("a position in the queue is read from the refusal, and a balancer's error is no refusal", async (t) => {
  const answer = (body: string) =>
    t.mock.method(globalThis, "fetch", async () => new Response(body, { status: 503 }));
  answer(`{"error": {"code": "no_seat", "message": "full", "position": 7}}`);
  await assert.rejects(requestSeat("demo", undefined), { code: "no_seat", position: 7 });
  for (const body of ["<h1>Bad Gateway</h1>", "", "null", `{"error": "no upstream"}`]) {
    answer(body);
    await assert.rejects(requestSeat("demo", undefined), (error) => !(error instanceof ApiError));
  }
});

test("a request for a seat is withdrawn with its signal", (t) => {
  const fetch = t.mock.method(globalThis, "fetch", () => new Promise<Response>(() => {}));
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const leaving = new AbortController();
  void requestSeat("demo", undefined, { wait: true }, leaving.signal);
  const signal = fetch.mock.calls[0].arguments[1]?.signal;
  assert.equal(signal?.aborted, false);
  leaving.abort();
  assert.equal(signal?.aborted, true);
});

test("a link's region lasts until another link names one", () => {
  for (const [query, want] of [
    ["", undefined],
    ["?from=mail&region=%20eu", "eu"],
    ["?from=mail", "eu"],
    ["?region=", undefined],
    [`?region=${"x".repeat(64)}`, undefined],
  ] as const) {
    noteRegion(query);
    assert.equal(region(), want, query);
  }
});

test("a request for a seat names the last position, unless the page has had a seat", async (t) => {
  const queued = (position: number) =>
    Response.json({ error: { code: "no_seat", position } }, { status: 503 });
  const answers = [queued(3), queued(2), Response.json({}), queued(1), queued(1), queued(4)];
  const positions: unknown[] = [];
  t.mock.method(globalThis, "fetch", async (_path: string, init: RequestInit) => {
    positions.push(JSON.parse(String(init.body)).position);
    return answers.shift();
  });
  for (const reconnect of [false, true, true, true, true, false])
    await requestSeat("demo", undefined, { reconnect }).catch(() => {});
  assert.deepEqual(positions, [undefined, 3, 2, undefined, undefined, undefined]);
});
