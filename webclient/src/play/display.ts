import type { Point } from "../gen/play.ts";
import type { Picture } from "../tile/decoder.ts";
import { el } from "../ui/dom.ts";
import type { Scope } from "../ui/scope.ts";
import { words } from "../words/words.ts";
import { fit, pixelAt } from "./geometry.ts";

const LONGEST_VIBRATION_MS = 5000;

/** The game's picture, as large as its stage allows. */
export class Display {
  readonly canvas = el("canvas", { width: 240, height: 320, role: "img", "aria-label": words().gamePicture });
  readonly stage = el("div", { class: "stage" }, this.canvas);
  /** How many pictures have come, painted or not. */
  frames = 0;
  private readonly context = this.canvas.getContext("2d", { alpha: false });
  private unpainted?: Picture;
  private kept?: HTMLCanvasElement;
  private vibration?: ReturnType<typeof setTimeout>;

  constructor(scope: Scope) {
    const observer = new ResizeObserver(() => this.resize());
    observer.observe(this.stage);
    scope.defer(() => observer.disconnect());
  }

  show(picture: Picture): void {
    this.frames++;
    if (!this.unpainted) requestAnimationFrame(() => this.paint());
    this.unpainted = picture;
  }

  pixelAt(event: PointerEvent): Point {
    return pixelAt(event.clientX, event.clientY, this.canvas.getBoundingClientRect(), this.canvas);
  }

  /** An iPhone does not let a page vibrate, so the picture shakes. */
  vibrate(ms: number): void {
    const duration = Math.min(ms, LONGEST_VIBRATION_MS);
    if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(duration);
    clearTimeout(this.vibration);
    this.canvas.classList.toggle("vibrating", duration > 0);
    this.vibration = setTimeout(() => this.canvas.classList.remove("vibrating"), duration);
  }

  /** The picture for a screenshot. */
  get still(): HTMLCanvasElement {
    return this.kept ?? this.canvas;
  }

  /** Call it before a pause, since some games blank their screen for that. */
  keepStill(): void {
    this.paint();
    if (this.frames === 0) return;
    this.kept = el("canvas", { width: this.canvas.width, height: this.canvas.height });
    this.kept.getContext("2d")?.drawImage(this.canvas, 0, 0);
  }

  private paint(): void {
    if (!this.unpainted) return;
    const { width, height, rgba } = this.unpainted;
    this.unpainted = undefined;
    if (width !== this.canvas.width || height !== this.canvas.height) {
      Object.assign(this.canvas, { width, height });
      this.resize();
    }
    this.context?.putImageData(new ImageData(rgba, width, height), 0, 0);
  }

  private resize(): void {
    const { width, height } = fit(this.canvas, this.stage.getBoundingClientRect(), devicePixelRatio);
    this.stage.style.setProperty("--picture-width", `${width}px`);
    this.stage.style.setProperty("--picture-height", `${height}px`);
    // Shrinking without smoothing would drop whole rows of text.
    this.canvas.classList.toggle("shrunk", width * devicePixelRatio < this.canvas.width);
  }
}
