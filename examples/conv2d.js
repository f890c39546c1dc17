// A conv2d in JavaScript that implements the JSON-lines protocol of docs/checking.md.
//   ringjump check 'cmd:node examples/conv2d.js'

const readline = require("node:readline");

function conv2d(image, kernel, stride, padding) {
  const size = kernel.length;
  const getPixel = (y, x) => image[y]?.[x] ?? 0;
  const result = [];
  for (let top = -padding; top + size <= image.length + padding; top += stride) {
    const row = [];
    for (let left = -padding; left + size <= image[0].length + padding; left += stride) {
      let sum = 0;
      kernel.forEach((weights, i) =>
        weights.forEach((weight, j) => (sum += getPixel(top + i, left + j) * weight)),
      );
      row.push(roundToFourDecimals(sum));
    }
    result.push(row);
  }
  return result;
}

// toFixed rounds an exact tie away from zero; the strict tier requires round-half-even.
// At four decimals, the only exact ties are the odd multiples of 1/32.
function roundToFourDecimals(sum) {
  const isTie = Math.abs(sum * 32) % 2 === 1;
  return (isTie ? (2 * Math.round(sum * 5000)) / 10000 : Number(sum.toFixed(4))) + 0;
}

function validateArguments(image, kernel, stride, padding) {
  for (const matrix of [image, kernel]) {
    if (!matrix[0]?.length || matrix.some((row) => row.length !== matrix[0].length)) {
      throw new Error("image and kernel must be non-empty, with rows of equal length");
    }
  }
  if (!Number.isInteger(stride) || stride < 1) throw new Error(`stride is ${stride}; it must be an integer >= 1`);
  if (!Number.isInteger(padding) || padding < 0) throw new Error(`padding is ${padding}; it must be an integer >= 0`);
  if (kernel.length > Math.min(image.length, image[0].length) + 2 * padding) {
    throw new Error(`kernel size ${kernel.length} exceeds the padded image size`);
  }
}

// JSON has no NaN or infinity, so they are encoded as strings.
const decodeMatrix = (matrix) => matrix.map((row) => row.map(Number));
const encodeMatrix = (matrix) => matrix.map((row) => row.map((x) => (Number.isFinite(x) ? x : String(x))));

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { image, kernel, stride, padding } = JSON.parse(line);
  try {
    validateArguments(image, kernel, stride, padding);
    const result = conv2d(decodeMatrix(image), decodeMatrix(kernel), stride, padding);
    console.log(JSON.stringify({ result: encodeMatrix(result) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
});
