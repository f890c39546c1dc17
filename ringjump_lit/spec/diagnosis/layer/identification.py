"""Identifying a layer's fault as the one catalogued mistake that predicts the outcome of every probe."""

from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.case import LayerCase
from ringjump_lit.spec.cases.generated_layers import generate_layer_probes
from ringjump_lit.spec.cases.precision import INTEGER_TOLERANCE
from ringjump_lit.spec.compare import find_mismatches
from ringjump_lit.spec.diagnosis.layer.mistakes import LAYER_MISTAKES, LayerMistake, Variant
from ringjump_lit.spec.diagnosis.layer.shrinking import find_active_parameters
from ringjump_lit.spec.results import Outcome
from ringjump_lit.spec.session import Session

ROUND_PROBE_COUNT, MIN_CONFIRMATION_COUNT = 60, 3
# The parameters that each round of probes adds to those of the previous round.
_ROUNDS = [
    (),
    ("kernel_size",),
    ("group_in_channels", "group_out_channels"),
    ("pad_before", "pad_after", "stride", "bias"),
]


def _is_close(first: Float64Array | None, second: Float64Array | None) -> bool:
    if first is None or second is None or first.shape != second.shape:
        return False
    return not find_mismatches(first, second, INTEGER_TOLERANCE).any()


class LayerHypothesis(NamedTuple):
    """That a backend implements one `variant` of a `mistake`."""

    mistake: LayerMistake
    variant: Variant

    def _predict_output(self, case: LayerCase) -> Float64Array | None:
        try:
            return self.variant(case.call)
        except ValueError:  # The mistake makes the call invalid, so the backend may do anything.
            return None

    def affects_case(self, case: LayerCase) -> bool:
        return not _is_close(self._predict_output(case), case.expected)

    def predicts_result(self, case: LayerCase, outcome: Outcome) -> bool:
        return _is_close(self._predict_output(case), outcome.result)

    def is_consistent_with(self, case: LayerCase, outcome: Outcome) -> bool:
        """Whether a backend whose only fault is this mistake could have produced `outcome`."""
        if outcome.result is None:
            return self.affects_case(case)
        predicted = self._predict_output(case)
        return predicted is None or _is_close(predicted, outcome.result)

    def is_confirmed_by(self, case: LayerCase, outcome: Outcome) -> bool:
        """Whether `outcome` is a predicted failure. A nearly constant result does not count, as it fits any cause."""
        is_varied = outcome.result is not None and len(np.unique(outcome.result)) > 2
        return is_varied and self.predicts_result(case, outcome) and self.affects_case(case)


def identify_mistake(case: LayerCase, session: Session) -> LayerHypothesis | None:
    """Probe with only the active parameters of the shrunk `case`, so that other faults do not interfere.

    More parameters are varied only while several mistakes remain, or while too few probes confirm the last one.
    """
    hypotheses = [LayerHypothesis(m, variant) for m in LAYER_MISTAKES.values() for variant in m.variants]
    hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis.affects_case(case)]
    parameters, observations = find_active_parameters(case.sizes), []
    for added_parameters in _ROUNDS:
        parameters = parameters.union(added_parameters)
        probes = generate_layer_probes(parameters, case.sizes.transposed, ROUND_PROBE_COUNT)
        outcomes = zip(probes, session.run_cases(probes))
        observations += [(probe, outcome) for probe, outcome in outcomes if outcome.was_run and not outcome.is_fatal]
        hypotheses = [h for h in hypotheses if all(h.is_consistent_with(*pair) for pair in observations)]
        if not hypotheses:
            break
        if len({hypothesis.mistake for hypothesis in hypotheses}) == 1:
            for hypothesis in hypotheses:
                if sum(hypothesis.is_confirmed_by(*pair) for pair in observations) >= MIN_CONFIRMATION_COUNT:
                    return hypothesis
    return None
