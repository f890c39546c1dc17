"""`ringjump export`: write a tier's cases as files."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ringjump_lit.cli.common import add_spec_options, report_expected_errors
from ringjump_lit.core.atomic_write import drafted, validate_empty_directory
from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.cases.exporting import write_json, write_onnx
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.options import Options


@click.command()
@click.argument("output_directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@add_spec_options("tier", "precision", "waive", "cases", "fresh", "seed")
@click.option("--json-only", is_flag=True, help="Do not write the ONNX models.")
@report_expected_errors()
def export(output_directory: Path, json_only: bool, **settings: Any) -> None:
    """Write a tier's cases into the new directory DIR, for a test harness without Python.

    DIR/cases.json contains every case. DIR/onnx has a directory for each case, in ONNX's test-data layout.

    \b
    Example:
      ringjump export cases --tier layers
    """
    try:
        suite = Suite(Options.from_settings(settings))
        validate_empty_directory(output_directory)
        if not json_only and not find_spec("onnx"):
            raise ValueError("the onnx package is not installed; run `pip install onnx`, or give --json-only")
    except ValueError as error:
        raise click.UsageError(escape_unprintable(str(error))) from error
    output_directory.mkdir(parents=True, exist_ok=True)
    with drafted(output_directory / "cases.json") as temporary_path:
        count = write_json(suite, temporary_path)
    click.echo(escape_unprintable(f"{count} cases in {output_directory / 'cases.json'}"))
    if not json_only:
        with drafted(output_directory / "onnx") as temporary_path:
            count = write_onnx(suite, temporary_path)
        click.echo(escape_unprintable(f"{count} models in {output_directory / 'onnx'}"))
