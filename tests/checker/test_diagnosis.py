"""The diagnosis identifies each catalogued conv2d mistake, and reports no mistake that was not made."""

import random
import re
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pytest

from ringjump_lit.spec import MISTAKES, check, load_backend
from ringjump_lit.spec.diagnosis.conv2d.fault_model import combine_fault_models, run_fault_model
from ringjump_lit.sweep import textbook_conv2d

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("mistake_id", MISTAKES)
def test_each_mistake_fails_a_written_case_and_is_the_only_diagnosis(mistake_id):
    mistake = MISTAKES[mistake_id]
    report = check(mistake, arrays=mistake_id == "uint8-wrap")
    assert (report.diagnosis, report.unexplained) == ([mistake_id], [])
    assert any(not failure.case.is_generated for failure in report.failures)
    assert report.get_rules("broken") == [mistake.rule]
    assert (ROOT / mistake.chapter).exists()


def test_output_cast_to_image_dtype_is_diagnosed_as_uint8_wrap():
    def conv2d(image, kernel, stride, padding):
        return np.array(textbook_conv2d(image, kernel, stride, padding)).astype(image.dtype)

    assert "uint8-wrap" in check(conv2d).diagnosis


def combine_mistakes(mistake_ids):
    """Return a conv2d that makes all the mistakes, or None if they conflict."""
    models = [MISTAKES[mistake_id].variants[0] for mistake_id in mistake_ids]
    model = reduce(lambda first, second: first and combine_fault_models(first, second), models)
    return model and partial(run_fault_model, model)


def generate_combinations(count):
    rng, all_ids = random.Random(9), list(MISTAKES)
    while count:
        mistake_ids = sorted(rng.sample(all_ids, rng.choice([2, 3])), key=all_ids.index)
        if conv2d := combine_mistakes(mistake_ids):
            count -= 1
            yield mistake_ids, conv2d


@pytest.mark.slow
def test_pairs_and_triples_of_mistakes_have_no_false_positives():
    injected_count = diagnosed_count = 0
    for mistake_ids, conv2d in generate_combinations(40):
        diagnosis = check(conv2d, arrays=True).diagnosis
        assert set(diagnosis) <= set(mistake_ids)
        injected_count += len(mistake_ids)
        diagnosed_count += len(diagnosis)
    # One mistake can mask another: ignored padding masks incorrect padding values.
    assert diagnosed_count >= 0.8 * injected_count


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/learners/*.py")), ids=lambda path: path.stem)
def test_submission_diagnosis_matches_its_label(path):
    source = path.read_text("utf-8")
    labels = re.search("# verdict: (.*)", source)[1].split()
    report = check(load_backend(str(path)), arrays="# called with: arrays" in source)
    assert report.ok == (labels == ["right"])
    assert sorted(report.diagnosis) == ([] if labels == ["right"] else sorted(labels))
    assert not report.unexplained


def test_proved_mistake_is_reported_with_an_unexplained_fault():
    def conv2d(image, kernel, stride, padding):
        output = textbook_conv2d(image, np.flip(kernel), stride, padding)
        if stride > 1:
            output[0][0] += 1
        return output

    report = check(conv2d)
    assert report.summary == "kernel-flipped + something unexplained"
    assert report.get_rules("broken") == ["jump", "as-given"]


def test_mistake_contradicted_by_correct_outputs_is_not_reported():
    def conv2d(image, kernel, stride, padding):
        return textbook_conv2d(image, kernel, stride, padding or len(kernel) // 2)

    assert check(conv2d).diagnosis == []


def build_raising_conv2d(message):
    def conv2d(*arguments):
        raise ValueError(message)

    return conv2d


@pytest.mark.parametrize(
    "conv2d",
    [
        lambda *arguments: [],
        lambda *arguments: [[0]],
        lambda *arguments: np.zeros_like(textbook_conv2d(*arguments)),
        lambda *arguments: [][0],
        lambda *arguments: arguments[0],
        lambda *arguments: np.full_like(textbook_conv2d(*arguments), np.nan),
        lambda *arguments: np.full_like(textbook_conv2d(*arguments), np.inf),
        lambda *arguments: np.full_like(textbook_conv2d(*arguments), 1e308),
        lambda *arguments: [[], []],
        build_raising_conv2d("not yet"),
        build_raising_conv2d("wrong shape"),
    ],
)
def test_stub_implementation_has_no_diagnosis_and_a_minimal_score(conv2d):
    report = check(conv2d)
    assert report.diagnosis == [] and report.score <= 11


def test_indistinguishable_mistakes_are_listed_as_candidates():
    report = check(combine_mistakes(["plus-one-missing", "stride-ignored"]))
    assert report.diagnosis == ["stride-ignored"]
    assert "exact-fit-dropped, plus-one-missing" in report.unexplained[0].sentence


def test_three_mistakes_that_affect_the_baseline_call_are_all_diagnosed():
    def filter_photo(image, kernel):
        padded = np.pad(image, len(kernel) // 2, "reflect")
        return textbook_conv2d(padded, np.flip(kernel))

    assert check(filter_photo).diagnosis == ["kernel-flipped", "ring-from-kernel", "ring-reflects"]


def test_mistake_is_diagnosed_from_a_reshape_error():
    def conv2d(image, kernel, stride, padding):
        padded, k = np.pad(image, padding), len(kernel)
        starts_y, starts_x = range(0, len(padded) - k + 1, stride), range(len(padded[0]) - k + 1)
        sums = [(padded[y : y + k, x : x + k] * kernel).sum() for y in starts_y for x in starts_x]
        return np.round(sums, 4).reshape([(size - k) // stride + 1 for size in padded.shape])

    assert check(conv2d).diagnosis == ["stride-one-axis"]
