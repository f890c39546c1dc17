"""Copying the notebooks, and the pages that they link to, into a reader's directory."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ringjump_lit.core.atomic_write import write_atomically
from ringjump_lit.version import __version__

_PACKAGE_DIRECTORY = Path(__file__).parent
# An editable install has no copy of nbs/ and docs/, and reads the checkout's.
_SOURCE_DIRECTORY = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "nbs").is_dir() else _PACKAGE_DIRECTORY.parents[1]
_VERSION_KEY = "ringjump_lit_version"  # In a copied notebook's metadata, which Jupyter preserves.


class TutorialCopy(NamedTuple):
    """`kept` are the existing files that differ from this version's. `other_versions` wrote some of those."""

    written: list[Path]
    kept: list[Path]
    other_versions: set[str]


def rewrite_links(text: str) -> str:
    """Return a notebook or page with its links adapted to a directory that holds the notebooks and docs/."""
    return text.replace("](../docs/", "](docs/").replace("](../nbs/", "](../")


def _generate_files() -> Iterator[tuple[Path, bytes]]:
    for path in sorted(_SOURCE_DIRECTORY.glob("nbs/*.ipynb")):
        notebook = json.loads(rewrite_links(path.read_text("utf-8")))
        notebook["metadata"][_VERSION_KEY] = __version__
        yield Path(path.name), f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
    for path in sorted(_SOURCE_DIRECTORY.glob("docs/*.*")):
        contents = path.read_bytes()
        yield Path("docs", path.name), rewrite_links(contents.decode()).encode() if path.suffix == ".md" else contents


def _find_version(notebook: bytes) -> str | None:
    """Return the version that wrote `notebook`, which may be damaged, or None if it is not from the tutorial."""
    if match := re.search(rf'"{_VERSION_KEY}":\s*"([\w.+]+)"'.encode(), notebook):
        return match[1].decode()
    return "0.2.0 or earlier" if b"ringjump_lit" in notebook else None


def copy_tutorial(directory: Path) -> TutorialCopy:
    """Write the tutorial's files that `directory` lacks, and replace none."""
    result = TutorialCopy([], [], set())
    for relative_path, contents in _generate_files():
        if not (path := directory / relative_path).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, contents)
            result.written.append(path)
        elif (existing := path.read_bytes()) != contents:
            result.kept.append(path)
            if path.suffix == ".ipynb" and (version := _find_version(existing)) and version != __version__:
                result.other_versions.add(version)
    return result
