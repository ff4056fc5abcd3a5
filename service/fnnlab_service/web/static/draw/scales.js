/** From values to positions, and where to put ticks. */

/** @typedef {((value: number) => number) & {ticks: number[], invert: (position: number) => number}} Scale */

/** @param {Iterable<number>} values */
export function extent(values, margin = 0) {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (!(high > low)) return Number.isFinite(low) ? [low - 1, low + 1] : [0, 1];
  return [low - margin * (high - low), high + margin * (high - low)];
}

/** @param {number[]} domain @param {number[]} range @returns {Scale} */
export function linear([low, high], [from, to], count = 5) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough * 0.8) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step + 1e-9) - first + 1, 20);
  return Object.assign(
    (/** @type {number} */ value) => from + ((value - low) / (high - low)) * (to - from),
    {
      ticks: Array.from({ length }, (_, index) => (first + index) * step),
      invert: (/** @type {number} */ position) =>
        low + ((position - from) / (to - from)) * (high - low),
    },
  );
}

/** @param {number[]} domain Above zero. @param {number[]} range @returns {Scale} */
export function logarithmic([low, high], range) {
  const exponents = linear([Math.log10(low), Math.log10(high)], range);
  const decades = Math.log10(high / low);
  const factors = decades > 2 ? [1] : decades > 0.6 ? [1, 2, 5] : null;
  const ticks = [];
  const step = Math.ceil(decades / 5);
  for (let power = Math.floor(Math.log10(low)); factors && 10 ** power <= high; power += step)
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  const within = ticks.filter((tick) => tick >= low && tick <= high);
  const place = (/** @type {number} */ value) => exponents(Math.log10(Math.max(value, low)));
  return Object.assign(place, {
    ticks: factors ? within : linear([low, high], range, 3).ticks,
    invert: (/** @type {number} */ position) => 10 ** exponents.invert(position),
  });
}
