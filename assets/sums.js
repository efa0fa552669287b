// Values that follow two handles: one look-up for each, added and spelt as views/sums.py asks.

const numberFormats = new Map();

function withDigits(value, digits) {
  if (!numberFormats.has(digits)) {
    const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" };
    numberFormats.set(digits, new Intl.NumberFormat("en-US", options));
  }
  return numberFormats.get(digits).format(value);
}

const SPELLINGS = {
  amount: (value, { digits, tiny }) => (value > 0 && value <= 0.5 * 10 ** -digits ? tiny : withDigits(value, digits)),
  beyond: (value, { limit, text }) => (value > limit * (1 + 1e-9) ? text : ""),
  money(value, { sign }) {
    if (value > 0 && value < 0.01) return sign + withDigits(value, Math.min(-Math.floor(Math.log10(value)), 20));
    return sign + withDigits(value, value >= 1000 || (!sign && Number.isInteger(value)) ? 0 : 2);
  },
};

export function summed(live, { sums, sliders: [upper, lower] }) {
  const { low, high, step } = sums[live.sum];
  // Without the digits that are only the columns' rounding, so that nothing is exactly 0.
  const steps = Math.max(0, Math.round((low[lower.index] + high[upper.index]) / step));
  const value = Number((steps * step * live.times).toPrecision(12));
  return live.spell ? SPELLINGS[live.spell](value, live) : value;
}
