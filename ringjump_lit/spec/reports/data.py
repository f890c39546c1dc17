"""The contents of a report. The formatters depend on this module, and `Report` depends on them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from ringjump_lit.core.formatting import format_sentence
from ringjump_lit.spec.backends.call_strategy import CallStrategy
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.results import Failure, SuiteResults
from ringjump_lit.spec.rules import RuleStatus


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportData(SuiteResults):
    """The results of one backend, with their diagnosis and how the backend was run."""

    name: str
    tier: str
    findings: list[Finding]  # In the order in which to fix them.
    rules: dict[str, RuleStatus]
    strategy: CallStrategy | None  # None unless trial calls selected how to call a Python function.
    skipped_statements: list[str]
    environment: dict[str, Any]  # The versions, the processor and the thread count.
    abort_reason: str | None
    suggested_precision: str | None
    file: str | None  # The file that was checked.
    function: str | None  # The Python function that was called.
    no_score_cause: str | None  # A phrase such as "defines no function conv2d".
    copy_warning: str | None = None  # Why a file is missing from a submission's working copy.

    @property
    def unsupported_counts(self) -> dict[str, int]:
        """The number of unsupported cases for each reason, in descending order."""
        return dict(Counter({reason: len(cases) for reason, cases in self.unsupported.items()}).most_common())

    @property
    def diagnosis(self) -> list[str]:
        """The ids of the mistakes that were proved."""
        return [finding.mistake.id for finding in self.findings if finding.mistake]

    @property
    def unexplained(self) -> list[Finding]:
        """The findings that no known mistake explains."""
        return [finding for finding in self.findings if not finding.mistake]

    @property
    def pattern(self) -> str | None:
        """The conditions that the failures share, from the first finding that has any."""
        return next((finding.pattern for finding in self.findings if finding.pattern), None)

    @property
    def smallest(self) -> Failure | None:
        """The smallest example of the first finding."""
        return self.findings[0].example if self.findings else None

    @property
    def missing_parameters(self) -> list[str]:
        """Those of "stride" and "padding" that the function does not accept."""
        return self.strategy.convention.missing_parameters if self.strategy and not self.strategy.call_error else []

    @property
    def no_score_reason(self) -> str | None:
        return format_sentence(self.no_score_cause) if self.no_score_cause else None

    def get_rules(self, status: RuleStatus) -> list[str]:
        return [rule for rule, rule_status in self.rules.items() if rule_status == status]

    @property
    def score(self) -> int | None:
        """The percentage of rules kept, less half a rule for each additional finding; None with a `no_score_reason`."""
        if self.no_score_cause:
            return None
        counts = Counter(self.rules.values())
        scored_count = len(self.rules) - counts[RuleStatus.WAIVED]
        if not scored_count:
            return 100 if self.ok else 0
        penalty = max(len(self.findings) - counts[RuleStatus.BROKEN], 0) / 2
        return round(100 * max(counts[RuleStatus.KEPT] - penalty, 0) / scored_count)

    @property
    def summary(self) -> str:
        """The result as one phrase."""
        if self.no_score_cause:
            return self.no_score_cause
        if self.diagnosis:
            return " + ".join([*self.diagnosis, "something unexplained"] if self.unexplained else self.diagnosis)
        if self.findings:
            example = self.smallest or self.failures[0]
            has_plane_result = example.outcome.result is not None and not example.case.is_layer
            return f"fails {self.pattern}" if self.pattern and has_plane_result else example.message
        if self.stale_entries:
            return f"known failures now pass: {', '.join(self.stale_entries)}"
        return f"ok, but has no {' and no '.join(self.missing_parameters)}" if self.missing_parameters else "ok"
