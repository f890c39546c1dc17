"""`ringjump tutorial`: copy the notebooks out of the package."""

from importlib.util import find_spec
from pathlib import Path

import click

from ringjump_lit.cli.common import report_expected_errors
from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.course.tutorial import copy_tutorial
from ringjump_lit.version import __version__


@click.command()
@click.argument("directory", default="ringjump-tutorial", type=click.Path(file_okay=False, path_type=Path))
@report_expected_errors()
def tutorial(directory: Path) -> None:
    """Copy the tutorial's notebooks into DIRECTORY (default: ringjump-tutorial).

    No existing file is replaced; delete one to get a new copy. After an upgrade, give a new DIRECTORY.
    """
    result = copy_tutorial(directory)
    lines = [f"Wrote {len(result.written)} files to {directory}."]
    if result.other_versions:
        lines += [
            f"{directory} holds notebooks from version {' and '.join(sorted(result.other_versions))}, "
            f"but version {__version__} is installed. No file was replaced.",
            "Their chapters 6 and later may not run. For current copies, run `ringjump tutorial NEW_DIRECTORY`.",
        ]
    else:
        lines += [f"Kept your version of {path.name}." for path in result.kept]
    lines.append("To open the tutorial, change to its directory and run:")
    if not find_spec("jupyterlab"):
        lines.append("  pip install jupyterlab")
    click.echo("\n".join(map(escape_unprintable, [*lines, "  jupyter lab index.ipynb"])))
