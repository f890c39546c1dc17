"""The docs' examples return their documented values, and their links resolve."""

import ast
import doctest
import inspect
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from documents import read_code_blocks
from reference import assert_same_bits, compute_layer_reference, compute_reference

import ringjump_lit
from ringjump_lit.spec.cases.reading import read_cases

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/conv2d.md", "docs/layers.md", "docs/planner.md"])
def test_examples_return_documented_values(page):
    namespace = {name: getattr(ringjump_lit, name) for name in ("output_shape", "pad")}
    for line in read_code_blocks(page)[-1].splitlines():
        code, _, expected = line.partition("  # ")
        if expected:
            assert eval(code, namespace) == ast.literal_eval(expected)
        else:
            exec(code, namespace)


def test_example_case_file_matches_reference(tmp_path):
    (tmp_path / "a.yaml").write_text(read_code_blocks("docs/cases.md", "yaml")[0])
    (case,) = read_cases(tmp_path / "a.yaml")
    assert compute_reference(case.call.image, case.call.kernel, (2, 2)).tolist() == case.expected.tolist()


def test_example_layer_case_file_matches_reference(tmp_path):
    (tmp_path / "a.yaml").write_text(read_code_blocks("docs/cases.md", "yaml")[1])
    (case,) = read_cases(tmp_path / "a.yaml")
    assert np.array_equal(
        compute_layer_reference(case.call.x, case.call.weight, case.call.bias, case.call.stride), case.expected
    )


@pytest.mark.slow
def test_dask_examples_match_reference(tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (30, 2100), dtype=np.uint8)
    np.save(tmp_path / "image.npy", image)
    da.from_array(image, 999).to_zarr(tmp_path / "image.zarr")
    for script in read_code_blocks("docs/dask.md"):
        (tmp_path / "script.py").write_text(script)
        subprocess.run([sys.executable, "script.py"], cwd=tmp_path, check=True)
    expected = compute_reference(image, [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], (2, 2), ((1, 1), (1, 1)))
    assert_same_bits(np.load(tmp_path / "edges.npy"), expected)
    assert_same_bits(da.from_zarr(tmp_path / "edges.zarr").compute(), expected)


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("nbs/*.ipynb")], ids=lambda path: path.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert not [link for link in links if not (page.parent / link).exists()]


def test_site_link_check_reports_missing_files_and_anchors(tmp_path):
    (tmp_path / "a.html").write_text('<a id="x" href="#x"></a><a href="a.html#y"></a><img src="b.png">')
    find_broken_links = runpy.run_path(ROOT / "tools" / "build_site.py")["find_broken_links"]
    assert [link for _, link in find_broken_links(tmp_path)] == ["a.html#y", "b.png"]


def list_public_functions():
    """Return the functions that the API reference documents."""
    cells = json.loads((ROOT / "nbs/api.ipynb").read_text("utf-8"))["cells"]
    symbols = []
    namespace = {"show_doc": symbols.append}
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if not source.startswith("#| hide"):
            exec(source, namespace)
    return [symbol for symbol in symbols if inspect.isfunction(symbol)]


@pytest.mark.parametrize("function", list_public_functions(), ids=lambda function: function.__name__)
def test_docstring_lists_every_parameter_and_has_passing_example(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    args_section = inspect.getdoc(function).partition("Args:")[2].partition("Example:")[0]
    names = set(inspect.signature(function).parameters) - {"self"}
    assert names <= set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^    (\S.*?):", args_section))))
    module_globals = vars(inspect.getmodule(inspect.unwrap(function))).copy()
    example = doctest.DocTestParser().get_doctest(function.__doc__, module_globals, function.__name__, None, 0)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted and not results.failed
