// Selects the largest cell size, and an arrangement, with which the three grids fit the available space.

// Each arrangement lists its rows of grid indices: 0 is the image, 1 the kernel and 2 the output.
const ARRANGEMENTS = [[[0, 1, 2]], [[0], [1, 2]], [[0, 1], [2]], [[0], [1], [2]]];
const TITLE_WIDTHS_EM = [3, 3.4, 6];
// [decimals, minFontSize] in order of preference: labels lose decimals before they get too small, and last are hidden.
const LABEL_FORMATS = [[4, 12], [2, 12], [1, 11], [0, 10], [1, 8], [0, 7], [null, 0]];
const computeTotal = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

// `space` is {width, height, maxCellSize, em}, in pixels. Returns null if the font would be below `minFontSize`.
function fitLayout(grids, space, decimals, minFontSize) {
  const measureLabel = (value) => formatCompact(value, decimals).length + (value < 0 ? 0.4 : 0);
  const labelLengths = grids.map((grid) => (decimals === null ? 0 : Math.max(1, ...grid.allValues.map(measureLabel))));
  for (let cellSize = Math.floor(space.maxCellSize); cellSize > 3; cellSize--) {
    const fontSize = Math.min(0.66 * cellSize, Math.max(0.42 * cellSize, 12));
    if (fontSize < minFontSize) return null;
    const cellWidths = labelLengths.map((length) => Math.max(cellSize, Math.ceil(fontSize * (0.62 * length + 0.35))));
    const getWidth = (i) => Math.max(grids[i].columnCount * cellWidths[i], TITLE_WIDTHS_EM[i] * space.em) + space.em;
    const getHeight = (i) => grids[i].rowCount * cellSize + 2.3 * space.em;
    const arrangement = ARRANGEMENTS.find(
      (rows) =>
        rows.every((row) => computeTotal(row.map(getWidth)) <= space.width + space.em - 8) &&
        computeTotal(rows.map((row) => Math.max(...row.map(getHeight)))) <= space.height,
    );
    if (arrangement) return { cellSize, fontSize, cellWidths, decimals, arrangement };
  }
  return null;
}

function selectLayout(grids, space) {
  for (const [decimals, minFontSize] of LABEL_FORMATS) {
    const layout = fitLayout(grids, space, decimals, minFontSize);
    if (layout) return layout;
  }
  return { cellSize: 4, fontSize: 0, cellWidths: [4, 4, 4], decimals: null, arrangement: ARRANGEMENTS.at(-1) };
}
