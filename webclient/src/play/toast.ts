import { type Action, actionButton, el } from "../ui/dom.ts";

/** Lines of news that leave by themselves. Touches go through them to the game, except on a button. */
export class Toast {
  readonly element = el("div", { class: "toast", role: "status" });
  private readonly lines = new Map<string, { line: HTMLElement; timer?: ReturnType<typeof setTimeout> }>();

  /** News replaces that of the same topic. With no `seconds` it stays until then. */
  show(topic: string, text: string, seconds?: number, action?: Action): void {
    const old = this.lines.get(topic);
    const fresh = el("p", {}, text, action && actionButton(action));
    // A game may repeat a notice many times a second.
    const line = old && !action && old.line.textContent === text ? old.line : fresh;
    clearTimeout(old?.timer);
    if (line !== old?.line) old?.line.remove();
    // A button goes on top, where it does not move from under a finger as other lines leave.
    if (action) this.element.prepend(line);
    else if (!line.parentNode) this.element.append(line);
    this.lines.set(topic, {
      line,
      timer: seconds ? setTimeout(() => line.remove(), seconds * 1000) : undefined,
    });
  }

  hide(topic: string): void {
    this.lines.get(topic)?.line.remove();
  }
}
