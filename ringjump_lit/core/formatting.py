"""Plain text for terminals and captions."""

from collections.abc import Sequence
from itertools import zip_longest

from ringjump_lit.reference.geometry import ConvAxis


def escape_unprintable(text: str) -> str:
    """Return `text` with unprintable characters escaped, so that it cannot send control sequences to a terminal."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def format_sentence(predicate: str) -> str:
    """Return a `predicate` such as "raised an error" as a sentence."""
    return f"It {predicate}" if predicate.endswith((".", "?", "!")) else f"It {predicate}."


def align_columns(rows: Sequence[Sequence[str]], separator: str = "  ") -> list[str]:
    """Return one line for each row, with the columns right-aligned."""
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return [separator.join(map(str.rjust, row, widths)) for row in rows]


def format_remainder(rows: ConvAxis, columns: ConvAxis) -> str:
    """Return text such as "1 row of padding, 2 columns of image", or "" if neither axis has a remainder."""
    return ", ".join(
        f"{count} {unit}{'s' if count > 1 else ''} of {region}"
        for unit, axis in (("row", rows), ("column", columns))
        for count, region in ((axis.dropped_count, "image"), (axis.remainder - axis.dropped_count, "padding"))
        if count
    )
