// The player's sliders, menus, checkboxes and buttons.

const createInput = (tag, name, properties) => Object.assign(createElement(tag, ""), { ariaLabel: name }, properties);
const createButton = (text, onclick) => Object.assign(createElement("button", "", text), { onclick });

class Controls {
  updaters = []; // Each copies one value from the settings to its control.

  constructor(player) {
    this.player = player;
    this.shading = createInput("input", "shade by value", { type: "checkbox", onchange: () => player.updateLayout() });
    const transposed = createInput("input", "transposed", { type: "checkbox" });
    transposed.onchange = () => player.changeSettings((settings) => (settings.transposed = transposed.checked));
    this.updaters.push((settings) => (transposed.checked = settings.transposed));
    this.playButton = createButton("Play", () => player.setPlaying(!player.timer));
    this.parameters = createElement(
      "div", "parameters", ...Object.entries(SLIDERS).map(([name, slider]) => this.createSlider(name, slider)),
      this.createMenu("ring", "paddingName", [NUMERIC_PADDING, "valid", "same", "full"], "conv-only"),
      this.createMenu("border", "border", Object.keys(BORDERS), "conv-only"),
      this.createMenu("weights", "presetName", ["custom", ...Object.keys(PRESETS)], ""),
      createElement("label", "", this.shading, "shade by value"),
    );
    this.transport = createElement(
      "div", "transport", createButton("Back", () => player.selectStep(player.step - 1, true)), this.playButton,
      createButton("Step", () => player.selectStep(player.step + 1, true)),
      createButton("Reset", () => player.resetSettings()),
      createElement("label", "", transposed, "transposed"),
    );
  }

  createMenu(name, field, choices, className) {
    const select = createInput("select", name);
    select.append(...choices.map((choice) => createElement("option", "", choice)));
    select.onchange = () => this.player.changeSettings((settings) => (settings[field] = select.value));
    this.updaters.push((settings) => (select.value = settings[field]));
    return createElement("label", className, createElement("span", "", name), select);
  }

  createSlider(name, slider) {
    const input = createInput("input", name, { type: "range", min: slider.min }), output = createElement("output", "");
    input.oninput = () => this.player.changeSettings((settings) => settings.setSlider(slider, input.valueAsNumber));
    this.updaters.push((settings) => {
      const values = settings.getSliderRange(slider);
      // Output padding has a hard limit. Any other slider's range grows to include the initial value, and stays so.
      const max = slider.transposedOnly
        ? Math.max(getMaxOutputPadding(settings.rows), getMaxOutputPadding(settings.columns))
        : Math.max(slider.max, input.getAttribute("max"), ...values);
      Object.assign(input, { max, value: values.at(-1), disabled: max === slider.min });
      output.value = values.join("–");
    });
    const className = slider.transposedOnly ? "transposed-only" : "";
    return createElement("label", className, createElement("span", "", name), input, output);
  }
}
