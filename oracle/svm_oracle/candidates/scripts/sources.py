"""The top-level statements of a script or a notebook, each with the place it comes from."""

import ast
import linecache
import re
import warnings
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from textwrap import dedent

from svm_oracle.problem.errors import InputError

# The rest of a cell is ordinary code only after these.
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b|writefile .*\.py\b)")
# A magic, a shell line, the assignment of either, or a request for help.
IPYTHON_LINE = re.compile(r"(\s*)(([\w, ]+=\s*)?[%!].*|\?.*|[\w.]+\?+\s*|(pip|conda|cd|ls|pwd)\b.*)")
PYTHON_2 = re.compile(
    r"""\s*(.*:\s*)?(print\s+[\w"'>\[]|print["']|except [\w.]+\s*,.*:|raise \w+\s*,)|.*\w ?<> ?\w"""
)
DEFINITION = re.compile(r"^(def|class) ", re.MULTILINE)


@dataclass(frozen=True)
class SourceStatement:
    node: ast.stmt
    origin: str  # the file name that a traceback shows: `svm.py`, or `svm.ipynb, cell 3`

    @property
    def place(self) -> str:
        return f"{self.origin}, line {self.node.lineno}"


def is_notebook(file: Path) -> bool:
    return file.suffix.lower() == ".ipynb"


def read_statements(file: Path) -> list[SourceStatement]:
    try:
        pieces = _cells(file) if is_notebook(file) else {str(file): decode_source(file.read_bytes())}
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    statements = []
    for origin, text in pieces.items():
        if "\0" in text:
            raise InputError(f"{origin} holds a NUL character. Save it as plain UTF-8 text.")
        is_cell = origin != str(file)
        try:
            nodes = _parse(text, origin)
        except SyntaxError as error:
            if is_cell and not DEFINITION.search(text) and not PYTHON_2.match(error.text or ""):
                continue  # notes, or a line left half typed: it did not run for its author either
            raise InputError(_explain(error, origin)) from None
        statements += [SourceStatement(node, origin) for node in nodes]
    return statements


def _cells(file: Path) -> dict[str, str]:
    """Numbered from 1 as they stand on the page, text cells too."""
    import nbformat

    saved = file.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.reads(saved.decode("utf-8-sig"), as_version=4)  # type: ignore[no-untyped-call]
        cells = {
            f"{file}, cell {number}": str(cell.source).replace("\r\n", "\n")
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        }
    except Exception:  # nbformat raises whatever the damage leads to
        raise InputError(f"{file} is not a readable notebook. Save it again from Jupyter.") from None
    for origin, text in cells.items():  # so that tracebacks and inspect can show the lines
        linecache.cache[origin] = len(text), None, f"{text}\n".splitlines(keepends=True), origin
    return cells


def _parse(text: str, origin: str) -> list[ast.stmt]:
    """Only a line that Python refuses can be a magic: `% 2` may continue an expression."""
    if OTHER_LANGUAGE.match(text):
        return []
    lines = dedent(text).split("\n")
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines), origin).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            error.text = lines[at]
            if not (magic := IPYTHON_LINE.fullmatch(lines[at])):
                raise
            while lines[at].endswith("\\") and at + 1 < len(lines):
                lines[at], at = "", at + 1
            lines[at] = f"{magic[1]}pass"


def _explain(error: SyntaxError, origin: str) -> str:
    place, line = f"{origin}, line {error.lineno or 1}", (error.text or "").strip()[:100]
    if PYTHON_2.match(line):
        return f"{place} is Python 2: `{line}`. Convert the file to Python 3."
    return f"{place} is not valid Python ({error.msg}): `{line}`. Correct that line."
