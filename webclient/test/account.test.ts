import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Account } from "../src/account/account.ts";
import { onLoginEnded, request } from "../src/api.ts";
import { changeSetting } from "../src/settings.ts";

const ended = () => Response.json({ error: { code: "login_ended" } }, { status: 401 });

/** A server that has changed the password, and whose answer with the new cookie is still on its way. */
function changePassword(t: TestContext, account: Account, answer: Response) {
  let hasCookie = false;
  let deliver = () => {};
  t.mock.method(globalThis, "fetch", async (path: string) => {
    if (path.endsWith("/password")) {
      await new Promise<void>((resolve) => {
        deliver = resolve;
      });
      hasCookie = answer.ok;
      return answer;
    }
    if (path !== "/api/v1/me") return hasCookie ? Response.json("saves") : ended();
    return Response.json(
      hasCookie ? { role: "player", name: "ann" } : { role: "stranger", login_ended: true },
    );
  });
  const changing = account.changePassword("old", "new");
  setImmediate(() => deliver());
  return changing;
}

test("requests that cross a password change are not taken for an ended login", async (t) => {
  const told = t.mock.fn();
  onLoginEnded(told);
  const account = new Account(told);
  const [, saves] = await Promise.all([
    changePassword(t, account, new Response(null, { status: 204 })),
    request("GET", "/api/v1/me/saves"),
    account.identify(),
  ]);
  assert.deepEqual([saves, account.me?.name, told.mock.callCount()], ["saves", "ann", 0]);
});

test("a login that had ended before a password change is told as ended", async (t) => {
  const told = t.mock.fn();
  onLoginEnded(told);
  await Promise.all([
    assert.rejects(changePassword(t, new Account(() => {}), ended()), { code: "login_ended" }),
    assert.rejects(request("GET", "/api/v1/me/saves"), { code: "login_ended" }),
  ]);
  assert.equal(told.mock.callCount(), 2);
});

test("a player whose cookie expired does not become a guest unasked", async (t) => {
  t.mock.method(globalThis, "fetch", async () => Response.json({ role: "guest", guests: true }));
  changeSetting("loggedIn", true);
  const account = new Account(() => {});
  await account.identify();
  assert.equal(account.mustLogIn, true);
  await account.goOnAsGuest();
  assert.equal(account.mustLogIn, false);
});
