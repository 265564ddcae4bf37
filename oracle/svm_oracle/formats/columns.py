"""Which column of a table holds the labels, and which are left out."""

import re
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.cells import MANY_ROWS, Cells
from svm_oracle.formats.source import quoted
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.names import Task

LABEL_NAMES = {"label", "labels", "class", "target", "y"}
ROW_NAMES = re.compile(r"|id|index|unnamed: 0(\.\d+)?", re.IGNORECASE)
MOST_CLASSES = 20  # a column with more values does not look like classes


def named_column(cells: Cells, name: str) -> int:
    """The column with this name or, failing that, at this position."""
    name = name.strip()
    matches = [j for j, own in enumerate(cells.header) if own == name]
    matches = matches or [j for j, own in enumerate(cells.header) if own.casefold() == name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not matches and name.removeprefix("-").isdecimal() and 1 <= abs(float(name)) <= cells.width:
        return int(name) - 1 if int(name) > 0 else cells.width + int(name)
    names = f", or one of {', '.join(map(quoted, cells.header[:30]))}" if cells.header else ""
    raise InputError(
        f"it has {'more than one' if matches else 'no'} column {quoted(name)}. "
        f"Give a position from 1 to {cells.width}{names}."
    )


def ignored_columns(cells: Cells, given: str | None) -> set[int]:
    """Those that the user names, and the first columns where they only name the rows."""
    if given == "none":
        return set()
    named = {named_column(cells, name) for name in given.split(",")} if given else set()
    return named | set(range(len(list(takewhile(ROW_NAMES.fullmatch, cells.header)))))


def refuse_row_numbers(cells: Cells, features: dict[int, NDArray[np.generic]]) -> None:
    """Taken as a feature, an index under any other name would give a proof of the wrong problem."""
    first = min(features)
    column = np.sort(features[first])
    is_index = any(np.array_equal(column, start + np.arange(len(column))) for start in (0, 1))
    if is_index and len(features) > 1 and len(column) >= MANY_ROWS:
        raise InputError(
            f"{cells.column_name(first)} may only number the rows. Pass --ignore-columns {first + 1}, or "
            "--ignore-columns none to take every column."
        )


def find_label_column(cells: Cells, values: dict[int, NDArray[np.generic]], task: Task) -> int | None:
    """The column named like labels; else the one column of text; else the end that looks like classes."""
    named = [j for j in values if cells.header and cells.header[j].casefold() in LABEL_NAMES]
    if len(named) > 1 or "x" in map(str.casefold, cells.header):  # then y is a coordinate
        named = [j for j in named if cells.header[j].casefold() != "y"]
    texts = [j for j, column in values.items() if column.dtype.kind == "U"]
    first, last = min(values), max(values)
    if len(named) == 1:
        return named[0]
    if task.endswith("svr") or last in texts:
        return last
    at_first, at_last = _classes(values[first]), _classes(values[last])
    if len(texts) == 1 and not at_last:
        return texts[0]
    if task == "one-class":
        if 2 not in (len(at_first), len(at_last)):
            return None
        column = last if len(at_last) == 2 else first
        raise InputError(
            f"{cells.column_name(column)} may hold labels, which a one-class problem leaves out. "
            f"Pass --label-column {column + 1} or --label-column none."
        )
    if len(texts) != 1:
        if not at_first or (len(at_last) == 2 and len(at_first) != 2) or at_last == {-1, 1} != at_first:
            return last
        if not at_last and (len(at_first) == 2 or not cells.header):
            return first
    rival = texts[0] if len(texts) == 1 else first
    raise InputError(
        f"the labels could be in {cells.column_name(rival)} or in {cells.column_name(last)}. "
        f"Pass --label-column {rival + 1} or --label-column {last + 1}."
    )


def _classes(column: NDArray[np.generic]) -> set[float]:
    """The values of a column that has a few whole ones."""
    values = set(column.tolist())
    is_few = 2 <= len(values) <= MOST_CLASSES and column.dtype.kind == "f"
    return values if is_few and all(value.is_integer() for value in values) else set()
