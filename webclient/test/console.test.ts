import assert from "node:assert/strict";
import { test } from "node:test";
import { axisTop } from "../src/console/parts/scale.ts";
import { typedList, typedOptions, typedTags } from "../src/console/parts/typed.ts";

test("lists and options are read as people type them", () => {
  assert.deepEqual(typedList(" region = eu，gpu＝yes、 a b;a, "), ["region=eu", "gpu=yes", "a", "b"]);
  assert.deepEqual(typedList(" , "), []);
  assert.equal(
    typedTags("射击、飞行，role playing；a;b｜c\u3000d､ RPG/SLG。").join("+"),
    "射击+飞行+role playing+a+b+c+d+RPG/SLG",
  );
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
