// Browsers resample a buffer by linear interpolation, which makes 8 kHz sound harsh and clicks
// where two buffers meet. This is a windowed-sinc filter.

const phases = 512;
/** Source samples weighed on each side, when no treble has to be removed. */
const baseReach = 12;

export class Resampler {
  readonly reach: number;
  private readonly kernel: Float32Array;

  /** Step is the source's rate divided by the output's. */
  constructor(readonly step: number) {
    const stretch = Math.max(1, step);
    const cutoff = 0.92 / stretch;
    this.reach = Math.ceil(baseReach * stretch);
    const taps = 2 * this.reach;
    this.kernel = new Float32Array(phases * taps).map((_, i) => {
      const distance = (i % taps) + 1 - this.reach - (Math.floor(i / taps) + 0.5) / phases;
      const angle = (Math.PI * distance) / this.reach;
      const blackman = 0.42 + 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle);
      return (blackman * Math.sin(Math.PI * distance * cutoff)) / (Math.PI * distance);
    });
  }

  /** Fills output, starting at a frame counted at the output's rate. The step may be bent a little. */
  fill(
    output: Float32Array,
    firstFrame: number,
    source: Float32Array,
    loop: boolean,
    step = this.step,
  ): void {
    const { reach, kernel } = this;
    const taps = 2 * reach;
    const start = Math.floor(firstFrame * step);
    const input = new Float32Array(Math.ceil(output.length * step) + taps + 1);
    for (let i = 0; i < input.length; i++) {
      const index = start + 1 - reach + i;
      if (index >= 0 && (loop || index < source.length)) input[i] = source[index % source.length];
    }
    for (let frame = 0; frame < output.length; frame++) {
      const position = (firstFrame + frame) * step - start;
      const first = Math.floor(position);
      const weights = Math.floor((position - first) * phases) * taps;
      let sum = 0;
      for (let tap = 0; tap < taps; tap++) sum += input[first + tap] * kernel[weights + tap];
      output[frame] = sum;
    }
  }
}
