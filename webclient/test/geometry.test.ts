import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, pixelAt } from "../src/play/geometry.ts";

const picture = { width: 240, height: 320 };

test("a picture fills its room in proportion", () => {
  assert.deepEqual(fit(picture, { width: 390, height: 400 }, 3), { width: 300, height: 400 });
  assert.deepEqual(fit(picture, { width: 180, height: 900 }, 1), { width: 180, height: 240 });
});

test("a little size is given up for pixels that are all alike", () => {
  assert.deepEqual(fit(picture, { width: 900, height: 660 }, 1), { width: 480, height: 640 });
  assert.equal(fit(picture, { width: 330, height: 900 }, 3).width, 320);
});

test("a point maps to the pixel under it, or the nearest", () => {
  const shown = { left: 10, top: 20, width: 480, height: 640 };
  assert.deepEqual(pixelAt(11.9, 22, shown, picture), { x: 0, y: 1 });
  assert.deepEqual(pixelAt(489.9, 659.9, shown, picture), { x: 239, y: 319 });
  assert.deepEqual(pixelAt(-50, 5000, shown, picture), { x: 0, y: 319 });
});
