"""The player's controls and arithmetic, in Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from reference import compute_border_reference, compute_reference, compute_transposed_reference

from ringjump_lit import kernels, show
from ringjump_lit.figures.padded_grid import can_label_cells
from ringjump_lit.spec.cases.reading import load_written_cases

pytestmark = pytest.mark.needs("playwright", "chromium")

IMAGE, KERNEL = ([[1, 2, 3, 4, 99], [5, 6, 7, 8, 99], [9, 8, 7, 6, 99], [5, 4, 3, 2, 99]], [[1, 0], [0, 2]])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_figure(browser):
    contexts, errors = [], []

    def open_figure(figure, **context_options):
        contexts.append(browser.new_context(offline=True, **context_options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.clock.install()
        page.set_content(figure.as_bytes(".html").decode())
        return page

    yield open_figure
    for context in contexts:
        context.close()
    assert not errors


def get_values(page, selector):
    return [float(v) for v in page.locator(selector).evaluate_all("cells => cells.map(c => c.value)")]


def get_text(page, selector):
    return page.locator(selector).text_content().replace("\xa0", " ")


def set_sliders(page, **values):
    for name, value in values.items():
        page.get_by_role("slider", name=name, exact=True).fill(str(value))


def test_player_outputs_match_spec_cases(open_figure):
    page = open_figure(show([[1]], [[1]]))
    cases = [case for case in load_written_cases() if not case.expects_error and can_label_cells(*case.call.axes)]
    assert len(cases) > 120
    for case in cases:
        figure = show(case.call.image, case.call.kernel, case.call.stride, case.call.padding)
        page.set_content(figure.as_bytes(".html").decode())
        displayed = get_values(page, ".output .cell")
        np.testing.assert_array_equal(displayed, np.ravel(case.expected).astype(float), case.id)


def test_step_back_play_and_pause_buttons_move_window(open_figure):
    page = open_figure(show(IMAGE, KERNEL, 2))
    for button, window in [("Step", [3, 4, 7, 8]), ("Back", [1, 2, 5, 6]), ("Back", [7, 6, 3, 2])]:
        page.get_by_role("button", name=button).click()
        assert get_values(page, ".image .active") == window
    page.clock.pause_at(2**31)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(900)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(800)
    assert get_values(page, ".output .active") == [19]
    assert get_values(page, ".output .cell:not(.pending)") == [13, 19]


def test_hover_and_keyboard_focus_select_output_sum(open_figure):
    page = open_figure(show(IMAGE, KERNEL, 2))
    page.locator(".output .cell").nth(1).hover()
    assert get_text(page, ".sum") == "3×1 + 4×0 + 7×0 + 8×2 = 19"
    page.locator(".kernel .cell").first.focus()
    for key in ("Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert get_text(page, ".sum") == "9×1 + 8×0 + 5×0 + 4×2 = 17"


def test_slider_changes_match_reference(open_figure):
    page = open_figure(show(IMAGE, KERNEL, 2))
    assert get_values(page, ".image .unused") == [99] * 4
    assert page.locator(".image .dropped").count() == 1
    set_sliders(page, height=6, width=7, kernel=3, stride=3, padding=1)
    image = np.reshape(get_values(page, ".image .cell:not(.padding)"), (6, 7))
    kernel = np.reshape(get_values(page, ".kernel .cell"), (3, 3))
    assert (
        get_values(page, ".output .cell") == compute_reference(image, kernel, (3, 3), ((1, 1), (1, 1))).ravel().tolist()
    )
    assert page.locator(".image .unused").count() == 2 * 9
    set_sliders(page, padding=0, kernel=7)
    assert "does not fit" in page.locator(".sum").text_content()


def test_text_color_follows_color_scheme(open_figure):
    pages = [open_figure(show(IMAGE, KERNEL), color_scheme=scheme) for scheme in ("light", "dark")]
    colors = [page.locator(".output .cell").first.evaluate("e => getComputedStyle(e).color") for page in pages]
    assert colors == ["rgb(0, 0, 0)", "rgb(255, 255, 255)"]


def test_still_image_is_visible_without_javascript(browser):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.set_content(show(IMAGE, KERNEL).as_bytes(".html").decode())
    assert page.get_by_alt_text("A 2 by 2 window").is_visible()


def test_hovering_pixel_highlights_outputs_that_read_it(open_figure):
    page = open_figure(show(IMAGE, KERNEL))
    page.locator(".image .cell").nth(1).hover()
    assert get_values(page, ".output .related") == [1 + 2 * 6, 2 + 2 * 7]
    assert get_text(page, ".note") == "2 windows read this pixel."


def test_edits_update_sum_and_reset_restores_initial_values(open_figure):
    page = open_figure(show(IMAGE, KERNEL, 2))
    for cell, text in [(".image .cell", "-3"), (".kernel .cell", "1/2"), (".kernel .cell", "oops")]:
        page.locator(cell).first.click()
        page.keyboard.type(text + "\n")
    assert get_text(page, ".sum") == "(−3)×0.5 + 2×0 + 5×0 + 6×2 = 10.5"
    assert "not a number" in get_text(page, ".note")
    page.get_by_role("button", name="Reset").click()
    assert get_values(page, ".output .cell") == [13, 19, 17, 11]


def test_kernel_preset_and_named_padding_persist_across_slider_changes(open_figure):
    page = open_figure(show(IMAGE, np.ones((3, 3)), 1, "same"))
    set_sliders(page, kernel=4, stride=3)
    assert get_values(page, ".kernel .cell") == [1] * 16
    assert page.get_by_label("ring").input_value() == "same"
    expected = compute_reference(IMAGE, np.ones((4, 4)), (3, 3), ((1, 2), (1, 1)))
    assert get_values(page, ".output .cell") == expected.ravel().tolist()
    assert "(4 + 1 + 2 − 4) // 3 + 1 = 2" in get_text(page, ".formulas")
    set_sliders(page, kernel=3)
    for preset, name in [("sharpen", "sharpen"), ("outline", "laplace"), ("edges ↓", "sobel-y")]:
        page.get_by_label("weights").select_option(preset)
        assert get_values(page, ".kernel .cell") == kernels.named(name).ravel().tolist()


def test_enlarged_custom_kernel_is_zero_filled_with_note(open_figure):
    set_sliders(page := open_figure(show(IMAGE, KERNEL)), kernel=3)
    assert get_values(page, ".kernel .cell") == [1, 0, 0, 0, 2, 0, 0, 0, 0]
    assert "new weights are 0" in get_text(page, ".note")


@pytest.mark.parametrize("border", ["zeros", "edge", "reflect", "symmetric", "wrap"])
def test_border_menu_and_dilation_slider_match_reference(open_figure, border):
    page = open_figure(show(IMAGE, KERNEL, 2))
    page.get_by_label("border").select_option(border)
    for height in (1, 2, 4):
        set_sliders(page, height=height, padding=4, dilation=3)
        padded = np.pad(IMAGE[:height], 4, border.replace("zeros", "constant"))
        assert get_values(page, ".image .cell") == padded.ravel().tolist()
        assert get_values(page, ".image .active") == padded[:4:3, :4:3].ravel().tolist()
        parameters = (2, 2), ((4, 4), (4, 4)), (3, 3), border
        expected = compute_border_reference(IMAGE[:height], np.array(KERNEL), *parameters)
        assert get_values(page, ".output .cell") == expected.ravel().tolist()


def test_outlines_and_named_padding_use_effective_kernel_size(open_figure):
    page = open_figure(show([[1, 2, 3, 4, 5, 6, 7]], [[1, 10]], 2, dilation=3))
    assert get_values(page, ".image .unused") == [2, 5, 7]
    assert "span (2 − 1)×3 + 1 = 4; (7 + 2×0 − 4) // 2 + 1 = 2, and 1 left" in get_text(page, ".formulas")
    for outline, column in [("window", 1), ("dropped", 5)]:
        style = page.locator(f".image .{outline}").get_attribute("style")
        assert f"1 / {column} / span 1 / span 4" in style
    page.locator(".image .cell").nth(2).hover()
    assert get_values(page, ".output .related") == [63]
    page.get_by_label("ring").select_option("same")
    assert get_values(page, ".output .cell") == [30, 52, 74, 6]


def test_hovering_pixel_counts_windows_that_read_its_border_copies(open_figure):
    page = open_figure(show([[1, 2, 3, 4]], [[1, 10]], 4, (0, 1), dilation=2, border="wrap"))
    assert get_values(page, ".image .unused") == [1, 3, 1]
    page.locator(".image .cell").nth(4).hover()
    assert get_text(page, ".note") == "1 window reads this pixel or a copy of it."


def compute_expected_transpose(image, kernel, stride, padding, output_padding, dilation):
    x, weight = (np.array(grid, float)[None, None] for grid in (image, kernel))
    parameters = (stride,) * 2, ((padding,) * 2,) * 2, (output_padding,) * 2, (dilation,) * 2
    return compute_transposed_reference(x, weight, None, *parameters, 1).ravel().tolist()


def test_transposed_view_matches_reference_after_slider_changes(open_figure):
    page = open_figure(show(IMAGE, KERNEL, 2, border="edge"))
    page.get_by_label("transposed").check()
    assert page.get_by_label("border").is_hidden()
    for stride, padding, output_padding, dilation in [(1, 1, 2, 3), (3, 0, 2, 1), (2, 2, 1, 2)]:
        set_sliders(page, stride=stride, padding=padding, dilation=dilation, **{"output padding": output_padding})
        expected = compute_expected_transpose(IMAGE, KERNEL, stride, padding, output_padding, dilation)
        assert get_values(page, ".output .cell:not(.padding)") == expected
    assert "Output columns: span (2 − 1)×2 + 1 = 3; (5 − 1)×2 + 3 − 2×2 + 1 = 8" in get_text(page, ".formulas")
    set_sliders(page, stride=1, dilation=1, padding=1)
    assert get_values(page, ".output .cell:not(.padding)") == compute_expected_transpose(IMAGE, KERNEL, 1, 1, 0, 1)
    set_sliders(page, padding=3)
    assert "crops all" in get_text(page, ".sum")
    page.get_by_role("button", name="Reset").click()
    assert get_values(page, ".output .cell") == [13, 19, 17, 11]


def test_transposed_steps_accumulate_partial_sums(open_figure):
    page = open_figure(show([[1, 10, 100]], [[1, 2, 3]], 1, (0, 1), transposed=True))
    assert get_values(page, ".output .padding") == [1, 300]
    page.get_by_role("button", name="Step").click()
    assert get_values(page, ".output .cell") == [1, 12, 23, 30, 0]
    assert get_values(page, ".output .active") == [12, 23, 30]
    page.locator(".output .cell").nth(2).hover()
    assert get_text(page, ".sum") == "So far: 10×2 + 1×3 = 23"
    assert get_values(page, ".image .related") == [1, 10, 100]
    page.locator(".image .cell").last.click()
    page.keyboard.type("7\n")
    assert get_values(page, ".output .cell") == [1, 12, 30, 44, 21]


PIXELS = np.random.default_rng(0).integers(150, 256, (12, 12))
COUNT_OVERFLOWING_CELLS_JS = """cells => cells.filter(cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    const [inner, outer] = [text.getBoundingClientRect(), cell.getBoundingClientRect()];
    return !cell.textContent || inner.width > outer.width || inner.height > outer.height;
}).length"""


@pytest.mark.parametrize(("width", "height"), [(390, 844), (1920, 1080)])
@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ((PIXELS[:6, :6], kernels.box(3), 1, 1), {}),
        ((PIXELS % 9, np.ones((3, 3)), 1, 4), {}),
        ((IMAGE, KERNEL, 5), {}),
        ((IMAGE, np.ones((3, 3)), 2, 3), {"dilation": 2, "border": "reflect"}),
        ((IMAGE, np.ones((3, 3)), 2, 1), {"transposed": True, "output_padding": 1}),
    ],
)
def test_layout_fits_small_and_large_viewports(open_figure, arguments, options, width, height):
    page = open_figure(show(*arguments, **options), viewport={"width": width, "height": height})
    page.get_by_role("button", name="Back").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".cell").evaluate_all(COUNT_OVERFLOWING_CELLS_JS) == 0
    for selector in (".transport", ".grid .window", ".output", ".sum"):
        box = page.locator(selector).bounding_box()
        assert 0 <= box["y"] <= height - box["height"] and box["x"] + box["width"] <= width
    assert page.locator(".panels").bounding_box()["height"] > height / 3


@pytest.fixture
def notebook_url(tmp_path):
    """The URL of a notebook with a figure and two more cells, on a local JupyterLab server."""
    sources = [f"from ringjump_lit import show; show({IMAGE}, {KERNEL})", "6 * 7", "pass"]
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {
        "cells": [cell | {"source": source, "id": f"c{n}"} for n, source in enumerate(sources)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    directory_variables = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    offline_options = ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--allow-root",
        "--no-browser",
        "--ip=127.0.0.1",
        "--LabApp.extension_manager=readonly",
        *offline_options,
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | directory_variables) as server:
        while not (pages := list(tmp_path.glob("RUNTIME/jpserver-*.html"))):
            assert server.poll() is None
            time.sleep(0.1)
        server_info = json.loads(next(pages[0].parent.glob("jpserver-*.json")).read_text())
        yield f"{server_info['url']}lab/tree/a.ipynb?token={server_info['token']}"
        server.terminate()


@pytest.mark.needs("jupyterlab")
def test_shift_enter_advances_to_next_cell_in_jupyterlab(browser, notebook_url):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page = browser.new_page()
    page.goto(notebook_url)
    cells = page.locator(".jp-Notebook .jp-Cell")
    expect(page.get_by_text("| Idle")).to_be_visible()
    cells.first.locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    # Digits are JupyterLab's shortcuts for headings, and must not reach it.
    page.locator(".kernel .cell").first.click()
    page.keyboard.type("3\n")
    expect(page.locator(".sum")).to_contain_text("1×3")
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").click()
    page.keyboard.press("Shift+Enter")
    expect(cells.nth(1)).to_have_class(re.compile("jp-mod-active"))
    page.keyboard.press("Shift+Enter")
    expect(cells.nth(1).locator(".jp-OutputArea")).to_contain_text("42")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    page.close()
