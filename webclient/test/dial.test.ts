import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Dialer, type Network } from "../src/transport/dial.ts";
import { FakeWire, fakeTime } from "./fakes.ts";

function setUp(t: TestContext, overrides: Partial<Network> = {}, answered = false) {
  const channels: FakeWire[] = [];
  const sockets: FakeWire[] = [];
  const added = (wires: FakeWire[], wire: FakeWire) => wires[wires.push(wire) - 1];
  const dialer = new Dialer({
    requestSeat: async (_game, offer) => ({ ticket: "ticket", socket: "/socket", answer: offer && "answer" }),
    offerPeer: async () => ({
      offer: "offer",
      wire: added(channels, new FakeWire("direct")),
      async accept() {},
      answered: () => answered,
    }),
    socketWire: () => added(sockets, new FakeWire("websocket")),
    ...overrides,
  });
  return { pass: fakeTime(t), dialer, channels, sockets };
}

test("a channel that opens in time is used, and no socket is tried", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  const connection = dialer.dial("demo");
  await pass(1499);
  channels[0].open();
  assert.deepEqual(await connection, { wire: channels[0], ticket: "ticket" });
  await pass(20_000);
  assert.deepEqual([sockets.length, channels[0].closed], [0, false]);
});

test("after 1.5 s the first to open wins, and the other is closed", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  for (const [round, [winners, losers]] of [
    [channels, sockets],
    [sockets, channels],
  ].entries()) {
    const connection = dialer.dial("demo");
    await pass(1500);
    winners[round].open();
    assert.equal((await connection).wire, winners[round]);
    assert.deepEqual([winners[round].closed, losers[round].closed], [false, true]);
  }
});

test("once the agent has answered, the handshake has until 5 s", async (t) => {
  const { pass, dialer, sockets } = setUp(t, {}, true);
  const connection = dialer.dial("demo");
  await pass(4750);
  assert.equal(sockets.length, 0);
  await pass(250);
  sockets[0].open();
  assert.equal((await connection).wire, sockets[0]);
});

test("WebRTC that failed is skipped for a while, and then tried again", async (t) => {
  const { pass, dialer, channels, sockets } = setUp(t);
  void dialer.dial("demo");
  await pass(0);
  channels[0].refuse();
  await pass(0);
  sockets[0].open();
  await pass(0);

  void dialer.dial("demo");
  await pass(0);
  sockets[1].open();
  assert.equal(channels.length, 1);

  await pass(5 * 60_000);
  void dialer.dial("demo");
  await pass(0);
  assert.equal(channels.length, 2);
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
  const failed = assert.rejects(dialer.dial("demo"), /nothing opened/);
  await pass(12_000);
  await failed;
  assert.ok(channels[0].closed && sockets[0].closed);
});

test("a refused seat closes the peer", async (t) => {
  const { dialer, channels } = setUp(t, { requestSeat: () => Promise.reject(new Error("no seat")) });
  await assert.rejects(dialer.dial("demo"), /no seat/);
  assert.ok(channels[0].closed);
});
