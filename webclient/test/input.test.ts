import assert from "node:assert/strict";
import { test } from "node:test";
import { type Input, Key, PadLayout } from "../src/gen/play.ts";
import { buttonsUnder, eightWays, fourWays } from "../src/input/direction.ts";
import { asksForMenu, PadKeys, PadReader } from "../src/input/gamepad.ts";
import { HeldKeys } from "../src/input/held.ts";
import { PAD, phoneKey } from "../src/input/keys.ts";
import { PHONE, schemeOf } from "../src/input/schemes.ts";
import { Stylus } from "../src/input/stylus.ts";
import { LongPress } from "../src/ui/guard.ts";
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
  held.hold("finger");
  assert.deepEqual(sent, ["+KEY_5"]);
  held.hold("keyboard");
  assert.deepEqual(sent, ["+KEY_5", "-KEY_5"]);
});

test("a slide releases before it presses, and releaseAll leaves nothing to release", () => {
  const { sent, held } = recordKeys();
  held.hold("left thumb", Key.KEY_LEFT);
  held.hold("right thumb", Key.KEY_5);
  held.hold("left thumb", Key.KEY_UP);
  held.releaseAll();
  held.hold("left thumb");
  assert.deepEqual(sent, ["+KEY_LEFT", "+KEY_5", "-KEY_LEFT", "+KEY_UP", "-KEY_5", "-KEY_UP"]);
});

test("a thumb points along its longer axis, and keeps its way on a diagonal", () => {
  assert.deepEqual(fourWays(0.05, 0.05, 0.1, []), []);
  assert.deepEqual(fourWays(-1, 0.2, 0.1, []), [Key.KEY_LEFT]);
  assert.deepEqual(fourWays(0.2, -1, 0.1, []), [Key.KEY_UP]);
  assert.deepEqual(fourWays(1, 1.1, 0.1, []), [Key.KEY_DOWN]);
  assert.deepEqual(fourWays(1, 1.1, 0.1, [Key.KEY_RIGHT]), [Key.KEY_RIGHT]);
  assert.deepEqual(fourWays(1, 1.3, 0.1, [Key.KEY_RIGHT]), [Key.KEY_DOWN]);
});

test("a thumb that circles a console's cross changes one arrow at a time", () => {
  const { sent, held } = recordKeys();
  for (let degrees = 0; degrees <= 180; degrees++) {
    // It trembles, by more than a degree.
    const angle = ((degrees + (degrees % 2) * 3) * Math.PI) / 180;
    held.hold("thumb", ...eightWays(Math.cos(angle), Math.sin(angle), 0.1, held.heldBy("thumb")));
  }
  assert.deepEqual(sent, ["+KEY_RIGHT", "+KEY_DOWN", "-KEY_RIGHT", "+KEY_LEFT", "-KEY_DOWN"]);
  assert.deepEqual(eightWays(0.05, 0.05, 0.1, []), []);
});

test("a thumb presses the nearest button, or the two that it lies between", () => {
  const [a, b] = [Key.KEY_PAD_A, Key.KEY_PAD_B];
  assert.deepEqual(buttonsUnder([b, a], [1, 0.2]), [a]);
  assert.deepEqual(buttonsUnder([b, a], [0.5, 0.7]), [b, a]);
  assert.deepEqual(buttonsUnder([b, a], [1.4, 1.5]), [b]);
  assert.deepEqual(buttonsUnder([b, a, Key.KEY_PAD_X, Key.KEY_PAD_Y], [0.8, 0.8, 0.8, 0.8]), []);
});

test("each key of each console has a key of the keyboard and a button of a gamepad", () => {
  for (const [layout, count] of [
    [PadLayout.PAD_LAYOUT_NES, 8],
    [PadLayout.PAD_LAYOUT_GAME_BOY, 8],
    [PadLayout.PAD_LAYOUT_GBA, 10],
    [PadLayout.PAD_LAYOUT_SNES, 12],
  ] as const) {
    const { keys, usual } = schemeOf(layout);
    assert.equal(keys.length, count);
    for (const onPad of [true, false]) {
      const reached = [...usual].filter(([control]) => control.startsWith("Pad") === onPad);
      assert.deepEqual(new Set(reached.map(([, key]) => key)), new Set(keys), layout);
    }
  }
  assert.equal(schemeOf(undefined), PHONE);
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

function padWith(...down: number[]) {
  return { buttons: Array.from({ length: 17 }, (_, i) => ({ pressed: down.includes(i) })), axes: [0, 0] };
}

test("a gamepad's keys go up when it is unplugged", () => {
  const { sent, held } = recordKeys();
  const [reader, keys] = [new PadReader(), new PadKeys(held)];
  keys.follow(reader.read({ ...padWith(0), axes: [0.9, 0.1] }), PAD);
  keys.follow(reader.read(undefined), PAD);
  assert.deepEqual(sent, ["+KEY_SELECT", "+KEY_RIGHT", "-KEY_SELECT", "-KEY_RIGHT"]);
});

test("the stick presses the direction pad's buttons, and two at once only for a console", () => {
  const reader = new PadReader();
  const tilted = { buttons: [], axes: [0.7, -0.8] };
  assert.deepEqual(reader.read(tilted).down, ["Pad12"]);
  reader.diagonals = true;
  assert.deepEqual(reader.read(tilted), { down: ["Pad15", "Pad12"], fresh: ["Pad15"] });
});

test("the button that closed a dialog does not reach the game", () => {
  const { sent, held } = recordKeys();
  const [reader, keys] = [new PadReader(), new PadKeys(held)];
  reader.read(padWith(0));
  for (const pad of [padWith(0), padWith(0, 1), padWith(1), padWith(0, 1)])
    keys.follow(reader.read(pad), PAD);
  assert.deepEqual(sent, ["+KEY_5", "+KEY_SELECT"]);
});

test("a gamepad opens the menu with no button that the game needs", () => {
  const nes = schemeOf(PadLayout.PAD_LAYOUT_NES);
  for (const [scheme, down, opens] of [
    [PHONE, [9], true],
    [nes, [9], false],
    [nes, [16], true],
    [nes, [8, 9], true],
    [nes, [0, 1, 8, 9], false],
  ] as const) {
    const reader = new PadReader();
    assert.equal(asksForMenu(reader.read(padWith(...down)), scheme.usual), opens, `${scheme.name} ${down}`);
    assert.equal(asksForMenu(reader.read(padWith(...down)), scheme.usual), false, "while it is held");
  }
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

test("only A, held alone after a pause, presses a guarded button", () => {
  const [A, RIGHT] = [0, 15];
  /** Each step is a time in ms, and the buttons that are down for it. */
  const presses = (...steps: number[][]) => {
    const [reader, press] = [new PadReader(), new LongPress()];
    const readings = steps.flatMap(([ms, ...down]) => Array<number[]>(ms / 20).fill(down));
    return readings.filter((down, i) => {
      const buttons = Array.from({ length: 16 }, (_, index) => ({ pressed: down.includes(index) }));
      return press.read(reader.read({ buttons, axes: [] }), i * 20);
    }).length;
  };
  assert.equal(presses([100, RIGHT], [900], [5000, A]), 1);
  assert.equal(presses([100, RIGHT], [900], [1400, A], [900]), 0);
  assert.equal(presses([2000, RIGHT], [5000, A]), 0);
  assert.equal(presses([2000, RIGHT], [100, RIGHT, A], [5000, A]), 0);
  assert.equal(presses([100, A], [200], [5000, A]), 0);
  assert.equal(presses([1000, A], [100, RIGHT, A], [5000, A]), 0);
});
