import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { keepAwake } from "../src/play/awake.ts";
import { Scope } from "../src/ui/scope.ts";

test("the screen is kept lit only while that is wanted, on a page that is shown", async () => {
  const page = Object.assign(new EventTarget(), { hidden: false });
  let locks = 0;
  let refuses = false;
  const request = async () => {
    if (refuses) throw new Error("only within a tap");
    locks++;
    return { release: () => locks-- };
  };
  Object.defineProperties(globalThis, {
    document: { value: page },
    navigator: { value: { wakeLock: { request } } },
  });
  let wanted = false;
  const scope = new Scope();
  const update = keepAwake(scope, () => wanted);
  const want = (lit: boolean) => {
    wanted = lit;
    update();
  };
  const hide = (hidden: boolean) => {
    page.hidden = hidden;
    page.dispatchEvent(new Event("visibilitychange"));
  };
  const refuse = () => {
    refuses = true;
    want(true);
  };
  const tap = () => {
    refuses = false;
    page.dispatchEvent(new Event("pointerup"));
  };
  for (const [name, step, expected] of [
    ["refused", refuse, 0],
    ["tapped", tap, 1],
    ["reconnecting", () => want(true), 1],
    ["hidden", () => hide(true), 0],
    ["shown", () => hide(false), 1],
    ["idle", () => want(false), 0],
    ["shown while idle", () => hide(false), 0],
    ["playing again", () => want(true), 1],
    ["left", () => scope.close(), 0],
  ] as const) {
    step();
    await setImmediate();
    assert.equal(locks, expected, name);
  }
});
