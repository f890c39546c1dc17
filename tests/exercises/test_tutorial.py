"""`ringjump tutorial` replaces no file, and reports copies from another version."""

import json

import nbformat
from click.testing import CliRunner

from ringjump_lit import __version__
from ringjump_lit.cli import main
from ringjump_lit.course import tutorial


def run_tutorial(directory):
    result = CliRunner().invoke(main, ["tutorial", str(directory)])
    assert result.exit_code == 0, result.output
    return result.output


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*.*")}


def test_edited_and_unrelated_notebooks_are_kept_and_not_reported_as_outdated(tmp_path):
    run_tutorial(tmp_path)
    # Jupyter saves a notebook through nbformat.
    notebook = nbformat.read(tmp_path / "01_ring.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("answer = 42"))
    nbformat.validate(notebook)
    nbformat.write(notebook, tmp_path / "01_ring.ipynb")
    (tmp_path / "index.ipynb").write_bytes(b"\xff not JSON")
    files, output = read_files(tmp_path), run_tutorial(tmp_path)
    assert output.count("Kept your version of") == 2 and "of 01_ring.ipynb" in output and "of index.ipynb" in output
    assert "is installed" not in output
    assert read_files(tmp_path) == files


def test_copies_with_another_version_in_metadata_are_reported_and_kept(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tutorial, "__version__", "0.2.9")
        run_tutorial(tmp_path)
    files, output = read_files(tmp_path), run_tutorial(tmp_path)
    assert f"from version 0.2.9, but version {__version__} is installed" in output
    assert "ringjump tutorial NEW_DIRECTORY" in output and "Kept your version" not in output
    assert read_files(tmp_path) == files


def test_unversioned_notebooks_are_reported_when_current_notebooks_exist(tmp_path):
    cell = {"cell_type": "code", "source": ["from ringjump_lit.jump import count_stops"]}
    (path := tmp_path / "06_geometry.ipynb").write_text(contents := json.dumps({"cells": [cell], "metadata": {}}))
    for _ in range(2):  # The first run adds current copies of the other notebooks.
        assert "from version 0.2.0 or earlier, but" in run_tutorial(tmp_path)
    assert path.read_text() == contents and (tmp_path / "01_ring.ipynb").exists()
