"""The report that a check returns, and its JSON form."""

from collections import Counter
from typing import Any

from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.reports import page, text
from ringjump_lit.spec.reports.data import ReportData
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.rules import RuleStatus


def _serialize_finding(finding: Finding) -> dict[str, str | None]:
    mistake_id = finding.mistake.id if finding.mistake else None
    return {"mistake": mistake_id, "sentence": finding.sentence, "script": finding.script, "case": finding.case_file}


def _attribute_failure(case: AnyCase, broken_rules: list[str]) -> str:
    """Return the rule under which a failed case counts. A flipped kernel fails stride cases, but breaks `as-given`."""
    if case.is_generated or not broken_rules:
        return case.rule
    return next(rule for rule in (case.rule, *case.shape_rules, *broken_rules) if rule in broken_rules)


def _count_cases_by_rule(report: ReportData) -> dict[str, dict[str, int]]:
    broken_rules = report.get_rules(RuleStatus.BROKEN)
    counters = {
        "passed": Counter(case.rule for case in report.passes),
        "failed": Counter(_attribute_failure(failure.case, broken_rules) for failure in report.failures),
        "known": Counter(failure.case.rule for failure in report.known_failures),
    }
    rules = sorted(set(report.rules).union(*counters.values()), key=lambda rule: ("/" in rule, rule))
    return {rule: {key: counter[rule] for key, counter in counters.items()} for rule in rules}


class Report(ReportData):
    """The immutable result of checking one backend. It is true if nothing failed, and displays as text or HTML."""

    def __repr__(self) -> str:
        return text.format_report(self)

    def _repr_html_(self) -> str:
        return page.format_notebook_html(self)

    def as_json(self) -> dict[str, Any]:
        """Return the report as the data that `ringjump check --json` writes for one backend."""
        mistakes = [
            {"id": mistake.id, "rule": mistake.rule, "sentence": mistake.sentence, "chapter": mistake.chapter}
            for finding in self.findings
            if (mistake := finding.mistake)
        ]
        return {
            "name": self.name,
            "passed": self.passed,
            "failed": self.failed,
            "not_run": len(self.not_run),
            "unsupported": self.unsupported_counts,
            "score": self.score,
            "no_score_reason": self.no_score_reason,
            "file": self.file,
            "function": self.function,
            "diagnosis": self.diagnosis,
            "mistakes": mistakes,
            "unexplained": [finding.sentence for finding in self.unexplained],
            "findings": list(map(_serialize_finding, self.findings)),
            "setting": self.environment,
            "summary": self.summary,
            "notes": text.format_notes(self),
            "tier": self.tier,
            "known_failures": len(self.known_failures),
            "stale_known_failures": self.stale_entries,
            "rules": _count_cases_by_rule(self),
            "verdicts": {rule: status.value for rule, status in self.rules.items()},
            "failed_cases": [failure.case.id for failure in self.failures],
            "smallest_failure": "\n".join(text.format_example(self.findings[0])) if self.findings else None,
        }
