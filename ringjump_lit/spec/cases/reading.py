"""Reading the built-in case files and users' own, with errors that name the file, the case and the field."""

import json
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from reprlib import repr as short_repr
from textwrap import shorten
from typing import Any

from ringjump_lit.core.errors import ArgumentError
from ringjump_lit.spec.cases.case import AnyCase, LayerCase, PlaneCase
from ringjump_lit.spec.cases.document import read_document
from ringjump_lit.spec.cases.parsing import parse_case
from ringjump_lit.spec.cases.writing import ARRAY_FIELDS
from ringjump_lit.spec.options import UsageError

_PACKAGED_DIRECTORY = Path(__file__).parent / "written"
# An editable install has no copy of the cases, and reads those in the checkout.
CASE_DIRECTORY = _PACKAGED_DIRECTORY if _PACKAGED_DIRECTORY.is_dir() else Path(__file__).parents[3] / "tests" / "spec"


def _strip_numeric_rows(value: Any, in_array: bool = False) -> Any:
    """Return `value` with its all-numeric rows emptied, since the schema validator takes 10 µs for each element."""
    if isinstance(value, dict):
        return {key: _strip_numeric_rows(item, key in ARRAY_FIELDS) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    return [[] if in_array and _is_numeric_row(item) else _strip_numeric_rows(item, in_array) for item in value]


def _is_numeric_row(value: Any) -> bool:
    return type(value) is list and {*map(type, value)} <= {int, float}


def _format_location(path: Path, entries: Any, keys: list[Any]) -> str:
    """Return the file, case, field and element that `keys` select in the list `entries`, counting from 1."""
    parts = [str(path)]
    if keys and isinstance(keys[0], int):
        index, *keys = keys
        has_id = isinstance(entries[index], dict) and "id" in entries[index]
        parts.append(f"case {entries[index]['id']}" if has_id else f"case number {index + 1}")
    if keys:
        field, *indices = keys
        axis_names = ("row", "column") if len(indices) < 3 else ("block", "plane", "row", "column")
        parts += [f"field {field}", *(f"{name} {index + 1}" for name, index in zip(axis_names, indices))]
    return ", ".join(parts)


def _validate_schema(path: Path, document: Any, entries: Any) -> None:
    from jsonschema import Draft202012Validator  # It is slow to import, and only users' files need it.

    definitions = json.loads((CASE_DIRECTORY / "schema.json").read_bytes())["$defs"]
    schema = {"$defs": definitions, "$ref": "#/$defs/versioned" if isinstance(document, dict) else "#/$defs/cases"}
    if not (error := next(Draft202012Validator(schema).iter_errors(_strip_numeric_rows(document)), None)):
        return
    description = error.schema.get("description") if isinstance(error.schema, dict) else None
    if error.validator in ("required", "additionalProperties") or not description:
        reason = shorten(error.message, 200, placeholder=" …")
    else:
        reason = f"is {short_repr(error.instance)}; give {description}"
    keys = list(error.absolute_path)
    is_inside_entries = len(keys) > 1 and keys[0] == "cases"
    raise UsageError(f"{_format_location(path, entries, keys[1:] if is_inside_entries else keys)}: {reason}")


def read_cases(path: Path) -> list[AnyCase]:
    """Return the cases in the file at `path`, or raise `UsageError`."""
    document = read_document(path)
    entries: Any = document.get("cases") if isinstance(document, dict) else document
    _validate_schema(path, document, entries)
    cases = []
    for index, entry in enumerate(entries):
        try:
            cases.append(parse_case(entry))
        except ArgumentError as error:
            raise UsageError(f"{_format_location(path, entries, [index, error.parameter])}: {error.reason}") from None
    return cases


def _load_built_in_cases(directory: Path) -> list[AnyCase]:
    """The project's tests validate these files against the schema."""
    paths = sorted(directory.glob("*.yaml"), key=lambda path: (path.stem != "baseline", path.stem))
    return [parse_case(entry) for path in paths for entry in read_document(path)["cases"]]


@cache
def load_written_cases() -> list[PlaneCase]:
    return _load_built_in_cases(CASE_DIRECTORY)


@cache
def load_written_layer_cases() -> list[LayerCase]:
    return _load_built_in_cases(CASE_DIRECTORY / "layers")


def find_case_files(path: Path) -> list[Path]:
    """Return the YAML files in the directory `path`, or `path` itself if it is not a directory."""
    paths = sorted(child for child in path.glob("[!.]*") if child.suffix.lower() in (".yaml", ".yml"))
    if path.is_dir() and not paths:
        raise UsageError(f"{path}: this directory has no .yaml files; give JSON case files by name")
    return paths or [path]


def load_user_cases(paths: Iterable[str | PathLike[str]]) -> list[AnyCase]:
    """Return the cases in these files and directories. An id must be unique among the plane or the layer cases."""
    files = [file for path in paths for file in find_case_files(Path(path))]
    built_in_cases: list[AnyCase] = [*load_written_cases(), *load_written_layer_cases()] if files else []
    origins = {(case.is_layer, case.id): "the built-in cases" for case in built_in_cases}
    cases = []
    for file in files:
        for case in read_cases(file):
            if origin := "the generated cases" if case.is_generated else origins.get((case.is_layer, case.id)):
                raise UsageError(f"{file}, case {case.id}, field id: is already used by {origin}")
            origins[case.is_layer, case.id] = str(file)
            cases.append(case)
    return cases
