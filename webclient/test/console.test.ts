import assert from "node:assert/strict";
import { test } from "node:test";
import { bundles } from "../src/console/parts/bundles.ts";
import { axisTop } from "../src/console/parts/scale.ts";

test("dropped files are sorted into games with what is named after them", () => {
  const paths = [
    "all/Quest.MRP",
    "all/quest.json",
    "all/quest/plugin.mrp",
    "all/quest/maps/1.zip",
    "all/QUEST.files/font.bin",
    "all/quest2.mrp",
    "all/readme.txt",
    "all/more/snake.zip",
    "all/__MACOSX/more/snake.zip",
    "all/._quest2.mrp",
    "loose.txt",
  ];
  const sorted = bundles(paths.map((path) => ({ path })));
  assert.deepEqual(Object.fromEntries(sorted.map(({ main, companions }) => [main.path, companions.length])), {
    "all/Quest.MRP": 4,
    "all/quest2.mrp": 0,
    "all/more/snake.zip": 0,
    "loose.txt": 0,
  });
});

test("an axis ends on a round number that holds the peak", () => {
  assert.deepEqual([0, 0.3, 2, 2.1, 9, 11, 61, 1000].map(axisTop), [2, 2, 2, 4, 10, 20, 80, 1000]);
});
