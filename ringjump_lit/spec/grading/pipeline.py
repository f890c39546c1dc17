"""A run of `ringjump check` as a sequence of steps: validate the outputs, grade each submission, write the results."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from ringjump_lit.core.atomic_write import InputFiles, validate_empty_directory, validate_new_files, write_atomically
from ringjump_lit.spec.backends.base import Backend
from ringjump_lit.spec.backends.names import list_input_paths
from ringjump_lit.spec.cases.reading import find_case_files
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.checking import check_backend
from ringjump_lit.spec.grading import marks
from ringjump_lit.spec.grading.roster import Roster
from ringjump_lit.spec.options import Options
from ringjump_lit.spec.reports.page import format_feedback_page
from ringjump_lit.spec.reports.text import format_target

MAX_CONCURRENT_COUNT = 3  # So that a few infinite loops do not block the other submissions.
POLL_SECONDS = 0.2


class OutputPaths(NamedTuple):
    json_file: Path | None = None
    marks_file: Path | None = None
    feedback_directory: Path | None = None
    findings_directory: Path | None = None


class Grade(NamedTuple):
    """What is retained of a report, whose arrays take megabytes."""

    data: dict[str, Any]
    row: marks.MarksRow
    text: str
    target: str


class GradingPipeline:
    """Grades the backends `names`. Call `validate_outputs`, `grade_submissions` and `write_outputs`, in that order."""

    def __init__(self, names: Sequence[str], options: Options, outputs: OutputPaths) -> None:
        self._names, self._outputs = names, outputs
        self.roster, self._suite = Roster(names, filter(None, outputs)), Suite(options)
        submissions, directory = self.roster.submissions, outputs.feedback_directory
        self._page_paths = marks.build_page_paths(submissions, directory) if directory else []
        self._backends = [submission.create_backend(options) for submission in submissions]

    def _list_inputs(self) -> InputFiles:
        options, paths = self._suite.options, [path for name in self._names for path in list_input_paths(name)]
        entries = [entry for submission in self.roster.submissions for entry in submission.entries or []]
        paths += [entry.disk_path for entry in entries if entry.disk_path]
        paths += [path for source in options.cases for path in find_case_files(Path(source))]
        return InputFiles([*paths, *filter(None, [options.known_failures])])

    def validate_outputs(self, overwrites_pages: bool) -> None:
        """Raise ValueError if an output cannot be written, or would replace an input or earlier work."""
        outputs = self._outputs
        files = {key: path for key, path in [("--json", outputs.json_file), ("--marks", outputs.marks_file)] if path}
        self._list_inputs().validate_outputs([*files.values(), *self._page_paths])
        if len(set(map(os.path.realpath, files.values()))) < len(files):
            raise ValueError(f"--json and --marks name the same file, {outputs.json_file}")
        for option, path in files.items():
            if not path.parent.is_dir():
                raise ValueError(f"{option} {path}: the directory {path.parent} does not exist")
            # In `--json a.py b.py` the file name was probably omitted, even though a.py is then not an input.
            if path.suffix.lower() in (".py", ".ipynb", ".yaml", ".yml", ".zip"):
                raise ValueError(f"{option} would overwrite {path}; give it another file name")
        validate_new_files([] if overwrites_pages else self._page_paths)
        if outputs.findings_directory:
            validate_empty_directory(outputs.findings_directory)

    def _grade_submission(self, index: int) -> Grade:
        submission, report = self.roster.submissions[index], check_backend(self._backends[index], self._suite)
        report = submission.annotate_report(report)
        if self._page_paths:
            write_atomically(self._page_paths[index], format_feedback_page(report, submission.student).encode())
        data = report.as_json() | {"student": submission.student}
        return Grade(data, marks.build_row(submission.student, report), repr(report), format_target(report))

    def grade_submissions(self, report_progress: Callable[[int, list[Backend]], None]) -> list[Grade]:
        """Check each submission and write its page. The callback gets the finished count and the running backends."""
        if self._outputs.feedback_directory:
            self._outputs.feedback_directory.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(MAX_CONCURRENT_COUNT) as pool:
            pending = set(futures := [pool.submit(self._grade_submission, i) for i in range(len(self._backends))])
            try:
                while pending:
                    finished, pending = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
                    for future in finished:
                        future.result()  # Propagate an exception at once.
                    running = (backend for backend, future in zip(self._backends, futures) if future.running())
                    report_progress(len(futures) - len(pending), list(running))
                return [future.result() for future in futures]
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                for backend in self._backends:
                    backend.interrupt_check()

    def format_json(self, grades: list[Grade]) -> str:
        not_marked = [{"name": item.name, "why": item.reason} for item in self.roster.not_marked]
        return json.dumps({"backends": [grade.data for grade in grades], "not_marked": not_marked}, indent=1)

    def _write_findings(self, grades: list[Grade], directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        for page_path, grade in zip(marks.build_page_paths(self.roster.submissions, directory), grades):
            stem = page_path.stem.replace(" ", "+")  # This stays unique, since no page's name has a plus.
            for number, finding in enumerate(grade.data["findings"], 1):
                for suffix, contents in [("py", finding["script"]), ("yaml", finding["case"])]:
                    if contents:
                        write_atomically(directory / f"{stem}-{number}.{suffix}", contents.encode())

    def write_outputs(self, grades: list[Grade]) -> None:
        """Write those of the JSON file, the findings and the marks that were requested."""
        if path := self._outputs.json_file:
            write_atomically(path, self.format_json(grades).encode() + b"\n")
        if directory := self._outputs.findings_directory:
            self._write_findings(grades, directory)
        if path := self._outputs.marks_file:
            write_atomically(path, marks.format_csv((grade.row for grade in grades), self.roster.not_marked))
