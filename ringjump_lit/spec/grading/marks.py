"""The outputs for a teacher: the CSV file of marks, and the paths of the feedback pages."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.grading.roster import UnmarkedItem
from ringjump_lit.spec.grading.submission import Submission
from ringjump_lit.spec.reports.report import Report
from ringjump_lit.spec.rules import RuleStatus

# A spreadsheet would parse these as a formula, a number, a date or a boolean.
_NOT_TEXT = re.compile(r"(?i)[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\W\d]+$")
_WINDOWS_RESERVED_NAME = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)$")


class MarksRow(NamedTuple):
    """One row of the CSV file, whose header is the field names. `score` is None for work that was not called."""

    student: str
    score: int | None
    mistakes: str
    note: str
    file: str = ""
    function: str = ""


def _build_notes(report: Report) -> list[str]:
    if report.no_score_reason:
        return [f"No score. {report.no_score_reason}"]
    notes = [f"It calls {report.strategy.library}."] if report.strategy and report.strategy.library else []
    notes += [f"It has no {parameter}." for parameter in report.missing_parameters]
    notes += [finding.sentence for finding in report.unexplained]
    if report.failures and (unexercised_rules := report.get_rules(RuleStatus.NOT_SHOWN)):
        notes.append(f"Rules that could not be evaluated, and earn no credit: {', '.join(unexercised_rules)}.")
    return [*dict.fromkeys(notes), *filter(None, [report.copy_warning])]


def build_row(student: str, report: Report) -> MarksRow:
    mistakes, note = " ".join(report.diagnosis), " ".join(_build_notes(report))
    return MarksRow(student, report.score, mistakes, note, report.file or "", report.function or "")


def _escape_field(text: str) -> str:
    return f"'{escape_unprintable(text)}" if _NOT_TEXT.match(text) else escape_unprintable(text)


def format_csv(rows: Iterable[MarksRow], not_marked: Iterable[UnmarkedItem]) -> bytes:
    """Return `rows`, and a row for each possible submission in `not_marked`, as UTF-8 with the BOM that Excel needs."""
    items = [item for item in not_marked if item.may_be_work]
    unmarked_rows = [MarksRow(Path(item.name).name, None, "", f"Not marked: {item.reason}.") for item in items]
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(MarksRow._fields)
    for row in [*rows, *unmarked_rows]:
        student, *details = map(_escape_field, [row.student, row.mistakes, row.note, row.file, row.function])
        writer.writerow([student, row.score, *details])
    return output.getvalue().encode("utf-8-sig")


def build_page_paths(submissions: Iterable[Submission], output_directory: Path) -> list[Path]:
    """Return a distinct path for each submission, with a name that every file system allows."""
    paths: dict[str, Path] = {}
    for submission in submissions:
        stem = re.sub(r"[^\w .,'()-]", "_", submission.student)[:60].strip(". ") or "_"
        name = stem = f"{stem}_" if _WINDOWS_RESERVED_NAME.match(stem) else stem
        copy_number = 1
        while name.casefold() in paths:
            copy_number += 1
            name = f"{stem}-{copy_number}"
        paths[name.casefold()] = output_directory / f"{name}.html"
    return list(paths.values())
