"""Selecting the file of a submission that defines the convolution. No student code is run here."""

import re
from pathlib import PurePosixPath

from ringjump_lit.spec.backends.discovery import is_test_or_reference, rank_function, rank_name
from ringjump_lit.spec.backends.script import read_code
from ringjump_lit.spec.backends.working_directory import create_temporary_directory
from ringjump_lit.spec.grading.entries import CODE_SUFFIXES, READ_ERRORS, Entry, copy_entry, format_read_error

MAX_CODE_BYTES = 500 * 2**20
MAX_LISTED_FILE_COUNT = 5

# Regular expressions, since a file with a syntax error must be ranked too.
_FUNCTION = re.compile(r"(?m)^[ \t]*def +(\w+)\s*(?:\(([^)]{0,2000}))?")
_CLASS = re.compile(r"(?m)^class +(\w+)")
_CONV2D_ASSIGNMENT = re.compile(r"(?m)^conv2d *=")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) +([\w., ]+)")


class SubmissionError(ValueError):
    """A submission has no file that can be checked. The message says why."""


def read_source(entry: Entry) -> str | None:
    """Return the code in a script or a notebook, or None if it cannot be decoded."""
    if entry.size > MAX_CODE_BYTES:
        raise SubmissionError(f"{entry.label} is larger than {MAX_CODE_BYTES // 2**20} MB ({entry.size:,} bytes)")
    with create_temporary_directory() as directory:
        try:
            path = copy_entry(entry, directory)
        except READ_ERRORS as error:
            raise SubmissionError(format_read_error(entry.label, error)) from error
        try:
            return read_code(path)
        except ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError:
            return None


def find_imported_names(source: str | None) -> set[str]:
    """Return the package, module and member names in the import statements of `source`."""
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(source or ""))))


def _rank_source(source: str | None, function_name: str | None) -> int:
    """Return the rank of the likeliest convolution in `source`, or 0 if it appears to have none."""
    if source is None:
        return 1  # It may be the student's work, so no other file is marked instead.
    functions = [(name, re.findall(r"(?:^|,)\s*(\*?\w+)", text)) for name, text in _FUNCTION.findall(source)]
    if _CONV2D_ASSIGNMENT.search(source):
        functions.append(("conv2d", ["*arguments"]))
    if function_name:
        return any(name == function_name.rpartition(".")[2] for name, _ in functions)
    ranks = [max(rank_function(name, parameters), _rank_specific_name(name)) for name, parameters in functions]
    ranks += map(_rank_specific_name, _CLASS.findall(source))
    has_usual_signature = [len(parameters) for _, parameters in functions] == [4]
    return max([*ranks, has_usual_signature])


def _rank_specific_name(name: str) -> int:
    """Return the rank of `name` alone. Words such as "kernel" and "filter" are too common to count."""
    rank = rank_name(name)
    return rank if rank > 1 else 0


def _format_labels(entries: list[Entry]) -> str:
    labels = ", ".join(entry.label for entry in entries[:MAX_LISTED_FILE_COUNT])
    omitted_count = len(entries) - MAX_LISTED_FILE_COUNT
    return f"{labels} and {omitted_count} more" if omitted_count > 0 else labels


def _filter_candidates(entries: list[Entry], pattern: str | None) -> list[Entry]:
    code_files = [entry for entry in entries if entry.has_suffix(*CODE_SUFFIXES)]
    if not code_files:
        raise SubmissionError("there is no .py or .ipynb file")
    matches = [entry for entry in code_files if entry.path.full_match(f"**/{pattern or '*'}", case_sensitive=False)]
    if not matches:
        raise SubmissionError(f"--file {pattern} matches none of {_format_labels(code_files)}")
    candidates = [entry for entry in matches if not is_test_or_reference(entry.path.with_suffix("").parts)]
    if not candidates:
        raise SubmissionError(f"test and reference files are never marked, and there is only {_format_labels(matches)}")
    return candidates


def _validate_unique_paths(source_by_entry: dict[Entry, str | None]) -> None:
    source_by_path: dict[PurePosixPath, str | None] = {}
    for entry, source in source_by_entry.items():
        if source_by_path.setdefault(entry.path, source) != source:
            raise SubmissionError(f"it has two different files named {entry.path}")


def select_file(entries: list[Entry], pattern: str | None, function_name: str | None = None) -> tuple[Entry, str]:
    """Return the file to check among those that match `pattern`, and the text of all the files that were considered.

    Raises:
        SubmissionError: If no file qualifies, if several do, or if one that may qualify cannot be read.
    """
    source_by_entry = {entry: read_source(entry) for entry in _filter_candidates(entries, pattern)}
    _validate_unique_paths(source_by_entry)
    imports = {entry: find_imported_names(source) for entry, source in source_by_entry.items()}
    ranks = {entry: _rank_source(source, function_name) for entry, source in source_by_entry.items()}
    candidates = [entry for entry in ranks if ranks[entry]]
    if not candidates:
        imported_names = set().union(*imports.values())
        entry_points = [entry for entry in ranks if entry.path.stem not in imported_names and source_by_entry[entry]]
        candidates = entry_points or list(ranks)
    best = max(candidates, key=ranks.__getitem__)

    def is_alternative(entry: Entry) -> bool:
        # A notebook is often submitted together with its own export.
        is_export = entry.path.with_suffix("") == best.path.with_suffix("")
        is_copy = source_by_entry[entry] == source_by_entry[best]
        is_related = entry.path.stem in imports[best] or best.path.stem in imports[entry]
        return not (is_export or is_copy or (is_related and ranks[entry] < ranks[best]))

    if alternatives := list(filter(is_alternative, candidates)):
        labels = _format_labels([best, *alternatives])
        raise SubmissionError(f"several files may define the convolution: {labels}; select one with --file PATTERN")
    return best, "\n".join(filter(None, source_by_entry.values()))
