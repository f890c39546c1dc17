"""A report as text."""

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.backends.environment import format_environment
from ringjump_lit.spec.options import LAYER_TIERS
from ringjump_lit.spec.reports.arrays import format_arrays, format_layer_call, format_window
from ringjump_lit.spec.reports.data import ReportData
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.rules import RULE_DESCRIPTIONS, RuleStatus

MAX_LISTED_NOTE_COUNT = 5
MAX_SCRIPT_LINE_COUNT = 80
_RULE_HEADINGS = {
    RuleStatus.BROKEN: "Rules broken:",
    RuleStatus.NOT_SHOWN: "Rules not shown (they could not be verified, and earn no score):",
    RuleStatus.KEPT: "Rules kept:",
    RuleStatus.WAIVED: "Rules waived:",
}


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def format_reproducer(finding: Finding) -> list[str]:
    """Return the one line that repeats the example, or else the script."""
    lines = (finding.reproduction or finding.script).splitlines()
    return lines if len(lines) <= MAX_SCRIPT_LINE_COUNT else ["# The script is long; --findings DIR writes it."]


def format_example(finding: Finding) -> list[str]:
    """Return the example of `finding`, with its arrays and its reproducer."""
    if not (failure := finding.example):
        return [finding.sentence]
    case = failure.case
    # A probe's id is not valid for pytest or in a known-failure list.
    lines = [f"It {failure.message}" if "/probe/" in case.id else f"{case.id}: {failure.message}"]
    if failure.outcome.line:
        lines.append(f"  {failure.outcome.line}")
    if case.rule in finding.rules:
        lines.append(f"  {' '.join(case.why.split())}")
    lines += ["", *format_arrays(failure)]
    if finding.window:
        lines += ["", *format_window(finding.window)]
    return [*lines, "", "To reproduce it:", *(f"  {line}".rstrip() for line in format_reproducer(finding))]


def format_stale_entry(entry: str) -> str:
    return f"{entry} now passes; remove it from the known-failure list."


def format_findings(report: ReportData) -> list[str]:
    """Return the sentence of each finding, and then the stale known-failure entries."""
    lines = []
    for number, finding in enumerate(report.findings, 1):
        sentence, prefix = finding.sentence, f"{number}. " if len(report.findings) > 1 else ""
        if mistake := finding.mistake:
            sentence = f"{mistake.id}: {sentence} See {mistake.chapter}."
        lines += [prefix + sentence, *(f"    {line}" for line in finding.code)]
        if finding.failure_count and (failure := finding.example):
            case_count = _format_count(finding.failure_count, "case")
            lines.append(f"    {case_count}; the smallest: {format_layer_call(failure.case)}")
    return lines + list(map(format_stale_entry, report.stale_entries))


def format_target(report: ReportData) -> str:
    """Return the file and the function that were checked, as file:function; empty if there is neither."""
    return ":".join(filter(None, [report.file, report.function]))


def format_notes(report: ReportData) -> list[str]:
    """Return sentences on how the backend was run, and on the cases and statements that were skipped."""
    lines = [report.copy_warning] if report.copy_warning else []
    if report.abort_reason:
        lines.append(f"The check was aborted {report.abort_reason}; the remaining cases were not run.")
    skips = list(report.unsupported_counts.items())
    lines += [f"Unsupported, {count} cases: {reason}" for reason, count in skips[:MAX_LISTED_NOTE_COUNT]]
    if unlisted_count := sum(count for _, count in skips[MAX_LISTED_NOTE_COUNT:]):
        lines.append(f"Unsupported, {unlisted_count} cases: other reasons")
    if precision := report.suggested_precision:
        lines.append(f"It computes in {precision}; --precision {precision} allows that type's rounding error.")
    if report.tier in LAYER_TIERS:
        lines.append(f"Run with {format_environment(report.environment)}")
    if missing := " and no ".join(report.missing_parameters):
        lines.append(f"It has no {missing} parameter, so the cases that need one were not run.")
    if (strategy := report.strategy) and not strategy.call_error:
        input_type = "NumPy arrays" if strategy.convention.arrays else "lists"
        lines.append(f"It was called as {strategy.convention.format_call()}, with {input_type}.")
        if strategy.library:
            lines.append(f"It calls {strategy.library}.")
    lines += [f"Skipped {statement}" for statement in report.skipped_statements[:MAX_LISTED_NOTE_COUNT]]
    if unlisted_count := len(report.skipped_statements[MAX_LISTED_NOTE_COUNT:]):
        lines.append(f"Skipped {_format_count(unlisted_count, 'more statement')}.")
    return lines


def group_rules_by_heading(report: ReportData) -> dict[str, list[str]]:
    """Return the rules under the heading for each status; nothing if no rule was either kept or broken."""
    if {RuleStatus.BROKEN, RuleStatus.KEPT}.isdisjoint(report.rules.values()):
        return {}
    return {heading: rules for status, heading in _RULE_HEADINGS.items() if (rules := report.get_rules(status))}


def _format_rule_table(report: ReportData) -> list[str]:
    lines, width = [], max(map(len, report.rules), default=0)
    for heading, rules in group_rules_by_heading(report).items():
        lines += [heading, *(f"  {rule:{width}}  {RULE_DESCRIPTIONS[rule]}" for rule in rules)]
    return lines


def _format_headline(report: ReportData) -> str:
    optional_counts = {
        "known failures": len(report.known_failures),
        "unsupported": sum(report.unsupported_counts.values()),
        "not run": len(report.not_run),
    }
    suffix = "".join(f", {count} {label}" for label, count in optional_counts.items() if count)
    return f"{report.name}: {report.passed} passed, {report.failed} failed{suffix} ({report.tier} tier)"


def format_report(report: ReportData) -> str:
    """Return the text that `ringjump check` prints for one backend."""
    notes = ([f"Checked: {format_target(report)}"] if report.file else []) + format_notes(report)
    sections = [[_format_headline(report)], format_findings(report), notes, _format_rule_table(report)]
    if report.smallest:
        finding = report.findings[0]
        heading = f"Smallest example of {finding.mistake.id}:" if finding.mistake else "Smallest example:"
        sections.append([heading, *format_example(finding)])
        if report.tier in LAYER_TIERS:
            sections.append(["--findings DIR writes each finding's script, and its case for --cases."])
    return "\n\n".join("\n".join(map(escape_unprintable, lines)) for lines in sections if lines)
