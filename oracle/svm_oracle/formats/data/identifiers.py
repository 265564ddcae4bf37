"""Columns that may only name the rows. As a feature or a target, one gives a proof of the wrong problem."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.data.cells import MANY_ROWS

SURPRISING_ROWS = 30  # in fewer, whole measurements often happen to differ
NEARLY_ALL = 0.9  # a patient may come twice
EXPECTED_TIES = 4  # chance then gives none in under 2% of columns

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_of(name: str) -> list[str]:
    """Of `User ID`, `launch_id` or `PassengerId`."""
    return [word.casefold() for word in _WORD.findall(name)]


def may_be_identifier(name: str, column: NDArray[Any], *, is_first: bool) -> bool:
    """Whole numbers that are called an id, that count upward, or that repeat less than measurements do."""
    if column.dtype.kind != "f" or (column != np.round(column)).any():
        return False
    if "id" in words_of(name):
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
