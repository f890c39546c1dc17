"""From the failures of a single-plane tier to findings: diagnose the faults, apply waivers, and describe the rest."""

from dataclasses import replace

from ringjump_lit.core.formatting import format_sentence
from ringjump_lit.spec.backends.conventions import Convention
from ringjump_lit.spec.cases.generated import crop_case
from ringjump_lit.spec.compare import compare_outcome
from ringjump_lit.spec.diagnosis.conv2d.conditions import find_shared_conditions
from ringjump_lit.spec.diagnosis.conv2d.faults import Diagnosis, Fault, build_diagnosis
from ringjump_lit.spec.diagnosis.conv2d.probing import run_probes
from ringjump_lit.spec.diagnosis.conv2d.window import measure_window
from ringjump_lit.spec.options import DEFAULT_TOLERANCE
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.results import Failure, SuiteResults, select_simplest_failure
from ringjump_lit.spec.rules import CORE_RULES, format_rules
from ringjump_lit.spec.session import Session
from ringjump_lit.spec.status import Defect

MIN_SHRINK_COMPLEXITY = 300  # The small generated cases are exhaustive, so only a larger case can be shrunk.
_DEFECT_SENTENCES: dict[Defect | None, str] = {
    Defect.ELLIPSIS: "It returns nothing yet. Replace the ... with your own code.",
    Defect.NONE: "It returned None instead of the output. Does it end with a return?",
}


def diagnose_faults(session: Session, failures: list[Failure]) -> Diagnosis | None:
    """Probe the backend for known mistakes, if `failures` include a case that the fault model covers."""
    is_modelled = any(failure.case in session.suite.modelled_cases for failure in failures)
    return build_diagnosis(run_probes(session)) if is_modelled else None


def waive_failures(session: Session, results: SuiteResults, diagnosis: Diagnosis | None) -> SuiteResults:
    """Count as passes the failures that mistakes against waived rules fully explain.

    Excluding a rule's cases does not suffice, since a mistake such as a flipped kernel fails the other cases too.
    """
    waived_rules = session.suite.options.waive
    if not diagnosis or not any(fault.mistake and fault.rule in waived_rules for fault in diagnosis.faults):
        return results
    passes, failures = list(results.passes), []
    for failure in results.failures:
        passes_input_check = not failure.outcome.modified or "untouched" in waived_rules
        is_modelled = failure.case in session.suite.modelled_cases
        if passes_input_check and is_modelled and diagnosis.is_explained_by_rules(waived_rules, failure.case):
            passes.append(failure.case)
        else:
            failures.append(failure)
    return replace(results, passes=passes, failures=failures)


def build_finding(
    session: Session, sentence: str, failure: Failure, *rules: str | None, convention: Convention | None = None
) -> Finding:
    """Return a finding with `failure` as its example. `convention` defaults to that of the backend."""
    convention = convention or session.backend.load_strategy().convention
    reproduction = session.backend.format_reproduction(failure.case, convention)
    code = (failure.outcome.line,) if failure.outcome.line else ()
    return Finding(sentence, rules=tuple(filter(None, rules)), code=code, example=failure, reproduction=reproduction)


def _shrink_failure(session: Session, failure: Failure) -> Failure:
    """Return the failure on the smallest crop of the image, minimizing the height first and then the width."""
    if not failure.case.is_generated or failure.case.complexity < MIN_SHRINK_COMPLEXITY or failure.outcome.is_fatal:
        return failure
    for axis_index, axis in enumerate(failure.case.call.axes):
        shape = [image_axis.input_size for image_axis in failure.case.call.axes]
        for size in range(max(axis.kernel_size - 2 * axis.pad_before, 1), axis.input_size):
            shape[axis_index] = size
            if cropped_failures := session.find_failures([crop_case(failure.case, *shape)]):
                failure = cropped_failures[0]
                break
    return failure


def _describe_fault(session: Session, diagnosis: Diagnosis, fault: Fault, earlier: list[Finding]) -> Finding | None:
    """Return None if the example of `fault` passes, or raises on the same line as one of the `earlier` findings."""
    if not (failures := session.find_failures([fault.example])):
        return None
    failure = _shrink_failure(session, failures[0])
    if mistake := fault.mistake:
        return replace(build_finding(session, mistake.sentence, failure, fault.rule), mistake=mistake)
    if fault.candidate_ids:
        sentence = f"It makes one of these mistakes, which give equal outputs: {', '.join(fault.candidate_ids)}."
        return build_finding(session, sentence, failure, fault.rule)
    unexplained = [finding for finding in earlier if not finding.mistake]
    pattern = None if unexplained else find_shared_conditions(*diagnosis.partitioned_cases)
    rule, window = fault.rule, None
    if failure.outcome.result is not None:
        is_additional = unexplained or any(other.mistake for other in diagnosis.faults)
        sentence = f"It has {'another' if is_additional else 'a'} fault that no known mistake explains."
        window = measure_window(failure.case, session, diagnosis.probes.fault_model)
    elif any(finding.code == (failure.outcome.line,) for finding in unexplained):
        return None
    else:
        sentence = _DEFECT_SENTENCES.get(failure.outcome.defect, format_sentence(failure.message))
        rule = rule if diagnosis.probes.probed_rules else None  # An error on the simplest call implicates no rule.
    if pattern:
        sentence += f" That happens {pattern}."
    return replace(build_finding(session, sentence, failure, rule), pattern=pattern, window=window)


def _select_broken_rule(failure: Failure) -> str:
    case, is_close = failure.case, not compare_outcome(failure.case, failure.outcome, DEFAULT_TOLERANCE)
    if case.is_generated:
        return "rounding" if is_close or case.tier == "core" else "pairs"
    return "rounding" if is_close and case.tier == "core" else case.rule


def _describe_unmodelled_failures(session: Session, failures: list[Failure]) -> Finding:
    """Return one finding for failures outside the fault model: other tiers, users' cases and low-order bits."""
    rules = sorted(set(map(_select_broken_rule, failures)))
    if set(rules).isdisjoint(CORE_RULES):
        sentence = f"It satisfies the core rules, but fails cases for: {format_rules(rules)}."
    else:
        sentence = f"No known mistake explains why it fails cases for: {format_rules(rules)}."
    return build_finding(session, sentence, select_simplest_failure(failures), *rules)


def build_findings(session: Session, failures: list[Failure], diagnosis: Diagnosis | None) -> list[Finding]:
    """Return the findings for the `failures` that remain after waivers, in the order in which to fix them."""
    if not failures:
        return []
    findings: list[Finding] = []
    if diagnosis:
        for fault in diagnosis.faults:
            is_waived = fault.rule in session.suite.options.waive
            if not is_waived and (finding := _describe_fault(session, diagnosis, fault, findings)):
                findings.append(finding)
    return findings or [_describe_unmodelled_failures(session, failures)]
