import assert from "node:assert/strict";
import { test } from "node:test";
import { Catalog } from "../src/library/catalog.ts";

test("the catalog fetches every page, and after a failure goes on where it stopped", async (t) => {
  const game = (id: string) => ({ id, title: id });
  const responses = [
    Response.json({ games: [game("a"), game("b")], total: 3, next_page: 2 }),
    Response.json({ error: { code: "unavailable", message: "still starting" } }, { status: 503 }),
    // A game that was added meanwhile has pushed b onto this page too.
    Response.json({ games: [game("b"), game("c")], total: 4 }),
  ];
  const fetch = t.mock.method(globalThis, "fetch", async (_path: string) => responses.shift());
  const catalog = new Catalog();

  await catalog.load();
  assert.deepEqual(
    [catalog.state, String(catalog.failure), catalog.games.length],
    ["failed", "Error: still starting", 2],
  );
  await catalog.load();
  assert.deepEqual([catalog.state, catalog.games], ["loaded", ["a", "b", "c"].map(game)]);
  assert.deepEqual(
    fetch.mock.calls.map((call) => call.arguments[0]),
    [1, 2, 2].map((page) => `/api/v1/games?page=${page}`),
  );
});

test("an old catalog is fetched again, and loses the games that were removed", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const ids = ["old", "new"];
  t.mock.method(globalThis, "fetch", async () => Response.json({ games: [{ id: ids.shift() }], total: 1 }));
  const catalog = new Catalog();

  await catalog.load();
  await catalog.load();
  assert.deepEqual(catalog.games, [{ id: "old" }]);
  t.mock.timers.tick(6 * 60_000);
  await catalog.load();
  assert.deepEqual(catalog.games, [{ id: "new" }]);
});
