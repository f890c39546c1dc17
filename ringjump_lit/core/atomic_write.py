"""The one way to write an output: atomically, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]


def _get_file_id(path: StrPath) -> object:
    """Return a value that is equal for all paths and links to one file, or None if the file does not exist."""
    with suppress(OSError, ValueError):
        status = os.stat(0 if path == "-" else path)
        # Network drives on Windows report inode 0 for every file.
        return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))
    return None


class InputFiles:
    """The files that a command reads. "-" is the file behind standard input."""

    def __init__(self, paths: Iterable[StrPath] = ()) -> None:
        self._file_ids = set(map(_get_file_id, paths)) - {None}

    def __contains__(self, path: StrPath) -> bool:
        return _get_file_id(path) in self._file_ids

    def validate_outputs(self, output_paths: Iterable[StrPath]) -> None:
        """Raise `ValueError` if one of `output_paths` is an input file."""
        for path in output_paths:
            if path in self:
                raise ValueError(f"writing {path} would replace an input file; give another output path")


def validate_new_files(derived_paths: Iterable[Path]) -> None:
    """Raise `ValueError` if one of `derived_paths`, which the user did not name, exists."""
    if existing := [path for path in derived_paths if os.path.lexists(path)]:
        others = f" and {len(existing) - 1} more" if len(existing) > 1 else ""
        raise ValueError(f"{existing[0]}{others} would be replaced; give --overwrite, or another output directory")


def validate_empty_directory(path: Path) -> None:
    """Raise `ValueError` if `path` exists and is not an empty directory."""
    if os.path.lexists(path) and (not path.is_dir() or any(path.iterdir())):
        raise ValueError(f"output path {path} exists and is not an empty directory; give a new or an empty directory")


@contextmanager
def drafted(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path for a file or directory, and rename it to `path` on success. Only a file is replaced."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise FileExistsError(f"cannot write {path}: it is an existing directory")
    temporary_path = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        yield temporary_path
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    finally:
        if temporary_path.is_dir():
            shutil.rmtree(temporary_path)
        temporary_path.unlink(missing_ok=True)


@contextmanager
def written_whole(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that appears at `path` only on success."""
    # A device or pipe is written in place: replacing it would destroy it.
    is_special = os.path.exists(path) and not os.path.isfile(path)
    try:
        with nullcontext(Path(path)) if is_special else drafted(path) as write_path, write_path.open("wb") as file:
            yield file
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error


def write_atomically(path: StrPath, contents: bytes) -> None:
    """Write `contents` to `path`, or leave `path` unchanged on failure."""
    with written_whole(path) as file:
        file.write(contents)
