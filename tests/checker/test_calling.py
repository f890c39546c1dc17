"""Code is called unmodified, whatever its names, its parameters and the surrounding script."""

import json
import textwrap
from contextlib import closing

import numpy as np
import pytest
from reference import compute_reference

from ringjump_lit.spec import check
from ringjump_lit.spec.backends.processes import create_backend
from ringjump_lit.spec.options import Options


def convolve_reference(image, kernel, stride=1, padding=0):
    return compute_reference(image, kernel, (stride, stride), ((padding, padding),) * 2)


LOOP_TEMPLATE = """
def {name}({parameters}):
    k, rows = len(kernel), [[0] * padding + list(row) + [0] * padding for row in image]
    rows = [[0] * len(rows[0])] * padding + rows + [[0] * len(rows[0])] * padding
    def sum_window(y, x):
        return sum(rows[y + i][x + j] * kernel[i][j] for i in range(k) for j in range(k))
    ys, xs = (range(0, n - k + 1, stride) for n in (len(rows), len(rows[0])))
    return [[round(sum_window(y, x), 4) for x in xs] for y in ys]
"""


def build_loop_source(name="conv2d", parameters="image, kernel, stride=1, padding=0"):
    return LOOP_TEMPLATE.format(name=name, parameters=parameters)


@pytest.fixture
def check_script(tmp_path):
    def write_and_check(*parts, **settings):
        (tmp_path / "mine.py").write_text("\n".join(map(textwrap.dedent, parts)), "utf-8")
        return check(str(tmp_path / "mine.py"), **settings)

    return write_and_check


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (lambda a, b, c, d: convolve_reference(a, b, c, d), "image, kernel, stride, padding"),
        (lambda x, w, pad=0, strides=1: convolve_reference(x, w, strides, pad), "pad=padding, strides=stride"),
        (lambda x, w, p, s: convolve_reference(x, w, s, p), "p=padding, s=stride"),
        (lambda x, w, ring, n: convolve_reference(x, w, n, ring), "ring=padding, n=stride"),
        (lambda x, w, b, step, zero_padding: convolve_reference(x, w, step, zero_padding) + b, "b=0, step="),
        (lambda kernel, img, stride, padding: convolve_reference(img, kernel, stride, padding), "(kernel, image"),
        (lambda x, w, *, bias=0, stride=1, padding=0: convolve_reference(x, w, stride, padding), "stride=stride"),
        (lambda *call: convolve_reference(*call), "image, kernel, stride, padding"),
    ],
)
def test_stride_and_padding_are_bound_by_parameter_name(function, arguments):
    report = check(function)
    assert (report.ok, report.not_run, report.score) == (True, [], 100)
    assert arguments in repr(report)


@pytest.mark.parametrize(
    ("function", "missing"),
    [
        (lambda image, kernel, stride: convolve_reference(image, kernel, stride), ["padding"]),
        (lambda image, kernel, pad=0: convolve_reference(image, kernel, 1, pad), ["stride"]),
        (lambda image, kernel, threshold=0: convolve_reference(image, kernel), ["stride", "padding"]),
        (lambda x, w, stride, padding="same": convolve_reference(x, w, stride, padding == "same"), ["padding"]),
        (lambda x, w, stride, padding=True: convolve_reference(x, w, stride, bool(padding)), ["padding"]),
    ],
)
def test_missing_stride_or_padding_is_reported(function, missing):
    report = check(function)
    assert (report.ok, report.missing_parameters) == (True, missing)
    assert report.passed > 50 and report.not_run and report.score < 90
    assert f"has no {missing[0]}" in repr(report)


def test_inputs_are_lists_unless_function_requires_arrays():
    def convolve_arrays(image, kernel, stride, padding):
        return convolve_reference(image.tolist(), kernel, stride, padding)

    def convolve_lists(image, kernel, stride, padding):
        return convolve_reference([[*row] for row in image + []], kernel, stride, padding)  # noqa: RUF005

    assert "with NumPy arrays" in repr(check(convolve_arrays)) and check(convolve_arrays)
    assert "with lists" in repr(check(convolve_lists)) and check(convolve_lists)
    assert not check(convolve_arrays, lists=True) and not check(convolve_lists, arrays=True)


@pytest.mark.parametrize(
    ("source", "requirement"),
    [
        ("def conv2d(x, w, s, p):\n c, h, _ = x.shape\n return plain(x[0], w[0], s, p)", "3-D"),
        (
            "def conv(x, w, b, stride, pad):\n n, h, _, c = x.shape\n"
            " y = plain(x[0, ..., 0], w[..., 0, 0], stride, pad)\n"
            " return np.array(y)[None, ..., None] + b[0]",
            "4-D",
        ),
        ("def conv2d(x, w, stride, pad):\n return plain(x, w, stride[0], pad and pad[1])", "pairs"),
        ("def conv(x, w, params):\n return plain(x, w, params['stride'], params['pad']), x", "dict"),
    ],
)
def test_other_conventions_break_no_rule_and_only_2d_functions_get_wrapper(check_script, source, requirement):
    parts = "import numpy as np", build_loop_source("plain"), source
    report = check_script(*parts)
    assert requirement in report.summary
    assert (report.ok, report.diagnosis, report.get_rules("broken")) == (False, [], [])
    if requirement in ("3-D", "4-D"):
        assert not report.findings[0].code and "--tier layers" in report.summary
    else:
        assert check_script(*parts, "\n".join(report.findings[0].code)).score == 100


def test_convolution_is_selected_among_helper_functions(check_script):
    helpers = """
        def convert_to_grey(image, weights): return image
        def conv_output_size(n, k, stride, padding): return n
        def convolve_window(patch, kernel): return 0
        def conv_backward(image, kernel, stride, padding): return image
    """
    assert "strideConv(" in repr(report := check_script(helpers, build_loop_source("strideConv"))) and report


def test_ambiguous_candidates_are_listed(check_script, tmp_path):
    parts = build_loop_source("conv_slow"), build_loop_source("conv_fast")
    assert "conv_slow, conv_fast; choose one with --function" in check_script(*parts).summary
    assert check(f"{tmp_path}/mine.py:conv_fast")
    assert "defines no function other" in check(f"{tmp_path}/mine.py:other").summary


@pytest.mark.parametrize(
    "line",
    [
        "picture = open('absent.png')",
        "import no_such_module, math",
        "assert conv2d([[1]], [[1]]) == 2",
        "print 'Python 2'",
        "%matplotlib inline",
        "name = input('✓ your name? ')",
        "raise SystemExit",
        "while True: pass",
        "sum(iter(int, 1))",
        "import time; time.sleep(30)",
        "import os; os.abort()",
    ],
)
def test_failing_statement_is_skipped_and_reported(check_script, line):
    report = check_script(line, build_loop_source(), line, timeout=1)
    assert report
    assert f"mine.py, line 1: {line}" in report.skipped_statements[0] in repr(report)


@pytest.mark.parametrize("line", ["display(x)", "get_ipython().run('x')", "math.floor?", "!pip install \\\n  numpy"])
def test_notebook_cell_continues_after_failing_statement(tmp_path, line):
    cells = [{"cell_type": "code", "source": [line, "\n", build_loop_source()]}]
    (tmp_path / "mine.ipynb").write_text(json.dumps({"cells": cells}))
    assert check(str(tmp_path / "mine.ipynb"))


def test_only_definitions_run_after_timeout(check_script):
    report = check_script("import time", build_loop_source(), "time.sleep(30)", "print('done')", timeout=1)
    assert report.score == 100
    assert [line.split(": ")[1].split()[0] for line in report.skipped_statements] == ["time.sleep(30)", "print('done')"]


@pytest.mark.parametrize(
    ("statement", "expected"), [("import absent.part", "absent"), ("raise ValueError('ModuleNotFoundError')", None)]
)
def test_missing_module_is_set_only_by_failed_import(tmp_path, statement, expected):
    (path := tmp_path / "mine.py").write_text(statement + build_loop_source())
    with closing(create_backend(str(path), Options())) as backend:
        backend.load_strategy()
    assert (backend.missing_module, len(backend.skipped_statements)) == (expected, 1)


def test_statements_after_a_crash_still_run(check_script):
    assert (
        check_script("import os", "os.abort()", build_loop_source("plain"), "conv2d = globals().get('plain')").score
        == 100
    )


def test_a_nul_byte_in_the_function_is_a_syntax_error(check_script):
    report = check_script(build_loop_source().replace("def sum_window(y, x):", "def sum_window(y, x):  # \0"))
    assert "conv2d cannot be defined: mine.py, line 5" in report.summary
    assert "SyntaxError: source code cannot contain U+0000" in report.summary


def test_failing_statement_in_helper_module_is_skipped(check_script, tmp_path):
    (tmp_path / "helper.py").write_text("import no_such_module\n" + build_loop_source("plain"))
    assert check_script("from helper import plain as conv2d")


def test_earlier_definition_does_not_replace_invalid_redefinition(check_script):
    report = check_script(build_loop_source(), "def conv2d(image, kernel:\n    pass")
    assert "conv2d cannot be defined" in report.summary and "SyntaxError" in report.summary


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("return image[len(image) / 2]", "TypeError"),
        ("image[0].push(1)", "no attribute 'push'"),
        ("return image.length", "'list' object has no attribute 'length'"),
        ("return resutl", "NameError"),
        ("return np.zeros((image.shape[0] / stride, 1))", "'float' object cannot be interpreted"),
    ],
)
def test_report_starts_with_exception_and_source_line(check_script, line, error):
    report = check_script("import numpy as np", f"def conv2d(image, kernel, stride, padding):\n    {line}")
    first, second = repr(report).splitlines()[2:4]
    assert first.startswith("It raised") and error in first
    assert second.strip() == f"mine.py, line 3: {line}"
    assert (report.score, report.get_rules("broken")) == (0, [])


def test_none_result_suggests_missing_return():
    assert "Does it end with a return?" in check(lambda *call: None).findings[0].sentence


def test_script_reads_adjacent_files_and_overwrites_none(check_script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results.txt").write_text("1")
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    lines = "import numpy; one = numpy.loadtxt('results.txt'); open('results.txt', 'w').close()"
    report = check_script(lines, build_loop_source())
    assert (report.ok, report.skipped_statements) == (True, [])
    assert (tmp_path / "results.txt").read_text() == "1"


def test_library_convolution_call_is_reported():
    def convolve_with_numpy(image, kernel, stride, padding):
        rows = [np.correlate(row, [1]) for row in image]
        return convolve_reference(rows, kernel, stride, padding)

    assert "It calls numpy's correlate." in repr(check(convolve_with_numpy))
    assert "It calls" not in repr(check(convolve_reference))


def test_output_is_extracted_from_tuple_and_singleton_axes():
    report = check(lambda *call: (convolve_reference(*call)[:, :, None], "a cache"))
    assert report and "padding)[0][:, :, 0], with lists" in repr(report)
