"""Searching for the fewest mistakes that together predict a backend's outcomes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from ringjump_lit.spec.diagnosis.conv2d.fault_model import AccessPattern, FaultModel, combine_fault_models
from ringjump_lit.spec.diagnosis.conv2d.mistakes import MISTAKES, Mistake
from ringjump_lit.spec.diagnosis.conv2d.observation import Fit, Observation


class MistakeVariant(NamedTuple):
    mistake: Mistake
    model: FaultModel


class _HypothesisCost(NamedTuple):
    inexact_count: int
    mistake_count: int
    possible_error_count: int


# A modified input is observed directly, and needs no search.
VARIANTS = [MistakeVariant(m, model) for m in MISTAKES.values() for model in m.variants if not model.modifies_input]
Hypothesis = frozenset[int]  # Indices into VARIANTS.

_ALL_VARIANTS = range(len(VARIANTS))
_MAX_MISTAKE_COUNT = 7
# The budgets count trials, not time, so that the diagnosis is the same on every machine.
# Once either is exhausted, only single variants are tried.
_ROUND_TRIAL_COUNT, _TOTAL_TRIAL_COUNT = 5_000, 18_000
_MAX_WITNESS_COUNT = 12


@lru_cache(maxsize=8192)
def _combine_variants(hypothesis: Hypothesis) -> FaultModel | None:
    """Combine the variants of `hypothesis` in catalogue order, or return None if they conflict."""
    if not hypothesis:
        return FaultModel()
    others, last = hypothesis - {max(hypothesis)}, VARIANTS[max(hypothesis)]
    model = None if others and VARIANTS[max(others)].mistake is last.mistake else _combine_variants(others)
    model = model and combine_fault_models(model, last.model)
    # If the shape is ignored, a variant that changes the output size could only hide incorrect outputs.
    if model and model.ignores_shape:
        for pattern in (model.y, model.x):
            if pattern != AccessPattern(pattern.padding, start=pattern.start, output_index=pattern.output_index):
                return None
    return model


def build_fault_model(hypothesis: Hypothesis) -> FaultModel:
    """Return the fault model of a `hypothesis` whose variants are known not to conflict."""
    model = _combine_variants(hypothesis)
    assert model
    return model


def _compute_fits(hypothesis: Hypothesis, observations: Sequence[Observation]) -> list[Fit]:
    model = build_fault_model(hypothesis)
    return [observation.compute_fit(model) for observation in observations]


def count_inexact_fits(hypothesis: Hypothesis, observations: Sequence[Observation]) -> int:
    """Count the `observations` that `hypothesis` does not predict in full."""
    return sum(fit >= Fit.PARTIAL for fit in _compute_fits(hypothesis, observations))


class HypothesisSearch:
    """A local search whose `hypothesis` explains the `observations` of every stage added so far."""

    def __init__(self) -> None:
        self.hypothesis = Hypothesis()
        self.observations: list[Observation] = []
        self._stages: list[list[Observation]] = []
        self._trial_count = self._trial_limit = 0

    def add_stage(self, stage: list[Observation]) -> bool:
        """Update the hypothesis to explain `stage` too. Return False, without adding it, if none is found."""
        if any(observation.is_unmodelled for observation in stage):
            return False
        self._stages.append(stage)
        self.observations = stage + self.observations
        if self._is_consistent(self.hypothesis) and not count_inexact_fits(self.hypothesis, stage):
            return True
        if successors := self._find_successors():
            self.hypothesis = self._select_best(successors)
            return True
        self.revert_stage(self.hypothesis)
        return False

    def revert_stage(self, previous_hypothesis: Hypothesis) -> None:
        """Remove the last stage, and restore `previous_hypothesis`."""
        stage, self.hypothesis = self._stages.pop(), previous_hypothesis
        self.observations = [observation for observation in self.observations if observation not in stage]

    def minimize_cost(self) -> list[Hypothesis]:
        """Move to a local minimum of the cost, and return the hypotheses that tie with it."""
        while True:
            self._trial_limit = self._trial_count + _ROUND_TRIAL_COUNT
            neighbours = {self.hypothesis}
            for count in (1, 2):
                neighbours.update(self._replace_variants(count, count))
            best = self._select_best(neighbours)
            if (min_cost := self._compute_cost(best)) == self._compute_cost(self.hypothesis):
                return [neighbour for neighbour in neighbours if self._compute_cost(neighbour) == min_cost]
            self.hypothesis = best

    def _compute_cost(self, hypothesis: Hypothesis) -> _HypothesisCost:
        fits = _compute_fits(hypothesis, self.observations)
        return _HypothesisCost(sum(fit >= Fit.PARTIAL for fit in fits), len(hypothesis), fits.count(Fit.POSSIBLE_ERROR))

    def _select_best(self, hypotheses: set[Hypothesis]) -> Hypothesis:
        return min(hypotheses, key=lambda hypothesis: (self._compute_cost(hypothesis), sorted(hypothesis)))

    def _find_successors(self) -> set[Hypothesis]:
        """Return the consistent hypotheses that are nearest to the current one."""
        successors = {self.hypothesis} if self._is_consistent(self.hypothesis) else set()
        earlier = [observation for stage in self._stages[:-1] for observation in stage]
        inexact_count = count_inexact_fits(self.hypothesis, earlier)
        for edits in ([(0, 1), (1, 1)], [(0, 2), (1, 2)], [(0, 3), (2, 2)]):
            self._trial_limit = min(self._trial_count + _ROUND_TRIAL_COUNT, _TOTAL_TRIAL_COUNT)
            for removed_count, added_count in edits:
                for candidate in self._replace_variants(removed_count, added_count):
                    # A successor must not explain the new stage by predicting the earlier ones less exactly.
                    if count_inexact_fits(candidate, earlier) <= inexact_count:
                        successors.add(candidate)
            # Larger edits are tried for an exact successor, unless the earlier stages were inexact too.
            if any(inexact_count or not self._compute_cost(successor).inexact_count for successor in successors):
                break
        return successors

    def _replace_variants(self, removed_count: int, added_count: int) -> Iterator[Hypothesis]:
        for removed in combinations(self.hypothesis, removed_count):
            kept = self.hypothesis.difference(removed)
            yield from self._extend_hypothesis(kept, min(added_count, _MAX_MISTAKE_COUNT - len(kept)))

    def _find_counterexample(self, model: FaultModel) -> Observation | None:
        for index, observation in enumerate(self.observations):
            if observation.compute_fit(model) is Fit.MISMATCH:
                # Move to front: a counterexample to one hypothesis tends to refute the next.
                self.observations.insert(0, self.observations.pop(index))
                return observation
        return None

    def _is_consistent(self, hypothesis: Hypothesis) -> bool:
        model = _combine_variants(hypothesis)
        if not model or self._find_counterexample(model):
            return False
        return all(_compute_fits(hypothesis, stage).count(Fit.VACUOUS) * 2 <= len(stage) for stage in self._stages)

    def _extend_hypothesis(
        self, hypothesis: Hypothesis, depth: int, variants: Sequence[int] = _ALL_VARIANTS
    ) -> Iterator[Hypothesis]:
        """Yield the consistent hypotheses that add at most `depth` of `variants` to `hypothesis`."""
        model = build_fault_model(hypothesis)
        if not (counterexample := self._find_counterexample(model)):
            yield from filter(self._is_consistent, [hypothesis])
            return
        is_over_budget = self._trial_count > self._trial_limit
        if not depth or (is_over_budget and variants is not _ALL_VARIANTS):
            return
        depth = 1 if is_over_budget else depth
        self._trial_count += len(variants)
        # An added variant must preserve what the hypothesis already predicts.
        witnesses = [] if depth == 1 else self._select_witnesses(model)
        candidates, compatible = [], []
        for variant in variants:
            if variant in hypothesis or not (extended := _combine_variants(hypothesis | {variant})):
                continue
            if depth == 1:
                if _has_shape(extended, counterexample) and counterexample.compute_fit(extended) is not Fit.MISMATCH:
                    candidates.append(variant)
            elif all(witness.compute_fit(extended) is not Fit.MISMATCH for witness in witnesses):
                compatible.append(variant)
                if _is_possible_improvement(model, extended, counterexample):
                    candidates.append(variant)
        for variant in self._rank_variants(hypothesis, candidates, counterexample) if depth > 1 else candidates:
            compatible = [other for other in compatible if other != variant]
            yield from self._extend_hypothesis(hypothesis | {variant}, depth - 1, compatible)

    def _rank_variants(self, hypothesis: Hypothesis, variants: list[int], counterexample: Observation) -> list[int]:
        """Sort `variants` by their error on `counterexample`, keeping one of a mistake's equivalent variants."""
        samples = [counterexample, *self._stages[-1][:3]] if self._stages else [counterexample]
        distinct: dict[object, tuple[float, int]] = {}
        for variant in variants:
            model = build_fault_model(hypothesis | {variant})
            effects = [(sample.compute_fit(model), sample.predict_outcome(model).low.tobytes()) for sample in samples]
            mean_error = counterexample.compute_mean_error(model)
            distinct.setdefault((VARIANTS[variant].mistake, *effects), (mean_error, variant))
        return [variant for _, variant in sorted(distinct.values())]

    def _select_witnesses(self, model: FaultModel) -> list[Observation]:
        """Return the largest observation of each of the first stages that `model` predicts exactly."""
        stages = (stage for stage in self._stages if all(probe.compute_fit(model) is Fit.EXACT for probe in stage))
        return [max(stage, key=lambda probe: probe.case.complexity) for stage in stages][:_MAX_WITNESS_COUNT]


def _has_shape(model: FaultModel, observation: Observation) -> bool:
    output = observation.output
    return output is None or not output.size or observation.predict_shape(model) in (output.shape, ())


def _is_possible_improvement(model: FaultModel, extended: FaultModel, counterexample: Observation) -> bool:
    """Return whether `extended` changes an incorrect output shape, or else the values within the correct shape."""
    if counterexample.compute_fit(extended) is not Fit.MISMATCH:
        return True
    if not _has_shape(model, counterexample):
        return counterexample.predict_shape(extended) != counterexample.predict_shape(model)
    if not _has_shape(extended, counterexample):
        return False
    before, after = counterexample.predict_outcome(model).low, counterexample.predict_outcome(extended).low
    return before.shape != after.shape or bool((before != after).any())
