// The operator's name, logo, colour and footer links, which come in the page's HTML.

import type { Brand } from "./gen/api.ts";
import { href } from "./route.ts";
import { el } from "./ui/dom.ts";
import { logo } from "./ui/icons.ts";

/** Tests have no document. */
export const brand: Brand = JSON.parse(globalThis.document?.documentElement?.dataset.brand ?? "{}");

/** `subject` is what the page shows, unless that is the library. */
export function nameTab(subject?: string): void {
  document.title = subject ? `${subject} · ${brand.name}` : brand.name;
}

export function brandLogo(): Element {
  return brand.logo ? el("img", { class: "own-logo", alt: "", src: href(brand.logo) }) : logo();
}

/** The logo and the name, for the top of a page. */
export function brandMark(): Element[] {
  return [brandLogo(), el("bdi", { class: "brand-name" }, brand.name)];
}

/** Links open beside the page, which may be in a frame. */
export function footer(): HTMLElement | false {
  const items = brand.links.map(({ text, url }) =>
    url ? el("a", { href: url, target: "_blank", rel: "noopener" }, text) : el("span", {}, text),
  );
  return items.length > 0 && el("footer", { class: "brand-links" }, ...items);
}

/** The style sheets have tilecast's own colours in case these are not set. */
export function applyAccents(): void {
  const { style } = document.documentElement;
  const { accents } = brand;
  for (const [theme, wash] of [
    ["light", "1c"],
    ["dark", "26"],
  ] as const) {
    style.setProperty(`--brand-${theme}`, accents?.[theme] ?? "");
    style.setProperty(`--brand-${theme}-wash`, accents ? accents[theme] + wash : "");
  }
}
