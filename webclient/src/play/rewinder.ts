// The dialog in which the player chooses a moment to go back to. The game's own screen shows each one.

import type { Saves } from "../gen/api.ts";
import { getSaves } from "../saves/api.ts";
import { Dialog } from "../ui/dialog.ts";
import { button, el } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { lazyWords } from "../words/lazy.ts";
import { words } from "../words/words.ts";
import type { TempoHost } from "./tempo.ts";

export class Rewinder {
  readonly dialog: Dialog;
  /** Its value is minus the moment's number, so that the present is on the right. */
  private readonly slider = el("input", { type: "range", name: "moment", min: 0, max: 0, "data-first": "" });
  private readonly label = el("output", { class: "message" });
  private readonly goOn = button(
    { class: "primary", name: "go-on", disabled: "" },
    () => this.choose(),
    lazyWords().rewind.goOn,
  );
  private agoMs: number[] = [];
  private before?: Saves;

  constructor(
    private readonly host: TempoHost,
    private readonly closed: () => void,
  ) {
    const text = lazyWords().rewind;
    const cancel = () => this.cancel();
    const step = (name: "earlier" | "later", by: number) =>
      button(
        { class: "round", name, "aria-label": text[name] },
        () => this.seek(this.moment + by),
        icon(by > 0 ? "left" : "right"),
      );
    this.slider.setAttribute("aria-label", words().menu.rewind);
    this.slider.addEventListener("input", () => this.seek(this.moment));
    this.slider.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && !event.repeat && this.choose(),
    );
    const corner = button(
      { class: "round", name: "close", "aria-label": words().close },
      cancel,
      icon("close"),
    );
    this.dialog = new Dialog(
      host.root,
      { class: "rewind", title: words().menu.rewind, corner, onEscape: cancel, ignoresDoubleTap: true },
      el("div", { class: "timeline" }, step("earlier", 1), this.slider, step("later", -1)),
      el("div", { class: "buttons" }, this.label, this.goOn),
    );
    host.session.send({ seek: {} });
    getSaves(host.game).then(
      (saves) => (this.before = saves),
      () => {},
    );
  }

  list(agoMs: number[]): void {
    this.agoMs = agoMs;
    this.slider.min = `${-agoMs.length}`;
    if (agoMs.length > 0) this.seek(1);
    else this.label.textContent = lazyWords().rewind.none;
  }

  cancel(): void {
    this.host.session.send({ rewind: {} });
    this.close();
  }

  close(): void {
    this.dialog.close();
    this.closed();
  }

  private get moment(): number {
    return Math.abs(this.slider.valueAsNumber);
  }

  private seek(wanted: number): void {
    if (this.agoMs.length === 0) return;
    const number = Math.min(Math.max(wanted, 0), this.agoMs.length);
    const text = lazyWords().rewind;
    const when = number ? text.ago(Math.max(1, Math.round(this.agoMs[number - 1] / 1000))) : text.now;
    this.slider.valueAsNumber = -number;
    this.slider.setAttribute("aria-valuetext", when);
    this.label.textContent = when;
    this.goOn.disabled = false;
    this.host.session.send({ seek: { number } });
  }

  private choose(): void {
    if (this.moment === 0) {
      this.cancel();
      return;
    }
    this.host.request({ kind: "rewind", slot: this.moment, before: this.before });
    this.close();
  }
}
