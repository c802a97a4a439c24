import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type Down, Key } from "../src/gen/play.ts";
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

test("an input is repeated after 8 and 24 ms", async (t) => {
  const { pass, wire, transport } = connect(t);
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
  transport.send({ input: { number: 1, touch_move: { x: 1, y: 2 } } });
  await pass(100);
  assert.equal(wire.pieces.length, 1);
});

test("nothing is repeated on a WebSocket", async (t) => {
  const { pass, wire, transport } = connect(t, "websocket");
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

test("a report goes out each second, and when a message brings 2048 bytes unreported", async (t) => {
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

test("pings measure the round trip only when that is wanted", async (t) => {
  const { pass, wire, meter } = connect(t);
  await pass(1000);
  meter.pinging = true;
  await pass(1040);
  const [unwanted, wanted] = wire.sent("report");
  assert.equal(unwanted.ping, undefined);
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
