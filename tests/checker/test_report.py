"""Comparing outcomes with cases, and the contents of the report that `check` returns."""

import json
from dataclasses import FrozenInstanceError
from functools import partial

import numpy as np
import pytest

from ringjump_lit import conv2d
from ringjump_lit.spec import MISTAKES, check
from ringjump_lit.spec.cases.reading import CASE_DIRECTORY
from ringjump_lit.spec.diagnosis.conv2d.fault_model import combine_fault_models, run_fault_model
from ringjump_lit.spec.reports.page import format_feedback_page
from ringjump_lit.spec.rules import RULE_DESCRIPTIONS
from ringjump_lit.sweep import textbook_conv2d


def collect_failed_rules(report):
    return {failure.case.rule for failure in report.failures}


def test_each_tier_fails_only_its_own_rules():
    def round_with_numpy(*call):
        return np.round(conv2d(*call, decimals=None), 4) + 0.0

    assert check(round_with_numpy)
    assert check(round_with_numpy, tier="extended")
    assert collect_failed_rules(check(round_with_numpy, tier="strict")) == {"ties"}
    extended_rules = {"pairs", "named-padding", "generated/unequal"}
    assert collect_failed_rules(check(textbook_conv2d, tier="extended")) == extended_rules
    assert check(conv2d, tier="all", arrays=True, fresh=20)


def test_strict_tier_detects_negative_zero():
    report = check(lambda *call: -(0.0 - np.array(conv2d(*call))), tier="strict")
    assert "negative-zero" in collect_failed_rules(report)


def test_atol_accepts_unrounded_sums_but_not_a_flipped_kernel():
    assert check(MISTAKES["not-rounded"], atol=1e-4)
    assert check(MISTAKES["kernel-flipped"], atol=1e-4).diagnosis == ["kernel-flipped"]


@pytest.mark.parametrize(
    ("result", "expected_message"),
    [
        (None, "returned None instead of an array of numbers"),
        (6.0, "returned 6.0 instead of an array of numbers"),
        ([6.0], "instead of a row of the output"),
        ([[1.0], [1.0, 2.0]], "ragged rows"),
        ([["6"]], "'6' instead of a number"),
        (np.full((1, 1, 1), 6.0), "instead of a number"),
        ([[6.0, 6.0]], "shape 1×2 instead of 1×1"),
        ([[float("nan")]], "nan instead of 6.0"),
    ],
)
def test_failure_message_describes_a_malformed_result(result, expected_message):
    failures = {failure.case.id: failure for failure in check(lambda *call: result).failures}
    assert expected_message in failures["baseline/one-cell"].message


def test_text_report_has_diagnosis_chapter_arrays_and_runnable_reproducer():
    def flip_kernel(*call):
        return MISTAKES["kernel-flipped"](*call)

    report = check(flip_kernel)
    text = repr(report)
    assert MISTAKES["kernel-flipped"].sentence in text
    assert "nbs/03_sweep.ipynb" in text
    assert any(line.split() == ["expected", "actual"] for line in text.splitlines())
    assert eval(text.splitlines()[-1]) == report.smallest.outcome.result.tolist()


def test_report_is_immutable():
    with pytest.raises(FrozenInstanceError):
        check(textbook_conv2d).file = "other.py"


def test_every_rule_in_the_schema_has_a_description():
    definitions = json.loads((CASE_DIRECTORY / "schema.json").read_bytes())["$defs"]
    rules = {rule for kind in ("case", "layer") for rule in definitions[kind]["properties"]["rule"]["enum"]}
    assert set(RULE_DESCRIPTIONS) == rules


def test_reports_describe_each_listed_rule():
    report = check(MISTAKES["stride-ignored"])
    assert "Rules broken:\n  jump       the window moves by the stride\n" in repr(report)
    for html in (report._repr_html_(), format_feedback_page(report, "ann")):
        assert "Rules broken:</p><ul><li><code>jump</code>: the window moves by the stride</li></ul>" in html
    (finding,) = check(textbook_conv2d, tier="extended").findings
    assert "pairs (stride and padding may differ by axis)" in finding.sentence


def test_backend_error_text_is_escaped():
    def raise_markup(*call):
        raise ValueError("<script>\x1b[2J")

    report = check(raise_markup)
    assert "&lt;script&gt;" in report._repr_html_()
    assert "<script>" not in report._repr_html_()
    assert "\x1b" not in repr(report)


def test_known_failures_pass_and_stale_or_unknown_entries_fail(tmp_path):
    path = tmp_path / "known.txt"
    path.write_text("# float32\r\nprecision/*  # all three\r\nties/exact\r\n", "utf-8-sig")
    assert len(check(MISTAKES["single-precision"], known_failures=path).known_failures) == 3
    assert check(MISTAKES["single-precision"], known_failures=path)
    report = check(conv2d, known_failures=path)
    assert (report.ok, report.stale_entries) == (False, ["precision/*"])
    path.write_text("presicion/*")
    with pytest.raises(ValueError, match="line 1: no case has the id"):
        check(conv2d, known_failures=path)


def combine_mistakes(first, second):
    return partial(run_fault_model, combine_fault_models(MISTAKES[first].variants[0], MISTAKES[second].variants[0]))


def test_smallest_example_isolates_the_first_mistake():
    report = check(combine_mistakes("ring-all-trailing", "not-rounded"))
    assert report.diagnosis == ["ring-all-trailing", "not-rounded"]
    case = report.smallest.case
    assert case.call.padding and all(element % 1 == 0 for row in case.expected for element in row)


def test_json_counts_failures_only_under_broken_rules():
    data = check(MISTAKES["kernel-flipped"]).as_json()
    failed_rules = [rule for rule, counts in data["rules"].items() if counts["failed"] and "/" not in rule]
    assert failed_rules == ["as-given"]
    assert sum(counts["failed"] for counts in data["rules"].values()) == data["failed"]
    assert data["mistakes"][0]["sentence"] == MISTAKES["kernel-flipped"].sentence


def test_score_decreases_with_each_mistake():
    functions = [MISTAKES["kernel-flipped"], combine_mistakes("kernel-flipped", "clipped")]
    functions += [combine_mistakes("kernel-flipped", "ring-wraps"), lambda *call: None]
    assert [check(function).score for function in functions] == [89, 83, 78, 0]


@pytest.mark.parametrize(
    ("mistake", "rule"),
    [
        ("not-rounded", "rounding"),
        ("wrong-decimals", "rounding"),
        ("kernel-flipped", "as-given"),
        ("square-assumed", "rectangle"),
        ("odd-kernel-assumed", "any-size"),
        ("input-modified", "untouched"),
    ],
)
def test_waiver_excludes_only_its_own_rule(mistake, rule):
    report = check(MISTAKES[mistake], waive=[rule])
    assert (report.ok, report.score) == (True, 100)
    assert check(combine_mistakes(mistake, "ring-wraps"), waive=[rule]).diagnosis == ["ring-wraps"]


def test_notebook_html_has_chapter_link_source_line_and_printed_output():
    def require_exact_fit(image, kernel, stride, padding):
        print("stride is", stride)
        assert (len(image) + 2 * padding - len(kernel)) % stride == 0
        assert (len(image[0]) + 2 * padding - len(kernel)) % stride == 0
        return textbook_conv2d(image, kernel, stride, padding)

    html = check(require_exact_fit)._repr_html_()
    assert '<a href="02_jump.ipynb">' in html and "% stride == 0" in html and "stride is 2" in html
    assert "generated/" not in html and "tier" not in html


def loop_over_input_size(image, kernel):
    image, size = np.array(image), len(kernel)
    output = np.zeros(image.shape)
    for y, x in np.ndindex(image.shape):
        output[y, x] = sum(image[y + i, x + j] * kernel[i][j] for i, j in np.ndindex(size, size))
    return output.round(4)


def loop_over_padded_size(image, kernel, stride, padding):
    return loop_over_input_size(np.pad(image, padding), kernel)[::stride, ::stride]


@pytest.mark.parametrize("function", [loop_over_input_size, loop_over_padded_size])
def test_no_rule_is_kept_if_every_kernel_above_1x1_raises(function):
    report = check(function)
    assert report.passed and all(len(case.call.kernel) == 1 for case in report.passes)
    assert (report.score, report.get_rules("kept")) == (0, [])


def test_rule_is_not_kept_if_its_probes_raise():
    def raise_unless_windows_tile(image, kernel, stride, padding):
        padded, size = np.pad(image, padding), len(kernel)
        output = np.zeros([(length - size) // stride + 1 for length in padded.shape])
        for y, x in np.ndindex(padded[::stride, ::stride].shape):
            output[y, x] = (padded[y * stride :, x * stride :][:size, :size] * kernel).sum()
        return output.round(4)

    assert check(raise_unless_windows_tile).get_rules("kept") == ["untouched"]


@pytest.mark.parametrize(
    ("source", "expected_score"),
    [
        ("import absent\ndef conv2d(*call): return absent.convolve(*call)", None),
        ("def conv2d(*call): import absent", None),
        ("import absent\nfrom ringjump_lit.sweep import textbook_conv2d as conv2d", 100),
    ],
)
def test_a_missing_package_never_lowers_a_score(tmp_path, source, expected_score):
    (tmp_path / "mine.py").write_text(source)
    report = check(str(tmp_path / "mine.py"))
    assert (report.score, report.function) == (expected_score, "conv2d")


@pytest.mark.parametrize(
    ("source", "settings", "expected_reason"),
    [
        ("def conv_a(image, kernel): ...\ndef conv_b(image, kernel): ...", {}, "several functions"),
        ("x = 1", {}, "defines no function conv2d"),
        ("def conv2d(image, kernel:", {}, "SyntaxError"),
        ("def conv2d(image, kernel, stride, padding, device): ...", {}, "requires a value for device"),
        ("def conv2d(image, kernel): return image.unsqueeze(0)", {}, "requires PyTorch tensors"),
        ("class Convolution: ...", {}, "is a class"),
        ("def conv_layer(x, w, b, conv_param): ...", {"tier": "layers"}, "does not fit its parameters"),
    ],
)
def test_uncallable_submission_has_no_score(tmp_path, source, settings, expected_reason):
    (tmp_path / "mine.py").write_text(source)
    report = check(str(tmp_path / "mine.py"), **settings)
    assert (report.ok, report.score, report.function) == (False, None, None)
    assert expected_reason in report.no_score_reason and expected_reason in report.summary


def convolve_layer_without_bias(x, w, b, conv_param):
    batch_size, _, _, _ = x.shape
    output = textbook_conv2d(x[0, 0], w[0, 0], conv_param["stride"], conv_param["pad"])
    return np.array([[output]] * batch_size), "cache"


def convolve_plane_without_bias(x, w, b, conv_param):
    return textbook_conv2d(x, w, conv_param["stride"], conv_param["pad"])


def convolve_first_channel(image, kernel, stride, padding):
    return textbook_conv2d(image[:, :, 0], kernel[:, :, 0], stride, padding)


@pytest.mark.parametrize("function", [convolve_layer_without_bias, convolve_plane_without_bias, convolve_first_channel])
def test_no_wrapper_is_offered_for_channels_batch_or_bias(function):
    report = check(function)
    assert (report.ok, report.score, report.findings[0].code) == (False, None, ())
    assert "--tier layers" in report.no_score_reason and "wrapper" not in repr(report)
