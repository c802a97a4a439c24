// The way in: setting up the first operator, or logging in by a password or the company's provider.

import { goToProvider } from "../../account/oidc.ts";
import { brandMark } from "../../brand.ts";
import type { Me } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { el } from "../../ui/dom.ts";
import { switches } from "../../ui/masthead.ts";
import { call } from "../api.ts";
import { field, form, input, submit, type Values } from "../parts/form.ts";
import { words } from "../words/words.ts";

export function gateView(
  me: Me,
  code: string,
  entered: () => Promise<void>,
  redraw: () => void,
): HTMLElement {
  const text = words().gate;
  const first = me.needs_setup;
  const send = async (values: Values) => {
    await (first ? call("POST", "setup", { ...values, code }) : call("POST", "login", values));
    await entered();
  };
  const password = input("password", {
    type: "password",
    required: "",
    autocomplete: first ? "new-password" : "current-password",
  });
  const fields = [
    field(words().name, input("name", { required: "", autocomplete: "username" })),
    field(words().password, password, first ? text.passwordRule : undefined),
  ];
  let advice = me.role === "player" ? text.notOperator(me.name ?? "") : text.logInAdvice;
  if (first) advice = code ? text.setUpAdvice : text.needsLink;
  const hasPasswords = me.passwords !== "off";
  if (!hasPasswords && !me.oidc) advice = text.linksOnly;
  const toProvider = form(() => goToProvider("assign"), [], submit(text.byProvider));
  toProvider.classList.add("provider");

  return el(
    "main",
    { class: "gate" },
    el("header", {}, el("a", { class: "brand", href: href("/") }, ...brandMark()), ...switches(redraw)),
    el(
      "div",
      { class: "box padded" },
      el("h1", {}, first ? text.setUp : words().console),
      el("p", { class: "hint" }, advice),
      !first && me.oidc && toProvider,
      hasPasswords && (!first || code !== "") && form(send, fields, submit(first ? text.become : text.logIn)),
    ),
  );
}
