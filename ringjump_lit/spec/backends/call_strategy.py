"""Inferring from a few trial calls which function is the convolution, and how it is called."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.backends.conventions import GEOMETRY_ROLES, Convention, Signature, WrappedCall
from ringjump_lit.spec.backends.discovery import LAYER_ADVICE
from ringjump_lit.spec.cases.case import AnyCase, PlaneCase
from ringjump_lit.spec.cases.generated import build_plane_case
from ringjump_lit.spec.options import Options
from ringjump_lit.spec.results import Outcome

CaseRunner = Callable[[Convention, Sequence[PlaneCase]], list[Outcome]]
_Outcomes = dict[PlaneCase, Outcome]

# These match errors that Python, NumPy and PyTorch raise inside the function under test.
_RANK_ERROR = re.compile(r"to unpack|too many indices|tuple index|remapped|AxisError|[34]-?D")
_UNPACK_ERROR = re.compile(r"expected ([34]), got 2")
_LIST_ATTRIBUTE_ERROR = re.compile(r"'list' object has no attribute '(\w+)'")
_TENSOR_ERROR = re.compile(
    r"must be (a |tuple of )?Tensors?, (not|but)|\(Tensor input, Tensor weight"
    r"|'(numpy.ndarray|list)' object has no attribute '(unsqueeze|unfold|permute|dim|new_zeros|float|double|detach|to)'"
)


class CallStrategy(NamedTuple):
    """How to call a function; or the `call_error` that prevents it, and the source of a `wrapper` that avoids that."""

    convention: Convention = Convention()
    result_count: int = 0  # The number of trial calls that returned a result.
    library: str = ""  # The library's convolution function that it calls, if any.
    call_error: str | None = None
    wrapper: str = ""


def accepts_case(convention: Convention, case: AnyCase) -> bool:
    """Return whether `case` has the default value for each parameter that `convention` cannot pass."""
    defaults = {"stride": 1, "padding": 0}
    return all(repr(getattr(case.call, name)) == repr(defaults[name]) for name in convention.missing_parameters)


@cache
def _build_trial_cases() -> list[PlaneCase]:
    kernel, cases = np.array([[1, 2, 0], [0, 3, 1], [4, 0, 2]]), []
    for size, stride, padding in [(5, 1, 0), (5, 1, 1), (5, 1, 2), (7, 2, 0), (5, 2, 1)]:
        image = np.arange(size * size).reshape(size, size) % 7 + 1
        cases.append(build_plane_case("probe", f"trial-s{stride}-p{padding}", image, kernel, stride, padding))
    return cases


def _is_list_error(outcome: Outcome) -> bool:
    """Return whether the error shows that a list was used as an array."""
    match = _LIST_ATTRIBUTE_ERROR.search(outcome.error)
    return hasattr(np.ndarray, match[1]) if match else "not tuple" in outcome.error


def _count_results(outcomes: _Outcomes) -> int:
    return sum(outcome.result is not None or outcome.contained is not None for outcome in outcomes.values())


def _has_rows(result: Float64Array | None) -> bool:
    return result is not None and len(result) > 0


def _score_similarity(case: PlaneCase, result: Float64Array | None) -> int:
    return 0 if result is None else (result.shape == case.expected.shape) + np.array_equal(result, case.expected)


def _depends_on_padding_size(outcomes: _Outcomes) -> bool:
    results = (outcome.result for case, outcome in outcomes.items() if case.call.stride == 1 and case.call.padding)
    return len({len(result) for result in results if result is not None} - {0}) > 1


def _add_subscript(convention: Convention, outcomes: _Outcomes) -> Convention:
    return convention._replace(subscript=max(outcome.subscript for outcome in outcomes.values()))


def _format_wrapper(convention: Convention) -> str:
    parameters = [name for name in GEOMETRY_ROLES if name not in convention.missing_parameters]
    alias = "original" if convention.function == "conv2d" else ""
    header = f"import numpy as np\n{alias} = conv2d" if alias else "import numpy as np"
    return (
        f"{header}\ndef conv2d({', '.join(['image', 'kernel', *parameters])}):\n"
        "    image, kernel = np.array(image, float), np.array(kernel, float)\n"
        f"    return {convention.format_call(alias)}"
    )


def _build_uncallable_strategy(signature: Signature, call: WrappedCall, reason: str | None = None) -> CallStrategy:
    """Return the strategy for a function that cannot be called, with a wrapper only if that would hide nothing."""
    reason = reason or f"requires {' and '.join(call.requirements)}"
    if call.image_rank > 2 or signature.has_bias:
        advice = f"a single plane would leave its channels, batch or bias untested, so {LAYER_ADVICE}"
        return CallStrategy(call.convention, call_error=f"{reason}; {advice}")
    return CallStrategy(call.convention, call_error=reason, wrapper=_format_wrapper(call.convention))


def build_layer_strategy(signature: Signature, options: Options) -> CallStrategy:
    """Return the strategy for a layer tier, which has one calling convention."""
    convention, keywords = Convention(signature.function, arrays=True), ["stride", "padding", "dilation", "groups"]
    if options.tier == "transposed":
        keywords.append("output_padding")
    try:
        signature.validate_call(3, keywords)
    except TypeError as error:
        call = f"{signature.function}(x, weight, bias, {', '.join(f'{keyword}=...' for keyword in keywords)})"
        reason = f"was not checked: the call {call} does not fit its parameters: {error}"
        return CallStrategy(convention, call_error=reason)
    return CallStrategy(convention)


class _TrialRunner:
    def __init__(self, run_cases: CaseRunner, options: Options) -> None:
        self._run_cases, self._options = run_cases, options

    def _run_trials(self, convention: Convention) -> _Outcomes:
        cases = [case for case in _build_trial_cases() if accepts_case(convention, case)]
        return dict(zip(cases, self._run_cases(convention, cases)))

    def _select_input_type(self, convention: Convention) -> tuple[Convention, _Outcomes]:
        """Select lists, unless arrays give more results or avoid an error."""
        convention = convention._replace(arrays=self._options.arrays)
        outcomes = self._run_trials(convention)
        if self._options.lists or self._options.arrays or _count_results(outcomes) == len(outcomes):
            return convention, outcomes
        array_outcomes = self._run_trials(array_convention := convention._replace(arrays=True))
        gain = _count_results(array_outcomes) - _count_results(outcomes)
        if gain > 0 or (gain == 0 and any(map(_is_list_error, outcomes.values()))):
            return array_convention, array_outcomes
        return convention, outcomes

    def _find_wrapped_call(self, signature: Signature, result_count: int, has_rank_error: bool) -> WrappedCall | None:
        """Return the best wrapped call, if it gives more results than the direct call's `result_count`."""
        best_call, best_score = None, (result_count + 1, -1)
        for adds_axes in [False] if result_count else [False, True]:
            for call in signature.generate_wrapped_calls(adds_axes):
                outcomes = self._run_trials(call.convention)
                planes = [item.contained if item.result is None else item.result for item in outcomes.values()]
                similarity = sum(map(_score_similarity, outcomes, planes))
                score = sum(map(_has_rows, planes)), similarity
                # A faulty function can return a result for an input of any rank, by accident.
                if score > best_score and call.requirements and (similarity or has_rank_error or not adds_axes):
                    best_call, best_score = call._replace(convention=_add_subscript(call.convention, outcomes)), score
        return best_call

    def infer_strategy(self, signature: Signature) -> CallStrategy:
        convention = signature.build_convention()
        if signature.is_layer:
            return CallStrategy(convention, call_error="is a layer; give --tier layers or transposed")
        if binding_error := signature.find_binding_error():
            return _build_uncallable_strategy(signature, WrappedCall(convention, []), binding_error)
        convention, outcomes = self._select_input_type(convention)
        if (unpadded := signature.build_unpadded_convention()) and not _depends_on_padding_size(outcomes):
            unpadded, unpadded_outcomes = self._select_input_type(unpadded)
            if _count_results(unpadded_outcomes):
                convention, outcomes = unpadded, unpadded_outcomes
        if not any(_has_rows(outcome.result) for outcome in outcomes.values()):
            convention = _add_subscript(convention, outcomes)
        result_count, errors = _count_results(outcomes), "\n".join(outcome.error for outcome in outcomes.values())
        if result_count < len(outcomes):
            call = self._find_wrapped_call(signature, result_count, bool(_RANK_ERROR.search(errors)))
            image_rank = int(match[1]) if (match := _UNPACK_ERROR.search(errors)) else 2
            if not call and not result_count and (image_rank > 2 or signature.takes_settings_dict):
                calls = signature.generate_wrapped_calls(adds_axes=image_rank > 2)
                call = next(call for call in calls if call.image_rank == image_rank)
            if call:
                return _build_uncallable_strategy(signature, call)
        if not result_count and _TENSOR_ERROR.search(errors):
            reason = "requires PyTorch tensors, and the checker passes lists or NumPy arrays"
            return CallStrategy(convention, call_error=reason)
        library = next((outcome.library for outcome in outcomes.values() if outcome.library), "")
        return CallStrategy(convention, result_count, library)


def select_strategy(signatures: list[Signature], run_cases: CaseRunner, options: Options) -> CallStrategy:
    """Return the strategy for the function among `signatures` that is unambiguously the convolution."""

    def score_strategy(strategy: CallStrategy) -> tuple[int, ...]:
        is_helper = any(strategy.convention.function in signature.referenced_names for signature in signatures)
        missing_count = len(strategy.convention.missing_parameters)
        return not strategy.call_error, -missing_count, strategy.result_count > 0, not strategy.library, not is_helper

    strategies = list(map(_TrialRunner(run_cases, options).infer_strategy, signatures))
    best_score = max(map(score_strategy, strategies))
    best, *ties = (strategy for strategy in strategies if score_strategy(strategy) == best_score)
    if ties:
        names = ", ".join(strategy.convention.function for strategy in [best, *ties])
        reason = f"has several functions that may be the convolution: {names}"
        return CallStrategy(call_error=f"{reason}; choose one with --function NAME, or name it conv2d")
    if best.call_error:
        return best._replace(call_error=f"was not checked: {best.convention.function} {best.call_error}")
    return best
