import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { SoundPath, type Up } from "../src/gen/play.ts";
import { Listening } from "../src/transport/listening.ts";
import { Transport } from "../src/transport/transport.ts";
import type { TrackSlot } from "../src/transport/wire.ts";
import { FakeWire, fakeTime } from "./fakes.ts";

const track = {} as MediaStream;
const slot: TrackSlot = {
  offer: async () => "offer",
  accept: async (answer) => (answer ? track : Promise.reject(new Error("refused"))),
  takeBytes: async () => 3000,
};

function connect(t: TestContext, trackSlot?: TrackSlot) {
  t.mock.method(console, "warn", () => {});
  const pass = fakeTime(t);
  const wire = Object.assign(new FakeWire(trackSlot ? "direct" : "websocket"), { trackSlot });
  const meter = { bytes: 0, pinging: false };
  const played: MediaStream[] = [];
  const transport = new Transport(wire, meter, {
    message() {},
    lost() {},
    track: (each) => played.push(each),
  });
  return { pass, wire, transport, meter, played, paths: () => wire.sent("listen").map(({ path }) => path) };
}

test("nothing is said about sound until the game streams and somebody listens", async (t) => {
  const { pass, wire, transport } = connect(t, slot);
  transport.listen(true);
  transport.listen(false);
  wire.deliver({ sound_stream: {} });
  await pass(0);
  assert.deepEqual(wire.ups, []);
});

test("one track is offered, listened to, counted and muted", async (t) => {
  const { pass, wire, transport, meter, played, paths } = connect(t, slot);
  wire.deliver({ sound_stream: {} });
  for (const wanted of [true, false, true]) transport.listen(wanted);
  await pass(0);
  assert.deepEqual(wire.ups, [{ track_offer: { sdp: "offer" } }]);
  wire.deliver({ track_answer: { sdp: "answer" } });
  await pass(1000);
  for (const wanted of [true, false, true]) transport.listen(wanted);
  assert.deepEqual(paths(), [SoundPath.SOUND_PATH_TRACK, undefined, SoundPath.SOUND_PATH_TRACK]);
  assert.deepEqual(played, [track]);
  assert.ok(meter.bytes > 3000);
});

test("sound follows the connection up to a track, and down again", async (t) => {
  const sent: Up[] = [];
  const pass = fakeTime(t);
  const listening = new Listening(
    undefined,
    (up) => sent.push(up),
    () => {},
  );
  listening.want(true);
  listening.receive({ sound_stream: {} });
  listening.useSlot(slot);
  await pass(0);
  listening.receive({ track_answer: { sdp: "answer" } });
  await pass(0);
  listening.useSlot(undefined);
  const [channel, track] = [SoundPath.SOUND_PATH_CHANNEL, SoundPath.SOUND_PATH_TRACK];
  assert.deepEqual(
    sent.map((up) => up.listen?.path ?? "offer"),
    [channel, "offer", track, channel],
  );
});

const withoutTrack: Record<string, TrackSlot | undefined> = {
  "on a WebSocket": undefined,
  "when the agent refuses a track": slot,
  "when the browser can offer none": { ...slot, offer: () => Promise.reject(new Error("no audio")) },
};
for (const [name, trackSlot] of Object.entries(withoutTrack)) {
  test(`sound comes in the channel ${name}`, async (t) => {
    const { pass, wire, transport, paths } = connect(t, trackSlot);
    transport.listen(true);
    wire.deliver({ sound_stream: {} });
    await pass(0);
    if (wire.sent("track_offer").length > 0) wire.deliver({ track_answer: {} });
    await pass(0);
    assert.deepEqual(paths(), [SoundPath.SOUND_PATH_CHANNEL]);
  });
}

test("a track that is ready after the transport has closed is not played", async (t) => {
  const { pass, wire, transport, played } = connect(t, slot);
  transport.listen(true);
  wire.deliver({ sound_stream: {} });
  await pass(0);
  wire.deliver({ track_answer: { sdp: "answer" } });
  transport.close();
  await pass(0);
  assert.deepEqual(played, []);
});
