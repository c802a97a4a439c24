import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { ApiError } from "../src/api.ts";
import { EndReason, Key } from "../src/gen/play.ts";
import { Session } from "../src/play/session.ts";
import type { Detail, State } from "../src/play/states.ts";
import { openCache } from "../src/tile/cache.ts";
import { Decoder } from "../src/tile/decoder.ts";
import { FakeWire, fakeTime } from "./fakes.ts";

/** Starts a session. Dialling fails with `server.error` while there is one. */
async function start(t: TestContext, error?: Error) {
  const pass = fakeTime(t);
  const server = { error, dials: 0, reconnects: 0, wire: new FakeWire("websocket") };
  const states: State[] = [];
  const positions: number[] = [];
  const signals: AbortSignal[] = [];
  const dial = async (reconnect: boolean, signal: AbortSignal) => {
    signals.push(signal);
    server.dials++;
    if (reconnect) server.reconnects++;
    if (server.error) throw server.error;
    server.wire = new FakeWire("websocket");
    return { wire: server.wire, ticket: `ticket ${server.dials}` };
  };
  const state = (state: State, { position }: Detail) => {
    states.push(state);
    if (position) positions.push(position);
  };
  const listener = { state, picture() {}, message() {} };
  const session = new Session(dial, Promise.resolve(await openCache("demo")), listener);
  session.start();
  await pass(0);
  if (!error) server.wire.deliver({ welcome: { version: 1 } });
  return { pass, server, states, positions, signals, session };
}

test("a dropped connection is made again, with the player's settings and new input numbers", async (t) => {
  const { pass, server, states, session } = await start(t);
  session.setBytesPerSecond(2000);
  assert.deepEqual(server.wire.sent("data_saver"), [{ bytes_per_second: 2000 }]);
  session.setPaused(true);
  server.wire.hangUp();
  session.input({ key_down: Key.KEY_5 });
  await pass(250);
  server.wire.deliver({ welcome: { version: 1, resumed: true } });

  assert.deepEqual(states, ["connecting", "playing", "reconnecting", "playing"]);
  const { version, ticket, bytes_per_second } = server.wire.ups[0].hello ?? {};
  assert.deepEqual([version, ticket, bytes_per_second], [1, "ticket 2", 2000]);
  assert.deepEqual(server.wire.sent("input"), [{ number: 1, paused: true }]);
});

test("a reconnection gives way to another page, until the player asks", async (t) => {
  const { pass, server, session } = await start(t);
  server.error = new ApiError("replaced", "");
  server.wire.hangUp();
  await pass(30_000);
  assert.deepEqual([session.state, server.dials, server.reconnects], ["takenOver", 2, 1]);
  session.start();
  assert.deepEqual([server.dials, server.reconnects], [3, 1]);
});

test("reconnecting backs off, and gives up in the end", async (t) => {
  const { pass, server, session } = await start(t);
  server.error = new TypeError("offline");
  server.wire.hangUp();
  await pass(20_000);
  assert.equal(session.state, "reconnecting");
  assert.ok(server.dials >= 8 && server.dials <= 13, `${server.dials} dials in 20 s`);
  await pass(279_000);
  assert.equal(session.state, "reconnecting", "the seat is still held");
  await pass(10_000);
  assert.equal(session.state, "unreachable");
});

test("a hidden page waits to be shown before it reconnects", async (t) => {
  const { pass, server, session } = await start(t);
  session.setHidden(true);
  server.wire.hangUp();
  await pass(30_000);
  assert.equal(server.dials, 1);
  session.setHidden(false);
  assert.equal(server.dials, 2);
});

test("a full server is asked again until it has a seat", async (t) => {
  const { pass, server, session } = await start(t, new ApiError("no_seat", ""));
  await pass(600_000);
  assert.equal(session.state, "full");
  server.error = undefined;
  await pass(5000);
  assert.equal(server.wire.sent("hello").length, 1);
});

for (const [error, state] of [
  [new ApiError("unknown_game", ""), "unknownGame"],
  [new ApiError("replaced", ""), "takenOver"],
  [new ApiError("login_ended", ""), "loginEnded"],
  [new ApiError("guests_full", ""), "guestsFull"],
  [new ApiError("saves_full", ""), "savesFull"],
] as const) {
  test(`a first dial that fails with ${error.code} is ${state}`, async (t) => {
    const { pass, server, states } = await start(t, error);
    await pass(30_000);
    assert.deepEqual([states, server.dials], [["connecting", state], 1]);
  });
}

for (const [error, state] of [
  [new ApiError("unavailable", ""), "refused"],
  [new Error("HTTP 502"), "unreachable"],
] as const) {
  test(`a first dial says ${state} only after a while, and goes on trying`, async (t) => {
    const { pass, server, states } = await start(t, error);
    await pass(2750);
    assert.deepEqual(states, ["connecting"]);
    await pass(280_000);
    server.error = undefined;
    await pass(5000);
    server.wire.deliver({ welcome: { version: 1 } });
    assert.deepEqual([states, server.reconnects], [["connecting", state, "playing"], 0]);
  });
}

const queued = (position: number) => new ApiError("no_seat", "", position);

test("a position in the queue is kept by a hidden page and through an outage, and told only when it changes", async (t) => {
  const { pass, server, states, positions, session } = await start(t, queued(3));
  await pass(2000);
  assert.deepEqual([server.dials, server.reconnects], [5, 4], "only the first request is the player's own");
  session.setHidden(true);
  server.error = new TypeError("offline");
  await pass(60_000);
  server.error = queued(1);
  await pass(5000);
  server.error = undefined;
  await pass(500);
  server.wire.deliver({ welcome: { version: 1 } });
  assert.deepEqual(states, ["connecting", "full", "queueAway", "full", "playing"]);
  assert.deepEqual(positions, [3, 1]);
});

test("leaving the queue withdraws the request that the server holds", async (t) => {
  const { pass, server, signals, session } = await start(t, queued(2));
  session.start();
  session.close();
  assert.ok(signals[1].aborted);
  await pass(30_000);
  assert.equal(server.dials, 2);
});

test("a move is followed at once, and what is still held is pressed again", async (t) => {
  const { pass, server, states, session } = await start(t);
  session.input({ key_down: Key.KEY_RIGHT });
  session.input({ key_down: Key.KEY_PAD_A });
  session.input({ touch_down: { x: 1, y: 1 } });
  const old = server.wire;
  old.deliver({ move: {} });
  assert.deepEqual([server.reconnects, old.closed, session.live], [1, true, true]);
  session.input({ key_up: Key.KEY_PAD_A });
  session.input({ key_down: Key.KEY_PAD_B });
  session.input({ touch_move: { x: 2, y: 3 } });
  await pass(0);
  server.wire.deliver({ welcome: { version: 1, resumed: true } });
  await pass(5000);
  assert.deepEqual(states, ["connecting", "playing", "moving", "playing"]);
  assert.deepEqual(server.wire.sent("input"), [
    { number: 1, key_down: Key.KEY_RIGHT },
    { number: 2, key_down: Key.KEY_PAD_B },
    { number: 3, touch_down: { x: 2, y: 3 } },
  ]);
});

for (const [error, after] of [
  [new Error("HTTP 503"), "reconnecting"],
  [queued(1), "full"],
] as const) {
  test(`a move that cannot be made at once turns into ${after}`, async (t) => {
    const { pass, server, states } = await start(t);
    server.error = error;
    server.wire.deliver({ move: {} });
    await pass(2750);
    assert.ok(!states.includes("reconnecting"));
    await pass(60_000);
    server.error = undefined;
    await pass(5000);
    server.wire.deliver({ welcome: { version: 1, resumed: true } });
    assert.deepEqual(states.slice(2), ["moving", after, "playing"]);
  });
}

test("a move that crosses a quit is not followed", async (t) => {
  const { server, session } = await start(t);
  session.quit();
  server.wire.deliver({ move: {} });
  assert.deepEqual([session.state, server.dials], ["quit", 1]);
});

for (const [reason, state] of [
  [EndReason.END_REASON_EXITED, "ended"],
  [EndReason.END_REASON_FAULT, "crashed"],
  [EndReason.END_REASON_TAKEN_OVER, "takenOver"],
  [EndReason.END_REASON_REFUSED, "outdated"],
  [EndReason.END_REASON_IDLE, "idle"],
  [EndReason.END_REASON_OPERATOR, "endedByOperator"],
  [EndReason.END_REASON_SAVES_CHANGED, "savesChanged"],
  [EndReason.END_REASON_GAME_REMOVED, "gameRemoved"],
  [EndReason.END_REASON_LOGGED_OUT, "loginEnded"],
  [undefined, "ended"],
] as const) {
  test(`${reason} is final, as ${state}`, async (t) => {
    const { pass, server, session } = await start(t);
    server.wire.deliver({ end: { reason } });
    server.wire.hangUp();
    await pass(30_000);
    assert.deepEqual([session.state, server.dials, server.wire.closed], [state, 1, true]);
  });
}

test("a game whose server has stopped goes on by itself when that is back", async (t) => {
  const { pass, server, states } = await start(t);
  server.error = new TypeError("offline");
  server.wire.deliver({ end: { reason: EndReason.END_REASON_SHUTDOWN } });
  await pass(60_000);
  server.error = undefined;
  await pass(5000);
  server.wire.deliver({ welcome: { version: 1, resumed: true } });
  assert.deepEqual(states, ["connecting", "playing", "shutdown", "playing"]);
  assert.equal(server.reconnects, server.dials - 1);
});

test("a server that is slow to stop is not taken for a full one for long", async (t) => {
  const { pass, server, states } = await start(t);
  server.error = queued(1);
  server.wire.deliver({ end: { reason: EndReason.END_REASON_SHUTDOWN } });
  await pass(1750);
  assert.equal(server.dials, 1);
  await pass(1000);
  server.error = new TypeError("offline");
  await pass(10_000);
  assert.deepEqual(states.slice(2), ["shutdown", "full", "shutdown"]);
});

for (const [news, stale] of [
  [queued(1), "queueAway"],
  [new ApiError("saves_waiting", ""), "reconnecting"],
] as const) {
  test(`${news.code} is not shown for long after the server has gone`, async (t) => {
    const { pass, server, session } = await start(t);
    server.error = news;
    server.wire.hangUp();
    await pass(1000);
    server.error = new TypeError("offline");
    await pass(10_000);
    assert.equal(session.state, stale);
  });
}

test("quitting waits for the agent, and says so if no answer comes", async (t) => {
  const { pass, server, session } = await start(t);
  session.quit();
  session.quit();
  await pass(4000);
  assert.deepEqual([server.wire.sent("quit").length, session.state], [1, "quitting"]);
  await pass(30_000);
  assert.deepEqual([session.state, server.dials, server.wire.closed], ["quitUnanswered", 1, true]);
});

test("quitting a game that is out of reach is not called a quit", async (t) => {
  const { pass, server, session } = await start(t);
  server.wire.hangUp();
  session.quit();
  await pass(30_000);
  assert.deepEqual([session.state, server.dials], ["quitUnanswered", 1]);
});

test("a save that is on its way gets five minutes, however long the server was away before", async (t) => {
  const { pass, server, session } = await start(t, new TypeError("offline"));
  await pass(280_000);
  server.error = new ApiError("saves_waiting", "");
  await pass(290_000);
  assert.equal(session.state, "savesWaiting");
  await pass(30_000);
  assert.equal(session.state, "savesStuck");
});

test("a connection that arrives after the player has left is closed unused", async (t) => {
  const { pass, server, session } = await start(t);
  session.start();
  session.close();
  await pass(0);
  assert.deepEqual([server.dials, server.wire.ups, server.wire.closed], [2, [], true]);
});

test("a damaged picture is reset once, and streams that keep failing ask for a reload", async (t) => {
  t.mock.method(console, "warn", () => {});
  const { server, session } = await start(t);
  const decode = t.mock.method(Decoder.prototype, "decode", () => null);
  const deliverDamage = () => {
    decode.mock.mockImplementationOnce(() => assert.fail("damaged"));
    for (let i = 0; i < 5; i++) server.wire.deliver({ frame: { data: Uint8Array.of(i) } });
  };
  deliverDamage();
  assert.deepEqual([server.wire.sent("picture_reset").length, session.state], [1, "playing"]);
  for (let i = 0; i < 3; i++) deliverDamage();
  assert.equal(session.state, "outdated");
});
