// Turbo: a key that is held is pressed again and again.

import type { Input, Key } from "../gen/play.ts";

/** How long each press lasts, and each gap. A phone's game reads its keys as seldom as every 100 ms, and must see both. */
export const TURBO_STEP_MS = { phone: 110, console: 50 };

/** Stands between the held keys and the game. */
export class Turbo {
  private readonly running = new Map<Key, { down: boolean; timer: ReturnType<typeof setInterval> }>();

  constructor(
    private readonly send: (input: Input) => void,
    /** Gives a key's step in milliseconds, or nothing if it has no turbo. */
    private readonly stepOf: (key: Key) => number | undefined,
  ) {}

  input(input: Input): void {
    if (input.key_up) {
      this.release(input.key_up);
      return;
    }
    this.send(input);
    if (input.key_down) this.repeat(input.key_down);
  }

  private repeat(key: Key): void {
    const step = this.stepOf(key);
    if (!step) return;
    const flip = () => {
      run.down = !run.down;
      this.send(run.down ? { key_down: key } : { key_up: key });
    };
    const run = { down: true, timer: setInterval(flip, step) };
    this.running.set(key, run);
  }

  private release(key: Key): void {
    const run = this.running.get(key);
    this.running.delete(key);
    clearInterval(run?.timer);
    if (!run || run.down) this.send({ key_up: key });
  }
}
