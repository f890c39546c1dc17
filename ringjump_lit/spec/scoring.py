"""The status of each rule after a run, from which the score is computed."""

from collections.abc import Collection

from ringjump_lit.spec.cases.case import find_shared_shape_rule
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.results import SuiteResults
from ringjump_lit.spec.rules import CORE_RULES, RuleStatus
from ringjump_lit.spec.session import Session

_RULES_BY_PARAMETER = {"stride": ("jump", "overhang"), "padding": ("ring",)}


def _find_untestable_rules(results: SuiteResults, missing_parameters: list[str]) -> set[str]:
    """Return the rules that need a missing parameter, that unsupported cases share, or of which no case ran."""
    rules = {rule for parameter in missing_parameters for rule in _RULES_BY_PARAMETER[parameter]}
    run_rules = {case.rule for case in results.passes}
    run_rules |= {failure.case.rule for failure in results.failures + results.known_failures}
    for cases in results.unsupported.values():
        case_rules, shared_rule = {case.rule for case in cases}, find_shared_shape_rule(cases)
        rules |= {shared_rule, *(case_rules - run_rules)} if shared_rule else case_rules
    return rules


def compute_rule_statuses(
    session: Session, results: SuiteResults, findings: list[Finding], exercised_rules: Collection[str], is_aborted: bool
) -> dict[str, RuleStatus]:
    """Return the status of each rule in the tier. A known failure does not count against its rule."""
    options, statuses = session.suite.options, {}
    accepted_cases = {*results.passes, *(failure.case for failure in results.known_failures)}
    untestable_rules = _find_untestable_rules(results, session.backend.load_strategy().convention.missing_parameters)
    for rule in options.rules:
        cases = [case for case in session.suite.written_cases if case.rule == rule]
        if rule in options.waive:
            statuses[rule] = RuleStatus.WAIVED
        elif any(rule in finding.rules for finding in findings):
            statuses[rule] = RuleStatus.BROKEN
        elif cases or (rule in CORE_RULES and not options.is_layer_tier):
            is_verified = results.ok or rule in exercised_rules or (cases and accepted_cases.issuperset(cases))
            is_kept = is_verified and rule not in untestable_rules and not is_aborted
            statuses[rule] = RuleStatus.KEPT if is_kept else RuleStatus.NOT_SHOWN
    return statuses
