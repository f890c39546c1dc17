"""One student's submission, and the temporary working copy in which it runs."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from ringjump_lit.spec.backends.processes import ChildBackend, WorkerBackend, create_backend
from ringjump_lit.spec.backends.working_directory import WorkingCopy, create_temporary_directory
from ringjump_lit.spec.grading.entries import (
    CODE_SUFFIXES,
    READ_ERRORS,
    Entry,
    copy_entry,
    format_read_error,
    list_archive,
    sanitize_name,
)
from ringjump_lit.spec.grading.selection import MAX_CODE_BYTES, SubmissionError, select_file
from ringjump_lit.spec.options import Options
from ringjump_lit.spec.reports.report import Report

MAX_DATA_FILE_COUNT, MAX_DATA_BYTES = 10_000, 500 * 2**20
MAX_ARCHIVE_BYTES = 4 * 2**30  # For an archive inside an archive, which must be extracted to be listed.
MAX_ARCHIVE_DEPTH = 2


def _open_archive(entry: Entry, resources: ExitStack) -> ZipFile:
    if entry.disk_path:
        return resources.enter_context(ZipFile(entry.disk_path))
    if entry.size > MAX_ARCHIVE_BYTES:
        raise ValueError(f"it is larger than {MAX_ARCHIVE_BYTES // 2**30} GB ({entry.size:,} bytes)")
    assert entry.open
    # Seeking backwards in a compressed member would decompress it again from its start.
    extracted = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with entry.open() as source:
        shutil.copyfileobj(source, extracted)
    return resources.enter_context(ZipFile(extracted))


@dataclass
class Submission:
    """One backend. `entries` is None for a backend that was named directly, and not found in a class."""

    backend: str
    student: str
    entries: list[Entry] | None = None  # Relative to the student's directory.
    shared_entries: list[Entry] = field(default_factory=list)
    directory_name: str = ""  # Kept in the working copy, since it may be the name of a package.
    is_single_file: bool = False  # Its name is the student's, so --file does not apply.
    _selected_file: str | None = field(default=None, init=False)
    _copy_errors: list[str] = field(default_factory=list, init=False)

    def create_backend(self, options: Options) -> ChildBackend:
        """Return the backend, which is loaded when it is first called."""
        if self.entries is None:
            return create_backend(self.backend, options)
        return WorkerBackend(self.backend, options, partial(self._create_working_copy, options))

    def annotate_report(self, report: Report) -> Report:
        """Return `report` with the file that ran, and without a score that an incomplete copy may have caused."""
        report = replace(report, file=self._selected_file or report.file)
        if not self._copy_errors:
            return report
        detail = f"working copy is incomplete: {self._copy_errors[0]}"
        cause = None if report.has_output else f"returned no output, and the {detail}"
        return replace(report, copy_warning=f"The {detail}.", no_score_cause=report.no_score_cause or cause)

    def _expand_archives(self, entries: list[Entry], resources: ExitStack, depth: int = 0) -> Iterator[Entry]:
        """Yield the files in `entries`, with each archive that contains code replaced by its members."""
        for entry in entries:
            is_expandable = entry.has_suffix(".zip") and depth < MAX_ARCHIVE_DEPTH
            if is_expandable and (members := self._list_code_archive(entry, resources)):
                is_whole_submission = self.entries == [entry] and not self.directory_name
                prefix = PurePosixPath() if is_whole_submission else entry.path.with_suffix("")
                members = [member._replace(path=prefix / member.path) for member in members]
                yield from self._expand_archives(members, resources, depth + 1)
            elif entry.open:
                yield entry

    def _list_code_archive(self, entry: Entry, resources: ExitStack) -> list[Entry]:
        """Return the members of an archive that contains code, which stays open; otherwise an empty list."""
        with ExitStack() as archive_resources:
            try:
                members = list(list_archive(_open_archive(entry, archive_resources)))
            except READ_ERRORS as error:
                self._copy_errors.append(format_read_error(entry.label, error))
                return []
            if not any(member.has_suffix(*CODE_SUFFIXES, ".zip") for member in members):
                return []
            resources.push(archive_resources.pop_all())
            return members

    def _copy_supporting_files(self, copies: list[tuple[Entry, Path]], source: str) -> None:
        """Copy each entry under its directory: all code, then data up to the limits, first the files in `source`."""
        tokens = set(re.findall(r"[\w.-]+", source))
        data_count = data_bytes = 0
        for entry, directory in sorted(copies, key=lambda pair: (pair[0].path.name not in tokens, pair[0].size)):
            if not entry.has_suffix(*CODE_SUFFIXES):
                if data_count == MAX_DATA_FILE_COUNT or data_bytes + entry.size > MAX_DATA_BYTES:
                    limits = f"{MAX_DATA_FILE_COUNT:,} files or {MAX_DATA_BYTES // 2**20} MB"
                    self._copy_errors.append(f"{entry.label} is beyond the limit for data, {limits}")
                    continue
                data_count, data_bytes = data_count + 1, data_bytes + entry.size
            try:
                with suppress(FileExistsError):
                    copy_entry(entry, directory)
            except READ_ERRORS as error:
                self._copy_errors.append(format_read_error(entry.label, error))

    @contextmanager
    def _create_working_copy(self, options: Options) -> Iterator[WorkingCopy]:
        """Yield the path of the file to check and its directory, in a copy with the student's directory structure."""
        self._copy_errors.clear()
        with create_temporary_directory() as temporary_directory:
            root = temporary_directory / sanitize_name(self.directory_name)
            with ExitStack() as resources:
                entries = list(self._expand_archives(self.entries or [], resources))
                code_bytes = sum(entry.size for entry in entries if entry.has_suffix(*CODE_SUFFIXES))
                if code_bytes > MAX_CODE_BYTES:
                    raise SubmissionError(
                        f"it has more than {MAX_CODE_BYTES // 2**20} MB of code ({code_bytes:,} bytes)"
                    )
                try:
                    pattern = None if self.is_single_file else options.file
                    selected, source = select_file(entries, pattern, options.function)
                except SubmissionError as error:
                    raise SubmissionError("; ".join([*self._copy_errors[:1], str(error)])) from error
                self._selected_file, path = selected.label, copy_entry(selected, root)
                # The student's own file takes precedence over a shared file of the same name.
                own_paths = {root / entry.path for entry in entries}
                shared = [entry for entry in self.shared_entries if path.parent / entry.path not in own_paths]
                copies = [(entry, root) for entry in entries] + [(entry, path.parent) for entry in shared if entry.open]
                self._copy_supporting_files(copies, source)
            yield WorkingCopy(str(path), path.parent)
