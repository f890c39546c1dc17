// Formatting of numbers, sums and size formulas, in the same wording as captions.py, and parsing of typed numbers.

const MAX_TERM_COUNT = 49;

// Returns `x` if it has at most 4 decimals, as an output does; otherwise its 4 significant digits.
const roundForDisplay = (x) => (Number(x.toFixed(4)) === x ? x : Number(x.toPrecision(4)));
const formatNumber = (x) => String(roundForDisplay(x)).replace("-", "−");
const formatFactor = (x) => (x < 0 ? `(${formatNumber(x)})` : formatNumber(x));
// A number that would round to 0 at `decimals` keeps one significant digit.
const formatCompact = (x, decimals) =>
  formatNumber(decimals >= 4 ? x : Number(x.toFixed(decimals)) || Number(x.toPrecision(1)));

function formatSum(terms) {
  const total = computeRoundedSum(terms);
  if (terms.length > MAX_TERM_COUNT) return `${terms.length} products add up to ${formatNumber(total)}`;
  const displayed = terms.map((term) => ({ pixel: roundForDisplay(term.pixel), weight: roundForDisplay(term.weight) }));
  const relation = Object.is(computeRoundedSum(displayed), total) ? "=" : "≈";
  const products = terms.map(({ pixel, weight }) => `${formatFactor(pixel)}×${formatFactor(weight)}`);
  return `${products.join(" + ")} ${relation}\u00a0${formatNumber(total)}`;
}

function formatSizeFormula(axis, transposed) {
  const { inputSize, kernelSize, stride, padBefore, padAfter } = axis, span = getEffectiveSize(axis);
  const prefix = span > kernelSize ? `span (${kernelSize} − 1)×${axis.dilation} + 1 = ${span}; ` : "";
  const pads = padBefore === padAfter ? [`2×${padBefore}`] : [padBefore, padAfter];
  if (transposed) {
    const fullSize = `(${inputSize} − 1)×${stride} + ${span}`;
    return `${prefix}${fullSize} − ${pads.join(" − ")} + ${axis.outputPadding} = ${getTransposedOutputSize(axis)}`;
  }
  const formula = `${prefix}(${inputSize} + ${pads.join(" + ")} − ${span}) // ${stride} + 1 = ${getOutputSize(axis)}`;
  return getRemainder(axis) ? `${formula}, and ${getRemainder(axis)} left over` : formula;
}

// Parses text such as "-2", "0,5" or "1/9". Returns NaN if `text` is not a finite number.
function parseNumber(text) {
  const parts = text.replaceAll(",", ".").replaceAll("−", "-").split("/");
  const [numerator, denominator = 1] = parts.map((part) => (part.trim() ? Number(part) : NaN));
  return parts.length < 3 && Number.isFinite(numerator / denominator) ? numerator / denominator : NaN;
}
