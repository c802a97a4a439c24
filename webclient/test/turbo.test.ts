import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type Input, Key } from "../src/gen/play.ts";
import { HeldKeys } from "../src/input/held.ts";
import { Turbo } from "../src/input/turbo.ts";

/** Only 5 has turbo. */
function start(t: TestContext) {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const sent: string[] = [];
  const send = (input: Input) => sent.push(input.key_down ? `+${input.key_down}` : `-${input.key_up}`);
  const turbo = new Turbo(send, (key) => (key === Key.KEY_5 ? 100 : undefined));
  const steps = (count: number) => {
    for (let i = 0; i < count; i++) t.mock.timers.tick(100);
  };
  return {
    sent,
    steps,
    held: new HeldKeys(
      (input) => turbo.input(input),
      () => {},
    ),
  };
}

test("a key with turbo is pressed at once and then again, while another stays down", (t) => {
  const { sent, steps, held } = start(t);
  held.hold("thumb", Key.KEY_LEFT);
  held.hold("finger", Key.KEY_5);
  held.hold("gamepad", Key.KEY_5);
  steps(2);
  held.hold("finger");
  steps(2);
  assert.deepEqual(sent, ["+KEY_LEFT", "+KEY_5", "-KEY_5", "+KEY_5", "-KEY_5", "+KEY_5"]);
});

for (const count of [0, 1]) {
  test(`let go after ${count} steps, it is released once and for good`, (t) => {
    const { sent, steps, held } = start(t);
    held.hold("finger", Key.KEY_5);
    steps(count);
    held.releaseAll();
    steps(10);
    assert.deepEqual(sent, ["+KEY_5", "-KEY_5"]);
  });
}
