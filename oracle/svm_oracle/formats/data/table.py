"""Tables, with one row for each point."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NoReturn
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.data import columns
from svm_oracle.formats.data.cells import (
    DELIMITERS,
    MISSING,
    TOP,
    Cells,
    Heading,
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


def read_table(lines: Sequence[str], layout: Layout, task: TaskType, form: str = "") -> Dataset:
    cells = read_cells(lines, layout)
    ignored = _ignored(cells, layout, task)
    has_commas = layout.decimal == "comma" if layout.decimal else _has_decimal_commas(cells, ignored)
    values = _values(cells, ignored, _with_comma if has_commas else float)
    large = [
        j
        for j, each in paced(values.items(), 1)
        if not is_text(each) and np.abs(each).max() >= EXACT_INTEGERS
    ]
    delimiter = next((name for name, mark in DELIMITERS.items() if mark == cells.delimiter), None)
    how = [
        form or f"{delimiter or repr(cells.delimiter)}-separated",
        *["decimal commas"] * has_commas,
        f"data from line {min(cells.lines)}",
    ]
    read = _labelled(cells, list(cells.lines), values, layout, task, how)
    for line, row in cells.rows() if large else ():
        for j in large:
            refuse_rounding(row[j].replace(",", "."), cells.place(line, j))
    # Above columns that are named by numbers, the name of the labels would be one more class.
    y, may_be_header = read.y, layout.header is None and not cells.header
    if may_be_header and is_text(y) and y[0] not in y[1:] and 2 < len(set(y)) < len(y):
        raise unclear_header(min(cells.lines))
    return read


def read_columns(
    named: Sequence[tuple[str, NDArray[Any]]], layout: Layout, task: TaskType, form: str
) -> Dataset:
    """Of a file that knows its own names and numbers."""
    if not named or not len(named[0][1]):
        raise InputError("it is empty. Give one row for each point.")
    names = tuple(name for name, _ in named)
    heading = Heading(len(named), names if any(names) else ())
    ignored = _ignored(heading, layout, task)
    values = {j: _plain(heading, j, each) for j, (_, each) in paced(enumerate(named), 1) if j not in ignored}
    return _labelled(heading, range(1, len(named[0][1]) + 1), values, layout, task, [form])


def _plain(heading: Heading, index: int, column: NDArray[Any]) -> NDArray[Any]:
    """Floats, or else text. Text that spells numbers is numbers, as it is in CSV."""
    if column.dtype.kind in "biuf":
        is_missing = ~np.isfinite(column)
    else:
        column = np.array(["" if cell is None else cell for cell in column]).astype(str)
        is_missing = np.isin(np.strings.lower(column), list(MISSING))
    if is_missing.any():
        place = heading.place(1 + int(is_missing.argmax()), index)
        raise InputError(f"{place}: the value is missing or infinite. Fill it in, or drop the row.")
    if is_text(column) and not all(_is_finite(cell, float) for cell in np.unique(column).tolist()):
        return column
    floats = column.astype(np.float64)
    for row in np.flatnonzero(np.abs(floats) >= EXACT_INTEGERS) if column.dtype.kind != "f" else ():
        refuse_rounding(str(column[row]), heading.place(1 + int(row), index))
    return floats


def _ignored(heading: Heading, layout: Layout, task: TaskType) -> set[int]:
    ignored = columns.ignored_columns(heading, layout) - {_named_label(heading, layout, task)}
    if heading.width - len(ignored) < (2 if task.has_y else 1):
        raise InputError(
            "it needs a column of labels and at least one of features. If it has them, name the character "
            "between cells with --delimiter."
        )
    return ignored


def _named_label(heading: Heading, layout: Layout, task: TaskType) -> int | None:
    is_named = layout.label_column and (task.has_y or layout.label_column != "none")
    return columns.named_column(heading, layout.label_column or "") if is_named else None


def _labelled(
    heading: Heading,
    rows: Sequence[int],
    values: columns.Columns,
    layout: Layout,
    task: TaskType,
    how: list[str],
) -> Dataset:
    """`values` has the columns that are not ignored, and `rows` the number by which each row is called."""
    label, ignored = _named_label(heading, layout, task), set(range(heading.width)) - values.keys()
    columns.refuse_identifiers(heading, values, layout, label, task)
    if not layout.label_column:
        label = columns.find_label_column(heading, values, task)
    if (text := next((j for j in values if j != label and is_text(values[j])), None)) is not None:
        raise InputError(
            f"{heading.place(rows[0], text)}: {quoted(str(values[text][0]))} is not a "
            f"number. Encode the column as numbers, or leave it out with --ignore-columns {text + 1}."
        )
    y = np.ones(len(values[min(values)])) if label is None else values.pop(label)
    if not values:
        raise InputError("it has labels and no features. Add a column of features.")
    if label is not None and is_text(y) and not layout.exact_labels:
        _refuse_two_spellings(heading, label, zip(paced(rows), map(str, y), strict=False))
    how += ["no labels" if label is None else f"labels in {heading.column_name(label)}"]
    how += [f"{heading.column_name(j)} left out" for j in sorted(ignored)]
    return Dataset(np.column_stack(list(values.values())), plain_labels(y), ", ".join(how))


def _refuse_two_spellings(heading: Heading, column: int, labels: Iterable[tuple[int, str]]) -> None:
    spellings: dict[str, str] = {}
    for row, label in labels:
        if (earlier := spellings.setdefault(label.casefold(), label)) != label and len(label) > 1:
            raise InputError(
                f"{heading.place(row, column)}: {quoted(label)} was written {quoted(earlier)} "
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
