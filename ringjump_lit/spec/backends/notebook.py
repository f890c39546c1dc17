"""Reading a notebook's code cells as IPython does, without depending on IPython."""

import json
import re
import textwrap
from pathlib import Path
from typing import NamedTuple

# The cell magics that run their body in the notebook's namespace. `%%timeit` runs it in a function's.
_EXECUTING_MAGICS = ("time", "capture", "prun")
# Colab allows comments, such as `#@title`, before a cell magic.
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+(%%(?!\w+\?)(\S*)(.*))\n?")
_PROMPTS = (re.compile(r"(?m)^ *+(?:>>>|\.\.\.)(?: |$)"), re.compile(r"(?m)^(?:In \[\d+\]: | *+\.{3,}+: ?)"))


class CellMagic(NamedTuple):
    """A cell magic whose `body` is not run as Python."""

    name: str
    arguments: str
    body: str
    line_number: int


class CodeCell(NamedTuple):
    """A cell or a whole script: its `text` as saved, and the `code` to run, with the same line numbers."""

    text: str
    code: str
    magic: CellMagic | None = None


def parse_cell(text: str) -> CodeCell:
    """Remove common indentation, pasted prompts and cell magics from a cell's `text`."""
    code = text = re.sub(r"\r\n?", "\n", text)
    while True:
        code = textwrap.dedent(code)
        for prompt in _PROMPTS:
            if prompt.match(code.lstrip()):
                code = textwrap.dedent(prompt.sub("", code))
        if not (match := _CELL_MAGIC.match(code)):
            return CodeCell(text, code)
        line_number, body = code.count("\n", 0, match.start(1)) + 1, code[match.end() :]
        if match[2] not in _EXECUTING_MAGICS:
            return CodeCell(text, "", CellMagic(match[2], match[3].strip(), body, line_number))
        code = "\n" * line_number + body


def read_code_cells(path: Path) -> dict[int, CodeCell]:
    """Return the code cells of the notebook at `path`, by their 1-based position among all cells."""
    try:
        cells = enumerate(json.loads(path.read_bytes())["cells"], 1)
        texts = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"{path.name} is not a notebook in nbformat 4 ({type(error).__name__}: {error})") from error
    return {number: parse_cell(text) for number, text in texts.items()}
