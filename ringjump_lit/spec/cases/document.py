"""Parsing the YAML or JSON of a case file, with limits on its size."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ringjump_lit.spec.options import UsageError

MAX_VALUE_COUNT = 10**6
MAX_FIELD_COUNT = 100
MAX_DEPTH = 20
_FIELDS = {"format", "cases", "id", "rule", "why", "tier", "expected", "image", "kernel", "dtype", "kernel_dtype"}
_FIELDS |= {"x", "weight", "bias", "stride", "padding", "dilation", "groups", "output_padding"}
_TEXT_FIELDS = ("id", "why")
_DEPTH_MESSAGE = f"is nested more than {MAX_DEPTH} levels deep"
_NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")


def _find_field_error(name: str, earlier_names: Collection[str]) -> str | None:
    if name in earlier_names:
        return f"duplicate field {name!r}"
    return f"field {name!r} exceeds the limit of {MAX_FIELD_COUNT}" if len(earlier_names) == MAX_FIELD_COUNT else None


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Parses numbers as YAML 1.2 does (1e-4 is a float, and 010 is ten), and rejects duplicate fields."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names: set[str] = set()
        for key, value in node.value:
            if message := _find_field_error(str(key.value), names):
                raise yaml.MarkedYAMLError(problem=message, problem_mark=key.start_mark)
            names.add(str(key.value))
            # `no`, `7` and `2027-01-03` are valid ids.
            if key.value in _TEXT_FIELDS and isinstance(value, yaml.ScalarNode):
                value.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def _construct_number(loader: Any, node: Any) -> Any:
    """A scalar that is not a number remains a string, which the schema rejects."""
    text = loader.construct_scalar(node)
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    if ":" not in text and not node.tag.endswith("int"):
        with suppress(ValueError, IndexError):
            return loader.construct_yaml_float(node)
    return text


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", _NUMBER_PATTERN, "-+.0123456789")
_Loader.add_constructor("tag:yaml.org,2002:float", _construct_number)
_Loader.add_constructor("tag:yaml.org,2002:int", _construct_number)


class _DocumentError(Exception):
    """Its message says why the file is rejected, without the path."""


def _validate_size(value_count: int, depth: int) -> None:
    if value_count > MAX_VALUE_COUNT:
        raise _DocumentError(f"contains more than {MAX_VALUE_COUNT:,} values; split it into several files")
    if depth > MAX_DEPTH:
        raise _DocumentError(_DEPTH_MESSAGE)


def _parse_yaml(contents: bytes) -> Any:
    """Count the values before constructing any, since aliases can expand a few lines into billions of values."""
    count = -1
    anchor_sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(contents, _Loader):
        if isinstance(event, yaml.AliasEvent):
            count += anchor_sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            count += event.value not in _FIELDS
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, count))
            count += 1
            anchor_sizes[event.anchor] = MAX_VALUE_COUNT + 1  # A recursive alias exceeds the limit.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start_count = open_collections.pop()
            anchor_sizes[anchor] = count - start_count
        _validate_size(count, len(open_collections))
    return yaml.load(contents, _Loader)


def _build_json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Apply the YAML loader's rules: no duplicate fields, and any scalar `id` or `why` is text."""
    mapping: dict[str, Any] = {}
    for name, value in pairs:
        if message := _find_field_error(name, mapping):
            raise _DocumentError(message)
        if isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
            raise _DocumentError(f"{name!r} contains an unpaired UTF-16 surrogate")
        is_converted = name in _TEXT_FIELDS and not isinstance(value, str | list | dict)
        mapping[name] = json.dumps(value) if is_converted else value
    return mapping


def _parse_json(contents: bytes) -> Any:
    try:
        document = json.loads(contents, object_pairs_hook=_build_json_object)
    except RecursionError:
        raise _DocumentError(_DEPTH_MESSAGE) from None
    values, value_count, depth = [document], 0, 0
    while containers := [value for value in values if isinstance(value, list | dict)]:
        values = [value for item in containers for value in (item.values() if isinstance(item, dict) else item)]
        value_count, depth = value_count + len(values), depth + 1
        _validate_size(value_count, depth)
    return document


def _parse_file(path: Path) -> Any:
    """PyYAML accepts most JSON, but not the NaN, Infinity and surrogate pairs that `json.dump` writes."""
    contents = path.read_bytes()
    try:
        return _parse_json(contents)
    except (json.JSONDecodeError, UnicodeDecodeError) as json_error:
        try:
            return _parse_yaml(contents)
        except yaml.YAMLError:
            if path.suffix.lower() == ".json":
                raise _DocumentError(f"not valid JSON: {json_error}") from None
            raise


def read_document(path: Path) -> Any:
    """Return the data in the file at `path`, or raise a `UsageError` that names the file and the line."""
    try:
        return _parse_file(path)
    except _DocumentError as error:
        raise UsageError(f"{path}: {error}") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise UsageError(f"{path}, line {line}: not valid YAML: {error.problem}") from error
    # PyYAML raises the last three when a tag such as !!bool does not match its value.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:
        first_line, _, _ = str(error).partition("\n")
        raise UsageError(f"{path}: not valid YAML in UTF-8: {first_line}") from error
