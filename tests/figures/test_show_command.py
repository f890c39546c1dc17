"""`ringjump show`."""

import pytest
from click.testing import CliRunner

from ringjump_lit.cli import main


def run_show(output_path, *arguments):
    command = ["show", "[[1, 2, 3, 4, 99], [5, 6, 7, 8, 99]]", "-k", "box:2", "-s", "2", "-o", str(output_path)]
    return CliRunner().invoke(main, [*command, *arguments])


@pytest.mark.parametrize(
    ("view", "file_name", "signature"),
    [
        ("sweep", "a.html", b"<!doctype"),
        ("sweep", "a.gif", b"GIF"),
        ("coverage", "a.svg", b"<svg"),
        ("photo", "a.png", b"\x89PNG"),
    ],
)
def test_output_suffix_selects_file_format(tmp_path, view, file_name, signature):
    assert run_show(tmp_path / file_name, "--view", view).exit_code == 0
    assert (tmp_path / file_name).read_bytes().startswith(signature)


@pytest.mark.parametrize(
    ("options", "exit_code", "message"),
    [
        ("--dilation 1x3 --border wrap", 0, "dilation 1 by 3, border wrap, and gives a 1 by 1"),
        ("--dilation 1x3 --border wrap --view photo", 0, "dilation 1 by 3, border wrap"),
        ("--dilation 1x3 --view coverage", 0, "dilation 1 by 3 reads"),
        ("--transposed --output-padding 0x1", 0, "add up to a 4 by 11 output"),
        ("--transposed --output-padding 1 --view photo", 0, "beside its 5 by 11 output"),
        ("--transposed --output-padding 1 --view coverage", 0, "of a 5 by 11 output"),
        ("--output-padding 1 --view photo", 1, "only a transposed convolution"),
        ("--border edge --view coverage", 1, "omit --border edge"),
    ],
)
def test_every_view_applies_or_rejects_each_option(tmp_path, options, exit_code, message):
    result = run_show(tmp_path / "a.svg", *options.split())
    assert result.exit_code == exit_code and message in result.stderr
