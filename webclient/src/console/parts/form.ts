import { type Child, el } from "../../ui/dom.ts";
import { causeOf } from "../format.ts";

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  return el("label", { class: "field" }, el("span", {}, label), control, hint && el("small", {}, hint));
}

export function input(name: string, attributes: Record<string, string | number> = {}): HTMLInputElement {
  return el("input", { name, autocomplete: "off", autocapitalize: "off", ...attributes });
}

export function options(name: string, label: string, choices: [string, string][], chosen: string) {
  const option = ([value, text]: [string, string]) => {
    const radio = input(name, { type: "radio", value });
    radio.checked = value === chosen;
    return el("label", { class: "check" }, radio, text);
  };
  return el("fieldset", { class: "field options" }, el("legend", {}, label), ...choices.map(option));
}

export type Values = Record<string, string>;

export function valuesOf(element: HTMLFormElement): Values {
  return Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
}

/** A form that is sent once at a time, and keeps what was typed when the server refuses it. */
export function form(send: (values: Values) => Promise<void>, content: Child[], ...buttons: Child[]) {
  const refusal = el("p", { class: "refusal", role: "alert" });
  const element = el(
    "form",
    {},
    el("div", { class: "fields" }, ...content),
    refusal,
    el("div", { class: "buttons" }, ...buttons),
  );
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    refusal.textContent = "";
    try {
      await send(valuesOf(element));
    } catch (error) {
      refusal.textContent = causeOf(error);
    } finally {
      element.removeAttribute("aria-busy");
    }
  });
  return element;
}

export function submit(label: string): HTMLButtonElement {
  return el("button", { type: "submit", class: "primary" }, label);
}
