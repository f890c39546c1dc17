"""Printing Markdown tables, and writing them to docs/speed.md."""

import re
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).parent.parent / "docs"


def print_table(rows):
    """Print `rows` as they arrive, the header first, and return the complete table."""
    lines = []
    for row in rows:
        line = f"| {' | '.join(row)} |"
        lines.append(line if lines else f"{line}\n{'|---' * len(row)}|")
        print(lines[-1], flush=True)
    print()
    return "\n".join(lines)


def write_docs_section(name, text):
    """Replace the text between <!-- name --> and <!-- /name --> in docs/speed.md."""
    path = DOCS_DIRECTORY / "speed.md"
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    updated, match_count = pattern.subn(lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text("utf-8"))
    assert match_count == 1, f"{path} has {match_count} sections named {name!r}; expected 1"
    path.write_text(updated, "utf-8")
