// The view of a transposed convolution: each step scatter-adds one input pixel times the kernel into the output.
// The cropped part is drawn too, so output indices count from its corner.

// Returns the output of `axis` as an input whose padding is the cropped part, which output padding reduces.
function buildUncroppedAxis(axis) {
  const padAfter = Math.max(axis.padAfter - axis.outputPadding, 0);
  return { ...axis, inputSize: getTransposedOutputSize(axis), padAfter };
}

// Returns the {inputIndex, tap} pairs whose products are added at `outputIndex`, in Python's order of summation.
const findContributions = (axis, outputIndex) =>
  buildRange(axis.kernelSize)
    .map((tap) => ({ inputIndex: (outputIndex - tap * axis.dilation) / axis.stride, tap }))
    .filter(({ inputIndex }) => Number.isInteger(inputIndex) && inputIndex >= 0 && inputIndex < axis.inputSize);

class TransposedView {
  legend = { "pixel × kernel": "window", "sum shown": "highlight", cropped: "padding", "no products": "unused" };
  emptyMessage = "The padding crops all of the output. Reduce it, or make the image larger.";

  constructor(settings, player) {
    const { image, kernel, rows, columns } = settings, uncroppedAxes = [rows, columns].map(buildUncroppedAxis);
    const isValid = uncroppedAxes.every((axis) => axis.inputSize > 0);
    const [height, width] = isValid ? uncroppedAxes.map(getPaddedSize) : [0, 0];
    Object.assign(this, { settings, player, stepCount: isValid ? rows.inputSize * columns.inputSize : 0 });
    this.isKept = (y, x) => isInside(uncroppedAxes[0], y) && isInside(uncroppedAxes[1], x);
    // The {step, pixel, weight} terms of each output.
    this.terms = buildGrid(height, width, (y, x) =>
      findContributions(rows, y).flatMap(({ inputIndex: inputY, tap: i }) =>
        findContributions(columns, x).map(({ inputIndex: inputX, tap: j }) => (
          { step: inputY * columns.inputSize + inputX, pixel: image[inputY][inputX], weight: kernel[i][j] }
        )),
      ),
    );
    this.imageGrid = new NumberGrid("image", image, {
      onPoint: (y, x) => player.selectStep(y * columns.inputSize + x),
      onEdit: player.createEditHandler(() => player.view.imageGrid, (y, x, value) => settings.setPixel(y, x, value)),
    });
    this.outputGrid = new NumberGrid("output", this.computePartialSums(Infinity), {
      onPoint: (y, x) => this.highlightOutput(y, x),
      onLeave: () => {
        this.imageGrid.toggleClass("related", () => false);
        player.showNote();
      },
    });
    this.outputGrid.toggleClass("padding", (y, x) => !this.isKept(y, x));
    this.outputGrid.toggleClass("unused", (y, x) => !this.terms[y][x].length);
    [this.window, this.sumMarker] = [createElement("div", "window"), createElement("div", "highlight")];
    if (isValid) this.outputGrid.body.append(createBoundary(...uncroppedAxes), this.window, this.sumMarker);
    // A partial sum may have more digits than the final one, so the cell width must account for it.
    const computeHistory = (y, x) => this.terms[y][x].map(({ step }) => computeRoundedSum(this.getTerms(y, x, step)));
    this.outputGrid.allValues.push(...new Set(buildGrid(height, width, computeHistory).flat(2)));
  }

  getTerms(y, x, lastStep) {
    return this.terms[y][x].filter(({ step }) => step <= lastStep);
  }

  computePartialSums(lastStep) {
    return this.terms.map((row, y) => row.map((_, x) => computeRoundedSum(this.getTerms(y, x, lastStep))));
  }

  formatPartialSum(y, x, lastStep) {
    const terms = this.getTerms(y, x, lastStep), isPartial = terms.length < this.terms[y][x].length;
    if (!terms.length) return isPartial ? "No products yet: 0" : "No products: 0";
    return isPartial ? `So far: ${formatSum(terms)}` : formatSum(terms);
  }

  formatAllSums() {
    return this.terms.flatMap((row, y) => row.map((_, x) => `So far: ${this.formatPartialSum(y, x, Infinity)}`));
  }

  // Displays the sum of the output (y, x), and highlights the input pixels that contribute to it.
  highlightOutput(y, x) {
    const steps = this.terms[y][x].map(({ step }) => step), width = this.settings.columns.inputSize;
    this.imageGrid.toggleClass("related", (inputY, inputX) => steps.includes(inputY * width + inputX));
    setGridArea(this.sumMarker, y, x);
    this.player.sum.textContent = this.formatPartialSum(y, x, this.lastStep);
    const subject = ["No product is", "1 product is"][steps.length] ?? `${steps.length} products are`;
    this.player.showNote(`${subject} added to this output${this.isKept(y, x) ? "" : ", which is cropped"}.`);
  }

  // Returns the sum of the window's output with the most terms. If `isPartial`, later steps are not added.
  showStep(step, isPartial) {
    const { settings, outputGrid } = this, { rows, columns } = settings;
    const [inputY, inputX] = [Math.floor(step / columns.inputSize), step % columns.inputSize];
    this.lastStep = isPartial && step < this.stepCount - 1 ? step : Infinity;
    const countTerms = (y, x) => this.getTerms(y, x, this.lastStep).length;
    setWindowArea(this.window, settings, inputY * rows.stride, inputX * columns.stride);
    this.imageGrid.toggleClass("active", (y, x) => y === inputY && x === inputX);
    outputGrid.setValues(this.computePartialSums(this.lastStep));
    outputGrid.toggleClass("active", (y, x) => hasTapAt(rows, inputY, y) && hasTapAt(columns, inputX, x));
    outputGrid.toggleClass("blank", (y, x) => !countTerms(y, x) && (this.lastStep < Infinity || !this.isKept(y, x)));
    const getOutputIndex = (i, j) => ({ y: getTapIndex(rows, inputY, i), x: getTapIndex(columns, inputX, j) });
    const outputs = buildGrid(rows.kernelSize, columns.kernelSize, getOutputIndex).flat();
    const getRank = ({ y, x }) => (this.isKept(y, x) ? outputs.length : 0) + countTerms(y, x);
    const { y, x } = outputs.reduce((best, output) => (getRank(output) > getRank(best) ? output : best));
    setGridArea(this.sumMarker, y, x);
    return this.formatPartialSum(y, x, this.lastStep);
  }
}
