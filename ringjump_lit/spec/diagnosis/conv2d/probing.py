"""Probing a backend stage by stage, for the hypothesis that explains the most outcomes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from ringjump_lit.spec.cases.case import PlaneCase
from ringjump_lit.spec.cases.precision import compute_tolerance
from ringjump_lit.spec.diagnosis.conv2d.fault_model import FaultModel
from ringjump_lit.spec.diagnosis.conv2d.observation import Fit, Observation
from ringjump_lit.spec.diagnosis.conv2d.search import Hypothesis, HypothesisSearch, build_fault_model
from ringjump_lit.spec.diagnosis.conv2d.stages import STAGES, ProbeStage
from ringjump_lit.spec.options import DEFAULT_TOLERANCE
from ringjump_lit.spec.results import Outcome
from ringjump_lit.spec.session import Session

StageObservations = dict[ProbeStage, list[Observation]]


def count_predicted_outputs(model: FaultModel, observations: Iterable[Observation]) -> int:
    """Count the `observations` that have sums, none of which `model` leaves unknown."""
    worst_fit = Fit.PARTIAL if model.ignores_shape else Fit.POSSIBLE_ERROR
    return sum(observation.has_sums and observation.compute_fit(model) <= worst_fit for observation in observations)


def find_counterexamples(model: FaultModel, observations: Iterable[Observation]) -> list[Observation]:
    return [observation for observation in observations if not observation.is_explained_by(model)]


def _has_window_sums(observation: Observation) -> bool:
    return observation.has_sums and len(observation.case.call.kernel) > 1


@dataclass(frozen=True)
class ProbeRun:
    suite: dict[PlaneCase, Observation]  # The built-in cases, the smallest first.
    explained: StageObservations
    unexplained: StageObservations
    hypothesis: Hypothesis
    tied_hypotheses: list[Hypothesis]
    observations: list[Observation]  # Those that the hypothesis was fitted to.
    observe_stage: Callable[[ProbeStage], list[Observation]]
    has_missing_parameter: bool  # Whether the function lacks a stride or a padding parameter.

    @property
    def fault_model(self) -> FaultModel:
        return build_fault_model(self.hypothesis)

    @cached_property
    def counterexamples(self) -> list[Observation]:
        """The observations that contradict the hypothesis: of the unexplained stages, or else of the suite."""
        return find_counterexamples(self.fault_model, list(chain(*self.unexplained.values())) or self.suite.values())

    @property
    def probed_rules(self) -> set[str]:
        """The rules of the explained stages, whether or not their outputs are correct."""
        return {feature.rule for stage in self.explained for feature in stage.features}

    def find_evidence(self, variant: int, observations: Iterable[Observation]) -> Iterator[Observation]:
        """Yield the `observations` that the hypothesis explains with `variant`, and not without it."""
        model, reduced_model = self.fault_model, build_fault_model(self.hypothesis - {variant})
        return (o for o in observations if o.is_explained_by(model) and not o.is_explained_by(reduced_model))

    def find_exercised_rules(self) -> set[str]:
        """Return the rules of the stages whose probes all returned outputs that the hypothesis predicts.

        A predicted error shows nothing about a rule, and neither does a 1×1 kernel, which sums no window.
        """
        rules = {"untouched"} if any(map(_has_window_sums, self.suite.values())) else set()
        for stage, probes in self.explained.items():
            fits = (probe.compute_fit(self.fault_model) for probe in filter(_has_window_sums, probes))
            if any(fit < Fit.VACUOUS for fit in fits) and all(probe.output is not None for probe in probes):
                rules |= {feature.rule for feature in stage.features}
        return rules


def _refine_with_suite(search: HypothesisSearch, suite: list[Observation]) -> None:
    """Let the unusual sizes of `suite` replace or add a variant, if the result explains all of `suite`."""
    previous_hypothesis = search.hypothesis
    if counterexamples := find_counterexamples(build_fault_model(previous_hypothesis), suite):
        sample = counterexamples[:: len(counterexamples) // 16 + 1]
        if search.add_stage(sample) and find_counterexamples(build_fault_model(search.hypothesis), suite):
            search.revert_stage(previous_hypothesis)


def run_probes(session: Session) -> ProbeRun:
    """Run the probes that `session` can run, and fit a hypothesis to their outcomes and those of the core cases."""
    convention = session.backend.load_strategy().convention

    def observe_case(case: PlaneCase, outcome: Outcome) -> Observation:
        tolerance = max(compute_tolerance(case, session.suite.options) or 0, DEFAULT_TOLERANCE)
        return Observation(case, outcome, convention.arrays, tolerance)

    def observe_stage(stage: ProbeStage) -> list[Observation]:
        cases = list(filter(session.can_run, stage.probes))
        return list(map(observe_case, cases, session.run_cases(cases)))

    cases = [case for case in session.suite.cases if case in session.suite.modelled_cases]
    outcomes = {case: outcome for case, outcome in zip(cases, session.run_cases(cases)) if outcome.was_run}
    suite = {case: observe_case(case, outcomes[case]) for case in sorted(outcomes, key=lambda case: case.complexity)}
    search, has_sums = HypothesisSearch(), any(observation.has_sums for observation in suite.values())
    explained: StageObservations = {}
    unexplained: StageObservations = {}
    for stage in STAGES:
        # A superset of an unexplained stage's features would add no information.
        if not any(failed.features <= stage.features for failed in unexplained):
            probes = observe_stage(stage)
            if probes and all(probe.outcome.was_run for probe in probes):
                (explained if has_sums and search.add_stage(probes) else unexplained)[stage] = probes
    if count_predicted_outputs(build_fault_model(search.hypothesis), search.observations) < 5:
        unexplained = dict(islice((explained | unexplained).items(), 1))
        search, explained = HypothesisSearch(), {}
    if not unexplained:
        _refine_with_suite(search, list(suite.values()))
    ties, has_missing_parameter = search.minimize_cost(), bool(convention.missing_parameters)
    hypothesis, observations = search.hypothesis, search.observations
    return ProbeRun(suite, explained, unexplained, hypothesis, ties, observations, observe_stage, has_missing_parameter)
