"""Running a script or a notebook to define its functions, and skipping the statements that fail."""

import __future__

import ast
import linecache
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from ringjump_lit.spec.backends.errors import format_exception, format_source_line
from ringjump_lit.spec.backends.notebook import CellMagic, CodeCell, read_code_cells
from ringjump_lit.spec.backends.protocol import Skip
from ringjump_lit.spec.backends.statements import InvalidStatement, parse_statements
from ringjump_lit.spec.backends.streams import capture_streams


def _read_cells(path: Path) -> dict[str, CodeCell]:
    """Return the cells of a notebook, or a script as one cell, by the file name that tracebacks will show."""
    if path.suffix.lower() == ".ipynb":
        return {f"{path}, cell {number}": cell for number, cell in read_code_cells(path).items()}
    try:
        text = decode_source(path.read_bytes())
    except (SyntaxError, ValueError, LookupError) as error:
        raise SyntaxError(f"{path.name} cannot be decoded ({error}); save it as UTF-8") from error
    return {str(path): CodeCell(text, text)}


def read_code(path: Path) -> str:
    """Return the Python code of a script, or of all cells of a notebook."""
    return "\n".join(cell.code for cell in _read_cells(path).values())


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _write_cell(magic: CellMagic) -> None:
    """Execute `%%writefile [-a] FILE`, inside the working directory only."""
    arguments = shlex.split(magic.arguments)
    names = [argument for argument in arguments if argument not in ("-a", "--append")]
    if len(names) != 1 or not Path(names[0]).resolve().is_relative_to(Path.cwd().resolve()):
        raise ValueError(f"%%{magic.name} needs one file name inside the working directory, got {magic.arguments!r}")
    with open(names[0], "w" if names == arguments else "a", encoding="utf-8") as file:
        file.write(magic.body.removesuffix("\n") + "\n")


class ScriptRunner:
    """Runs files one top-level statement at a time, and records the statements that it skipped.

    It does not run the statements whose ids are in `skips`, enters `track_statement` with the id of each other
    statement, and executes `%%writefile` cells only if `writes_files`.
    """

    def __init__(
        self,
        skips: Mapping[str, Skip] | None = None,
        track_statement: Callable[[str], AbstractContextManager[object]] = nullcontext,
        writes_files: bool = True,
    ) -> None:
        self.skipped_statements: list[str] = []
        self.definition_errors: dict[str, str] = {}  # For each function whose last definition failed.
        self.missing_module: str | None = None
        self._skips, self._track_statement, self._writes_files = skips or {}, track_statement, writes_files
        self._definitions_only = False

    def run_file(self, path: Path, namespace: dict[str, Any]) -> None:
        """Run a script or a notebook with `namespace` as its globals."""
        for file, cell in _read_cells(path).items():
            linecache.cache[file] = (len(cell.text), None, [f"{line}\n" for line in cell.text.split("\n")], file)
            with capture_streams():
                if cell.magic:
                    self._run_cell_magic(file, cell.magic)
                for statement in parse_statements(cell.code):
                    if isinstance(statement, InvalidStatement):
                        functions = re.findall(r"(?m)^def +(\w+)", statement.code)
                        self._record_skip(file, statement.line_number, statement.reason, *functions)
                    else:
                        self._run_statement(file, statement, namespace)

    def _record_skip(self, file: str, line_number: int, reason: str, *functions: str) -> None:
        self.skipped_statements.append(message := f"{format_source_line(file, line_number)}  ({reason})")
        self.definition_errors |= dict.fromkeys(functions, message)

    def _run_cell_magic(self, file: str, magic: CellMagic) -> None:
        if magic.name not in ("writefile", "file"):
            self._record_skip(file, magic.line_number, "the cell's body is not run as the notebook's Python")
        elif self._writes_files:
            try:
                _write_cell(magic)
            except (OSError, ValueError) as error:
                self._record_skip(file, magic.line_number, format_exception(error))

    def _run_statement(self, file: str, statement: ast.stmt, namespace: dict[str, Any]) -> None:
        functions = [statement.name] if isinstance(statement, ast.FunctionDef) else []
        for name in functions:
            self.definition_errors.pop(name, None)
        statement_id = f"{file}:{statement.lineno}:{statement.col_offset}"
        if skip := self._skips.get(statement_id):
            self._definitions_only |= skip["definitions_only"]
            self._record_skip(file, statement.lineno, skip["reason"], *functions)
        elif self._definitions_only and not _is_definition(statement):
            self._record_skip(file, statement.lineno, "only definitions run after an earlier timeout or crash")
        else:
            try:
                # Annotations are not evaluated, since they may use a module that failed to import.
                code = compile(ast.Module([statement], []), file, "exec", __future__.annotations.compiler_flag)
                with self._track_statement(statement_id):
                    exec(code, namespace)
            except (Exception, SystemExit) as error:
                if isinstance(error, ModuleNotFoundError):
                    self.missing_module = self.missing_module or error.name or str(error)
                self._record_skip(file, statement.lineno, format_exception(error), *functions)
