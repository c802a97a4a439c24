import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type Down, decodePiece, EndReason, encodePiece, Key } from "../src/gen/play.ts";
import { type Meter, Transport } from "../src/transport/transport.ts";
import type { Path } from "../src/transport/wire.ts";
import { FakeWire, fakeTime } from "./fakes.ts";

function connect(t: TestContext, path: Path = "direct") {
  const pass = fakeTime(t);
  const wire = new FakeWire(path);
  const meter: Meter = { bytes: 0, pinging: false };
  const heard: (Down | "lost")[] = [];
  const transport = new Transport(wire, meter, {
    message: (down) => heard.push(down),
    lost: () => heard.push("lost"),
  });
  return { pass, wire, meter, heard, transport };
}

const press = { input: { number: 1, key_down: Key.KEY_5 } };
const frame = (size: number): Down => ({ frame: { data: new Uint8Array(size) } });

function reorderTwoFrames(wire: FakeWire): void {
  const [[first], [second]] = [wire.prepare(frame(1)), wire.prepare(frame(2))];
  wire.receive(second);
  wire.receive(first);
}

/** The agent says that it has missed a piece. */
function tellOfLoss(wire: FakeWire): void {
  wire.receive(encodePiece({ ...decodePiece(wire.prepare({ heartbeat: {} })[0]), loss: true }));
}

test("an input goes once until there is a loss, and then again after 8 and 24 ms", async (t) => {
  const { pass, wire, transport } = connect(t);
  transport.send(press);
  await pass(100);
  assert.equal(wire.pieces.splice(0).length, 1);
  tellOfLoss(wire);
  transport.send(press);
  for (const [wait, copies] of [
    [7, 1],
    [1, 2],
    [15, 2],
    [1, 3],
    [500, 3],
  ]) {
    await pass(wait);
    assert.equal(wire.pieces.length, copies);
  }
  const [original, ...repeats] = wire.pieces;
  assert.equal(original.repeat, undefined);
  for (const repeat of repeats) assert.deepEqual(repeat, { ...original, repeat: true });
});

test("a touch move is not repeated", async (t) => {
  const { pass, wire, transport } = connect(t);
  tellOfLoss(wire);
  transport.send({ input: { number: 1, touch_move: { x: 1, y: 2 } } });
  await pass(100);
  assert.equal(wire.pieces.length, 1);
});

test("nothing is repeated on a WebSocket", async (t) => {
  const { pass, wire, transport } = connect(t, "websocket");
  tellOfLoss(wire);
  transport.send(press);
  await pass(100);
  assert.equal(wire.pieces.length, 1);
});

test("loss is reported at once, and doubles small messages for a minute", async (t) => {
  const { pass, wire, transport, heard } = connect(t);
  const copiesOfSmallMessage = async () => {
    transport.send({ data_saver: { bytes_per_second: 1 } });
    const { number } = wire.pieces[wire.pieces.length - 1];
    await pass(100);
    return wire.pieces.filter((piece) => piece.number === number).length;
  };
  assert.equal(await copiesOfSmallMessage(), 1);

  reorderTwoFrames(wire);
  assert.deepEqual(heard, [frame(1), frame(2)]);
  assert.deepEqual(wire.sent("report"), [{ pieces: 0, loss: true }]);
  assert.equal(await copiesOfSmallMessage(), 2);

  for (let second = 0; second < 60; second++) {
    wire.deliver({ heartbeat: {} });
    await pass(1000);
  }
  assert.equal(wire.sent("report").filter((report) => report.loss).length, 1);
  assert.equal(await copiesOfSmallMessage(), 1);
});

test("a report goes out within a second, and when a message brings 2048 bytes unreported", async (t) => {
  const { pass, wire } = connect(t);
  wire.deliver(frame(1000));
  wire.deliver(frame(1000));
  assert.deepEqual(wire.sent("report"), []);
  wire.deliver(frame(3000));
  assert.deepEqual(wire.sent("report"), [{ pieces: 5 }]);
  await pass(750);
  wire.deliver(frame(1000));
  await pass(250);
  assert.deepEqual(wire.sent("report"), [{ pieces: 5 }, { pieces: 6, waited_ms: 250 }]);
});

test("a report shares an input's packet, and a still screen draws one for each heartbeat", async (t) => {
  const { pass, wire, transport } = connect(t);
  wire.deliver(frame(600));
  transport.send(press);
  assert.deepEqual([wire.pieces.length, wire.ups], [1, [press, { report: { pieces: 1 } }]]);
  for (let beat = 0; beat < 5; beat++) {
    await pass(2000);
    wire.deliver({ heartbeat: {} });
  }
  await pass(250);
  assert.equal(wire.pieces.length, 6);
});

test("a connection moves to another wire with nothing lost or doubled", (t) => {
  const pass = fakeTime(t);
  const [socket, channel] = [new FakeWire("websocket"), new FakeWire("direct")];
  let offerBetter = (_better: FakeWire) => {};
  socket.onBetter = (take) => {
    offerBetter = take;
  };
  const heard: (Down | string)[] = [];
  const listener = { message: (down: Down) => heard.push(down), lost: () => heard.push("lost") };
  const transport = new Transport(socket, { bytes: 0, pinging: false }, listener);
  transport.send(press);
  socket.deliver(frame(1));
  offerBetter(channel);
  assert.deepEqual(channel.signals, [{ switch: { number: 1, pieces: 1 } }]);

  // Until the agent's answer, the socket serves both ways.
  const [[second], [third]] = [socket.prepare(frame(2)), socket.prepare(frame(3))];
  transport.send(press);
  socket.receive(second);
  assert.deepEqual([transport.path, socket.pieces.length], ["websocket", 2]);

  for (const datagram of [encodePiece({ switch: { number: 1, pieces: 1 } }), second, third]) {
    channel.receive(datagram);
  }
  socket.hangUp();
  assert.deepEqual(heard, [frame(1), frame(2), frame(3)]);
  assert.deepEqual([transport.path, socket.closed, channel.pieces[0]], ["direct", true, socket.pieces[1]]);
  return pass(0);
});

/** The wire brings a frame, loses the next, and then brings only heartbeats. */
async function stall(t: TestContext) {
  const connected = connect(t);
  const { pass, wire } = connected;
  const renewals: ((fresh: FakeWire) => void)[] = [];
  wire.renew = () => new Promise((resolve) => renewals.push(resolve));
  wire.deliver(frame(1));
  const [lost] = wire.prepare(frame(1000));
  for (let second = 0; second < 4; second++) {
    assert.equal(renewals.length, 0);
    wire.deliver({ heartbeat: {} });
    await pass(1000);
  }
  return { ...connected, lost, renewed: renewals[0], fresh: new FakeWire("websocket") };
}

test("a channel that brings only small packets is left for a fresh wire", async (t) => {
  const { pass, transport, heard, lost, renewed, fresh } = await stall(t);
  renewed(fresh);
  await pass(0);
  fresh.receive(encodePiece(fresh.signals[0]));
  fresh.receive(lost);
  assert.deepEqual([transport.path, heard[1]], ["websocket", frame(1000)]);
});

test("a channel that recovers meanwhile is kept", async (t) => {
  const { pass, wire, transport, lost, renewed, fresh } = await stall(t);
  wire.receive(lost);
  renewed(fresh);
  await pass(0);
  assert.deepEqual([transport.path, fresh.closed], ["direct", true]);
});

test("a takeover during a renewal may be the page's own, so it counts as a lost connection", async (t) => {
  const { wire, heard, lost } = await stall(t);
  wire.receive(lost);
  wire.deliver({ end: { reason: EndReason.END_REASON_TAKEN_OVER } });
  assert.equal(heard[heard.length - 1], "lost");
});

test("pings measure the round trip only when that is wanted", async (t) => {
  const { pass, wire, meter } = connect(t);
  await pass(1000);
  assert.deepEqual(wire.sent("report"), []);
  meter.pinging = true;
  await pass(1040);
  const [wanted] = wire.sent("report");
  wire.deliver({ heartbeat: {} });
  assert.equal(meter.roundTripMs, undefined);
  wire.deliver({ heartbeat: { ping: wanted.ping } });
  assert.equal(meter.roundTripMs, 40);
});

test("six seconds of silence end the transport, once", async (t) => {
  const { pass, wire, heard } = connect(t);
  await pass(6000);
  assert.deepEqual(heard, []);
  await pass(1000);
  wire.hangUp();
  assert.deepEqual(heard, ["lost"]);
  assert.ok(wire.closed);
});

test("time that the page spent frozen is not the agent's silence", async (t) => {
  const { pass, heard } = connect(t);
  const thawed = Date.now() + 60_000;
  t.mock.method(Date, "now", () => thawed);
  await pass(1000);
  assert.deepEqual(heard, []);
});

test("a probe finds a dead transport sooner", async (t) => {
  const { pass, wire, transport, heard } = connect(t);
  transport.probe();
  assert.ok(wire.sent("report")[0].ping);
  await pass(3000);
  assert.deepEqual(heard, ["lost"]);
});

test("a datagram that is no piece ends the transport", (t) => {
  t.mock.method(console, "warn", () => {});
  const { wire, heard } = connect(t);
  wire.receive(Uint8Array.of(0x12, 0x7f));
  assert.deepEqual(heard, ["lost"]);
});

test("a message over 64 KB is refused before any of it is sent", (t) => {
  const { wire, transport } = connect(t);
  assert.throws(
    () => transport.send({ picture_reset: { cache_list: new Uint8Array(64 << 10) } }),
    /too large/,
  );
  assert.deepEqual(wire.pieces, []);
});
