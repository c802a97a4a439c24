import { el } from "../ui/dom.ts";
import { words } from "../words/words.ts";
import type { Display } from "./display.ts";
import type { Session } from "./session.ts";

/** The connection's figures, over a corner of the picture. */
export class Figures {
  readonly element = el("dl", { class: "figures", hidden: "" });
  private timer?: ReturnType<typeof setInterval>;
  private last = { time: 0, bytes: 0, frames: 0 };

  constructor(
    private readonly session: Session,
    private readonly display: Display,
  ) {}

  setShown(shown: boolean): void {
    this.element.hidden = !shown;
    this.session.meter.pinging = shown;
    clearInterval(this.timer);
    if (!shown) return;
    this.last = this.sample();
    this.update();
    this.timer = setInterval(() => this.update(), 1000);
  }

  private sample() {
    return { time: performance.now(), bytes: this.session.meter.bytes, frames: this.display.frames };
  }

  private update(): void {
    const text = words().figures;
    const { path, meter } = this.session;
    const now = this.sample();
    const seconds = Math.max(now.time - this.last.time, 1) / 1000;
    const rows = [
      [text.path, path ? text.paths[path] : "–"],
      [text.roundTrip, `${meter.roundTripMs ?? "–"} ms`],
      [text.frames, `${Math.round((now.frames - this.last.frames) / seconds)} fps`],
      [text.rate, `${amount((now.bytes - this.last.bytes) / seconds)}/s`],
      [text.used, amount(now.bytes)],
    ];
    this.element.replaceChildren(
      ...rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
    );
    this.last = now;
  }
}

function amount(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
