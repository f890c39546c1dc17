"""A wheel works without nbdev or the checkout, and the Makefile works in a path with a space."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_wheel_works_without_checkout_or_dev_dependencies(tmp_path, python):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path]
    subprocess.run([*install, ROOT], check=True)
    script = """
        import os, sys
        sys.modules["nbdev"] = sys.modules["fastcore"] = None
        from ringjump_lit import conv2d, show, spec
        from ringjump_lit.spec.cases.reading import CASE_DIRECTORY
        assert CASE_DIRECTORY.is_relative_to(os.getcwd()) and os.path.exists("ringjump_lit/py.typed")
        page = show([[1]], [[1]]).as_bytes(".html")
        print(spec.check(conv2d, tier="all").summary, b"<script>" in page)
    """
    assert python(script) == "ok True"

    script = """
        import json, os, pathlib, sys
        for name in "nbdev", "fastcore", "IPython", "dask", "scipy":
            sys.modules[name] = None
        from ringjump_lit.cli import main
        assert sys.modules["ringjump_lit"].__file__.startswith(os.getcwd())
        main(["tutorial", "course"], standalone_mode=False)
        chapters = sorted(pathlib.Path("course").glob("0[1-5]_*.ipynb"))
        for chapter in chapters:
            cells = json.loads(chapter.read_bytes())["cells"]
            exec("\\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code"), {})
        chapters[0].write_text("my answers")
        chapters[1].unlink()
        main(["tutorial", "course"], standalone_mode=False)
        print(len(chapters), chapters[0].read_text(), chapters[1].exists())
    """
    stdout = python(script)
    assert "Kept your version of 01_ring.ipynb" in stdout and "jupyter lab index" in stdout
    assert stdout.endswith("5 my answers True")


def run_make(directory, *arguments):
    # An enclosing make passes its variables down through the environment.
    environment = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "VENV", "PYTHON")}
    return subprocess.run(["make", *arguments], cwd=directory, env=environment, capture_output=True, text=True)


@pytest.fixture
def project_directory(tmp_path):
    """A directory with the Makefile, whose path has a space."""
    (directory := tmp_path / "my course").mkdir()
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, directory)
    return directory


def test_make_demo_succeeds_in_path_with_space(project_directory):
    (project_directory / "ringjump_lit").symlink_to(ROOT / "ringjump_lit")
    (project_directory / ".venv").mkdir()
    (project_directory / ".venv" / "bin").symlink_to(Path(sys.executable).parent)
    (project_directory / ".venv" / "with-base").touch()
    assert run_make(project_directory, "demo").returncode == 0
    assert (project_directory / "out" / "edges.png").exists()
    assert "--allow-root" in run_make(project_directory, "--dry-run", "lab").stdout


def test_make_rejects_unsupported_python_version(project_directory):
    script = "import sys; sys.version_info = (3, 13, 0); exec(sys.argv[2])"
    (project_directory / "old.py").write_text(script)
    process = run_make(project_directory, "demo", f"PYTHON={sys.executable} old.py")
    assert process.returncode and "needs Python 3.14 or later" in process.stderr
    assert not (project_directory / ".venv").exists()
