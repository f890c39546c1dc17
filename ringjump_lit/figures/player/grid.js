// A titled grid of numbers, with pointer and arrow-key navigation and an inline editor.

const ARROW_OFFSETS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function setGridArea(element, y, x, height = 1, width = 1) {
  element.style.gridArea = `${y + 1} / ${x + 1} / span ${height} / span ${width}`;
  return element;
}

const setWindowArea = (element, { rows, columns }, top, left) =>
  setGridArea(element, top, left, getEffectiveSize(rows), getEffectiveSize(columns));
const createBoundary = (rows, columns) =>
  setGridArea(createElement("div", "boundary"), rows.padBefore, columns.padBefore, rows.inputSize, columns.inputSize);

class NumberGrid {
  // `handlers` may have onPoint(y, x), onLeave(), onEdit(y, x, value, shouldRefocus) and isReadOnly(y, x).
  constructor(name, values, handlers) {
    // `allValues` has every value that the grid may display, and sets its cell width and its shading.
    Object.assign(this, { name, values, handlers, allValues: values.flat() });
    [this.rowCount, this.columnCount] = [values.length, values[0]?.length ?? 0];
    this.cells = buildGrid(this.rowCount, this.columnCount, (y, x) => this.createCell(y, x));
    this.body = createElement("div", `grid ${name}`, ...this.cells.flat());
    this.body.onpointerleave = (event) => event.pointerType === "mouse" && handlers.onLeave?.();
    this.body.addEventListener("focusout", () => handlers.onLeave?.());
    this.element = createElement("div", "panel", createElement("div", "title", name), this.body);
    if (this.rowCount) this.cells[0][0].tabIndex = 0;
  }

  createCell(y, x) {
    const cell = setGridArea(createElement("button", "cell"), y, x);
    cell.tabIndex = -1;
    cell.onpointermove = () => this.handlers.onPoint?.(y, x);
    cell.onfocus = () => {
      this.forEachCell((other) => (other.tabIndex = other === cell ? 0 : -1));
      this.handlers.onPoint?.(y, x);
    };
    // A touch screen has no hover, so the first tap points and the second edits.
    cell.onclick = (event) => {
      const isFirstTap = event.pointerType === "touch" && this.lastClickedCell !== cell;
      this.lastClickedCell = cell;
      this.handlers.onPoint?.(y, x);
      if (!isFirstTap) this.openEditor(y, x);
    };
    cell.onkeydown = (event) => {
      if (event.key in ARROW_OFFSETS) {
        const [dy, dx] = ARROW_OFFSETS[event.key];
        event.preventDefault();
        this.cells[y + dy]?.[x + dx]?.focus();
      } else if (/^[-\d.]$/.test(event.key)) this.openEditor(y, x);
    };
    return cell;
  }

  openEditor(y, x) {
    if (!this.handlers.onEdit || this.handlers.isReadOnly?.(y, x)) return;
    const initialText = String(roundForDisplay(this.values[y][x]));
    const input = setGridArea(createElement("input", "editor"), y, x);
    Object.assign(input, { value: initialText, ariaLabel: "new value" });
    const closeEditor = (shouldCommit, shouldRefocus) => {
      input.onblur = null;
      input.remove();
      if (shouldRefocus) this.cells[y][x].focus();
      if (!shouldCommit || input.value === initialText) return;
      this.handlers.onEdit(y, x, parseNumber(input.value), shouldRefocus);
    };
    input.onblur = () => closeEditor(true, false);
    input.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      closeEditor(event.key === "Enter", true);
    };
    this.body.append(input);
    input.focus();
    input.select();
  }

  forEachCell(callback) {
    this.cells.forEach((row, y) => row.forEach((cell, x) => callback(cell, y, x)));
  }

  toggleClass(className, predicate) {
    this.forEachCell((cell, y, x) => cell.classList.toggle(className, predicate(y, x)));
  }

  setFormat(cellWidth, decimals, isShaded) {
    const { rowCount, columnCount } = this;
    Object.assign(this, { decimals, isShaded });
    this.body.style.gridTemplate = `repeat(${rowCount}, var(--size)) / repeat(${columnCount}, ${cellWidth}px)`;
    this.setValues(this.values);
  }

  setValues(values) {
    const maxMagnitude = Math.max(...this.allValues.filter(Number.isFinite).map(Math.abs)) || 1;
    this.values = values;
    this.forEachCell((cell, y, x) => {
      const value = values[y][x], alpha = (0.62 * Math.abs(value)) / maxMagnitude || 0;
      Object.assign(cell, { value, ariaLabel: `${this.name}, row ${y}, column ${x}: ${formatNumber(value)}` });
      cell.textContent = this.decimals === null ? "" : formatCompact(value, this.decimals);
      const color = `rgb(${value < 0 ? "204 90 167" : "0 158 115"} / ${alpha})`;
      cell.style.backgroundColor = this.isShaded && value ? color : "";
    });
  }
}
