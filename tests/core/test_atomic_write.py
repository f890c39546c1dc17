"""A write that fails on a full disk leaves the existing file, and no partial output."""

import os
import subprocess
import sys

import dask.array as da
import numpy as np
import pytest
from documents import read_code_blocks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")

FILE_SIZE_LIMIT_SCRIPT = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
COMMAND = "from ringjump_lit.cli import main; main({!r}.split())"
WRITERS = {
    "old.png": "from ringjump_lit import show; show([[1]], [[1]]).save('old.png')",
    "old.npy": COMMAND.format("conv image.npy -k box:2 -o old.npy"),
    "old.json": COMMAND.format("check loop --json old.json"),
    "old.csv": COMMAND.format("check a.py b.py c.py --marks old.csv"),
    "edges.npy": read_code_blocks("docs/dask.md")[1],
}


def assert_fails_without_leaving_files(script, directory):
    before = sorted(os.listdir(directory))
    process = subprocess.run(
        [sys.executable, "-Bc", FILE_SIZE_LIMIT_SCRIPT + script], cwd=directory, capture_output=True
    )
    assert process.returncode and b"too large" in process.stderr
    assert sorted(os.listdir(directory)) == before


@pytest.mark.parametrize("name", WRITERS)
def test_failed_write_preserves_existing_file(tmp_path, name):
    np.save(tmp_path / "image.npy", np.arange(900.0).reshape(30, 30))
    for file in (name, "a.py", "b.py", "c.py"):
        (tmp_path / file).write_text("old")
    assert_fails_without_leaving_files(WRITERS[name], tmp_path)
    assert (tmp_path / name).read_text() == "old"


def test_failed_write_leaves_no_partial_directory(tmp_path):
    da.ones((30, 30)).to_zarr(tmp_path / "image.zarr")
    script = read_code_blocks("docs/dask.md")[0].replace("Client(n_workers=2", "nullcontext(dict(n_workers=2")
    script = script.replace('"1GB")', '"1GB"))')
    assert_fails_without_leaving_files("from contextlib import nullcontext\n" + script, tmp_path)
