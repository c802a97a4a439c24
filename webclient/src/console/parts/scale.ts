/** The top of a chart's axis: a round number at or above the peak, whose half is whole too. */
export function axisTop(peak: number): number {
  for (let power = 1; ; power *= 10) {
    const top = [2, 4, 6, 8, 10].find((step) => step * power >= peak);
    if (top) return top * power;
  }
}
