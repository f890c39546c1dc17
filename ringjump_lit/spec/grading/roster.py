"""Dividing a class's directory or zip archive into one submission for each student."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ringjump_lit.core.atomic_write import InputFiles
from ringjump_lit.spec.backends.discovery import is_test_or_reference
from ringjump_lit.spec.backends.names import (
    is_built_in,
    is_submission_collection,
    parse_file_name,
    validate_backend_name,
)
from ringjump_lit.spec.grading.entries import CODE_SUFFIXES, Entry, list_export
from ringjump_lit.spec.grading.selection import SubmissionError, find_imported_names, read_source
from ringjump_lit.spec.grading.submission import Submission
from ringjump_lit.spec.options import UsageError

_DATA_FILE = re.compile(r"(?i)(?!.*\.(py|ipynb)\.).*\.(txt|md|csv|json|ya?ml|np[yz]|png|jpe?g|tiff?|so)")
_PROJECT_ITEM = re.compile(r"(?i)src|lib|data(sets?)?|images|docs|notebooks|scripts|setup\.py")
_CANVAS_NAME = re.compile(r"(?is)(?P<name>.+?)(_late)?_(?P<user_id>\d{3,})_(?P<file_id>\d{4,})_(?P<original>[^.].*)")
_CANVAS_VERSION = re.compile(r"-\d+(?=\.(py|ipynb)$)")
_MOODLE_NAME = re.compile(r"(?s)(?P<student>.+_\d+)_assignsubmission_[a-z]+_?(?P<original>[^.].*)?")


class UnmarkedItem(NamedTuple):
    """A file or directory in a class that was not checked. If it may be a student's work, the run fails."""

    name: str
    reason: str
    may_be_work: bool


class _Item(NamedTuple):
    """A top-level file, or a top-level directory with all its entries."""

    name: str
    entries: list[Entry]
    is_directory: bool

    @property
    def stem(self) -> str:
        return self.name if self.is_directory else PurePosixPath(self.name).stem

    @property
    def has_code(self) -> bool:
        return any(entry.has_suffix(*CODE_SUFFIXES, ".zip") for entry in self.entries)

    @property
    def is_shared(self) -> bool:
        return self.name.startswith("_") or (not self.is_directory and bool(_DATA_FILE.fullmatch(self.name)))

    @property
    def is_checkable(self) -> bool:
        return not self.is_shared and (self.is_directory or self.has_code)

    @property
    def is_test_item(self) -> bool:
        # GitHub Classroom names a repository assignment-user, and an assignment may be called test-1.
        return is_test_or_reference([self.stem]) and not (self.is_directory and "-" in self.name)

    @property
    def is_project_item(self) -> bool:
        """Whether its name is one that repositories use, and unlikely to be a student's."""
        return bool(_PROJECT_ITEM.fullmatch(self.name)) or self.is_test_item

    @property
    def relative_entries(self) -> list[Entry]:
        if not self.is_directory:
            return self.entries
        children = (entry for entry in self.entries if entry.path.parent.name)
        return [entry._replace(path=entry.path.relative_to(self.name)) for entry in children]


class _Partition(NamedTuple):
    submissions: list[Submission]
    not_marked: list[UnmarkedItem]


def _group_top_level(entries: list[Entry]) -> list[_Item]:
    files, directories = [], defaultdict(list)
    for entry in entries:
        if entry.open and not entry.path.parent.name:
            files.append(_Item(entry.path.name, [entry], is_directory=False))
        else:
            directories[entry.path.parts[0]].append(entry)
    items = files + [_Item(name, contents, is_directory=True) for name, contents in directories.items()]
    return sorted(items, key=lambda item: item.name)


def _group_course_site_items(items: list[_Item]) -> tuple[dict[str, list[_Item]], list[_Item]]:
    """Return the items that Canvas or Moodle named, by student and with their original paths; and the other items."""
    canvas_names = [match for item in items if not item.is_directory and (match := _CANVAS_NAME.fullmatch(item.name))]
    # Names such as cs_231_2026_ann.py match too, but repeat the supposed user id or file id.
    user_ids, file_ids = ({match[group] for match in canvas_names} for group in ("user_id", "file_id"))
    is_canvas = len(user_ids) > 1 and len(file_ids) == len({match.string for match in canvas_names})
    by_student, others = defaultdict(list), []
    for item in items:
        if match := _MOODLE_NAME.fullmatch(item.name):
            student, original = match["student"], match["original"]
        elif is_canvas and (match := _CANVAS_NAME.fullmatch(item.name)):
            student, original = f"{match['name']}_{match['user_id']}", _CANVAS_VERSION.sub("", match["original"])
        else:
            others.append(item)
            continue
        if original and not item.is_directory:
            entry = item.entries[0]._replace(path=PurePosixPath(original), exported_name=item.name)
            item = item._replace(entries=[entry])
        by_student[student].append(item)
    return by_student, others


def _group_by_stem(items: list[_Item]) -> list[list[_Item]]:
    """Group such items as ann.py, ann.ipynb and ann.pdf. Archive members with the same name stay apart."""
    groups, occurrences = defaultdict(list), Counter[str]()
    for item in items:
        occurrences[item.name] += 1
        groups[item.stem, occurrences[item.name]].append(item)
    return [sorted(group, key=lambda item: not item.is_checkable) for group in groups.values()]


def _find_item_imports(entry: Entry) -> set[str]:
    if entry.has_suffix(*CODE_SUFFIXES):
        with suppress(SubmissionError):  # It is reported when its owner is checked.
            return find_imported_names(read_source(entry)) - {entry.path.stem}
    return set()


def _is_one_project(items: list[_Item]) -> bool:
    """Return whether `items` are one module, the modules that it imports, and a repository's usual directories."""
    modules = [item for item in items if item.is_checkable and not item.is_project_item]
    if len(modules) < 2:
        return any(item.is_project_item and item.has_code for item in items)
    files = [item.entries[0] for item in modules if not item.is_directory]
    imported_names = {name for entry in files for name in _find_item_imports(entry)}
    return sum(item.stem not in imported_names for item in modules) == 1


def _format_backend(export_path: Path, name: str) -> str:
    backend = str(export_path / name)
    return f"./{backend}" if is_built_in(backend) else backend


def _build_submission(backend: str, student: str, group: list[_Item], shared_entries: list[Entry]) -> Submission:
    entries = [entry for item in group for entry in item.relative_entries]
    directory_name = next((item.name for item in group if item.is_directory), "")
    code_items = [item for item in group if item.has_code]
    is_single_file = [item.name.lower() for item in code_items] in ([f"{student}{s}".lower()] for s in CODE_SUFFIXES)
    return Submission(backend, student, entries, shared_entries, directory_name, is_single_file)


def _partition_class(export_path: Path, items: list[_Item], outer_shared_entries: list[Entry]) -> _Partition | None:
    """Return the submissions among `items`, or None if together they are one student's project."""
    by_student, items = _group_course_site_items(items)
    shared_items = [item for item in items if item.is_shared]
    shared_entries = [entry for item in shared_items for entry in item.entries] + outer_shared_entries
    groups = _group_by_stem([item for item in items if not item.is_shared])
    submissions, not_marked = _Partition([], [])

    # Zipping a class's directory puts that directory in the archive.
    candidates = [item for item in items if item.is_checkable and not item.is_project_item]
    if not by_student and len(candidates) == 1 and candidates[0].is_directory and not export_path.is_dir():
        inner = _partition_class(export_path, _group_top_level(candidates[0].relative_entries), shared_entries)
        if inner and len(inner.submissions) > 1:
            submissions, not_marked = inner
            groups = _group_by_stem([item for item in items if not item.is_shared and item is not candidates[0]])
    if not by_student and not submissions and _is_one_project(items):
        return None

    for student, group in by_student.items():
        submissions.append(_build_submission(_format_backend(export_path, student), student, group, shared_entries))
    for group in groups:
        backend, student = _format_backend(export_path, group[0].name), group[0].stem
        if not group[0].is_checkable:
            not_marked.append(UnmarkedItem(backend, "not a .py or .ipynb file, a zip archive or a directory", True))
        elif group[0].is_test_item:
            not_marked.append(UnmarkedItem(backend, "test and reference files are never marked", True))
        else:
            submissions.append(_build_submission(backend, student, group, shared_entries))
    for item in shared_items:
        not_marked.append(UnmarkedItem(str(export_path / item.name), "copied to every student as a shared file", False))
    return _Partition(submissions, not_marked)


def _load_class(export_path: Path, outputs: InputFiles) -> _Partition:
    entries = list_export(export_path)
    items = [item for item in _group_top_level(entries) if item.has_code or export_path / item.name not in outputs]
    partition = _partition_class(export_path, items, [])
    if partition is None:
        path = export_path.resolve()
        name = path.name if path.is_dir() else path.stem
        return _Partition([Submission(str(export_path), name, entries, directory_name=name)], [])
    if not partition.submissions:
        raise UsageError(f"{export_path} has no .py or .ipynb files, directories or zip archives")
    occurrences = Counter[str]()
    for submission in partition.submissions:
        occurrences[submission.backend] += 1
        if (count := occurrences[submission.backend]) > 1:
            submission.backend += f" ({count})"
    return partition


class Roster:
    """The submissions that the backend `names` stand for. `output_paths` are this run's own, and are ignored."""

    def __init__(self, names: Iterable[str], output_paths: Iterable[Path] = ()) -> None:
        self.not_marked: list[UnmarkedItem] = []
        submissions, outputs = [], InputFiles(output_paths)
        for name in dict.fromkeys(names):
            if is_submission_collection(name):
                partition = _load_class(Path(name), outputs)
                submissions += partition.submissions
                self.not_marked += partition.not_marked
            else:
                validate_backend_name(name)
                file = parse_file_name(name)
                submissions.append(Submission(name, file.path.stem if file and not file.function else name))
        self.submissions = list({submission.backend: submission for submission in submissions}.values())
        # Some file systems are case-insensitive.
        name_counts = Counter(submission.student.casefold() for submission in self.submissions)
        for submission in self.submissions:
            if name_counts[submission.student.casefold()] > 1:
                submission.student = submission.backend
