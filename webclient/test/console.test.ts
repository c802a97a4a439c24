import assert from "node:assert/strict";
import { test } from "node:test";
import { bundles, namesProgram } from "../src/console/parts/bundles.ts";
import { axisTop } from "../src/console/parts/scale.ts";
import { typedList, typedOptions } from "../src/console/parts/typed.ts";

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

test("ROMs and apps are games, and so is any file whose parameters name a program", async () => {
  const texts = {
    "all/a.NES": "",
    "all/a.json": `{"options": {"program": ""}}`,
    "all/a.sav": "",
    "all/app.apk": "",
    "all/app/copy2.apk": "",
    "all/b.gbc": "",
    "all/snake.jar": "",
    "all/snake.json": Buffer.from(`\ufeff{"Program": "j2me",}`, "utf16le"),
    "all/notes.txt": "",
    "all/notes.json": "{}",
  };
  const forPrograms = [];
  for (const [path, text] of Object.entries(texts)) {
    if (await namesProgram(path, new Blob([text]))) forPrograms.push({ path });
  }
  const sorted = bundles(
    Object.keys(texts).map((path) => ({ path })),
    forPrograms,
  );
  assert.deepEqual(
    sorted.map(({ main, companions }) => `${main.path} ${companions.length}`),
    ["all/a.NES 1", "all/app.apk 1", "all/b.gbc 0", "all/snake.jar 1"],
  );
});

test("lists and options are read as people type them", () => {
  assert.deepEqual(typedList(" region = eu，gpu＝yes、 a b;a, "), ["region=eu", "gpu=yes", "a", "b"]);
  assert.deepEqual(typedList(" , "), []);
  const read = (text: string) => typedOptions(text, assert.fail);
  assert.deepEqual(read('\ufeff# mine\r\n palette = "raw" \r\n\r\nsum＝a=b\nempty=\n'), {
    palette: "raw",
    sum: "a=b",
    empty: "",
  });
  assert.throws(() => read("a=1\npalette raw"), /palette raw/);
  assert.throws(() => read("a=1\na = 2"), /a = 2/);
});

test("an axis ends on a round number that holds the peak", () => {
  assert.deepEqual([0, 0.3, 2, 2.1, 9, 11, 61, 1000].map(axisTop), [2, 2, 2, 4, 10, 20, 80, 1000]);
});
