"""A case as the text of a case file, with each array row on its own line."""

import json
import math
import zlib
from typing import Any

from ringjump_lit.core.formatting import align_columns
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.layer import convert_to_lists

ARRAY_FIELDS = ("x", "weight", "image", "kernel", "expected")


def serialize_case(case: AnyCase) -> dict[str, Any]:
    """Return the entry for `case` in a case file."""
    expected = "refused" if case.expects_error else convert_to_lists(case.expected)
    metadata = {"id": case.id, "tier": case.tier, "rule": case.rule, "why": case.why}
    return {**metadata, **case.call.serialize_arguments(), "expected": expected}


def _format_number(value: float) -> str:
    if math.isfinite(value):
        return repr(value).removesuffix(".0") if value or math.copysign(1, value) > 0 else "-0.0"
    return repr(value).replace("nan", ".nan").replace("inf", ".inf")


def _format_flow_style(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_flow_style, value))}]"
    return _format_number(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _format_block_style(array: list[Any]) -> list[str]:
    """Return the lines of non-empty nested lists of rank 2 or more. Planes of one row are written in flow style."""
    if not isinstance(array[0][0], list):
        return [f"- [{row}]" for row in align_columns([list(map(_format_number, row)) for row in array], ", ")]
    plane = array
    while isinstance(plane[0][0], list):
        plane = plane[0]
    if len(plane) == 1:
        return [f"- {_format_flow_style(item)}" for item in array]
    blocks = map(_format_block_style, array)
    return [("  " if index else "- ") + line for block in blocks for index, line in enumerate(block)]


def format_case_file(case: AnyCase, name: str, rule: str, why: str) -> str:
    """Return a file for `--cases` that contains `case`, with this `rule` and `why` and an id derived from `name`."""
    # Files from several runs may share a directory.
    checksum = zlib.crc32(repr(case.call.serialize_arguments()).encode())
    entry = serialize_case(case) | {"id": f"kept/{name}-{checksum:08x}", "rule": rule, "why": why}
    lines = []
    for field, value in entry.items():
        if field in ARRAY_FIELDS and isinstance(value, list) and value and all(value):
            lines += [f"{field}:", *(f"  {line}" for line in _format_block_style(value))]
        elif value is not None:
            lines.append(f"{field}: {value if field in ('id', 'tier', 'rule') else _format_flow_style(value)}")
    file_format = 2 if case.is_layer else 1  # The first format that can represent the call.
    return f"format: {file_format}\ncases:\n  - " + "\n    ".join(lines) + "\n"
