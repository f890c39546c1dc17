"""The folder in which Python code runs, so that what it writes replaces nothing."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path

from ringjump_lit.spec.backends.names import parse_file_name
from ringjump_lit.spec.backends.reaper import scratch_folder

# Entering one gives the backend's name there, and the folder if it is not the current one.
Workplace = Callable[[], AbstractContextManager[tuple[str, Path | None]]]

MOST_FILES, MOST_BYTES = 1000, 100 * 2**20


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that tools leave behind."""
    tools = ("__MACOSX", "__pycache__", "venv", "site-packages", "node_modules", "Thumbs.db", "desktop.ini")
    return name.startswith(".") or name in tools


def files_under(folder: Path) -> Iterator[Path]:
    """The ordinary files in a folder, the shallowest first. Links to folders are not followed."""
    waiting = deque([folder])
    while waiting:
        with suppress(OSError):
            for entry in sorted(os.scandir(waiting.popleft()), key=lambda entry: entry.name):
                if is_clutter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry))
                elif entry.is_file():
                    yield Path(entry)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty folder that is removed afterwards, however the check ends."""
    with tempfile.TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def workplace_of(name: str) -> Iterator[tuple[str, Path | None]]:
    """A script runs among copies of the files beside it, as many as the limits allow."""
    if not (file := parse_file_name(name)):
        yield name, None
        return
    path, room = file.path.resolve(), MOST_BYTES
    with temporary_folder() as folder:
        for original in islice(files_under(path.parent), MOST_FILES):
            with suppress(OSError):
                if (size := original.stat().st_size) <= room:
                    copy = folder / original.relative_to(path.parent)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(original, copy)
                    room -= size
        yield f"{path}:{file.function}" if file.function else str(path), folder
