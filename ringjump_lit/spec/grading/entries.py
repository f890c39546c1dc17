"""The files of a directory or a zip archive, listed without extracting them.

Each is read only when its owner is checked, so a damaged or oversized archive member affects nobody else.
"""

import lzma
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from ringjump_lit.spec.backends.working_directory import is_ignored_name, walk_files
from ringjump_lit.spec.options import UsageError

CODE_SUFFIXES = (".py", ".ipynb")
MAX_NAME_BYTES = 240  # File systems allow 255.
# zipfile raises RuntimeError for an encrypted member, and for a compression method that it lacks.
READ_ERRORS = (OSError, ValueError, EOFError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)


class Entry(NamedTuple):
    """A file or a directory in an export."""

    path: PurePosixPath  # Relative, and without "..".
    size: int = 0
    open: Callable[[], IO[bytes]] | None = None  # None for a directory.
    disk_path: Path | None = None  # None for an archive member.
    exported_name: str | None = None  # Set if the course site renamed the file.

    @property
    def label(self) -> str:
        """The name by which a teacher finds the file in the export."""
        return self.exported_name or str(self.path)

    def has_suffix(self, *suffixes: str) -> bool:
        """Return whether this is a file with one of the lower-case `suffixes`."""
        return self.open is not None and self.path.suffix.lower() in suffixes


def _build_disk_entry(path: Path, directory: Path) -> Entry:
    size = path.stat().st_size if path.is_file() else 0
    return Entry(PurePosixPath(*path.relative_to(directory).parts), size, lambda: path.open("rb"), path)


def _list_directory(directory: Path) -> Iterator[Entry]:
    """Yield the files under `directory`, and its top-level subdirectories, which may be empty."""
    for child in sorted(directory.iterdir()):
        if is_ignored_name(child.name):
            continue
        if child.is_file():
            yield _build_disk_entry(child, directory)
        else:
            yield Entry(PurePosixPath(child.name))
            yield from (_build_disk_entry(path, directory) for path in walk_files(child))


def list_archive(archive: ZipFile) -> Iterator[Entry]:
    """Yield the members of `archive`, including members that have the same name."""
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        # A directory that holds only hidden files is still listed, since it may be a student's.
        if visible_parts := list(takewhile(lambda part: not is_ignored_name(part), parts)):
            is_file = visible_parts == parts and not name.endswith("/")
            opener = partial(archive.open, member) if is_file else None
            yield Entry(PurePosixPath(*visible_parts), member.file_size, opener)


def list_export(path: Path) -> list[Entry]:
    """Return the entries of a directory, or of a zip archive, which stays open for as long as they exist."""
    try:
        return list(_list_directory(path) if path.is_dir() else list_archive(ZipFile(path)))
    except READ_ERRORS as error:
        raise UsageError(format_read_error(str(path), error)) from error


def sanitize_name(name: str) -> str:
    """Return `name` shortened to `MAX_NAME_BYTES`, and without the colon of a Windows drive."""
    if len(encoded := name.encode(errors="replace")) > MAX_NAME_BYTES:
        half = MAX_NAME_BYTES // 2
        name = (encoded[:half] + encoded[-half:]).decode(errors="ignore")
    return name.replace(":", "_") if sys.platform == "win32" else name


def copy_entry(entry: Entry, directory: Path) -> Path:
    """Copy a file to its path under `directory`, and return the copy. It never replaces a file or leaves part of one.

    zipfile reads no more than a member's declared size, so `entry.size` bounds what is written.
    """
    assert entry.open
    target = directory.joinpath(*map(sanitize_name, entry.path.parts))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch(exist_ok=False)
    try:
        with entry.open() as source, target.open("wb") as destination:
            shutil.copyfileobj(source, destination)
    except READ_ERRORS:
        target.unlink()
        raise
    return target


def format_read_error(label: str, error: Exception) -> str:
    """Return a message for one of `READ_ERRORS` that contains no temporary path."""
    if isinstance(error, RuntimeError):
        return f"{label} cannot be read: it needs a password, or its compression method is unsupported"
    return f"{label} cannot be read: {getattr(error, 'strerror', None) or error}"
