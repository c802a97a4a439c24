import { el } from "../ui/dom.ts";

/** A line of news that leaves by itself. Touches go through it to the game. */
export class Toast {
  readonly element = el("div", { class: "toast", role: "status" });
  private timer?: ReturnType<typeof setTimeout>;

  show(text: string, seconds: number): void {
    if (this.element.textContent !== text) this.element.replaceChildren(el("p", {}, text));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.element.replaceChildren(), seconds * 1000);
  }
}
