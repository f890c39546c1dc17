// The player's model: the parameters from Animation.build_figure, with the user's changes.

const NUMERIC_PADDING = "by number";
// Each slider sets its `fields` on its `axes`, or by default on both axes.
const SLIDERS = {
  height: { min: 1, max: 12, fields: ["inputSize"], axes: ["rows"] },
  width: { min: 1, max: 12, fields: ["inputSize"], axes: ["columns"] },
  kernel: { min: 1, max: 7, fields: ["kernelSize"] },
  stride: { min: 1, max: 5, fields: ["stride"] },
  padding: { min: 0, max: 4, fields: ["padBefore", "padAfter"] },
  dilation: { min: 1, max: 4, fields: ["dilation"] },
  "output padding": { min: 0, fields: ["outputPadding"], transposedOnly: true },
};

// Output padding is less than the stride or the dilation, as in PyTorch.
const getMaxOutputPadding = (axis) => Math.max(axis.stride, axis.dilation) - 1;

class Settings {
  constructor(json) {
    const { image, kernel, rows, columns, border, paddingName, transposed } = JSON.parse(json);
    Object.assign(this, { rows, columns, border, transposed, paddingName: paddingName ?? NUMERIC_PADDING });
    // These keep the values that a slider crops from `image` and `kernel`, so that moving it back restores them.
    [this.storedPixels, this.storedWeights] = [image, kernel].map((grid) => grid.map((row) => row.map(Number)));
    this.presetName = findPresetName(this.storedWeights);
    this.updateDerivedFields();
  }

  updateDerivedFields() {
    const { rows, columns, paddingName } = this, preset = PRESETS[this.presetName], notes = new Set();
    const isNamedPadding = paddingName !== NUMERIC_PADDING && !this.transposed;
    for (const axis of [rows, columns]) {
      if (isNamedPadding) Object.assign(axis, resolveNamedPadding(paddingName, axis));
      axis.outputPadding = Math.min(axis.outputPadding, getMaxOutputPadding(axis));
    }
    this.image = buildGrid(rows.inputSize, columns.inputSize, (y, x) => {
      const pixel = this.storedPixels[y]?.[x];
      if (pixel === undefined) notes.add("The image's new pixels are placeholders.");
      return pixel ?? ((3 * y + x) % 9) + 1;
    });
    this.kernel = buildGrid(rows.kernelSize, columns.kernelSize, (y, x) => {
      const weight = preset?.(y, x, rows.kernelSize, columns.kernelSize) ?? this.storedWeights[y]?.[x];
      if (weight === undefined) notes.add("The kernel's new weights are 0.");
      return (weight ?? 0) + 0;
    });
    this.notes = [...notes];
  }

  setPixel(y, x, value) {
    (this.storedPixels[y] ??= [])[x] = value;
  }

  setWeight(y, x, value) {
    [this.storedWeights, this.presetName] = [this.kernel, "custom"];
    this.storedWeights[y][x] = value;
  }

  setSlider({ fields, axes = ["rows", "columns"] }, value) {
    for (const axis of axes) for (const field of fields) this[axis][field] = value;
    if (fields.includes("padBefore")) this.paddingName = NUMERIC_PADDING;
  }

  // Returns [value], or [min, max] if the slider's fields differ.
  getSliderRange({ fields, axes = ["rows", "columns"] }) {
    const values = axes.flatMap((axis) => fields.map((field) => this[axis][field]));
    return [...new Set([Math.min(...values), Math.max(...values)])];
  }
}
