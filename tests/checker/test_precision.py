"""`--precision` allows a float type's rounding error, and mistakes are still diagnosed."""

import numpy as np
import pytest

from ringjump_lit.spec import check
from ringjump_lit.spec.cases.reading import load_user_cases


def round_to_bfloat16(array):
    fraction, exponent = np.frexp(np.asarray(array, float))
    return np.ldexp(np.rint(fraction * 256) / 256, exponent)


CASTS = {"float32": np.float32, "float16": np.float16, "bfloat16": round_to_bfloat16}


def build_conv2d(precision, flipped=False, drops_last_window=False):
    """Return a conv2d that rounds its inputs, each product and the accumulator to `precision`."""
    cast = CASTS[precision]

    def conv2d(image, kernel, stride, padding):
        padded, kernel = cast(np.pad(image, padding)), cast(np.flip(kernel) if flipped else kernel)
        views = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape)
        views = views[: -1 if drops_last_window else None : stride, : -1 if drops_last_window else None : stride]
        total = cast(np.zeros(views.shape[:2]))
        for i, j in np.ndindex(kernel.shape):
            total = cast(total + cast(views[..., i, j] * kernel[i, j]))
        return total

    return conv2d


@pytest.mark.parametrize("precision", CASTS)
def test_correct_function_passes_at_its_precision(precision):
    report = check(build_conv2d(precision), precision=precision, fresh=50)
    assert report.ok
    assert report.passed > 1000


def test_bfloat16_function_fails_at_float32_precision():
    assert not check(build_conv2d("bfloat16"), precision="float32").ok


@pytest.mark.parametrize("precision", CASTS)
def test_mistakes_are_diagnosed_at_reduced_precision(precision):
    report = check(build_conv2d(precision, flipped=True, drops_last_window=True), precision=precision)
    assert sorted(report.diagnosis) == ["exact-fit-dropped", "kernel-flipped"]


def test_report_suggests_precision_option_for_float32_results():
    assert "--precision float32" in repr(check(build_conv2d("float32")))
    assert "--precision" not in repr(check(build_conv2d("float32", flipped=True), precision="float32"))


def test_plane_finding_has_a_reproducer_script_and_a_case_file(tmp_path):
    flipped_conv2d = build_conv2d("float32", flipped=True)
    (finding,) = check(flipped_conv2d, precision="float32").findings
    with pytest.raises(AssertionError, match="Not equal"):
        exec(finding.script, {"conv2d": flipped_conv2d})
    exec(finding.script, {"conv2d": build_conv2d("float32")})
    (tmp_path / "kept.yaml").write_text(finding.case_file, "utf-8")
    assert load_user_cases([tmp_path])[0].expected.tolist() == finding.example.case.expected.tolist()


def test_rule_with_only_unsupported_cases_is_not_shown():
    def reject_strides(image, kernel, stride, padding):
        if stride > 1:
            raise NotImplementedError("stride")
        return build_conv2d("float32")(image, kernel, stride, padding)

    report = check(reject_strides, precision="float32")
    assert report.ok
    assert report.get_rules("not shown") == ["jump", "overhang"]
