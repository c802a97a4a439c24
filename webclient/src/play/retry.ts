// When to ask for a seat again.

const FIRST_RETRY_MS = 250;
// Well within the 10 s for which a position in the queue is kept.
const LONGEST_RETRY_MS = 5000;
/** How long the server holds a dropped game. */
const HOLD_MS = 5 * 60_000;
const SHORTEST_QUEUE_POLL_MS = 500;

/** Spaces out the tries that follow a failure. */
export class BackOff {
  private failures = 0;
  private since = 0;

  reset(): void {
    this.failures = 0;
  }

  /** How long the tries have been failing. */
  get elapsed(): number {
    return this.failures > 0 ? Date.now() - this.since : 0;
  }

  /** Counts a failure. Gives the wait before the next try, or nothing once no seat can still be held. */
  next(): number | undefined {
    if (this.failures === 0) this.since = Date.now();
    if (this.elapsed > HOLD_MS) return undefined;
    return spread(Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS));
  }
}

/** The wait after "no seat". A server that gives a position has done the waiting, by holding the request. */
export function queueDelay(position: number | undefined, requestMs: number): number {
  return position ? Math.max(0, SHORTEST_QUEUE_POLL_MS - requestMs) : spread(LONGEST_RETRY_MS);
}

/** Keeps the players of a restarted server from all returning at once. */
function spread(ms: number): number {
  return ms * (1 - Math.random() / 2);
}
