"""The compiled code's cache is never stale, and a damaged file causes no error."""

import shutil
import sys
from pathlib import Path

import pytest

import ringjump_lit

CALL = """
import numpy as np, ringjump_lit
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    print(ringjump_lit.conv2d(np.ones((3, 3)), np.ones((3, 3)), engine="numba").item())
print("compiled" if compiles.buffer else "loaded")
"""


@pytest.fixture
def package_copy(tmp_path):
    source = Path(ringjump_lit.__file__).parent
    return shutil.copytree(source, tmp_path / "ringjump_lit", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.slow
def test_read_only_installation_compiles_without_cache(python, package_copy):
    # A file in place of each cache directory stops even the superuser from writing.
    for directory in ("runtime", "simd"):
        blocked = package_copy / "engines" / directory / "__pycache__"
        blocked.touch()
    environment = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python(CALL, **environment).split() == ["9.0", "compiled"]


@pytest.mark.slow
def test_editing_an_inlined_function_invalidates_cache(python, package_copy):
    script = "import numpy, ringjump_lit as r; print(r.conv2d(numpy.ones((1, 1)), [[2**52]]).item())"
    assert float(python(script)) == 2**52
    for name, old, new, offset in [
        ("reference/rounding.py", "x) + 0.0", "x) + 7.00", 7),
        ("engines/conv2d/microkernel.py", "round_lanes(sums, scale) if", "round_lanes(sums, scale) + 1.0 if", 8),
    ]:
        path = package_copy / name
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        assert float(python(script)) == 2**52 + offset


@pytest.mark.slow
def test_corrupt_cache_file_is_recompiled(python, tmp_path):
    def run_call():
        return python(CALL, NUMBA_CACHE_DIR=str(tmp_path / "cache")).split()

    assert run_call() == ["9.0", "compiled"]
    (file,) = (tmp_path / "cache").rglob("*conv2d.direct*")
    contents = file.read_bytes()
    for damaged in (contents[: len(contents) // 2], b"", contents[:8192] + bytes(4096) + contents[12288:]):
        file.write_bytes(damaged)
        assert run_call() == ["9.0", "compiled"]
    assert run_call() == ["9.0", "loaded"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_failed_cache_write_leaves_no_file(python, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    printed = python(limit + CALL, NUMBA_CACHE_DIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
    assert printed.split() == ["9.0", "compiled"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
