"""The built-in cases match the schema, and their expected values match independent computations."""

import json
import math
from fractions import Fraction
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml
from reference import assert_same_bits, compute_reference

from ringjump_lit import conv2d
from ringjump_lit.spec import check
from ringjump_lit.spec.cases.generated import (
    generate_fresh_cases,
    generate_plane_cases,
    generate_unequal_cases,
    make_exact_in_bfloat16,
)
from ringjump_lit.spec.cases.reading import CASE_DIRECTORY, load_written_cases, load_written_layer_cases, read_cases
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.options import Options

VALID_CASES = [case for case in load_written_cases() if not case.expects_error]
CORE_CASES = [case for case in VALID_CASES if case.tier == "core"]


def as_pair(value):
    return value if isinstance(value, list) else [value, value]


def extract_windows(case):
    """Return the (element, weight) pairs of each output in row-major order, without using the package."""
    shape, kernel_shape, strides = np.shape(case.call.image), np.shape(case.call.kernel), as_pair(case.call.stride)
    paddings = []
    for size, kernel_size, stride, padding in zip(shape, kernel_shape, strides, as_pair(case.call.padding)):
        same = max((math.ceil(size / stride) - 1) * stride + kernel_size - size, 0)
        named = {"valid": 0, "full": kernel_size - 1, "same": [same // 2, same - same // 2]}
        paddings.append(as_pair(named[padding] if isinstance(padding, str) else padding))
    padded = np.pad(np.array(case.call.image, float), paddings)
    views = np.lib.stride_tricks.sliding_window_view(padded, kernel_shape)[:: strides[0], :: strides[1]]
    weights = np.array(case.call.kernel, float).ravel().tolist()
    return [[list(zip(view.ravel().tolist(), weights)) for view in row] for row in views]


def compute_decimal_sum(pairs):
    return sum(Fraction(str(element)) * Fraction(str(weight)) for element, weight in pairs)


def compute_float64_sum(pairs):
    """Use exact arithmetic, and round to the nearest float64 after each operation."""
    if not all(abs(element * weight) < 1e307 for element, weight in pairs):
        return sum(element * weight for element, weight in pairs)
    total = Fraction(0)
    for element, weight in pairs:
        total = Fraction(float(total + Fraction(float(Fraction(element) * Fraction(weight)))))
    return float(round(total, 4))


@pytest.mark.parametrize("case", VALID_CASES, ids=lambda case: case.id)
def test_expected_values_match_rational_arithmetic(case):
    assert_same_bits(
        np.array(case.expected, float), [list(map(compute_float64_sum, row)) for row in extract_windows(case)]
    )
    if case.tier != "strict":
        for window_row, expected_row in zip(extract_windows(case), case.expected):
            for total, element in zip(map(compute_decimal_sum, window_row), expected_row):
                # Within 0.45 units of the last decimal place, so not near a tie.
                assert abs(total - Fraction(str(element))) <= Fraction(45, 10**6)


def test_generated_cases_match_the_reference():
    other_cases = [*generate_unequal_cases(), *map(make_exact_in_bfloat16, generate_plane_cases()[::7])]
    for case in generate_plane_cases() + generate_fresh_cases(50, 1) + other_cases:
        paddings = list(map(as_pair, as_pair(case.call.padding)))
        expected = compute_reference(case.call.image, case.call.kernel, as_pair(case.call.stride), paddings)
        assert_same_bits(np.array(case.expected, float), expected)


def test_fresh_cases_are_determined_by_the_seed():
    first, repeated, other = ([case.call.image for case in generate_fresh_cases(3, seed)] for seed in (1, 1, 2))
    assert first == repeated != other


def test_only_baseline_cases_use_default_stride_and_padding():
    groups = {case.id.split("/")[0] for case in CORE_CASES if (case.call.stride, case.call.padding) == (1, 0)}
    assert groups == {"baseline"}


def test_only_precision_cases_fail_in_float32():
    def convolve_in_float32(image, kernel, stride, padding):
        padded, kernel = np.pad(np.float32(image), padding), np.float32(kernel)
        views = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape)[::stride, ::stride]
        return (views * kernel).sum(axis=(2, 3)).round(4)

    report = check(convolve_in_float32, fresh=100)
    assert {failure.case.id.split("/")[0] for failure in report.failures} == {"precision"}
    assert report.diagnosis == ["single-precision"]


def test_built_in_files_match_the_schema_and_have_unique_ids():
    schema = json.loads((CASE_DIRECTORY / "schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    ids = []
    for path in CASE_DIRECTORY.rglob("*.yaml"):
        jsonschema.Draft202012Validator(schema).validate(yaml.safe_load(path.read_bytes()))
        ids += [case.id for case in read_cases(path)]
    assert len(set(ids)) == len(ids) == len(load_written_cases() + load_written_layer_cases())


def test_case_files_of_release_0_1_still_load_and_pass(tmp_path):
    """`released/` contains the case files of release 0.1.0, and must never be edited."""
    paths = sorted((Path(__file__).parents[1] / "released").glob("*.yaml"))
    cases = [case for path in paths for case in read_cases(path)]
    assert len(cases) == 136
    for case in filter(lambda case: not case.expects_error, cases):
        assert_same_bits(
            conv2d(np.array(case.call.image), case.call.kernel, case.call.stride, case.call.padding), case.expected
        )
    ids = [case.id for case in cases] + ["generated/small/2x3-k2-s2-p1", "generated/large/*"]
    (tmp_path / "known").write_text("\n".join(ids))
    assert len(Suite(Options(tier="all", known_failures=tmp_path / "known")).known_failure_entries) == len(ids)


def test_extended_tier_detects_row_padding_applied_to_columns():
    def reuse_row_padding(image, kernel, stride, padding):
        if np.ndim(padding) == 2 and stride == (3, 1):
            padding = padding[0], padding[0]
        return conv2d(image, kernel, stride, padding, engine="loop")

    report = check(reuse_row_padding, tier="extended")
    assert {failure.case.rule for failure in report.failures} == {"generated/unequal"}
    assert report.rules["pairs"] == "broken"


def test_cases_are_read_without_libyaml(python):
    script = """
        import yaml
        del yaml.CSafeLoader
        from ringjump_lit.spec.cases.reading import load_written_cases
        print(load_written_cases()[0].expected.tolist())
    """
    assert python(script) == "[[6.0]]"
