"""Running `ringjump plan` in this process."""

from click.testing import CliRunner

from ringjump_lit.cli import main


def run_plan(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)], catch_exceptions=False)
