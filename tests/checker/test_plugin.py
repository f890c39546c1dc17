"""The pytest plugin, run from a directory outside the checkout."""

from xml.etree import ElementTree

import pytest

from ringjump_lit.spec.cases.reading import load_written_cases

CORE_TEST_COUNT = sum(case.tier == "core" for case in load_written_cases()) + 2  # Two groups are generated.


@pytest.fixture
def run_pytest(pytester):
    pytester.makepyfile(single="from ringjump_lit.spec import MISTAKES\nconv2d = MISTAKES['single-precision']")
    return pytester.runpytest_subprocess


def test_plugin_adds_no_tests_or_imports_without_a_backend(run_pytest, pytester, monkeypatch):
    pytester.makepyfile("import sys\ndef test_no_imports(): assert not {'numpy', 'yaml'} & set(sys.modules)")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    run_pytest("-p", "ringjump").assert_outcomes(passed=1)


@pytest.mark.slow
def test_two_backends_run_under_xdist_and_write_junit_xml(run_pytest, pytester):
    result = run_pytest("--conv2d-backend=loop", "--conv2d-backend=single.py", "-n2", "--junitxml=j.xml")
    result.assert_outcomes(passed=2 * CORE_TEST_COUNT - 3, failed=3)
    result.stdout.fnmatch_lines(["single-precision: *"])
    assert len(ElementTree.parse(pytester.path / "j.xml").findall(".//failure")) == 3


@pytest.mark.parametrize(
    ("selection", "expected_count"),
    [
        (["-k", "last-column-dropped"], 1),
        (["-m", "conv2d_untouched"], 2),
        (["-m", "conv2d_ties", "--conv2d-tier=strict"], 5),
    ],
)
def test_keywords_and_markers_select_cases(run_pytest, selection, expected_count):
    run_pytest("--conv2d-backend", "loop", "--strict-markers", *selection).assert_outcomes(passed=expected_count)


def test_known_failures_xfail_and_stale_entries_fail(run_pytest, pytester):
    pytester.makefile(".txt", known="precision/*\njump/gaps")
    result = run_pytest("--conv2d-backend=single.py", "--conv2d-known-failures=known.txt")
    result.assert_outcomes(passed=CORE_TEST_COUNT - 4, xfailed=3, failed=1)
    result.stdout.fnmatch_lines(["jump/gaps now passes*"])


def test_unknown_backend_is_a_usage_error(run_pytest):
    assert run_pytest("--conv2d-backend=nonsense").ret == pytest.ExitCode.USAGE_ERROR


@pytest.mark.slow
def test_printed_node_id_reruns_its_test(run_pytest, pytester):
    (pytester.path / "hw[1].py").write_text((pytester.path / "single.py").read_text())
    result = run_pytest("--conv2d-backend=hw[1].py", "-rf")
    result.assert_outcomes(passed=CORE_TEST_COUNT - 3, failed=3)
    node_id = next(line.split()[1] for line in result.outlines if line.startswith("FAILED"))
    run_pytest(node_id).assert_outcomes(failed=1)
    run_pytest(node_id, "--conv2d-backend=hw[1].py").assert_outcomes(failed=1)
    assert run_pytest(node_id + "-typo").ret == pytest.ExitCode.USAGE_ERROR


def test_backend_with_a_load_error_fails_one_test(run_pytest, pytester):
    pytester.makepyfile(broken="def conv2d(:")
    result = run_pytest("--conv2d-backend=broken.py")
    result.assert_outcomes(failed=1, skipped=CORE_TEST_COUNT - 1)
    result.stdout.fnmatch_lines(["*SyntaxError*"])
