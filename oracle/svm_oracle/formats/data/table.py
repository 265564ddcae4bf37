"""CSV, TSV and space-separated tables, with one row for each point."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NoReturn
from unicodedata import normalize

import numpy as np

from svm_oracle.formats.data import columns
from svm_oracle.formats.data.cells import (
    DELIMITERS,
    MISSING,
    TOP,
    Cells,
    is_number,
    read_cells,
    unclear_header,
)
from svm_oracle.formats.data.dataset import EXACT_INTEGERS, Dataset, is_text, plain_labels, refuse_rounding
from svm_oracle.formats.layout import Layout
from svm_oracle.formats.source import quoted
from svm_oracle.problem.clock import paced
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import TaskType

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

NumberParser = Callable[[str], float]


def read_table(lines: Sequence[str], layout: Layout, task: TaskType) -> Dataset:
    cells = read_cells(lines, layout)
    is_unlabelled = not task.has_y and layout.label_column == "none"
    label = (
        None if is_unlabelled or not layout.label_column else columns.named_column(cells, layout.label_column)
    )
    ignored = columns.ignored_columns(cells, layout) - {label}
    if cells.width - len(ignored) < (2 if task.has_y else 1):
        raise InputError(
            "it needs a column of labels and at least one of features. If it has them, name the character "
            "between cells with --delimiter."
        )
    has_commas = layout.decimal == "comma" if layout.decimal else _has_decimal_commas(cells, ignored)
    values = _values(cells, ignored, _with_comma if has_commas else float)
    columns.refuse_identifiers(cells, values, layout, label, task)
    large = [
        j
        for j, each in paced(values.items(), 1)
        if not is_text(each) and np.abs(each).max() >= EXACT_INTEGERS
    ]
    for line, row in cells.rows() if large else ():
        for j in large:
            refuse_rounding(row[j].replace(",", "."), cells.place(line, j))
    if label is None and not is_unlabelled:
        label = columns.find_label_column(cells, values, task)
    if (text := next((j for j in values if j != label and is_text(values[j])), None)) is not None:
        raise InputError(
            f"{cells.place(min(cells.lines), text)}: {quoted(str(values[text][0]))} is not a "
            f"number. Encode the column as numbers, or leave it out with --ignore-columns {text + 1}."
        )
    y = np.ones(len(values[min(values)])) if label is None else values.pop(label)
    if not values:
        raise InputError("it has labels and no features. Add a column of features.")
    if label is not None and is_text(y):
        if not layout.exact_labels:
            _refuse_two_spellings(cells, label, list(map(str, y)))
        # Above columns that are named by numbers, the name of the labels would be one more class.
        if layout.header is None and not cells.header and y[0] not in y[1:] and 2 < len(set(y)) < len(y):
            raise unclear_header(min(cells.lines))
    delimiter = next((name for name, mark in DELIMITERS.items() if mark == cells.delimiter), None)
    how = [
        f"{delimiter or repr(cells.delimiter)}-separated",
        *["decimal commas"] * has_commas,
        f"data from line {min(cells.lines)}",
        "no labels" if label is None else f"labels in {cells.column_name(label)}",
        *(f"{cells.column_name(j)} left out" for j in sorted(ignored)),
    ]
    X = np.column_stack(list(values.values()))
    return Dataset(X, plain_labels(y), ", ".join(how))


def _refuse_two_spellings(cells: Cells, column: int, labels: list[str]) -> None:
    spellings: dict[str, str] = {}
    for line, label in zip(paced(cells.lines), labels, strict=False):
        if (earlier := spellings.setdefault(label.casefold(), label)) != label and len(label) > 1:
            raise InputError(
                f"{cells.place(line, column)}: {quoted(label)} was written {quoted(earlier)} "
                "before. Spell each class in one way, or pass --exact-labels if these are two classes."
            )


def _has_decimal_commas(cells: Cells, ignored: set[int]) -> bool:
    mark = '"' if cells.delimiter == "," else ","
    doubtful = None
    if any(mark in line for line in paced(cells.lines.values())):
        for line, row in cells.rows():
            for j, cell in enumerate(row[: cells.width]):
                if "," in cell and "." not in cell and j not in ignored and is_number(cell):
                    if not _THOUSANDS.fullmatch(cell):
                        return True
                    doubtful = doubtful or f"{cells.place(line, j)}: the comma in {cell}"
    if doubtful:
        raise InputError(
            f"{doubtful} may mark decimals or thousands. Pass --decimal comma, or save the numbers with no "
            "thousands separator."
        )
    return False


def _with_comma(cell: str) -> float:
    return math.nan if "." in cell else float(cell.replace(",", "."))


def _values(cells: Cells, ignored: set[int], number: NumberParser) -> columns.Columns:
    """Each column that is not ignored, as floats or, if it starts with no number, as text."""
    numeric = {j for _, row in islice(cells.rows(), TOP) for j, cell in enumerate(row) if is_number(cell)}
    words: dict[int, list[str]] = {j: [] for j in range(cells.width) if j in ignored or j not in numeric}

    def collect(column: int, cell: str) -> float:
        words[column].append(normalize("NFC", " ".join(cell.split()).strip('"')))
        return 0.0

    converters: dict[Any, NumberParser] = {} if number is float else dict.fromkeys(range(cells.width), number)
    converters |= {j: partial(collect, j) for j in words}
    texts = words.keys() - ignored
    rows = paced(line.replace(' "', '"') if cells.delimiter != " " else line for line in cells.lines.values())
    if not cells.lines:
        raise InputError("it has a header and no data. Give one row for each point.")
    try:
        table = np.loadtxt(
            rows, delimiter=cells.delimiter, quotechar='"', comments=None, converters=converters, ndmin=2
        )
    except ValueError:
        _refuse_first_fault(cells, ignored, texts, number)
    has_gaps = any(word.casefold() in MISSING for j in texts for word in set(words[j]))
    if has_gaps or table.shape[1] != cells.width or not np.isfinite(table).all():
        _refuse_first_fault(cells, ignored, texts, number)
    return {
        j: np.array(words[j]) if j in texts else table[:, j] for j in range(cells.width) if j not in ignored
    }


def _refuse_first_fault(cells: Cells, ignored: set[int], texts: set[int], number: NumberParser) -> NoReturn:
    for line, row in cells.rows():
        if len(row) > cells.width:
            raise InputError(
                f"line {line} has {len(row)} cells, but most have {cells.width}. Give each row the same "
                "columns, or name the character between cells with --delimiter."
            )
        for j, cell in enumerate(row + [""] * (cells.width - len(row))):
            if j in ignored and j < len(row):
                continue
            place = cells.place(line, j)
            if cell.casefold() in MISSING:
                shown = f" ({quoted(cell)})" if cell else ""
                raise InputError(f"{place}: the value is missing{shown}. Fill it in, or drop the row.")
            if j not in texts and not _is_finite(cell, number):
                mark = "point" if number is float else "comma"
                hint = " If this line names the columns, pass --header." * (line == min(cells.lines))
                raise InputError(
                    f"{place}: {quoted(cell)} is not a finite number. Write plain numbers, with a decimal "
                    f"{mark} and no thousands separator or unit.{hint}"
                )
    raise InputError("its quotes do not pair up. Put a quote at both ends of a cell, or at neither.")


def _is_finite(cell: str, number: NumberParser) -> bool:
    try:
        return cell.isascii() and "_" not in cell and math.isfinite(number(cell))
    except ValueError:
        return False
