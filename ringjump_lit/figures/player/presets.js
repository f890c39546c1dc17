// Kernel presets. Each computes the weight at (y, x) of a height × width kernel, so it is defined for every size.

const computeBinomial = (n, k) => (k < 0 || k > n ? 0 : buildRange(k).reduce((c, i) => (c * (n - i)) / (i + 1), 1));
const getSmoothingTap = (index, size) => computeBinomial(size - 1, index);
const getDerivativeTap = (index, size) =>
  size === 1 ? 1 : getSmoothingTap(index - 1, size - 1) - getSmoothingTap(index, size - 1);
const countCentredAxes = (y, x, height, width) => (y === (height - 1) >> 1) + (x === (width - 1) >> 1);
const getLaplaceWeight = (y, x, height, width) => [0, 1, 2 - height - width][countCentredAxes(y, x, height, width)];
const getIdentityWeight = (y, x, height, width) => Number(countCentredAxes(y, x, height, width) === 2);

const PRESETS = {
  sum: () => 1,
  average: (y, x, height, width) => 1 / (height * width),
  "soft blur": (y, x, height, width) =>
    (getSmoothingTap(y, height) * getSmoothingTap(x, width)) / 2 ** (height + width - 2),
  copy: getIdentityWeight,
  sharpen: (y, x, height, width) => getIdentityWeight(y, x, height, width) - getLaplaceWeight(y, x, height, width),
  outline: getLaplaceWeight,
  "edges →": (y, x, height, width) => getSmoothingTap(y, height) * getDerivativeTap(x, width),
  "edges ↓": (y, x, height, width) => getDerivativeTap(y, height) * getSmoothingTap(x, width),
};

function findPresetName(kernel) {
  const isMatch = (name) =>
    kernel.every((row, y) => row.every((w, x) => Math.abs(w - PRESETS[name](y, x, kernel.length, row.length)) < 1e-9));
  return Object.keys(PRESETS).find(isMatch) ?? "custom";
}
