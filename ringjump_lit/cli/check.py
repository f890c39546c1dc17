"""`ringjump check`: test backends against the spec."""

import signal
import sys
import time
from pathlib import Path
from typing import Any

import click

from ringjump_lit.cli.common import add_spec_options, create_progress_bar, report_expected_errors
from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.backends.base import Backend
from ringjump_lit.spec.grading.pipeline import Grade, GradingPipeline, OutputPaths
from ringjump_lit.spec.options import SETTINGS, Options

PROGRESS_INTERVAL_SECONDS = 5
MAX_COLUMN_WIDTH = 60
_FILE, _DIRECTORY = click.Path(dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)
_FILE_OR_STDOUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def _grade_with_progress(pipeline: GradingPipeline) -> list[Grade]:
    """Show a progress bar; or where that is hidden, periodic lines with the call count of each running backend."""
    total_count, printed_at = len(pipeline.roster.submissions), time.monotonic()

    def report_progress(finished_count: int, running: list[Backend]) -> None:
        nonlocal printed_at
        bar.update(finished_count - bar.pos)
        if bar.hidden and running and time.monotonic() > printed_at + PROGRESS_INTERVAL_SECONDS:
            calls = ", ".join(f"{backend.name} at call {backend.call_count + 1}" for backend in running)
            click.echo(escape_unprintable(f"Checking: {finished_count} of {total_count} done; {calls}"), err=True)
            printed_at = time.monotonic()

    with create_progress_bar(total_count, "Checking") as bar:
        return pipeline.grade_submissions(report_progress)


def _format_table(grades: list[Grade]) -> list[str]:
    rows = [["backend", "score", "passed", "failed", "checked", "finding"]]
    for grade in grades:
        data, score = grade.data, "none" if grade.row.score is None else grade.row.score
        fields = data["name"], score, data["passed"], data["failed"], grade.target or "-", data["summary"]
        rows.append([escape_unprintable(str(field)) for field in fields])
    # One overlong name must not widen every row.
    widths = [max(len(field) for field in column if len(field) <= MAX_COLUMN_WIDTH) for column in zip(*rows)]
    lines = ["  ".join(map("{:{}{}}".format, row, "<>>><<", widths)).rstrip() for row in rows]
    pass_count = sum(not grade.data["failed"] for grade in grades)
    totals = [f"{pass_count} of {len(grades)} pass."]
    if unscored_count := sum(grade.row.score is None for grade in grades):
        totals.append(f"No score for {unscored_count}.")
    if pass_count < len(grades):
        totals.append("--feedback DIR writes the full report of each.")
    return [*lines, "", " ".join(totals)]


@click.command()
@click.argument("backends", nargs=-1, required=True, metavar="BACKEND...")
@add_spec_options(*SETTINGS)
@click.option("--json", "json_path", type=_FILE_OR_STDOUT, help="Write the results as JSON; - prints only the JSON.")
@click.option("--marks", "marks_path", type=_FILE, help="Write a CSV file with a row for each student.")
@click.option("--feedback", type=_DIRECTORY, help="Write a page for each student into this directory.")
@click.option("--findings", type=_DIRECTORY, help="Write each finding's script and case into this new directory.")
@click.option("--overwrite", is_flag=True, help="Let --feedback replace existing pages.")
@report_expected_errors()
def check(
    backends: tuple[str, ...],
    json_path: Path | None,
    marks_path: Path | None,
    feedback: Path | None,
    findings: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Test each BACKEND against the spec, and name its mistakes.

    A backend is file.py[:function], notebook.ipynb[:function], a class's directory or zip archive,
    package.module:function, cmd:COMMAND, an engine, or a library: torch, torch-float32, torch-bfloat16,
    torch-channels-last, jax, onnxruntime, onnx-reference, opencv-dnn, openvino, scipy or opencv. The exit status is 0
    if all pass, 1 if any fails or was not marked, and 2 for a usage error.

    \b
    Examples:
      ringjump check my_conv.py
      ringjump check class.zip --waive rounding --marks marks.csv --feedback pages
      ringjump check repositories --file src/conv.py --marks marks.csv
      ringjump check "cmd:node examples/conv2d.js" --tier strict
      ringjump check onnxruntime --tier layers --findings found
    """
    prints_json = json_path == Path("-")
    outputs = OutputPaths(None if prints_json else json_path, marks_path, feedback, findings)
    try:
        options = Options.from_settings(settings)
        pipeline = GradingPipeline(backends, options, outputs)
        pipeline.validate_outputs(overwrite)
    except ValueError as error:
        raise click.UsageError(escape_unprintable(str(error))) from error
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    grades = _grade_with_progress(pipeline)
    pipeline.write_outputs(grades)
    lines = [grades[0].text] if len(grades) == 1 else _format_table(grades)
    if not_marked := pipeline.roster.not_marked:
        lines += ["", *(escape_unprintable(f"Not marked: {item.name} ({item.reason})") for item in not_marked)]
    click.echo(pipeline.format_json(grades) if prints_json else "\n".join(lines))
    sys.exit(1 if any(item.may_be_work for item in not_marked) or any(grade.data["failed"] for grade in grades) else 0)
