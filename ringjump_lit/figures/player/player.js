// Replaces each figure's still image with an interactive player.

class Player {
  constructor(host) {
    this.host = host;
    this.controls = new Controls(this);
    const sections = ["panels", "sum", "formulas", "legend", "note"].map((name) => createElement("div", name));
    [this.panels, this.sum, this.formulas, this.legend, this.note] = sections;
    this.element = createElement("div", "player", this.controls.parameters, this.controls.transport, ...sections);
    Object.assign(this.element, { role: "group", ariaLabel: "A convolution, with controls" });
    this.sum.role = "status";
    host.attachShadow({ mode: "open" }).append(createElement("style", "", STYLESHEET), this.element);
    host.dataset.lmSuppressShortcuts = "true"; // Stops JupyterLab from handling arrow keys and digits.
    this.element.addEventListener("keydown", (event) => this.forwardNotebookShortcut(event), true);
    this.resetSettings();
    const handleResize = () =>
      requestAnimationFrame(() => JSON.stringify(this.measureSpace()) !== this.layoutKey && this.updateLayout());
    new ResizeObserver(handleResize).observe(host);
    addEventListener("resize", handleResize);
  }

  // Enter with a modifier key is a notebook shortcut, whichever control has the focus.
  forwardNotebookShortcut(event) {
    const { key, code, keyCode, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (key !== "Enter" || !(shiftKey || ctrlKey || metaKey || altKey)) return;
    event.preventDefault();
    event.stopPropagation();
    const notebookCell = this.host.closest(".jp-Cell") ?? this.host.parentElement;
    const options = { key, code, keyCode, shiftKey, ctrlKey, metaKey, altKey, bubbles: true };
    notebookCell.focus({ preventScroll: true });
    notebookCell.dispatchEvent(new KeyboardEvent("keydown", options));
  }

  setPlaying(isPlaying) {
    const lastStep = this.view.stepCount - 1;
    clearInterval(this.timer);
    if (isPlaying) this.showStep(this.step === lastStep ? 0 : this.step, true);
    const advanceStep = () => {
      this.showStep(Math.min(this.step + 1, lastStep), true);
      if (this.step >= lastStep || !this.host.isConnected) this.setPlaying(false);
    };
    this.timer = isPlaying ? setInterval(advanceStep, Math.max(Math.min(800, 30000 / lastStep), 150)) : null;
    this.controls.playButton.textContent = isPlaying ? "Pause" : "Play";
    this.sum.ariaLive = isPlaying ? "off" : "polite";
  }

  resetSettings() {
    this.settings = new Settings(this.host.dataset.ringjump);
    this.controls.shading.checked = false;
    this.changeSettings(() => {});
  }

  // An edit rebuilds the grids, so `getGrid` returns the current one.
  createEditHandler(getGrid, setValue) {
    return (y, x, value, shouldRefocus) => {
      if (Number.isNaN(value)) return this.showNote("That is not a number. Type one such as 7, -0.5 or 1/9.");
      this.changeSettings(() => setValue(y, x, value), this.step);
      if (shouldRefocus) getGrid().cells[y][x].focus({ preventScroll: true });
    };
  }

  // Calls `applyChange` on the settings, rebuilds the view, and displays `step`.
  changeSettings(applyChange, step = 0) {
    const { settings } = this;
    applyChange(settings);
    settings.updateDerivedFields();
    this.controls.updaters.forEach((updateControl) => updateControl(settings));
    this.element.classList.toggle("transposed", settings.transposed);
    this.view = settings.transposed ? new TransposedView(settings, this) : new ConvView(settings, this);
    const onEdit = this.createEditHandler(() => this.kernelGrid, (y, x, value) => settings.setWeight(y, x, value));
    this.kernelGrid = new NumberGrid("kernel", settings.kernel, { onEdit });
    this.kernelGrid.toggleClass("active", () => true);
    const createFormula = (name) =>
      createElement("span", "", `Output ${name}: ${formatSizeFormula(settings[name], settings.transposed)}`);
    this.formulas.replaceChildren(...(this.view.stepCount ? ["rows", "columns"].map(createFormula) : []));
    const createLegendEntry = ([label, className]) => createElement("span", "", createElement("i", className), label);
    this.legend.replaceChildren(...Object.entries(this.view.legend).map(createLegendEntry));
    [this.step, this.isPartial] = [step, false];
    this.setPlaying(false);
    this.updateLayout();
  }

  // Returns the width and the height that are available to the player, in pixels.
  measureSpace() {
    const hostTop = this.host.getBoundingClientRect().top + scrollY;
    const isStandalone = this.host.parentElement === document.body;
    // An iframe may grow to fit its contents, so its height is not a limit.
    const height = isStandalone ? innerHeight - hostTop - 10 : window === top ? innerHeight - 170 : 640;
    return { width: this.host.clientWidth || 700, height: Math.max(Math.round(height), 480), isStandalone };
  }

  updateLayout() {
    const space = this.measureSpace(), { width, height, isStandalone } = space, { panels, sum, view } = this;
    const em = Math.round(Math.max(Math.min(width / 70, height / 38, isStandalone ? 26 : 16), 14));
    this.layoutKey = JSON.stringify(space);
    this.element.style.fontSize = `${em}px`;
    // Reserve the height of the longest sum, so that the layout does not shift between steps.
    const sums = view.stepCount ? view.formatAllSums() : [view.emptyMessage];
    sum.style.minHeight = "";
    sum.textContent = sums.reduce((longest, text) => (text.length > longest.length ? text : longest));
    sum.style.minHeight = `${sum.offsetHeight}px`;
    // On a small screen the formulas and the legend may be below the viewport, but the sum may not.
    const { bottom } = (width < 600 ? sum : this.note).getBoundingClientRect();
    const otherHeight = bottom - this.element.getBoundingClientRect().top - panels.offsetHeight;
    const grids = [view.imageGrid, this.kernelGrid, view.outputGrid];
    const maxCellSize = (isStandalone ? 7 : 3.2) * em;
    const gridSpace = { width, height: Math.max(height - otherHeight, 160), maxCellSize, em };
    const { cellSize, fontSize, cellWidths, decimals, arrangement } = selectLayout(grids, gridSpace);
    panels.style.cssText = `--size: ${cellSize}px; --font: ${fontSize}px; --line: ${Math.max(cellSize / 14, 2)}px`;
    if (!panels.contains(view.imageGrid.element) || arrangement !== this.arrangement) {
      const createRow = (row) => createElement("div", "row", ...row.map((i) => grids[i].element));
      panels.replaceChildren(...arrangement.map(createRow));
    }
    this.arrangement = arrangement;
    const isShaded = this.controls.shading.checked || decimals === null;
    grids.forEach((grid, i) => grid.setFormat(cellWidths[i], decimals, isShaded));
    const isTruncated = (value) => decimals === null || formatCompact(value, decimals) !== formatNumber(value);
    const hasTruncation = grids.some((grid) => grid.allValues.some(isTruncated));
    this.notes = [...this.settings.notes, ...(hasTruncation ? ["The grids omit some digits; the sum has them."] : [])];
    this.showStep(this.step, this.isPartial);
    this.showNote();
  }

  showNote(text = this.notes.join(" ") || "Click a pixel or a weight to change it.") {
    this.note.textContent = text;
  }

  selectStep(step, isPartial = false) {
    this.setPlaying(false);
    this.showStep(step, isPartial);
  }

  // If `isPartial`, the output shows only what the steps up to `step` have computed.
  showStep(step, isPartial) {
    const { view } = this;
    if (view.stepCount) [this.step, this.isPartial] = [wrapIndex(step, view.stepCount), isPartial];
    this.sum.textContent = view.stepCount ? view.showStep(this.step, isPartial) : view.emptyMessage;
  }
}

for (const host of document.querySelectorAll("[data-ringjump]")) {
  if (!host.shadowRoot) new Player(host);
}
