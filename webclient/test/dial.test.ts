import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Dialer, type Network, NoPathError } from "../src/transport/dial.ts";
import type { Wire } from "../src/transport/wire.ts";
import { FakeWire, fakeTime } from "./fakes.ts";

function setUp(t: TestContext, overrides: Partial<Network> = {}) {
  const channels: FakeWire[] = [];
  const sockets: FakeWire[] = [];
  const added = (wires: FakeWire[], wire: FakeWire) => wires[wires.push(wire) - 1];
  const dialer = new Dialer({
    requestSeat: async (_game, offer) => ({ ticket: "ticket", socket: "/socket", answer: offer && "answer" }),
    offerPeer: async () => ({
      offer: "offer",
      wire: added(channels, new FakeWire("direct")),
      async accept() {},
    }),
    socketWire: () => added(sockets, new FakeWire("websocket")),
    ...overrides,
  });
  return { pass: fakeTime(t), dialer, channels, sockets };
}

test("the socket opens while the seat is asked for, and serves until the channel has proved itself", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const connection = dialer.dial("demo");
  sockets[0].open();
  const { wire } = await connection;
  const better: Wire[] = [];
  wire.onBetter?.((channel) => better.push(channel));
  await pass(1000);
  assert.deepEqual([wire === sockets[0], sockets[0].named, better.length], [true, "/socket", 0]);

  channels[0].open();
  await pass(0);
  assert.equal(better[0], channels[0]);
  assert.deepEqual(channels[0].signals[0].greeting?.key, sockets[0].signals[0].greeting?.key);
  wire.close();
  assert.deepEqual([sockets[0].closed, channels[0].closed], [true, false]);
});

test("a channel that opens first is used, and the socket is closed", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const connection = dialer.dial("demo");
  channels[0].open();
  assert.equal((await connection).wire, channels[0]);
  sockets[0].refuse();
  await pass(20_000);
  assert.deepEqual([sockets.length, sockets[0].closed, channels[0].closed], [1, true, false]);
});

test("a channel that loses large packets is never used", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const connection = dialer.dial("demo");
  channels[0].dropsLarge = true;
  channels[0].open();
  await pass(1000);
  sockets[0].open();
  const { wire } = await connection;
  wire.onBetter?.(() => assert.fail("the channel was offered"));
  await pass(3000);
  assert.deepEqual([wire === sockets[0], channels[0].closed], [true, true]);
});

test("closing the socket gives up a channel that is still opening", async (t) => {
  const { dialer, channels, sockets } = setUp(t);
  const connection = dialer.dial("demo");
  sockets[0].open();
  (await connection).wire.close();
  assert.ok(channels[0].closed);
});

test("after a socket that closed without a word, the channel is waited for", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const first = dialer.dial("demo");
  sockets[0].open();
  (await first).wire.listen(assert.fail as () => void, () => {});
  sockets[0].hangUp();

  const second = dialer.dial("demo");
  sockets[1].open();
  await pass(1000);
  channels[1].open();
  assert.equal((await second).wire, channels[1]);
});

test("a renewal asks as a reconnection, and greets with the same key", async (t) => {
  const reconnects: boolean[] = [];
  const { dialer, channels, sockets } = setUp(t, {
    async requestSeat(_game, _offer, reconnect) {
      reconnects.push(reconnect);
      return { ticket: "ticket", socket: "/socket", answer: "answer" };
    },
  });
  const connection = dialer.dial("demo");
  channels[0].open();
  const renewed = (await connection).wire.renew?.(new AbortController().signal);
  sockets[1].open();
  assert.equal(await renewed, sockets[1]);
  assert.deepEqual(reconnects, [false, true]);
  assert.deepEqual(sockets[1].signals[0].greeting?.key, channels[0].signals[0].greeting?.key);
});

test("what is prepared serves the next dial, or is closed", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  dialer.prepare();
  await pass(4000);
  assert.ok(sockets[0].closed && channels[0].closed);
  dialer.prepare();
  sockets[1].open();
  assert.equal((await dialer.dial("demo")).wire, sockets[1]);
  await pass(4000);
  assert.deepEqual([sockets.length, sockets[1].closed], [2, false]);
});

test("a socket that has waited long for its seat is replaced", async (t) => {
  const requestSeat = () =>
    new Promise<{ ticket: string; socket: string }>((resolve) =>
      setTimeout(resolve, 5000, { ticket: "ticket", socket: "/socket" }),
    );
  const { pass, dialer, sockets } = setUp(t, { requestSeat });
  const connection = dialer.dial("demo");
  sockets[0].open();
  await pass(5000);
  sockets[1].open();
  assert.equal((await connection).wire, sockets[1]);
  assert.ok(sockets[0].closed);
});

for (const [name, overrides] of Object.entries<Partial<Network>>({
  "without WebRTC": { offerPeer: () => Promise.reject(new ReferenceError("RTCPeerConnection")) },
  "without an answer": { requestSeat: async () => ({ ticket: "ticket", socket: "/socket" }) },
})) {
  test(`${name} the socket is opened at once`, async (t) => {
    const { pass, dialer, sockets } = setUp(t, overrides);
    const connection = dialer.dial("demo");
    await pass(0);
    sockets[0].open();
    assert.equal((await connection).wire, sockets[0]);
  });
}

test("when nothing opens, dialling fails and leaves nothing open", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const failed = assert.rejects(dialer.dial("demo"), NoPathError);
  await pass(12_000);
  await failed;
  assert.ok(channels[0].closed && sockets[0].closed);
});

test("a refused seat closes the peer and the socket", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t, {
    requestSeat: () => Promise.reject(new Error("no seat")),
  });
  await assert.rejects(dialer.dial("demo"), /no seat/);
  await pass(0);
  assert.ok(channels[0].closed && sockets[0].closed);
});
