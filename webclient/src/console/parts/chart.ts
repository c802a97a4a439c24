import { el, svg } from "../../ui/dom.ts";
import { clock, count } from "../format.ts";
import { words } from "../words/words.ts";
import { axisTop } from "./scale.ts";

// The drawing is stretched to its box, so all text lies outside it.
const WIDTH = 1000;
const HEIGHT = 100;
const BAR_SHARE = 0.7;

export interface Point {
  time: number;
  value: number;
}

export interface Bar {
  label: string;
  /** Left out where it is not known. */
  value?: number;
}

/** A value over time, as a line or as bars. It reads out the peak, or the point under the pointer. */
export class Chart {
  readonly element: HTMLElement;
  private readonly reading = el("span");
  private readonly area = svg("path", { class: "area" });
  private readonly line = svg("path", { class: "line" });
  private readonly bars = svg("path", { class: "bars" });
  private readonly cursor = svg("path", { class: "cursor" });
  private readonly values = el("div", { class: "values", "aria-hidden": "true" });
  private readonly times = el("div", { class: "times", "aria-hidden": "true" });
  /** Each is drawn at `x`, and read out from `from` on. */
  private marks: (Bar & { from: number; x: number })[] = [];
  private pointer?: number;

  constructor(
    title: string,
    private readonly unit = "",
  ) {
    const plot = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { class: "rules", d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("") }),
      this.area,
      this.line,
      this.bars,
      this.cursor,
    );
    const follow = (event: PointerEvent) => {
      const box = plot.getBoundingClientRect();
      this.pointer = ((event.clientX - box.left) / box.width) * WIDTH;
      this.read();
    };
    plot.addEventListener("pointerdown", follow);
    plot.addEventListener("pointermove", follow);
    plot.addEventListener("pointerleave", (event) => {
      // A finger leaves as it lifts, which is when the reading is wanted.
      if (event.pointerType === "touch") return;
      this.pointer = undefined;
      this.read();
    });
    const caption = el("figcaption", {}, el("strong", {}, title), this.reading);
    this.element = el("figure", { class: "box chart" }, caption, this.values, plot, this.times);
  }

  draw(points: Point[], from: number, to: number): void {
    this.marks = points.map(({ time, value }) => {
      const x = Math.max(0, ((time - from) / (to - from)) * WIDTH);
      return { label: clock(time), value, from: x, x };
    });
    const top = this.drawAxes([from, (from + to) / 2, to].map(clock));
    const corners = this.marks.map(({ x, value = 0 }) => `${x} ${HEIGHT * (1 - value / top)}`);
    const line = corners.length > 0 ? `M${corners.join("L")}H${WIDTH}` : "";
    this.line.setAttribute("d", line);
    this.area.setAttribute("d", line && `${line}V${HEIGHT}H${this.marks[0].x}z`);
  }

  drawBars(bars: Bar[]): void {
    const step = WIDTH / bars.length;
    this.marks = bars.map((bar, index) => ({ ...bar, from: index * step, x: (index + 0.5) * step }));
    const ends = [bars[0].label, bars[bars.length - 1].label];
    const top = this.drawAxes([...new Set(ends)]);
    const half = (BAR_SHARE * step) / 2;
    const outlines = this.marks.map(
      ({ x, value = 0 }) => `M${x - half} ${HEIGHT}V${HEIGHT * (1 - value / top)}H${x + half}V${HEIGHT}z`,
    );
    this.bars.setAttribute("d", outlines.join(""));
  }

  /** Gives the value at the top. */
  private drawAxes(labels: string[]): number {
    const top = axisTop(this.peak());
    this.values.replaceChildren(...[top, top / 2, 0].map((value) => el("span", {}, this.shown(value))));
    this.times.replaceChildren(...labels.map((label) => el("span", {}, label)));
    this.read();
    return top;
  }

  private peak(): number {
    return Math.max(0, ...this.marks.map(({ value = 0 }) => value));
  }

  private shown(value?: number): string {
    return value === undefined ? "–" : count(value, 1) + this.unit;
  }

  private read(): void {
    const { pointer, marks } = this;
    const mark = pointer === undefined ? undefined : marks.filter(({ from }) => from <= pointer).pop();
    const unknown = marks.length > 0 && marks.every(({ value }) => value === undefined);
    this.cursor.setAttribute("d", mark ? `M${mark.x} 0V${HEIGHT}` : "");
    this.reading.textContent = mark
      ? `${mark.label} · ${this.shown(mark.value)}`
      : words().overview.peak(this.shown(unknown ? undefined : this.peak()));
  }
}
