"""The steps from a session to its report: run the suite, diagnose, waive, score the rules, and build the report."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ringjump_lit.core.formatting import format_sentence
from ringjump_lit.spec.backends.conventions import Convention
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.backends.names import is_built_in, parse_command, parse_file_name
from ringjump_lit.spec.cases.writing import format_case_file
from ringjump_lit.spec.diagnosis.conv2d.findings import build_finding, build_findings, diagnose_faults, waive_failures
from ringjump_lit.spec.diagnosis.layer.findings import diagnose_layer_failures
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.reports.report import Report
from ringjump_lit.spec.results import Failure, FailureKind, Outcome, SuiteResults
from ringjump_lit.spec.scoring import compute_rule_statuses
from ringjump_lit.spec.session import Session
from ringjump_lit.spec.status import Status


class _Analysis(NamedTuple):
    results: SuiteResults  # After waivers, and with at least one failure if the run did not start or was aborted.
    findings: list[Finding]
    exercised_rules: Collection[str] = ()  # The rules that the diagnosis verified, although cases failed.
    abort_reason: str | None = None
    aborted_convention: Convention | None = None  # How the function was being called when the run was aborted.
    no_score_cause: str | None = None


def _analyze_aborted_run(session: Session, results: SuiteResults) -> _Analysis:
    assert session.backend.last_fault
    case, outcome, convention = session.backend.last_fault
    failure = Failure(case, outcome, FailureKind.NO_RESULT, outcome.message, None)
    finding = build_finding(session, format_sentence(failure.message), failure, convention=convention)
    results = replace(results, failures=results.failures or [failure])
    return _Analysis(results, [finding], abort_reason=session.backend.abort_reason, aborted_convention=convention)


def _analyze_empty_run(session: Session, results: SuiteResults) -> _Analysis:
    """A run without a call counts as one failure, so that it cannot report "0 failed"."""
    strategy = session.backend.load_strategy()
    no_score_cause = None if results.unsupported else strategy.call_error or "lacks the parameters for every case"
    message = no_score_cause or "declares every case unsupported"
    outcome = Outcome(Status.NOT_RUN, message=message)
    failure = Failure(session.suite.cases[0], outcome, FailureKind.NO_RESULT, message, None)
    advice = " Add this wrapper at the end of the file, and check again:" if strategy.wrapper else ""
    finding = Finding(format_sentence(message) + advice, code=tuple(strategy.wrapper.splitlines()))
    results = replace(results, failures=[failure], not_run=results.not_run[1:])
    return _Analysis(results, [finding], no_score_cause=no_score_cause)


def _analyze_results(session: Session, results: SuiteResults) -> _Analysis:
    abort_reason = session.backend.abort_reason  # A layer's diagnosis restarts the backend, which resets it.
    if results.run_count and session.suite.options.is_layer_tier:
        findings = diagnose_layer_failures(session, results.failures, results.passes)
        return _Analysis(results, findings, {"untouched"} if results.passes else (), abort_reason)
    if abort_reason and session.backend.last_fault:
        return _analyze_aborted_run(session, results)
    if not results.run_count:
        return _analyze_empty_run(session, results)
    diagnosis = diagnose_faults(session, results.failures)
    exercised_rules = diagnosis.probes.find_exercised_rules() if diagnosis else ()
    results = waive_failures(session, results, diagnosis)
    return _Analysis(results, build_findings(session, results.failures, diagnosis), exercised_rules)


def _attach_reproducers(session: Session, finding: Finding) -> Finding:
    if not (failure := finding.example):
        return finding
    rule = next(iter(finding.rules), "as-given") if failure.case.is_generated else failure.case.rule
    name = finding.mistake.id if finding.mistake else "finding"
    case_file = format_case_file(failure.case, name, rule, finding.sentence)
    return replace(finding, script=session.format_script(failure, finding.sentence), case_file=case_file)


def _suggest_precision(session: Session, analysis: _Analysis) -> str | None:
    """Return the narrow float type in which a failing backend computes, unless the options already allow for it."""
    options, failures = session.suite.options, analysis.results.failures
    if not failures or options.precision or options.is_layer_tier:
        return None
    candidates = [failure.outcome.dtype for failure in failures]
    if library := LIBRARIES.get(session.backend.name):
        candidates.append(library.precision)
    if any(finding.mistake and finding.mistake.id == "single-precision" for finding in analysis.findings):
        candidates.append("float32")
    return next(filter(None, candidates), None)


def _find_missing_module(results: SuiteResults, missing_module: str | None) -> str | None:
    """Return a cause for no score if every call may have failed because a package is not installed here."""
    errors = [f"No module named {missing_module!r}"] if missing_module else []
    outcomes = (failure.outcome for failure in results.failures)
    errors += [outcome.error for outcome in outcomes if outcome.error_type == "ModuleNotFoundError"]
    return f"returned no output, and a module is missing: {errors[0]}" if errors and not results.has_output else None


def build_report(session: Session) -> Report:
    """Run the suite of `session`, diagnose its failures, and return the report."""
    backend = session.backend
    results = session.run_suite()
    # Read before the diagnosis, which may restart the backend.
    environment, skipped_statements = backend.environment, backend.skipped_statements
    missing_module = backend.missing_module
    analysis, strategy = _analyze_results(session, results), backend.load_strategy()
    if analysis.aborted_convention and backend.has_functions:
        strategy = strategy._replace(convention=analysis.aborted_convention, call_error=None)
    file_name = parse_file_name(backend.loadable_name or "")
    is_user_function = not (is_built_in(backend.loadable_name or "") or parse_command(backend.name))
    exercised_rules, is_aborted = analysis.exercised_rules, bool(analysis.abort_reason)
    return Report(
        **vars(analysis.results),
        name=backend.name,
        tier=session.suite.options.tier,
        findings=[_attach_reproducers(session, finding) for finding in analysis.findings],
        rules=compute_rule_statuses(session, analysis.results, analysis.findings, exercised_rules, is_aborted),
        strategy=strategy if backend.has_functions else None,
        skipped_statements=skipped_statements,
        environment=environment,
        abort_reason=analysis.abort_reason,
        suggested_precision=_suggest_precision(session, analysis),
        file=str(file_name.path) if file_name else None,
        function=strategy.convention.function if is_user_function and not analysis.no_score_cause else None,
        no_score_cause=analysis.no_score_cause or _find_missing_module(analysis.results, missing_module),
    )
