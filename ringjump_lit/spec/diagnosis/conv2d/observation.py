"""How well a fault model predicts a backend's outcome for one case."""

import re
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from ringjump_lit.reference.types import Float64Array, NumericArray
from ringjump_lit.spec.cases.case import PlaneCase
from ringjump_lit.spec.compare import compare_outcome
from ringjump_lit.spec.diagnosis.conv2d import fault_model
from ringjump_lit.spec.diagnosis.conv2d.fault_model import AxisTrace, CallTrace, ErrorKind, FaultModel, Prediction
from ringjump_lit.spec.results import Outcome
from ringjump_lit.spec.status import Defect, Status

# The error messages of Python, NumPy and other languages.
_ERROR_PATTERNS: dict[ErrorKind, re.Pattern[str]] = {
    "index": re.compile(r"(?i)out ?of ?(bounds|range)|undefined"),
    "shape": re.compile(r"(?i)shape|size|dimension|zip|broadcast"),
}
_CORRECT_PATTERN = fault_model.AccessPattern()
# A model can give a long image a million outputs. Above this count, only an out-of-bounds error is predicted.
_MAX_OUTPUT_COUNT = 20_000
_OUT_OF_BOUNDS = Prediction(np.zeros((1, 1)), np.zeros((1, 1)), np.ones((1, 1), bool), {"index", "shape"})


class Fit(IntEnum):
    """How well a prediction matches an outcome, from best to worst."""

    EXACT = 0
    POSSIBLE_ERROR = 1  # An error that the model allows, or the output that results if it is not raised.
    PARTIAL = 2  # The outputs that the model predicts match, but others are unknown.
    VACUOUS = 3  # The model predicts no sum.
    MISMATCH = 4


@lru_cache(maxsize=4096)
def _build_model_call(case: PlaneCase, uses_arrays: bool) -> fault_model.ModelCall:
    image = np.array(case.call.image, case.call.dtypes[0]) if uses_arrays else case.call.image
    return fault_model.build_call(image, case.call.kernel, case.call.stride, case.call.padding)


def _parse_size(prefix_pattern: str, message: str) -> int | None:
    match = re.search(prefix_pattern + r" (\d+)", message)
    return int(match[1]) if match else None


class Observation:
    """One case and its outcome, with a cache of its comparisons with fault models."""

    def __init__(self, case: PlaneCase, outcome: Outcome, uses_arrays: bool, tolerance: float) -> None:
        self.case, self.outcome, self.output, self.tolerance = case, outcome, outcome.result, tolerance
        self._call = _build_model_call(case, uses_arrays)
        message = outcome.message if outcome.status is not Status.MALFORMED else ""
        self._error_kind = next((kind for kind, pattern in _ERROR_PATTERNS.items() if pattern.search(message)), None)
        if outcome.defect is Defect.NONE_ELEMENT:  # Other languages read null or undefined out of bounds.
            self._error_kind = "index"
        # NumPy's errors state the element count of a failed reshape, and the size of an overrun axis.
        self._reshaped_count = _parse_size("reshape array of size", message)
        self._overrun_size = _parse_size(r"out of bounds for axis \d with size", message)
        self._has_negative_size = "negative dimensions" in message
        self._is_rejected = outcome.deliberate or outcome.defect is Defect.NONE
        self._comparisons: dict[tuple[FaultModel, AxisTrace, AxisTrace], tuple[Fit, Prediction]] = {}

    @property
    def is_unmodelled(self) -> bool:
        """Whether the call failed in a way that no fault model predicts."""
        return self.output is None and not (self._error_kind or self._is_rejected or self.outcome.shape)

    @property
    def has_sums(self) -> bool:
        """False for errors, all-zero outputs and the unchanged image, which could have any cause."""
        return self.output is not None and bool(self.output.any()) and self.output.tolist() != self.case.call.image

    @cached_property
    def is_incorrect(self) -> bool:
        """Whether the case fails, apart from modified inputs."""
        return bool(compare_outcome(self.case, self.outcome, self.tolerance, check_inputs=False))

    def is_explained_by(self, model: FaultModel) -> bool:
        return not self.is_unmodelled and self.compute_fit(model) is not Fit.MISMATCH

    def is_error_possible(self, model: FaultModel) -> bool:
        conditions = model.rejects_if + model.may_raise_if
        return any(condition(self._call) for condition in conditions) or bool(self.predict_outcome(model).errors)

    def predict_shape(self, model: FaultModel) -> tuple[int, ...] | None:
        """Return the shape of the output of `model`, or () if it is empty, without computing its values."""
        if model.ignores_shape:
            return None if self.output is None else self.output.shape
        trace = fault_model.trace_call(model, self._call)
        if not trace.y.size * trace.x.size:
            return ()
        placeholder: NumericArray = np.zeros((trace.y.size, trace.x.size), bool)
        for transform in model.output_transforms:
            placeholder = transform(placeholder)
        return placeholder.shape

    def predict_outcome(self, model: FaultModel) -> Prediction:
        _, prediction = self._compare_with_model(model)
        return prediction

    def compute_fit(self, model: FaultModel) -> Fit:
        if model.rejects_if and any(condition(self._call) for condition in model.rejects_if):
            is_empty = self.output is not None and not self.output.size
            return Fit.EXACT if self._is_rejected or is_empty else Fit.MISMATCH
        if self.outcome.shape:  # The output was too large to keep.
            return Fit.EXACT if self.predict_shape(model) == self.outcome.shape else Fit.MISMATCH
        if self._error_kind and self.output is None and any(condition(self._call) for condition in model.may_raise_if):
            return Fit.POSSIBLE_ERROR
        fit, _ = self._compare_with_model(model)
        return fit

    def compute_mean_error(self, model: FaultModel) -> float:
        """Return the mean absolute difference between the predicted and the observed outputs."""
        predicted = self.predict_outcome(model).low
        if self.output is None or not self.output.size or predicted.shape != self.output.shape:
            return np.inf
        return float(np.abs(predicted - np.nan_to_num(self.output).clip(-1e9, 1e9)).mean())

    def _compare_with_model(self, model: FaultModel) -> tuple[Fit, Prediction]:
        trace = fault_model.trace_call(model, self._call)
        y, x = trace.y, trace.x
        if y.size * x.size > _MAX_OUTPUT_COUNT or len(y.starts) * len(x.starts) > _MAX_OUTPUT_COUNT:
            return Fit.POSSIBLE_ERROR if self._error_kind else Fit.MISMATCH, _OUT_OF_BOUNDS
        # Most incorrect access patterns have the correct trace on any one case, so the key uses the traces instead.
        key = model._replace(y=_CORRECT_PATTERN, x=_CORRECT_PATTERN), y, x
        if not (comparison := self._comparisons.get(key)):
            with np.errstate(all="ignore"):
                prediction = fault_model.predict_outcome(model, trace)
            if self.output is None:
                fit = self._compare_error(prediction, trace, model.ignores_shape)
            else:
                fit = self._compare_output(self.output, prediction, model.ignores_shape)
            comparison = self._comparisons[key] = fit, prediction
        return comparison

    def _compare_error(self, prediction: Prediction, trace: CallTrace, ignores_shape: bool) -> Fit:
        rows, columns = self._call.axes
        if self._reshaped_count == len(trace.y.starts) * len(trace.x.starts) != rows.output_size * columns.output_size:
            return Fit.POSSIBLE_ERROR if self._reshaped_count == trace.y.size * trace.x.size else Fit.EXACT
        if prediction.errors == {"index"} and self._overrun_size in (trace.y.size, trace.x.size):
            return Fit.EXACT
        kernel_exceeds_image = self._call.kernel_size > min(self._call.image.shape)
        rejects_empty_output = self.outcome.deliberate and kernel_exceeds_image and not prediction.low.size
        if rejects_empty_output or self._error_kind in prediction.errors:
            return Fit.POSSIBLE_ERROR
        return Fit.VACUOUS if ignores_shape and self._has_negative_size else Fit.MISMATCH

    def _compare_output(self, actual: Float64Array, prediction: Prediction, ignores_shape: bool) -> Fit:
        low, high, is_unknown = prediction.low, prediction.high, prediction.is_unknown
        best_fit = Fit.POSSIBLE_ERROR if prediction.errors else Fit.EXACT
        if not low.size and not actual.size:
            return Fit.EXACT
        if actual.shape != low.shape:
            if not ignores_shape:
                # Division that truncates towards zero gives one output where no window fits.
                return Fit.VACUOUS if not low.size and 1 in actual.shape else Fit.MISMATCH
            overlap = tuple(slice(min(sizes)) for sizes in zip(actual.shape, low.shape))
            actual, low, high = actual[overlap], low[overlap], high[overlap]
            best_fit, is_unknown = Fit.PARTIAL if np.count_nonzero(low) > 1 else Fit.VACUOUS, np.array(False)
        is_in_range = (low - self.tolerance <= actual) & (actual <= high + self.tolerance)
        if is_in_range.all():
            return best_fit
        if not (is_in_range | is_unknown).all():
            return Fit.MISMATCH
        return Fit.PARTIAL if low[~is_unknown].any() else Fit.VACUOUS
