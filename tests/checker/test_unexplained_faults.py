"""A conv2d fault that is not in the catalogue is described by its conditions, its window and a small example."""

from functools import partial

import numpy as np
import pytest

from ringjump_lit.spec import check
from ringjump_lit.spec.diagnosis.conv2d.fault_model import FaultModel, run_fault_model
from ringjump_lit.sweep import textbook_conv2d


def test_linear_fault_reports_the_measured_window():
    def conv2d(image, kernel, stride, padding):
        return textbook_conv2d(np.roll(image, 1, axis=1), kernel, stride, padding)

    report = check(conv2d)
    window = report.findings[0].window
    assert (report.diagnosis, window.output_index) == ([], (0, 0))
    assert window.expected == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert window.actual == [[2, 3, 1], [5, 6, 4], [8, 9, 7]]
    assert "measured weights" in repr(report)
    assert '<img src="data:image/png' in report._repr_html_()


def test_nonlinear_fault_reports_no_window():
    max_product = FaultModel(sum_products=lambda products, call: products.max(axis=-1))
    assert check(partial(run_fault_model, max_product)).findings[0].window is None


def inject_fault(condition):
    """Return a conv2d whose first output is off by 1 if `condition(kernel_size, stride, padding, output_width)`."""

    def conv2d(image, kernel, stride, padding):
        output = textbook_conv2d(image, kernel, stride, padding)
        if condition(len(kernel), stride, padding, len(output[0])):
            output[0][0] += 1
        return output

    return conv2d


@pytest.mark.parametrize(
    ("condition", "expected_pattern"),
    [
        (lambda k, s, p, width: s > k, "only when stride > kernel"),
        (lambda k, s, p, width: p > 1, "only when padding > 1"),
        (lambda k, s, p, width: k % 2 == 0 and p == 0, "only when padding = 0 and the kernel size is even"),
        (lambda k, s, p, width: True, None),
    ],
)
def test_unknown_fault_reports_its_conditions_and_no_mistake(condition, expected_pattern):
    report = check(inject_fault(condition))
    assert (report.diagnosis, report.pattern) == ([], expected_pattern)


def test_failing_example_shrinks_to_the_minimum_output_width():
    report = check(inject_fault(lambda k, s, p, width: width > 100))
    assert len(report.smallest.case.expected[0]) == 101


def test_unrelated_exception_is_not_diagnosed_as_a_mistake():
    def conv2d(image, kernel, stride, padding):
        return textbook_conv2d(image, kernel, stride, padding * padding // padding)

    report = check(conv2d)
    assert (report.diagnosis, report.pattern) == ([], "only when padding = 0")
