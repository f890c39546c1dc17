"""The faults that a probe run shows, in the order in which to fix them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.case import PlaneCase, find_shared_shape_rule
from ringjump_lit.spec.diagnosis.conv2d.fault_model import FaultModel
from ringjump_lit.spec.diagnosis.conv2d.mistakes import MISTAKES, Mistake
from ringjump_lit.spec.diagnosis.conv2d.observation import Fit, Observation
from ringjump_lit.spec.diagnosis.conv2d.probing import ProbeRun, find_counterexamples
from ringjump_lit.spec.diagnosis.conv2d.proof import find_alternatives, is_proved
from ringjump_lit.spec.diagnosis.conv2d.search import VARIANTS, Hypothesis, build_fault_model
from ringjump_lit.spec.diagnosis.conv2d.stages import SHAPE_STAGES, STAGES, ProbeFeature

_MAX_EXAMPLE_COUNT = 300
_AFTER_SHAPE_STAGES = len(SHAPE_STAGES) - 0.5  # A stage index between the shape stages and the value stages.


class Fault(NamedTuple):
    """One fault with its smallest example. Its `mistake`, and even its `rule`, may be unknown."""

    stage_index: float  # The sort key: the first stage that shows the fault.
    mistake: Mistake | None
    rule: str | None
    example: PlaneCase
    candidate_ids: tuple[str, ...] = ()  # The possible mistakes, if the observations cannot distinguish them.


class Diagnosis(NamedTuple):
    probes: ProbeRun
    faults: list[Fault]

    @property
    def partitioned_cases(self) -> tuple[list[PlaneCase], list[PlaneCase]]:
        """The suite's cases that fail for no known reason, and all its other cases."""
        suite = self.probes.suite
        failed = {o.case for o in find_counterexamples(self.probes.fault_model, suite.values()) if o.is_incorrect}
        return [case for case in suite if case in failed], [case for case in suite if case not in failed]

    def is_explained_by_rules(self, rules: Sequence[str], case: PlaneCase) -> bool:
        """Return whether the proved mistakes that break `rules` fully explain the outcome of `case`."""
        proved = {fault.mistake for fault in self.faults if fault.rule in rules}
        hypothesis = Hypothesis(variant for variant in self.probes.hypothesis if VARIANTS[variant].mistake in proved)
        return bool(hypothesis) and self.probes.suite[case].is_explained_by(build_fault_model(hypothesis))


def _select_example(run: ProbeRun, variant: int) -> PlaneCase:
    """Return the smallest failing case that requires `variant`, if possible with stride 1 and no other variant."""
    pool = list(run.suite.values())[:_MAX_EXAMPLE_COUNT] + run.observations
    pool.sort(key=lambda observation: (observation.case.call.stride > 1, observation.case.complexity))
    isolated_model, first_failure = build_fault_model(Hypothesis([variant])), None
    for observation in run.find_evidence(variant, pool):
        if observation.is_incorrect:
            if observation.compute_fit(isolated_model) < Fit.VACUOUS:
                return observation.case
            first_failure = first_failure or observation
    return (first_failure or next(run.find_evidence(variant, pool), pool[0])).case


def _build_variant_fault(run: ProbeRun, variant: int) -> Fault:
    stages = (stage for stage, probes in run.explained.items() if any(run.find_evidence(variant, probes)))
    stage, mistake = next(stages, STAGES[0]), VARIANTS[variant].mistake
    fault = Fault(STAGES.index(stage), mistake, mistake.rule, _select_example(run, variant))
    if is_proved(run, variant):
        return fault
    alternatives = find_alternatives(run, variant)
    if alternatives and all(other.rule == mistake.rule for other in alternatives):
        return fault._replace(mistake=None, candidate_ids=tuple(other.id for other in [mistake, *alternatives]))
    # A baseline stage exercises too many rules at once to attribute the fault to one.
    return fault._replace(mistake=None, rule=None if stage.is_baseline else stage.primary_feature.rule)


def _find_shared_rule(cases: Sequence[PlaneCase]) -> str:
    return "rounding" if all(case.rule == "rounding" for case in cases) else find_shared_shape_rule(cases) or "as-given"


def _is_prediction_correct(model: FaultModel, observation: Observation) -> bool:
    predicted, expected = observation.predict_outcome(model).low, observation.case.expected
    return predicted.shape == expected.shape and np.allclose(predicted, expected, rtol=0, atol=1e-4)


def _find_unexplained_faults(run: ProbeRun) -> Iterator[Fault]:
    has_explained_baseline = any(stage.is_baseline for stage in run.explained)
    for stage, probes in run.unexplained.items():
        candidates = find_counterexamples(run.fault_model, probes) or probes
        if failed := [probe.case for probe in candidates if probe.is_incorrect]:
            rule = "as-given" if stage.is_baseline and not has_explained_baseline else stage.primary_feature.rule
            yield Fault(STAGES.index(stage), None, rule, min(failed, key=lambda case: case.complexity))
    if not run.unexplained and (failures := [o for o in run.counterexamples if o.is_incorrect]):
        # A case that a known mistake already fails does not show that another rule is broken.
        independent = [o for o in failures if o.is_unmodelled or _is_prediction_correct(run.fault_model, o)]
        shared_rule = _find_shared_rule([o.case for o in independent]) if independent else None
        example = min(independent or failures, key=lambda o: (not o.outcome.is_fatal, o.case.complexity))
        yield Fault(_AFTER_SHAPE_STAGES, None, shared_rule, example.case)


def _has_unrounded_values(output: Float64Array, tolerance: float) -> bool:
    small_values = output[np.abs(output) < 4]  # float32 cannot represent larger values once they are rounded.
    return all(np.abs(small_values - small_values.round(decimals)).max(initial=0) > tolerance for decimals in (4, 5))


def _find_directly_observed_faults(run: ProbeRun) -> Iterator[Fault]:
    """Yield the two faults that need no fault model, so they are found even if no stage is explained."""
    if case := next((case for case, observation in run.suite.items() if observation.outcome.modified), None):
        yield Fault(_AFTER_SHAPE_STAGES, MISTAKES["input-modified"], "untouched", case)
    if "rounding" not in run.probed_rules:
        stages = [stage for stage in STAGES if stage.primary_feature is ProbeFeature.MANY_DIGITS]
        for probe in (probe for stage in stages for probe in run.observe_stage(stage)):
            if probe.output is not None and probe.has_sums and _has_unrounded_values(probe.output, probe.tolerance):
                yield Fault(len(STAGES), MISTAKES["not-rounded"], "rounding", probe.case)
                return


def build_diagnosis(run: ProbeRun) -> Diagnosis:
    """Return the first fault of each proved mistake, and of each rule that is broken for another reason."""
    faults = [_build_variant_fault(run, variant) for variant in sorted(run.hypothesis)]
    faults += [*_find_unexplained_faults(run), *_find_directly_observed_faults(run)]
    distinct: dict[Mistake | str | None, Fault] = {}
    for fault in sorted(faults, key=lambda fault: fault.stage_index):
        distinct.setdefault(fault.mistake or fault.rule, fault)
    return Diagnosis(run, list(distinct.values()))
