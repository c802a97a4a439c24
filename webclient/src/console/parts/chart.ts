import { el, svg } from "../../ui/dom.ts";
import { clock, count } from "../format.ts";
import { words } from "../words/words.ts";
import { axisTop } from "./scale.ts";

// The drawing is stretched to its box, so all text lies outside it.
const WIDTH = 1000;
const HEIGHT = 100;

export interface Point {
  time: number;
  value: number;
}

/** A value over time. It reads out the peak, or the point under the pointer. */
export class Chart {
  readonly element: HTMLElement;
  private readonly reading = el("span");
  private readonly area = svg("path", { class: "area" });
  private readonly line = svg("path", { class: "line" });
  private readonly cursor = svg("path", { class: "cursor" });
  private readonly values = el("div", { class: "values", "aria-hidden": "true" });
  private readonly times = el("div", { class: "times", "aria-hidden": "true" });
  private points: (Point & { x: number })[] = [];
  private pointer?: number;

  constructor(title: string) {
    const plot = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { class: "rules", d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("") }),
      this.area,
      this.line,
      this.cursor,
    );
    plot.addEventListener("pointermove", (event) => {
      const box = plot.getBoundingClientRect();
      this.pointer = ((event.clientX - box.left) / box.width) * WIDTH;
      this.read();
    });
    plot.addEventListener("pointerleave", () => {
      this.pointer = undefined;
      this.read();
    });
    const caption = el("figcaption", {}, el("strong", {}, title), this.reading);
    this.element = el("figure", { class: "box chart" }, caption, this.values, plot, this.times);
  }

  draw(points: Point[], from: number, to: number): void {
    this.points = points.map((point) => ({
      ...point,
      x: Math.max(0, ((point.time - from) / (to - from)) * WIDTH),
    }));
    const top = axisTop(this.peak());
    const corners = this.points.map(({ x, value }) => `${x} ${HEIGHT * (1 - value / top)}`);
    const line = corners.length > 0 ? `M${corners.join("L")}H${WIDTH}` : "";
    this.line.setAttribute("d", line);
    this.area.setAttribute("d", line && `${line}V${HEIGHT}H${this.points[0].x}z`);
    this.values.replaceChildren(...[top, top / 2, 0].map((value) => el("span", {}, count(value))));
    this.times.replaceChildren(...[from, (from + to) / 2, to].map((time) => el("span", {}, clock(time))));
    this.read();
  }

  private peak(): number {
    return Math.max(0, ...this.points.map((point) => point.value));
  }

  private read(): void {
    const { pointer } = this;
    const point = pointer === undefined ? undefined : this.points.filter(({ x }) => x <= pointer).pop();
    this.cursor.setAttribute("d", point ? `M${point.x} 0V${HEIGHT}` : "");
    this.reading.textContent = point
      ? `${clock(point.time)} · ${count(point.value, 1)}`
      : words().overview.peak(count(this.peak(), 1));
  }
}
