import assert from "node:assert/strict";
import { test } from "node:test";
import { parseYuan, yuan } from "../src/billing/money.ts";

test("fen are shown as yuan", () => {
  assert.deepEqual([0, 5, 200, -150, 123456789].map(yuan), [
    "¥0.00",
    "¥0.05",
    "¥2.00",
    "−¥1.50",
    "¥1,234,567.89",
  ]);
});

test("yuan are read exactly, or not at all", () => {
  assert.deepEqual(["2", "0.1", "19.99", " １２。５ "].map(parseYuan), [200, 10, 1999, 1250]);
  for (const text of ["", "-1", "1.234", "1e3", "1,000", "."]) assert.equal(parseYuan(text), undefined);
});
