import assert from "node:assert/strict";
import { test } from "node:test";
import { type Input, Key } from "../src/gen/play.ts";
import { direction } from "../src/input/direction.ts";
import { PadReader } from "../src/input/gamepad.ts";
import { HeldKeys } from "../src/input/held.ts";
import { PAD, phoneKey } from "../src/input/keys.ts";
import { Stylus } from "../src/input/stylus.ts";
import { fakeTime } from "./fakes.ts";

function recordKeys() {
  const sent: string[] = [];
  const send = (input: Input) => sent.push(input.key_down ? `+${input.key_down}` : `-${input.key_up}`);
  return { sent, held: new HeldKeys(send, () => {}) };
}

test("a key is down from the first finger on it to the last", () => {
  const { sent, held } = recordKeys();
  held.hold("finger", Key.KEY_5);
  held.hold("finger", Key.KEY_5);
  held.hold("keyboard", Key.KEY_5);
  held.hold("finger", undefined);
  assert.deepEqual(sent, ["+KEY_5"]);
  held.hold("keyboard", undefined);
  assert.deepEqual(sent, ["+KEY_5", "-KEY_5"]);
});

test("a slide releases before it presses, and releaseAll leaves nothing to release", () => {
  const { sent, held } = recordKeys();
  held.hold("left thumb", Key.KEY_LEFT);
  held.hold("right thumb", Key.KEY_5);
  held.hold("left thumb", Key.KEY_UP);
  held.releaseAll();
  held.hold("left thumb", undefined);
  assert.deepEqual(sent, ["+KEY_LEFT", "+KEY_5", "-KEY_LEFT", "+KEY_UP", "-KEY_5", "-KEY_UP"]);
});

test("a thumb points along its longer axis, and keeps its way on a diagonal", () => {
  assert.equal(direction(0.05, 0.05, 0.1), undefined);
  assert.equal(direction(-1, 0.2, 0.1), Key.KEY_LEFT);
  assert.equal(direction(0.2, -1, 0.1), Key.KEY_UP);
  assert.equal(direction(1, 1.1, 0.1), Key.KEY_DOWN);
  assert.equal(direction(1, 1.1, 0.1, Key.KEY_RIGHT), Key.KEY_RIGHT);
  assert.equal(direction(1, 1.3, 0.1, Key.KEY_RIGHT), Key.KEY_DOWN);
});

test("keyboard keys map by what they type, then by where they are", () => {
  for (const [code, key, want] of [
    ["Digit8", "8", Key.KEY_8],
    ["Digit8", "*", Key.KEY_STAR],
    ["Digit3", "#", Key.KEY_POUND],
    ["Digit1", "&", Key.KEY_1],
    ["Numpad4", "ArrowLeft", Key.KEY_4],
    ["KeyW", "Process", Key.KEY_UP],
    ["F2", "F2", Key.KEY_SOFT_RIGHT],
    ["F5", "F5", undefined],
    ["Tab", "Tab", undefined],
  ] as const) {
    assert.equal(phoneKey({ code, key }), want, `${code} ${key}`);
  }
});

test("a gamepad's keys go up when it is unplugged", () => {
  const { sent, held } = recordKeys();
  const reader = new PadReader(held);
  reader.read({ buttons: [{ pressed: true }], axes: [0.9, 0.1] }, PAD);
  reader.read(undefined, PAD);
  assert.deepEqual(sent, ["+KEY_SELECT", "+KEY_RIGHT", "-KEY_SELECT", "-KEY_RIGHT"]);
});

test("the stick follows the direction pad to other keys", () => {
  const { sent, held } = recordKeys();
  new PadReader(held).read({ buttons: [], axes: [0, -1] }, new Map([...PAD, ["Pad12", Key.KEY_2]]));
  assert.deepEqual(sent, ["+KEY_2"]);
});

test("touch moves are thinned, and the last place always arrives", async (t) => {
  const pass = fakeTime(t);
  const sent: Input[] = [];
  const stylus = new Stylus((input) => sent.push(input));
  const at = (x: number) => ({ x, y: 0 });
  assert.ok(stylus.down(at(0)));
  assert.ok(!stylus.down(at(99)));
  for (const x of [0, 1, 2, 3]) stylus.move(at(x));
  await pass(33);
  stylus.move(at(4));
  stylus.up();
  stylus.move(at(5));
  await pass(100);
  assert.deepEqual(sent, [
    { touch_down: at(0) },
    { touch_move: at(1) },
    { touch_move: at(3) },
    { touch_up: at(4) },
  ]);
});
