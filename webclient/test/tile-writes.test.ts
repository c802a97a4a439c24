import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { type TestContext, test } from "node:test";
import { paceWrites } from "../src/tile/writes.ts";

function setUp(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const page = new EventTarget();
  const write = t.mock.fn();
  const writesAfter = (ms: number) => {
    t.mock.timers.tick(ms);
    return write.mock.callCount();
  };
  return { page, change: paceWrites(write, page), writesAfter };
}

test("the first change after a quiet spell is written at once, and later ones are gathered", (t) => {
  const { page, change, writesAfter } = setUp(t);
  for (const before of [0, 2]) {
    change();
    change();
    assert.equal(writesAfter(1), before + 1);
    change();
    assert.equal(writesAfter(1000), before + 1);
    change();
    assert.equal(writesAfter(1000), before + 2);
    assert.equal(writesAfter(2000), before + 2);
    assert.deepEqual(getEventListeners(page, "visibilitychange"), []);
  }
});

test("hiding the page writes what was gathered, and only that", (t) => {
  const { page, change, writesAfter } = setUp(t);
  change();
  assert.equal(writesAfter(1), 1);
  change();
  for (let i = 0; i < 2; i++) {
    page.dispatchEvent(new Event("visibilitychange"));
    assert.equal(writesAfter(0), 2);
  }
  assert.equal(writesAfter(10_000), 2);
});
