"""Detect the layout of a text matrix: its separator, title lines, header and row labels."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise
from reprlib import repr as abbreviate
from typing import Literal, NamedTuple

_SEPARATORS_BY_NAME = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}

# The quantifiers are possessive, so that a long run of digits is matched in linear time.
NUMBER = re.compile(r"[-+−]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?|(?ai:nan|inf|infinity))")
# "Na" is excluded, because it is a column name: sodium.
MISSING_MARKER = re.compile(r"#?NA|na|(?i:#?n/a|n\.a\.|<na>|null|none)")
# A field that is intended as data, even if it cannot be parsed.
_DATA_FIELD = re.compile(
    rf"{NUMBER.pattern}|{MISSING_MARKER.pattern}|-?nan\(\w*\)|[-+−]?[0-9]++/[0-9]++"
    r"|[-+−–(]?[$€£]?[.,]?\d[\d.,．]*+(?:[eEdD][-+]?[0-9]++)?[%)]?"
    r"|#[A-Z/0]++[!?]|#N/?[DV]|#{3,}|Err:\d+"
)
_NUMERIC_PREFIX = re.compile(r"[-+−–]?\.?\d")
_LABEL_COLUMN_NAME = re.compile(r"(?i)|Unnamed: 0|index|idx|(.*[ _])?id|row|no\.?|year|date|time|lat(itude)?")


class Dialect(NamedTuple):
    """The values of the reading options. None means that the file itself must be unambiguous."""

    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    row_labels: bool | None = None
    comments: bool | None = None
    missing: float | None = None
    is_kernel: bool = False

    def format_option(self, name: str) -> str:
        """Return the option `name` as the user types it for this input."""
        return f"--kernel-{name}" if self.is_kernel else f"--{name}"

    def build_ambiguity_error(self, first_row: Line, flag: Literal["header", "row-labels"]) -> ValueError:
        """Return the error for a first row or column that may be either labels or data, which `flag` resolves."""
        problem = "this row may be column names" if flag == "header" else "this column may be row labels"
        option = self.format_option(flag)
        return first_row.build_error(0, f"{problem}; give {option} or --no-{option.removeprefix('--')}")

    def require_missing_option(self, problem: str) -> None:
        """Raise a ValueError that starts with `problem`, unless `missing` is set."""
        if self.missing is None:
            raise ValueError(f"{problem}; give its value with {self.format_option('missing')}, such as nan or 0")


class Line(NamedTuple):
    """A non-blank line of the file. `number` starts at 1."""

    number: int
    text: str

    def split_fields(self, separator: str) -> list[str]:
        """Return the fields, without quotes or surrounding whitespace."""
        text = " ".join(self.text.split()) if separator == " " else self.text
        try:
            fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            fields = text.split(separator)
        return list(map(str.strip, fields))

    def build_error(self, column_index: int, problem: str) -> ValueError:
        """Return an error that locates `problem` at the zero-based `column_index` of this line."""
        return ValueError(f"line {self.number}, column {column_index + 1}: {problem}")


class Table(NamedTuple):
    """The data rows. Each must have `field_count` fields, with numbers in `data_columns`."""

    rows: list[Line]
    separator: str
    field_count: int
    data_columns: slice
    has_header: bool
    notes: tuple[str, ...]


def _is_data_line(text: str) -> bool:
    tokens = re.split(r'[\s,;"]+', text[:2000].strip(' \t,;"'))
    return all(map(_DATA_FIELD.fullmatch, tokens[:100]))


def _detect_separator(lines: list[Line], dialect: Dialect) -> str:
    """Return the separator. Only data lines are sampled, so the punctuation of a title has no effect."""
    if dialect.sep:
        separator = _SEPARATORS_BY_NAME.get(dialect.sep, dialect.sep)
        if len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"{dialect.format_option('sep')} is {separator!r}; give one character, tab or space")
        return separator
    texts = [line.text for line in lines[:200]]
    sample = re.sub('"[^"]*"', '""', "\n".join(list(filter(_is_data_line, texts)) or texts))
    if ";" in sample:
        if len(lines) == 1 and not dialect.decimal and all("," in field for field in sample.split(";")):
            problem = "';' may separate rows, or fields with decimal commas; put each row on its own line"
            raise lines[0].build_error(0, f"{problem}, or give {dialect.format_option('decimal')} ,")
        return ";"
    if re.search(r"[^,\s] *\t[ \t]*[^,\s]", sample):
        return "\t"
    has_decimal_commas = dialect.decimal == "," and '""' not in sample
    return "," if "," in sample and not has_decimal_commas else " "


def compute_constant_step(values: Sequence[str | float]) -> float:
    """Return the difference between consecutive `values` if it is constant, and otherwise 0."""
    try:
        steps = {round(float(second) - float(first), 6) for first, second in pairwise(values)}
    except ValueError:
        return 0
    return steps.pop() if len(steps) == 1 else 0


def _find_first_data_index(lines: list[Line], separator: str) -> int:
    last_fields = lines[-1].split_fields(separator)
    for index, line in enumerate(lines):
        fields = line.split_fields(separator)
        is_mistyped_data = len(fields) == len(last_fields) and all(map(_NUMERIC_PREFIX.match, fields))
        is_empty_value = fields == [""] and len(last_fields) == 1  # A single column quotes its empty fields.
        if is_mistyped_data or is_empty_value or any(map(_DATA_FIELD.fullmatch, fields)) or _is_data_line(line.text):
            return index
    raise lines[-1].build_error(0, f"{abbreviate(last_fields[0])} is not a number, nor is any other field")


def _parse_column_names(preceding: Line, first_row: Line, separator: str) -> list[str]:
    """Return the column names in the line `preceding` the data, or [] if it is a title, which omits some columns."""
    names = preceding._replace(text=preceding.text.removeprefix("# ")).split_fields(separator)
    fields = first_row.split_fields(separator)
    # R omits the name of the row labels, and quotes the other names.
    omits_label_name = len(names) == len(fields) - 1 > 1 and (separator != " " or '"' in preceding.text)
    has_unnamed_column = any(field and not name for name, field in zip(names[1:], fields[1:]))
    return names if (len(names) == len(fields) or omits_label_name) and not has_unnamed_column else []


def _may_be_header(rows: list[Line], separator: str) -> bool:
    """Return whether the first row starts with an empty field, is pandas' 0, 1, 2…, or is the only quoted row."""
    fields = rows[0].split_fields(separator)
    is_only_quoted_row = rows[0].text.count('"') == 2 * len(fields) and '"' not in rows[1].text
    is_range_index = fields == list(map(str, range(len(fields))))
    return not fields[0] or is_range_index or (is_only_quoted_row and "," not in "".join(fields))


def _may_have_row_labels(names: list[str], rows: list[Line], separator: str) -> bool:
    """Return whether the first column has no name, has a typical label name, or is an index or a coordinate."""
    first_column, *other_columns = zip(*(row.split_fields(separator) for row in rows[:50]))
    if not other_columns:
        return False
    step, start = compute_constant_step(first_column), first_column[0]
    if not names:
        is_only_quoted_column = all(row.text.startswith('"') and row.text.count('"') == 2 for row in rows)
        return step == 1 and (is_only_quoted_column or (len(first_column) > 2 and start == "0"))
    is_corner_name = _DATA_FIELD.fullmatch(names[-1]) and not _DATA_FIELD.fullmatch(names[0])
    is_coordinate = len(first_column) > 3 and step and (step == 1 or not all(map(compute_constant_step, other_columns)))
    has_label_name = len(names) == len(other_columns) or _LABEL_COLUMN_NAME.fullmatch(names[0])
    return bool(has_label_name or is_corner_name or is_coordinate or (step == 1 and start in ("0", "1")))


def _describe_skipped_lines(skipped: list[Line]) -> list[str]:
    notes = [f"skipped line {line.number}, {abbreviate(line.text.strip())}" for line in skipped[:3]]
    return [*notes, f"skipped {len(skipped) - 3} more lines"] if len(skipped) > 3 else notes


def find_table(text: str, dialect: Dialect) -> Table:
    """Return the part of `text` that must be numbers, with notes on the skipped parts."""
    all_lines = [Line(number, line) for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if line.strip()]
    lines = [line for line in all_lines if not (dialect.comments and re.match(r"\s*#(\s|$)", line.text))]
    if not lines:
        raise ValueError("is empty")
    separator = _detect_separator(lines, dialect)
    while len(lines) > 1 and not any(lines[-1].split_fields(separator)):
        lines.pop()
    start = _find_first_data_index(lines, separator)
    rows = lines[start:]
    names = _parse_column_names(lines[start - 1], rows[0], separator) if start else []
    below_header_number = lines[start - 1].number + 1 if names and dialect.header is not False else None
    if not names and len(rows) > 1:
        if dialect.header is None and (dialect.row_labels or _may_be_header(rows, separator)):
            raise dialect.build_ambiguity_error(rows[0], "header")
        if dialect.header:
            names = rows.pop(0).split_fields(separator)
    if dialect.row_labels is None and _may_have_row_labels(names, rows, separator):
        raise dialect.build_ambiguity_error(rows[0], "row-labels")

    row_numbers, field_count = {row.number for row in rows}, len(rows[0].split_fields(separator))
    # In a single column that is not double-spaced, a blank line below the header is an empty field.
    if field_count == 1 and any(number + 1 in row_numbers for number in row_numbers):
        blank_numbers = set(range(below_header_number or rows[0].number, rows[-1].number))
        blank_numbers -= {line.number for line in all_lines}
        rows = sorted([*rows, *(Line(number, '""') for number in blank_numbers)])
    notes = _describe_skipped_lines([line for line in all_lines if line.number not in row_numbers])
    data_columns = slice(1 if dialect.row_labels else 0, None)
    is_last_column_named = len(names) == field_count and names[-1]
    if len(rows) > 1 and not is_last_column_named and all(row.text.rstrip(" ").endswith(separator) for row in rows):
        data_columns = slice(data_columns.start, -1)
        notes.append("skipped the last column, which is empty")
    return Table(rows, separator, field_count, data_columns, bool(names), tuple(notes))
