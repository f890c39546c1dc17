"""From a layer's failures to its findings: one for each fault, shrunk, and with its mistake if that is identified."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import NamedTuple

from ringjump_lit.core.formatting import format_sentence
from ringjump_lit.spec.cases.case import LayerCase
from ringjump_lit.spec.cases.generated_layers import build_layer_probe
from ringjump_lit.spec.cases.sizes import LayerSizes
from ringjump_lit.spec.diagnosis.layer import shrinking
from ringjump_lit.spec.diagnosis.layer.conditions import find_shared_layer_conditions
from ringjump_lit.spec.diagnosis.layer.identification import LayerHypothesis, identify_mistake
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.results import Failure, FailureKind
from ringjump_lit.spec.session import Session
from ringjump_lit.spec.status import Defect, Status

MAX_SHRINK_COUNT = 100
MIN_CONDITION_FAILURE_COUNT = 4  # Fewer failures share nearly every condition by chance.
_UNEXPLAINED_SENTENCES = {
    FailureKind.VALUES: "The output has wrong values, and no known mistake explains them.",
    FailureKind.SHAPE: "The output has the wrong shape, and no known mistake explains it.",
    FailureKind.MODIFIED_INPUT: "The function modifies its input; operate on a copy.",
}


class _FailureSignature(NamedTuple):
    """Failures with different signatures belong to different faults."""

    kind: FailureKind
    status: Status
    defect: Defect | None
    error_prefix: str  # The start of the backend's error text, without the numbers and shapes that vary by case.


def _compute_signature(failure: Failure) -> _FailureSignature:
    outcome = failure.outcome
    status = Status.CRASHED if outcome.status is Status.EXITED else outcome.status
    error_prefix = outcome.error and re.sub(r"[\d\s,.()\[\]{}-]+", " ", outcome.error)[:113]
    return _FailureSignature(failure.kind, status, outcome.defect, error_prefix)


@dataclass
class _LayerFault:
    smallest: Failure
    shrunk_sizes: set[LayerSizes]  # Every local minimum that shrinking has reached.
    hypothesis: LayerHypothesis | None = None
    is_reproducible: bool = True
    failures: list[Failure] = field(default_factory=list)


class _FailureGrouper:
    def __init__(self, session: Session) -> None:
        self._session, self._backend = session, session.backend
        self.faults: list[_LayerFault] = []

    def _reproduce_failure(self, original: Failure, case: LayerCase, restart: bool = False) -> Failure | None:
        """Run `case`, and return its failure if that has the signature of `original` and is not already explained."""
        if restart and not self._backend.abort_reason:
            self._backend.restart_process()
        if not self._session.can_run(case):
            return None
        failure = self._session.compare_outcome(case, *self._backend.run_cases([case]))
        if not failure or _compute_signature(failure) != _compute_signature(original):
            return None
        if failure.outcome.is_fatal and not restart:  # An earlier call may have caused the crash.
            return self._reproduce_failure(original, case, restart=True)
        hypotheses = (fault.hypothesis for fault in self.faults if fault.hypothesis)
        return None if any(hypothesis.predicts_result(case, failure.outcome) for hypothesis in hypotheses) else failure

    def _isolate_fault(self, failure: Failure) -> _LayerFault:
        """Shrink `failure`, reproduce it in a new process, and identify its mistake."""
        if failure.outcome.status is Status.STOPPED or self._backend.abort_reason:
            return _LayerFault(failure, {failure.case.sizes})
        smallest = failure
        if probe := self._reproduce_failure(failure, build_layer_probe(failure.case.sizes), failure.outcome.is_fatal):
            smallest = shrinking.shrink_failure(probe, lambda s: self._reproduce_failure(failure, build_layer_probe(s)))
        fault = _LayerFault(smallest, {smallest.case.sizes})
        if probe and self._find_duplicate(fault):
            return fault
        reproduced = self._reproduce_failure(failure, smallest.case, restart=True)
        if probe and not reproduced:
            reproduced = self._reproduce_failure(failure, failure.case, restart=True)
        if probe and reproduced and not failure.outcome.is_fatal and failure.kind is not FailureKind.MODIFIED_INPUT:
            fault.hypothesis = identify_mistake(smallest.case, self._session)
        fault.smallest, fault.is_reproducible = reproduced or smallest, bool(reproduced or self._backend.abort_reason)
        return fault

    def _select_explained_failures(self, fault: _LayerFault, failures: list[Failure]) -> list[Failure]:
        if not (hypothesis := fault.hypothesis):
            signature = _compute_signature(fault.smallest)
            similar = [failure for failure in failures if _compute_signature(failure) == signature]
            if self._backend.abort_reason:  # No further case can be run to distinguish them.
                return similar
            return [f for f in similar if shrinking.is_at_least(f.case.sizes, fault.smallest.case.sizes)]
        affected = [f for f in failures if not f.outcome.is_fatal and hypothesis.affects_case(f.case)]
        # An error that also occurs in a case that the mistake does not affect has another cause.
        ids = {failure.case.id for failure in affected}
        unrelated = {_compute_signature(f) for f in failures if f.case.id not in ids and f.outcome.result is None}
        return [failure for failure in affected if _compute_signature(failure) not in unrelated]

    def _find_duplicate(self, new: _LayerFault) -> _LayerFault | None:
        """Return the known fault that `new` repeats, on the other axis or at other sizes."""
        signature, sizes = _compute_signature(new.smallest), new.smallest.case.sizes
        for known in self.faults:
            if known.hypothesis or new.hypothesis:
                if known.hypothesis and new.hypothesis and known.hypothesis.mistake is new.hypothesis.mistake:
                    return known
            elif _compute_signature(known.smallest) == signature and known.is_reproducible == new.is_reproducible:
                known_parameters = shrinking.find_active_parameters(known.smallest.case.sizes)
                # An error text is more specific than a wrong value, so one shared parameter suffices.
                is_same_error = signature.error_prefix and known_parameters & shrinking.find_active_parameters(sizes)
                is_same_trigger = any(shrinking.has_same_trigger(sizes, other) for other in known.shrunk_sizes)
                if is_same_error or is_same_trigger or not new.is_reproducible:
                    return known
        return None

    def group_failures(self, failures: list[Failure]) -> list[Failure]:
        """Assign `failures` to `self.faults`, and return those that remain after MAX_SHRINK_COUNT shrinks."""
        remaining = sorted(failures, key=lambda failure: (failure.outcome.result is None, failure.case.complexity))
        if self._backend.abort_reason:
            self._backend.restart_process()
        for _ in range(MAX_SHRINK_COUNT):
            if not remaining:
                break
            new = self._isolate_fault(remaining[0])
            ids = {failure.case.id for failure in (remaining[0], *self._select_explained_failures(new, remaining))}
            if not (fault := self._find_duplicate(new)):
                self.faults.append(fault := new)
            fault.shrunk_sizes |= new.shrunk_sizes
            fault.smallest = min(fault.smallest, new.smallest, key=lambda failure: failure.case.complexity)
            fault.failures += [failure for failure in remaining if failure.case.id in ids]
            remaining = [failure for failure in remaining if failure.case.id not in ids]
        return remaining

    def _find_conditions(self, fault: _LayerFault, passes: Sequence[LayerCase]) -> str | None:
        """Return the conditions that the fault's failures share, ignoring those that another fault could cause."""
        others = [sizes for other in self.faults if other is not fault for sizes in other.shrunk_sizes]
        failed = [failure.case.sizes for failure in fault.failures]
        failed = [sizes for sizes in failed if not any(shrinking.is_at_least(sizes, other) for other in others)]
        failed += fault.shrunk_sizes
        if fault.hypothesis:  # An identified mistake needs a condition only if some cases that it affects pass.
            passes = list(filter(fault.hypothesis.affects_case, passes[:: len(passes) // 500 + 1]))
        elif passes and fault.is_reproducible:
            neighbours = shrinking.list_larger_neighbours(fault.smallest.case.sizes)
            Random(0).shuffle(neighbours)  # Each crash costs a restart, so crashes are only sampled.
            failing = (s for s in neighbours if self._reproduce_failure(fault.smallest, build_layer_probe(s)))
            failed += islice(failing, 8 if fault.smallest.outcome.is_fatal else None)
        if len(failed) < MIN_CONDITION_FAILURE_COUNT:
            return None
        return find_shared_layer_conditions(failed, [case.sizes for case in passes])

    def build_finding(self, fault: _LayerFault, passes: Sequence[LayerCase]) -> Finding:
        failure, mistake = fault.smallest, fault.hypothesis.mistake if fault.hypothesis else None
        if mistake:
            sentence, rule = mistake.sentence, mistake.rule
        else:
            sentence = _UNEXPLAINED_SENTENCES.get(failure.kind) or format_sentence(failure.message)
            shape_rule = next(iter(failure.case.shape_rules), "as-given")
            rule = "untouched" if failure.kind is FailureKind.MODIFIED_INPUT else shape_rule
        if pattern := self._find_conditions(fault, passes):
            sentence += f" In this run, that happened {pattern}."
        if not fault.is_reproducible:
            sentence += " That case passes in a new process; look for stale or uninitialised memory."
        code = (failure.outcome.line,) if failure.outcome.line else ()
        count = len(fault.failures)
        return Finding(sentence, mistake, (rule,), code=code, example=failure, pattern=pattern, failure_count=count)


def diagnose_layer_failures(session: Session, failures: list[Failure], passes: Sequence[LayerCase]) -> list[Finding]:
    """Return a finding for each fault: the reproducible ones first, in order of their smallest case's complexity."""
    grouper = _FailureGrouper(session)
    remaining = grouper.group_failures(failures)
    faults = sorted(grouper.faults, key=lambda fault: (not fault.is_reproducible, fault.smallest.case.complexity))
    findings = [grouper.build_finding(fault, passes) for fault in faults]
    if remaining:
        sentence = f"{len(remaining)} more failures were not diagnosed; fix the reported faults first."
        findings.append(Finding(sentence, example=remaining[0], failure_count=len(remaining)))
    return findings
