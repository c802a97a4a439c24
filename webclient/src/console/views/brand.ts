// The name, logo, colour and footer links that players see.

import { ApiError } from "../../api.ts";
import { applyAccents, brand, brandMark, footer, nameTab } from "../../brand.ts";
import type { Brand, BrandEdit, FooterLink } from "../../gen/api.ts";
import { href } from "../../route.ts";
import { button, el } from "../../ui/dom.ts";
import { icon } from "../../ui/icons.ts";
import type { Scope } from "../../ui/scope.ts";
import { call } from "../api.ts";
import { ask, consequence } from "../parts/ask.ts";
import { act, announce, Feed } from "../parts/feed.ts";
import { field, form, input, submit } from "../parts/form.ts";
import { fileButton, heading } from "../parts/page.ts";
import { markUnsaved } from "../parts/unsaved.ts";
import { words } from "../words/words.ts";

const MOST_LINKS = 8;
const OWN_COLOR = "#c63f0c";

export function brandView(scope: Scope): HTMLElement {
  const text = words().brand;
  const view = el("div", { class: "brand-view" }, heading("h1", words().views.brand));
  const looks = el("section", { class: "box padded looks" });

  const show = (saved: Brand) => {
    wear(saved);
    if (scope.closed) return;
    nameTab(words().views.brand);
    const upload = ([file]: File[]) => act(() => change("PUT", "/logo", file));
    looks.replaceChildren(
      el("h2", {}, text.looks),
      ...(["light", "dark"] as const).map(sample),
      el(
        "div",
        { class: "app-icon" },
        el("img", { alt: text.icon, src: href(saved.icon) }),
        el("p", { class: "hint" }, text.logoHint),
      ),
      el(
        "div",
        { class: "buttons" },
        fileButton(text.uploadLogo, { accept: "image/png,image/jpeg,image/gif,image/webp" }, upload),
        saved.logo && button({ class: "quiet delete" }, removeLogo, text.removeLogo),
      ),
    );
  };
  const change = async (method: string, route: string, body?: object) => {
    const saved = await call<Brand>(method, `admin/brand${route}`, body);
    show(saved);
    announce(text.saved);
    return saved;
  };
  const removeLogo = () =>
    ask(scope, {
      title: text.removeLogo,
      content: consequence(brand.name, text.removeLogoText),
      confirm: words().delete,
      send: () => call<Brand>("DELETE", "admin/brand/logo"),
      done: show,
    });

  const feed = new Feed(scope, {
    load: () => call<Brand>("GET", "brand"),
    show(saved) {
      show(saved);
      let seen = saved;
      const details = brandForm(saved, async (edit) => {
        const [before, now] = [seen, await call<Brand>("GET", "brand")];
        // A field that is not sent keeps its old value in the form, so its clash is still to come.
        seen = { ...before, ...pick(now, edit) };
        refuseClashes(before, now, edit);
        seen = { ...before, ...pick(await change("PATCH", "", edit), edit) };
      });
      view.append(
        el("div", { class: "brand-editor" }, el("section", { class: "box padded" }, details), looks),
      );
    },
  });
  view.append(feed.status);
  return view;
}

const fieldsOf = (edit: BrandEdit) => Object.keys(edit) as (keyof BrandEdit)[];

function pick(from: Brand, edit: BrandEdit): Partial<Brand> {
  return Object.fromEntries(fieldsOf(edit).map((field) => [field, from[field]]));
}

/** Throws for what somebody else has put in the edited fields, so that saving again is a choice. */
function refuseClashes(before: Brand, now: Brand, edit: BrandEdit): void {
  const theirs = fieldsOf(edit)
    .filter((field) => JSON.stringify(before[field]) !== JSON.stringify(now[field]))
    .map(
      (field) =>
        (field === "links" ? now.links.map(({ text }) => text).join(", ") : now[field]) ||
        words().editor.empty,
    );
  if (theirs.length > 0) throw new ApiError("", words().editor.clash(theirs.join("; ")));
}

/** The console itself takes the brand on at once. */
function wear(saved: Brand): void {
  Object.assign(brand, { color: undefined, accents: undefined, logo: undefined }, saved);
  applyAccents();
  document.querySelector("header .brand")?.replaceChildren(...brandMark());
  document.querySelector("link[rel=icon]")?.setAttribute("href", href(saved.icon));
}

function sample(theme: "light" | "dark"): HTMLElement {
  return el(
    "div",
    { class: "sample", "data-sample": theme },
    el("div", { class: "top" }, ...brandMark(), el("span", { class: "primary" }, words().editor.play)),
    footer(),
  );
}

function brandForm(first: Brand, save: (edit: BrandEdit) => Promise<void>): HTMLElement {
  const text = words().brand;
  const name = input("name", { value: first.name, placeholder: "tilecast" });
  const color = input("color", { value: first.color ?? "", placeholder: text.ownColor, spellcheck: "false" });
  const picker = el("input", {
    type: "color",
    value: first.color ?? OWN_COLOR,
    "aria-label": text.pickColor,
  });
  picker.addEventListener("input", () => {
    color.value = picker.value;
  });
  color.addEventListener("input", () => {
    picker.value = /^#[0-9a-f]{6}$/i.test(color.value) ? color.value : OWN_COLOR;
  });
  const links = new LinkRows(first.links);
  const typed = () => ({ name: name.value, color: color.value, links: links.typed() });

  // Only what was touched is sent, so that another operator's change to the rest stays.
  let sent: Record<string, unknown> = typed();
  const touched = () =>
    Object.entries(typed()).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(sent[key]));
  const mark = () => markUnsaved(element, touched().length > 0);
  const send = async () => {
    const now = typed();
    await save(Object.fromEntries(touched()));
    sent = now;
    mark();
  };
  const fields = [
    field(words().name, name, text.nameHint),
    el("div", { class: "color" }, field(text.color, color, text.colorHint), picker),
    links.element,
  ];
  const element = form(send, fields, submit(words().save));
  // A click may have removed a link.
  for (const type of ["input", "click"]) element.addEventListener(type, mark);
  return element;
}

class LinkRows {
  private readonly rows = el("ul");
  private readonly more = button(
    { class: "secondary add-link" },
    () => this.add({ text: "" }).focus(),
    words().brand.addLink,
  );
  readonly element = el(
    "fieldset",
    { class: "field links" },
    el("legend", {}, words().brand.links),
    this.rows,
    this.more,
    el("small", {}, words().brand.linksHint),
  );

  constructor(links: FooterLink[]) {
    for (const link of links) this.add(link);
  }

  /** Leaves out the rows that are empty. */
  typed(): FooterLink[] {
    const links = [...this.rows.children].map((row) => {
      const [text, url] = [...row.querySelectorAll("input")].map(({ value }) => value.trim());
      return { text, url };
    });
    return links.filter(({ text, url }) => text || url);
  }

  private add(link: FooterLink): HTMLElement {
    const text = words().brand;
    const first = input("text", { value: link.text });
    const remove = () => {
      row.remove();
      this.more.hidden = false;
      this.more.focus();
    };
    const row = el(
      "li",
      {},
      field(text.linkText, first),
      field(
        text.linkAddress,
        input("url", { value: link.url ?? "", inputmode: "url", placeholder: "https://" }),
      ),
      button({ class: "round", "aria-label": text.removeLink }, remove, icon("bin")),
    );
    this.rows.append(row);
    this.more.hidden = this.rows.children.length >= MOST_LINKS;
    return first;
  }
}
