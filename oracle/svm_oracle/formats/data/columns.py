"""Which column of a table holds the labels, and which are left out."""

import re
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.data.cells import MANY_ROWS, Heading
from svm_oracle.formats.data.dataset import is_text
from svm_oracle.formats.layout import Layout
from svm_oracle.formats.source import quoted
from svm_oracle.problem.clock import paced
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import TaskType

LABEL_NAMES = {"label", "labels", "class", "target", "y"}
ROW_NAMES = re.compile(r"|id|index|unnamed: 0(\.\d+)?", re.IGNORECASE)
MOST_CLASSES = 20  # a column with more values does not look like classes
MOST_SHOWN = 4
SURPRISING_ROWS = 30  # in fewer, whole measurements often happen to differ
NEARLY_ALL = 0.9  # a patient may come twice
EXPECTED_TIES = 4  # chance then gives none in under 2% of columns
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

Columns = dict[int, NDArray[Any]]


def named_column(heading: Heading, name: str) -> int:
    """The column with this name or, failing that, at this position."""
    name = name.strip()
    matches = [j for j, own in enumerate(heading.header) if own == name]
    matches = matches or [j for j, own in enumerate(heading.header) if own.casefold() == name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not matches and name.removeprefix("-").isdecimal() and 1 <= abs(float(name)) <= heading.width:
        return int(name) - 1 if int(name) > 0 else heading.width + int(name)
    names = f", or one of {', '.join(map(quoted, heading.header[:30]))}" if heading.header else ""
    raise InputError(
        f"it has {'more than one' if matches else 'no'} column {quoted(name)}. "
        f"Give a position from 1 to {heading.width}{names}."
    )


def ignored_columns(heading: Heading, layout: Layout) -> set[int]:
    """Those that the user names, and the first columns where they only name the rows."""
    if layout.ignore_columns == "none":
        return set()
    leading = set(range(len(list(takewhile(ROW_NAMES.fullmatch, heading.header)))))
    return _listed(heading, layout.ignore_columns) | (leading - _listed(heading, layout.keep_columns))


def refuse_identifiers(
    heading: Heading, values: Columns, layout: Layout, label: int | None, task: TaskType
) -> None:
    """As a feature or a target, one gives a proof of the wrong problem. The user named the column `label`."""
    if layout.ignore_columns == "none" or len(values) <= (2 if task.has_y else 1):
        return
    cleared = {label, *_listed(heading, layout.keep_columns), *_named_like_labels(heading, values)}
    last = max(values)
    if label is None and task.is_classification and 0 < len(_classes(values[last])) < len(values[last]):
        cleared.add(last)  # such as class_id
    first = min(values.keys() - {label})
    suspects = [
        j
        for j, column in paced(values.items(), 1)
        if j not in cleared and _may_be_identifier(heading.name(j), column, is_first=j == first)
    ]
    if suspects:
        ignore, keep = (
            ",".join(str(j + 1) for j in sorted({*suspects, *_listed(heading, given)}))
            for given in (layout.ignore_columns, layout.keep_columns)
        )
        raise InputError(
            f"{' and '.join(map(heading.column_name, suspects))} may only number the rows, or identify them. "
            f"Pass --ignore-columns {ignore} if so, or else --keep-columns {keep}."
        )


def _may_be_identifier(name: str, column: NDArray[Any], *, is_first: bool) -> bool:
    """Whole numbers that are called an id, that count upward, or that repeat less than measurements do."""
    if column.dtype.kind != "f" or (column != np.round(column)).any():
        return False
    if "id" in _words_of(name):
        return True
    rows, distinct = len(column), len(np.unique(column))
    if rows < MANY_ROWS or column.min() < 0:
        return False
    ties_by_chance = rows * (rows - 1) / 2 / (np.ptp(column) + 1)
    rises, falls = (np.count_nonzero(side * np.diff(column) > 0) for side in (1, -1))
    if rises == rows - 1 or (distinct == rows and ties_by_chance >= EXPECTED_TIES):
        return True
    is_likely_place = is_first or name.casefold().rstrip(".").endswith(("id", "no", "number"))
    # A count may skip, repeat or start again. A measurement that the rows are sorted by mostly stays.
    is_count = bool(rises >= max((rows - 1) / 2, NEARLY_ALL * (rises + falls)))
    return is_likely_place and rows >= SURPRISING_ROWS and (is_count or distinct >= NEARLY_ALL * rows)


def find_label_column(heading: Heading, values: Columns, task: TaskType) -> int | None:
    """The column named like labels, or else the only one with a claim to hold them."""
    if len(named := _named_like_labels(heading, values)) == 1:
        return named[0]
    last = max(values)
    if task.is_regression:
        if len(_classes(values[last])) != 2:
            return last
        raise InputError(
            f"{heading.column_name(last)} has only two values, so it may not be the target. "
            f"Pass --label-column {last + 1}, or the name or position of the target."
        )
    if not task.has_y and not any(map(is_text, values.values())):
        if not (ends := [j for j in (last, min(values)) if len(_classes(values[j])) == 2]):
            return None
        raise InputError(
            f"{heading.column_name(ends[0])} may hold labels, which a one-class problem leaves out. "
            f"Pass --label-column {ends[0] + 1} or --label-column none."
        )
    claims = sorted(_claims(heading, values))
    if len(claims) == 1:
        return claims[0]
    shown = [*claims[:-1][:MOST_SHOWN], claims[-1]]
    raise InputError(
        f"the labels could be in {' or in '.join(map(heading.column_name, shown))}. "
        f"Pass {' or '.join(f'--label-column {j + 1}' for j in shown)}."
    )


def _claims(heading: Heading, values: Columns) -> set[int]:
    """The columns that could hold the classes: text, or an end of the table that looks like classes."""
    first, last = min(values), max(values)
    at_first, at_last = _classes(values[first]), _classes(values[last])
    texts = [j for j, column in values.items() if is_text(column)]
    two_valued = {j for j, column in paced(values.items(), 1) if len(_classes(column)) == 2}
    if last in texts:
        return {last} | (two_valued & {first} if heading.header else set())
    if len(texts) == 1:  # amid the features, it may be one that was never encoded
        return {*texts, *[last] * bool(at_last)} | (set() if first in texts else two_valued)
    if _ends_in_an_indicator(heading, values):
        return two_valued | ({first} if at_first else set())
    if not at_first or (len(at_last) == 2 and len(at_first) != 2) or at_last == {-1, 1} != at_first:
        return {last}
    return {first} if not at_last and (len(at_first) == 2 or not heading.header) else {first, last}


def _ends_in_an_indicator(heading: Heading, values: Columns) -> bool:
    """One-hot encoding appends columns of 0 and 1, named like Sex_male, that are never 1 together."""
    *others, last = values
    words = _words_of(heading.name(last))
    if not others or _classes(values[last]) != {0, 1} or LABEL_NAMES.intersection(words[-1:]):
        return False
    is_exclusive = _classes(before := values[others[-1]]) == {0, 1} and not (before * values[last]).any()
    return re.search(r"\w[_.=]\w", heading.name(last)) is not None or (
        is_exclusive and len(before) >= MANY_ROWS
    )


def _named_like_labels(heading: Heading, values: Columns) -> list[int]:
    names = {j: heading.name(j).casefold() for j in values}
    named = [j for j, name in names.items() if name in LABEL_NAMES]
    is_y_a_coordinate = len(named) > 1 or "x" in names.values()
    return [j for j in named if names[j] != "y" or not is_y_a_coordinate]


def _listed(heading: Heading, names: str | None) -> set[int]:
    return {named_column(heading, name) for name in names.split(",")} if names else set()


def _classes(column: NDArray[Any]) -> set[float]:
    """The values of a column that has a few whole ones."""
    values = set(column.tolist())
    is_few = 2 <= len(values) <= MOST_CLASSES and column.dtype.kind == "f"
    return values if is_few and all(value.is_integer() for value in values) else set()


def _words_of(name: str) -> list[str]:
    """Of `User ID`, `launch_id` or `PassengerId`."""
    return [word.casefold() for word in WORD.findall(name)]
