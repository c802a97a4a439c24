import type { Input, Point } from "../gen/play.ts";

const MOVE_INTERVAL_MS = 33;

/** The one touch that a phone's screen could feel. Moves are thinned to about 30 a second. */
export class Stylus {
  private at?: Point;
  private sent?: Point;
  private rest?: ReturnType<typeof setTimeout>;

  constructor(private readonly send: (input: Input) => void) {}

  /** Gives false, and does nothing, if another finger is already down. */
  down(point: Point): boolean {
    if (this.at) return false;
    this.at = this.sent = point;
    this.send({ touch_down: point });
    return true;
  }

  move(point: Point): void {
    if (!this.at) return;
    this.at = point;
    if (this.rest === undefined) this.sendMove();
  }

  up(): void {
    if (!this.at) return;
    clearTimeout(this.rest);
    this.send({ touch_up: this.at });
    this.at = this.rest = undefined;
  }

  private sendMove(): void {
    this.rest = undefined;
    if (this.at?.x === this.sent?.x && this.at?.y === this.sent?.y) return;
    this.sent = this.at;
    this.send({ touch_move: this.at });
    this.rest = setTimeout(() => this.sendMove(), MOVE_INTERVAL_MS);
  }
}
