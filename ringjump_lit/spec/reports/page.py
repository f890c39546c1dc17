"""A report as HTML: a notebook's output, and a student's feedback page."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.diagnosis.conv2d.window import MeasuredWindow
from ringjump_lit.spec.reports import arrays, text
from ringjump_lit.spec.reports.data import ReportData
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.rules import RULE_DESCRIPTIONS

_PAGE_TEMPLATE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
pre {{ background: #8882; padding: .7em; border-radius: 6px; line-height: 1.3 }}
h1, p {{ overflow-wrap: anywhere }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def _escape_text(content: str) -> str:
    # Jupyter renders the text between two dollar signs as mathematics, unless they are in different elements.
    return escape(escape_unprintable(content)).replace("$", "<span>$</span>")


def _format_paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{_escape_text(line)}</p>" for line in lines)


def _format_code(lines: Sequence[str]) -> str:
    code = "\n".join(map(_escape_text, lines))
    return f'<pre style="overflow-x:auto;white-space:pre;margin-bottom:1em">{code}</pre>' if lines else ""


def _format_window(window: MeasuredWindow) -> str:
    from ringjump_lit.figures.diagrams import show_grids  # It imports Pillow, which a text report does not need.

    caption = arrays.format_window_caption(window)
    figure = show_grids(arrays.format_window_grids(window), f"{caption} {window.actual}, not {window.expected}")
    return f"<p>{caption}</p><p>{figure.as_html()}</p>"


def _format_example(finding: Finding) -> str:
    if not (failure := finding.example):
        return ""
    source_lines = [failure.outcome.line, ""] if failure.outcome.line and not finding.code else []
    introduction = "For example:" if failure.message in finding.sentence else f"On this input it {failure.message}."
    html = _format_paragraphs([introduction]) + _format_code(source_lines + arrays.format_arrays(failure))
    if finding.window:
        html += _format_window(finding.window)
    return f"{html}<p>To reproduce it:</p>{_format_code(text.format_reproducer(finding))}"


def _format_finding(finding: Finding, link_chapter: bool) -> str:
    html = _escape_text(finding.sentence)
    if mistake := finding.mistake:
        notebook = Path(mistake.chapter).name
        chapter = f"chapter {int(notebook[:2])}"
        reference = f'<a href="{notebook}">{chapter}</a>' if link_chapter else f"{chapter} of the tutorial"
        html = f"<b>{mistake.id}</b>: {html} See {reference}."
    return f"<p>{html}</p>{_format_code(finding.code)}"


def _format_rule_lists(report: ReportData) -> str:
    html = ""
    for heading, rules in text.group_rules_by_heading(report).items():
        items = "".join(f"<li><code>{rule}</code>: {escape(RULE_DESCRIPTIONS[rule])}</li>" for rule in rules)
        html += f"<p>{heading}</p><ul>{items}</ul>"
    return html


def _format_headline(report: ReportData) -> str:
    if report.ok:
        return f"✓ {report.name} passes all {report.passed} required cases."
    if not report.passes and report.not_run:
        return f"✗ {report.name} could not be checked yet."
    return f"✗ {report.name} passes {report.passed} of {report.run_count} cases."


def format_notebook_html(report: ReportData) -> str:
    """Return the first finding with its example, the other findings without, and collapsed details."""
    parts = [f"<p><b>{_escape_text(_format_headline(report))}</b></p>"]
    for index, finding in enumerate(report.findings):
        if index == 1:
            parts.append("<p><b>After that:</b></p>")
        parts += [_format_finding(finding, link_chapter=True), _format_example(finding) if index == 0 else ""]
    parts.append(_format_paragraphs(map(text.format_stale_entry, report.stale_entries)))
    details = _format_paragraphs(text.format_notes(report)) + _format_rule_lists(report)
    attribute = " open" if report.missing_parameters or report.skipped_statements else ""
    return f"<div>{''.join(parts)}<details{attribute}><summary>Details</summary>{details}</details></div>"


def format_feedback_page(report: ReportData, student: str) -> str:
    """Return a self-contained HTML page for `student`, with an example of every finding."""
    if report.score is None:
        parts = ["<p><b>No score: this work could not be checked automatically.</b></p>"]
    else:
        parts = [f"<p><b>Score: {report.score} of 100.</b></p>"]
    for label, name in [("File", report.file), ("Function", report.function)]:
        if name:
            parts.append(f"<p>{label}: <code>{_escape_text(name)}</code></p>")
    if report.ok:
        parts.append(f"<p>✓ All {report.passed} cases that were run passed.</p>")
    for index, finding in enumerate(report.findings):
        heading = "Fix first" if index == 0 else "Then"
        parts += [f"<h2>{heading}</h2>", _format_finding(finding, link_chapter=False), _format_example(finding)]
    if rule_lists := _format_rule_lists(report):
        parts.append(f"<h2>Rules</h2>{rule_lists}")
    if notes := text.format_notes(report):
        parts.append(f"<h2>How it was checked</h2>{_format_paragraphs(notes)}")
    return _PAGE_TEMPLATE.format(title=escape(escape_unprintable(f"conv2d: {student}")), body="\n".join(parts))
