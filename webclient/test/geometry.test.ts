import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, neighbour, pixelAt } from "../src/play/geometry.ts";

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

test("the focus steps along its row, and passes over no row", () => {
  const box = (left: number, top: number, width: number) => ({ left, top, width, height: 44 });
  // A whole row, two segments at the right of the next, and two tiles.
  const boxes = [box(0, 0, 360), box(160, 50, 100), box(260, 50, 100), box(0, 100, 150), box(180, 100, 180)];
  const step = (from: number, x: number, y: number) => neighbour(boxes[from], boxes, x, y);
  assert.deepEqual(
    [step(0, 0, 1), step(1, 1, 0), step(2, 0, 1), step(4, -1, 0), step(3, 0, -1)],
    [1, 2, 4, 3, 1],
  );
  assert.deepEqual([step(0, 0, -1), step(4, 1, 0)], [-1, -1]);
});
