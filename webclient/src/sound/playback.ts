/** The time constant of the quickest change of level that does not click. */
export const quickFade = 0.004;

/** A decoded clip. */
export interface Playable {
  isMusic: boolean;
  /** About how much memory it takes. */
  bytes: number;
  start(cue: Cue): Playback;
}

/** Where and when a clip plays. Times are seconds on the context's clock. */
export interface Cue {
  output: AudioNode;
  /** When the clip began, or would have: it lies in the past for a listener who joins late. */
  origin: number;
  loop: boolean;
}

/** A clip being handed to Web Audio a little ahead of time. */
export interface Playback {
  /** When it falls silent by itself. */
  readonly end: number;
  /** Schedules what is due before until. Whatever was missed before from is joined midway. */
  schedule(from: number, until: number): void;
  /** Frees its sources, once its output has been faded. */
  dispose(): void;
}

export function createGain(context: BaseAudioContext, level: number): GainNode {
  const node = context.createGain();
  node.gain.value = level;
  return node;
}

/** White noise from -1 to 1, the same on every run. */
export function noiseSource(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  };
}
