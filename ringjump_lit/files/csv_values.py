"""Parse the numbers of a text matrix. Ambiguous input raises an error that names the option that resolves it."""

import re
from contextlib import suppress
from decimal import Decimal
from reprlib import repr as abbreviate

import numpy as np

from ringjump_lit.core.conversion import MAX_EXACT_INTEGER
from ringjump_lit.files.csv_dialect import (
    MISSING_MARKER,
    NUMBER,
    Dialect,
    Line,
    Table,
    compute_constant_step,
    find_table,
)
from ringjump_lit.files.raster import Raster
from ringjump_lit.reference.types import Float64Array

_DECIMAL_OR_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NON_NUMERIC_CHARACTER = re.compile(r"[^-+.0-9eE ]")


def _has_integer_field(row: Line, table: Table) -> bool:
    return any(field.lstrip("-+−").isdecimal() for field in row.split_fields(table.separator)[table.data_columns])


def _detect_decimal_mark(table: Table, dialect: Dialect) -> str:
    """Return the decimal mark of the first field that has only one interpretation."""
    # Decimal commas are conventional with semicolons, and decimal points with every other separator.
    conventional_mark: str | None = "," if table.separator == ";" else "."
    # Spreadsheets of every locale export tabs, so 2.500 among integers may be 2500.
    if table.separator == "\t" and any(_has_integer_field(row, table) for row in table.rows):
        conventional_mark = None
    ambiguity_error = None
    for row in table.rows:
        if "." in row.text or ("," in row.text and (table.separator != "," or '"' in row.text)):
            fields = row.split_fields(table.separator)[table.data_columns]
            for column_index, field in enumerate(fields, table.data_columns.start):
                mark = "," if "," in field else "." if "." in field else None
                if not mark or MISSING_MARKER.fullmatch(field):
                    continue
                if mark == conventional_mark or not _DECIMAL_OR_THOUSANDS.fullmatch(field):
                    return mark
                if not ambiguity_error:
                    option = dialect.format_option("decimal")
                    problem = f"{field} may have decimals or thousands; give {option} . or {option} ,"
                    ambiguity_error = row.build_error(column_index, problem)
    if ambiguity_error:
        raise ambiguity_error
    return "."


def _suggest_remedy(field: str, decimal_mark: str, dialect: Dialect) -> str:
    """Return the end of the error message for a `field` that is not a number, or ""."""
    if re.match(r"#(\s|$)", field):
        return f"; to skip lines that start with #, give {dialect.format_option('comments')}"
    if re.fullmatch(r"[-+0-9.,]+", field) and not dialect.decimal and set(field) & set(".,") - {decimal_mark}:
        return f" if {decimal_mark!r} marks decimals; for thousands, give {dialect.format_option('decimal')}"
    if re.fullmatch(r"[-+0-9.,]+([\s|:]+[-+0-9.,]+)+", field):
        return "; remove its spaces" if dialect.sep else f"; if it is several, give {dialect.format_option('sep')}"
    return ""


def _parse_field(field: str, decimal_mark: str, dialect: Dialect) -> float:
    """Return the value of `field`, which is NaN if the field is missing."""
    if not field or MISSING_MARKER.fullmatch(field):
        dialect.require_missing_option(f"{field!r} is not a number" if field else "the field is empty")
        return np.nan
    # In an image, 1/2 may equally be a date.
    if dialect.is_kernel and (fraction := re.fullmatch(r"([-+]?\d{1,15})/([1-9]\d{0,14})", field)):
        return int(fraction[1]) / int(fraction[2])
    text, group_mark = field, "." if decimal_mark == "," else ","
    grouped_number = rf"[-+−]?[1-9][0-9]{{0,2}}([{group_mark}][0-9]{{3}})+([{decimal_mark}][0-9]*)?"
    if dialect.decimal and re.fullmatch(grouped_number, text):
        text = text.replace(group_mark, "")
    if group_mark in text or not NUMBER.fullmatch(text := text.replace(decimal_mark, ".").replace("−", "-")):
        raise ValueError(f"{abbreviate(field)} is not a number{_suggest_remedy(field, decimal_mark, dialect)}")
    value = float(text)
    if np.isinf(value) and "inf" not in text.lower():
        raise ValueError(f"{abbreviate(field)} is too large for float64")
    if (digits := text.lstrip("-+")).isdecimal() and Decimal(digits) > MAX_EXACT_INTEGER:
        raise ValueError(f"{abbreviate(field)} is beyond ±2**53, where float64 skips integers")
    return value


def _parse_row(
    row: Line, fields: list[str], first_column_index: int, decimal_mark: str, dialect: Dialect
) -> Float64Array:
    joined = " ".join(fields)
    if decimal_mark == ",":
        joined = joined.translate({ord(","): ".", ord("."): "?"})
    # Fast path for plain numbers. If it fails, the loop below locates the invalid field.
    if not _NON_NUMERIC_CHARACTER.search(joined) and joined.count(" ") == len(fields) - 1:
        with suppress(ValueError):
            parsed = np.array(list(map(float, joined.split(" "))))
            if np.abs(parsed).max() < MAX_EXACT_INTEGER:
                return parsed
    values = []
    for column_index, field in enumerate(fields, first_column_index):
        try:
            values.append(_parse_field(field, decimal_mark, dialect))
        except ValueError as error:
            problem = str(error)
            if column_index == 0 and field[:1].isalpha():
                problem += f"; if this column is labels, give {dialect.format_option('row-labels')}"
            raise row.build_error(column_index, problem) from None
    return np.array(values)


def _may_be_coordinates(labels: Float64Array, data: Float64Array) -> bool:
    """Return whether `labels` are evenly spaced integers while `data` is fractional.

    Any two integers are evenly spaced, so two labels need all of the finite data to be fractional. More labels need
    only most of it, because measurements include the occasional 0 or 1.
    """
    if not np.isfinite(labels).all() or (labels % 1).any() or not compute_constant_step(labels.tolist()):
        return False
    is_fractional = data[np.isfinite(data)] % 1 != 0
    return bool(is_fractional.size and (is_fractional.mean() > 0.5 if len(labels) > 2 else is_fractional.all()))


def _validate_no_numeric_labels(matrix: Float64Array, table: Table, dialect: Dialect) -> None:
    """Raise if the first row or column of `matrix` may be coordinates, unless an option has said what it is."""

    def has_leading_coordinates(rows: Float64Array) -> bool:
        # If both axes have labels, the corner belongs to neither.
        has_corner = rows.shape[1] > 3 and _may_be_coordinates(rows[0, 1:], rows[1:, 1:])
        return has_corner or _may_be_coordinates(rows[0], rows[1:])

    if dialect.header is None and not table.has_header and has_leading_coordinates(matrix):
        raise dialect.build_ambiguity_error(table.rows[0], "header")
    if dialect.row_labels is None and has_leading_coordinates(matrix.T):
        raise dialect.build_ambiguity_error(table.rows[0], "row-labels")


def parse_matrix(text: str, dialect: Dialect) -> Raster:
    """Return the numbers in `text`, with NaN for missing fields. A ValueError gives the line and the column."""
    table = find_table(text, dialect)
    decimal_mark, parsed_rows = dialect.decimal or _detect_decimal_mark(table, dialect), []
    for row in table.rows:
        fields = row.split_fields(table.separator)
        parsed_rows.append(_parse_row(row, fields[table.data_columns], table.data_columns.start, decimal_mark, dialect))
        if len(fields) != table.field_count:
            problem = f"this row has {len(fields)} fields, but line {table.rows[0].number} has {table.field_count}"
            raise row.build_error(min(len(fields), table.field_count), problem)
    matrix = np.array(parsed_rows)
    if not matrix.size:
        raise table.rows[0].build_error(0, "there is no data column after the row labels")
    _validate_no_numeric_labels(matrix, table, dialect)
    return Raster(matrix, notes=table.notes)
