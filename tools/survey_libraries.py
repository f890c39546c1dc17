"""Run every adapter on every tier, confirm each finding, and rewrite the tables in docs/libraries.md."""

import re
import subprocess
import sys
from pathlib import Path

from ringjump_lit.spec import check
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.options import LAYER_TIERS
from ringjump_lit.spec.reports.arrays import format_layer_call

PAGE_PATH = Path(__file__).parent.parent / "docs" / "libraries.md"
TIERS = ("core", "strict", "extended", *LAYER_TIERS)


def format_row(columns):
    return f"| {' | '.join(map(str, columns))} |"


def format_counts(report):
    counts = [f"{report.passed} pass"]
    if report.failed:
        rules = ", ".join(sorted({failure.case.id.split("/")[0] for failure in report.failures}))
        counts.append(f"**{report.failed} fail**" + ("" if report.tier in LAYER_TIERS else f" ({rules})"))
    other_counts = {"skip": sum(report.unsupported_counts.values()), "not run": len(report.not_run)}
    return ", ".join(counts + [f"{count} {label}" for label, count in other_counts.items() if count])


def is_confirmed(finding):
    """Whether the finding's script fails as its case did, in a process that cannot import this package."""
    script = "import sys; sys.modules['ringjump_lit'] = None\n" + finding.script
    process = subprocess.run([sys.executable, "-"], input=script, capture_output=True, text=True)
    if finding.example.outcome.is_fatal:
        return process.returncode not in (0, 1)
    return (finding.example.outcome.error_type or "AssertionError") in process.stderr


def format_fault_row(report, finding):
    if not is_confirmed(finding):
        raise SystemExit(f"{report.name}: this script does not reproduce its finding:\n{finding.script}")
    first_sentence = re.split(r"(?<=\.) ", finding.example.message)[0][:90]
    failure = f"{first_sentence} (`{finding.mistake.id}`)" if finding.mistake else first_sentence
    call = format_layer_call(finding.example.case)
    return format_row([f"`{report.name}`", report.tier, failure, call, finding.failure_count])


def replace_section(name, lines):
    section = "\n".join([f"<!-- {name} -->", *lines, f"<!-- /{name} -->"])
    text = re.sub(f"(?s)<!-- {name} -->.*<!-- /{name} -->", lambda _: section, PAGE_PATH.read_text("utf-8"))
    PAGE_PATH.write_text(text, "utf-8")


def main():
    result_rows = [format_row(["Backend", *TIERS]), "|---" * (len(TIERS) + 1) + "|"]
    fault_rows = [format_row(["Backend", "Tier", "Failure", "Smallest input", "Cases"]), "|---" * 5 + "|"]
    versions = {}
    for name, library in LIBRARIES.items():
        counts = dict.fromkeys(TIERS, "")
        for tier in (tier for tier in TIERS if library.has_layers or tier not in LAYER_TIERS):
            report = check(name, tier=tier, precision=library.precision or None, memory=8)
            counts[tier] = format_counts(report)
            if tier in LAYER_TIERS:
                fault_rows += [format_fault_row(report, finding) for finding in report.findings]
            versions |= report.environment["versions"]
            print(name, tier, counts[tier], flush=True)
        result_rows.append(format_row([f"`{name}`", *counts.values()]))
    packages = [f"{name} {version}" for name, version in versions.items() if name.islower() and "ringjump" not in name]
    machine = f"{report.environment['processor']}, with {report.environment['threads']} threads"
    replace_section("table", result_rows)
    replace_section("faults", [*fault_rows, "", f"Measured on {machine}. Versions: {', '.join(packages)}."])


if __name__ == "__main__":
    main()
