// What has been typed into a form and not saved, while what the form shows may change on the server.

import { ApiError } from "../../api.ts";
import { words } from "../words/words.ts";
import { type Values, valuesOf } from "./form.ts";
import { markUnsaved } from "./unsaved.ts";

export class Draft {
  /** The server's values, as the fields hold them. */
  private stored: Values = {};
  /** The fields that both this operator and somebody else have changed. */
  private readonly clashes = new Set<string>();

  constructor(
    readonly element: HTMLFormElement,
    first: Values,
  ) {
    this.stored = this.values;
    this.follow(first);
    element.addEventListener("input", () => this.mark());
  }

  get values(): Values {
    return valuesOf(this.element);
  }

  get touched(): string[] {
    const { values } = this;
    return Object.keys(values).filter((name) => values[name] !== this.stored[name]);
  }

  /** Shows the server's values in the fields that have not been touched. */
  follow(fresh: Values): void {
    const [typed, before, touched] = [this.values, this.stored, this.touched];
    this.fill(fresh);
    this.stored = this.values;
    for (const name of touched) {
      if (this.stored[name] !== before[name]) this.clashes.add(name);
      this.fill({ [name]: typed[name] });
    }
    this.mark();
  }

  /** The server has taken these values, so what it says next is no change of somebody else's. */
  accept(sent: Values): void {
    this.stored = sent;
    this.clashes.clear();
  }

  /** Throws once for what somebody else has put in the touched fields, so that saving again is a choice. */
  refuseClashes(): void {
    const clashes = this.touched.filter((name) => this.clashes.has(name));
    this.clashes.clear();
    if (clashes.length === 0) return;
    const theirs = clashes.map(
      (name) => `${this.labelOf(name)}: ${this.stored[name] || words().editor.empty}`,
    );
    throw new ApiError("", words().editor.clash(theirs.join("; ")));
  }

  private control(name: string): HTMLInputElement | null {
    // A group of radio buttons has a value too.
    return this.element.elements.namedItem(name) as HTMLInputElement | null;
  }

  private fill(values: Values): void {
    for (const [name, value] of Object.entries(values)) {
      const control = this.control(name);
      if (control && control.value !== value) control.value = value;
    }
  }

  private labelOf(name: string): string {
    return this.element.querySelector(`[name=${name}]`)?.closest(".field")?.firstChild?.textContent ?? name;
  }

  private mark(): void {
    markUnsaved(this.element, this.touched.length > 0);
  }
}
