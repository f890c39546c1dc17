"""Known-failure lists: one case id or shell-style pattern on each line, with # comments."""

from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path

from ringjump_lit.spec.options import UsageError


def _match_ids(entry: str, case_ids: Collection[str]) -> set[str]:
    return {entry} if entry in case_ids else {case_id for case_id in case_ids if fnmatchcase(case_id, entry)}


def read_known_failures(
    path: str | PathLike[str], case_ids: Collection[str], list_all_ids: Callable[[], Collection[str]]
) -> dict[str, set[str]]:
    """Return the entries that match any of `case_ids`, with their matches. Raise if one matches no id of any tier."""
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UsageError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    entries = {}
    for line_number, line in enumerate(lines, 1):
        if not (entry := line.partition("#")[0].strip()):
            continue
        if matches := _match_ids(entry, case_ids):
            entries[entry] = matches
        # Random cases exist only in a run that sets `fresh`.
        elif not entry.startswith("generated/fresh/") and not _match_ids(entry, list_all_ids()):
            raise UsageError(f"{path}, line {line_number}: no case has the id {entry!r}")
    return entries
