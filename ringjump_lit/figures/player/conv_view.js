// The view of a convolution: each step moves the window over the padded image, and computes one output.

const MAX_DROPPED_OFFSET = 4; // A dropped window is drawn at most this many cells beyond the padded image.

class ConvView {
  legend = { window: "window", "padding (ring)": "padding", "never read": "unused", "dropped window": "dropped" };
  emptyMessage = "The kernel does not fit. Add padding, or make the image larger.";

  constructor(settings, player) {
    const { rows, columns } = settings, isValid = getOutputSize(rows) > 0 && getOutputSize(columns) > 0;
    Object.assign(this, { settings, player });
    const padded = buildGrid(getPaddedSize(rows), getPaddedSize(columns), (y, x) => getPaddedPixel(settings, y, x));
    const setPixel = (y, x, value) => settings.setPixel(y - rows.padBefore, x - columns.padBefore, value);
    this.imageGrid = new NumberGrid("image", padded, {
      onPoint: (y, x) => this.highlightWindows(...this.findCopies(y, x)),
      onLeave: () => this.highlightWindows([], []),
      onEdit: player.createEditHandler(() => player.view.imageGrid, setPixel),
      isReadOnly: (y, x) => this.isPadding(y, x),
    });
    const computeOutput = (y, x) => computeRoundedSum(getWindowTerms(settings, y, x));
    const output = buildGrid(isValid ? getOutputSize(rows) : 0, getOutputSize(columns), computeOutput);
    this.outputGrid = new NumberGrid("output", output, {
      onPoint: (y, x) => player.selectStep(y * getOutputSize(columns) + x),
    });
    this.stepCount = this.outputGrid.allValues.length;
    this.imageGrid.toggleClass("padding", (y, x) => this.isPadding(y, x));
    this.imageGrid.toggleClass("unused", (y, x) => !this.findWindows(...this.findCopies(y, x)).length);
    this.addOutlines();
  }

  isPadding(y, x) {
    return !isInside(this.settings.rows, y) || !isInside(this.settings.columns, x);
  }

  addOutlines() {
    const { settings: { rows, columns }, imageGrid } = this;
    [this.window, this.relatedWindows] = [createElement("div", "window"), createElement("div", "outlines")];
    [this.droppedBelow, this.droppedRight] = [rows, columns].map((axis) => {
      if (!this.stepCount || !getRemainder(axis)) return null;
      const start = getOutputSize(axis) * axis.stride, maxStart = getPaddedSize(axis) + MAX_DROPPED_OFFSET;
      const element = createElement("div", "dropped", start > maxStart ? "…" : "");
      return { element, start: Math.min(start, maxStart) };
    });
    const windows = this.stepCount ? [this.window, this.droppedBelow?.element, this.droppedRight?.element] : [];
    imageGrid.body.append(createBoundary(rows, columns), ...windows.filter(Boolean), this.relatedWindows);
    if (this.droppedBelow) imageGrid.rowCount = this.droppedBelow.start + getEffectiveSize(rows);
    if (this.droppedRight) imageGrid.columnCount = this.droppedRight.start + getEffectiveSize(columns);
  }

  formatAllSums() {
    const { outputGrid, settings } = this;
    return outputGrid.values.flatMap((row, y) => row.map((_, x) => formatSum(getWindowTerms(settings, y, x))));
  }

  // Returns the row indices and the column indices of the padded pixel (y, x) and of its copies in the padding.
  findCopies(y, x) {
    const { rows, columns, border } = this.settings;
    return this.isPadding(y, x) ? [[y], [x]] : [findCopyIndices(rows, border, y), findCopyIndices(columns, border, x)];
  }

  // Returns the {y, x} of each output whose window reads a pixel in the rows `ys` and the columns `xs`.
  findWindows(ys, xs) {
    const outputXs = findReadingWindows(this.settings.columns, xs);
    return findReadingWindows(this.settings.rows, ys).flatMap((y) => outputXs.map((x) => ({ y, x })));
  }

  highlightWindows(ys, xs) {
    const { settings } = this, windows = this.findWindows(ys, xs);
    const createOutline = ({ y, x }) =>
      setWindowArea(createElement("div", "highlight"), settings, y * settings.rows.stride, x * settings.columns.stride);
    this.relatedWindows.replaceChildren(...windows.map(createOutline));
    this.outputGrid.toggleClass("related", (y, x) => windows.some((output) => output.y === y && output.x === x));
    this.imageGrid.toggleClass("hovered", (y, x) => ys.includes(y) && xs.includes(x));
    const subject = ["No window reads", "1 window reads"][windows.length] ?? `${windows.length} windows read`;
    const suffix = ys.length * xs.length > 1 ? " or a copy of it" : "";
    this.player.showNote(ys.length ? `${subject} this pixel${suffix}.` : undefined);
  }

  // Returns the sum to display. If `isPartial`, the outputs after `step` are hidden.
  showStep(step, isPartial) {
    const { settings, droppedBelow, droppedRight } = this, { rows, columns } = settings, width = getOutputSize(columns);
    const [outputY, outputX] = [Math.floor(step / width), step % width];
    const [top, left] = [outputY * rows.stride, outputX * columns.stride];
    setWindowArea(this.window, settings, top, left);
    if (droppedBelow) setWindowArea(droppedBelow.element, settings, droppedBelow.start, left);
    if (droppedRight) setWindowArea(droppedRight.element, settings, top, droppedRight.start);
    this.imageGrid.toggleClass("active", (y, x) => hasTapAt(rows, outputY, y) && hasTapAt(columns, outputX, x));
    this.outputGrid.toggleClass("active", (y, x) => y === outputY && x === outputX);
    this.outputGrid.toggleClass("pending", (y, x) => isPartial && y * width + x > step);
    return formatSum(getWindowTerms(settings, outputY, outputX));
  }
}
