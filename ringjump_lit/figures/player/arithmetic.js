// conv2d in the browser. An axis has the keys that _serialize_axis in animation.py writes.
// An `index` counts from the start of the padding.

const buildRange = (count) => [...Array(Math.max(count, 0)).keys()];
const buildGrid = (height, width, getValue) =>
  buildRange(height).map((y) => buildRange(width).map((x) => getValue(y, x)));

const getPaddedSize = (axis) => axis.padBefore + axis.inputSize + axis.padAfter;
const getEffectiveSize = (axis) => (axis.kernelSize - 1) * axis.dilation + 1;
const getOutputSize = (axis) => Math.floor((getPaddedSize(axis) - getEffectiveSize(axis)) / axis.stride) + 1;
const getRemainder = (axis) => (getPaddedSize(axis) - getEffectiveSize(axis)) % axis.stride;
const getTapIndex = (axis, windowIndex, tap) => windowIndex * axis.stride + tap * axis.dilation;
const isInside = (axis, index) => index >= axis.padBefore && index < axis.padBefore + axis.inputSize;

function hasTapAt(axis, windowIndex, index) {
  const offset = index - windowIndex * axis.stride;
  return offset >= 0 && offset < getEffectiveSize(axis) && offset % axis.dilation === 0;
}

const findReadingWindows = (axis, indices) =>
  buildRange(getOutputSize(axis)).filter((windowIndex) => indices.some((index) => hasTapAt(axis, windowIndex, index)));

function resolveNamedPadding(name, axis) {
  const { inputSize, stride } = axis, fullPadding = getEffectiveSize(axis) - 1;
  const samePadding = Math.max((Math.ceil(inputSize / stride) - 1) * stride + fullPadding + 1 - inputSize, 0);
  const total = { valid: 0, full: 2 * fullPadding, same: samePadding }[name];
  return { padBefore: Math.floor(total / 2), padAfter: Math.ceil(total / 2) };
}

const wrapIndex = (index, period) => ((index % period) + period) % period;

function reflectIndex(index, size, edgeRepeatCount) {
  const period = Math.max(2 * (size - 1 + edgeRepeatCount), 1);
  return Math.min(wrapIndex(index, period), period - edgeRepeatCount - wrapIndex(index, period));
}

// Each border maps an unpadded index to the input index of its value, as in numpy.pad. Zeros stay out of range.
const BORDERS = {
  zeros: (index) => index,
  edge: (index, size) => Math.min(Math.max(index, 0), size - 1),
  reflect: (index, size) => reflectIndex(index, size, 0),
  symmetric: (index, size) => reflectIndex(index, size, 1),
  wrap: wrapIndex,
};
const mapBorderIndex = (axis, border, index) => BORDERS[border](index - axis.padBefore, axis.inputSize);
const findCopyIndices = (axis, border, index) =>
  buildRange(getPaddedSize(axis)).filter((other) => mapBorderIndex(axis, border, other) === index - axis.padBefore);
const getPaddedPixel = ({ image, rows, columns, border }, y, x) =>
  image[mapBorderIndex(rows, border, y)]?.[mapBorderIndex(columns, border, x)] ?? 0;

// Returns the {pixel, weight} terms of the output (y, x), in the kernel's row-major order.
function getWindowTerms(settings, y, x) {
  const { kernel, rows, columns } = settings;
  const getPixel = (i, j) => getPaddedPixel(settings, getTapIndex(rows, y, i), getTapIndex(columns, x, j));
  return kernel.flatMap((row, i) => row.map((weight, j) => ({ pixel: getPixel(i, j), weight })));
}

function computeRoundedSum(terms) {
  const total = terms.reduce((sum, { pixel, weight }) => sum + pixel * weight, 0);
  // Python rounds an exact tie, which at 4 decimals is an odd multiple of 1/32, to even.
  const isTie = Math.abs(total * 32) % 2 === 1;
  return (isTie ? (2 * Math.round(total * 5000)) / 10000 : Number(total.toFixed(4))) + 0;
}

function getTransposedOutputSize(axis) {
  const fullSize = (axis.inputSize - 1) * axis.stride + getEffectiveSize(axis);
  return fullSize - axis.padBefore - axis.padAfter + axis.outputPadding;
}
