import assert from "node:assert/strict";
import { test } from "node:test";
import { search } from "../src/library/search.ts";
import { admit } from "../src/play/entry.ts";
import { screenshotName } from "../src/play/screenshot.ts";
import { gameAt, gamePath } from "../src/route.ts";
import { onTyped } from "../src/ui/typing.ts";

test("search takes every word, in any case or width, and puts titles first", () => {
  const games = [
    { id: "a", title: "三国志", vendor: "Tank Works" },
    { id: "b", title: "ＴＡＮＫ大战２", description: "经典射击" },
    { id: "c", title: "Snake (.*)" },
  ].map((game) => ({ vendor: "", description: "", tags: [], bundled: false, ...game }));
  const ids = (query: string) => search(games, query).map((game) => game.id);
  assert.deepEqual(ids(""), ["a", "b", "c"]);
  assert.deepEqual(ids(" tank "), ["b", "a"]);
  assert.deepEqual(ids("射击　大战2"), ["b"]);
  assert.deepEqual(ids(".*"), ["c"]);
  assert.deepEqual(ids("undefined"), []);
});

test("an entry keeps to its limit without splitting a character", () => {
  assert.equal(admit("张三丰", 2, false), "张三");
  assert.equal(admit("a😀", 2, false), "a");
  assert.equal(admit("１2x３4", 3, true), "123");
});

test("half-typed pinyin is left alone, though its events do not say what it is", () => {
  const field = new EventTarget();
  const heard: string[] = [];
  let type = "";
  onTyped(field, () => heard.push(type));
  for (type of ["compositionstart", "input", "input", "compositionend", "input"])
    field.dispatchEvent(new Event(type));
  assert.deepEqual(heard, ["compositionend", "input"]);
});

test("a screenshot is named by its game's title and the time", () => {
  const at = new Date(2027, 0, 2, 3, 4, 5);
  assert.equal(screenshotName("雪人兄弟", at), "雪人兄弟 2027-01-02 03.04.05.png");
  assert.equal(screenshotName("../a:\nb?", at), "a b 2027-01-02 03.04.05.png");
});

test("a game's link leads back to it", () => {
  for (const id of ["demo", "三国 2/?#%"]) assert.equal(gameAt(gamePath(id)), id);
  assert.equal(gameAt("/"), undefined);
  assert.equal(gameAt("/play/%E4"), "%E4");
});
