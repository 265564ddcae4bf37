"""Lines of the form `LABEL INDEX:VALUE ...`, in data files and in LIBSVM's model files.

NumPy reads the numbers. scikit-learn's reader takes longer to import than most files take to solve.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from svm_oracle.formats.data.dataset import EXACT_INTEGERS, Dataset, plain_labels, refuse_rounding
from svm_oracle.formats.source import quoted
from svm_oracle.problem.arrays import LARGEST, Floats, Matrix
from svm_oracle.problem.clock import paced, tick
from svm_oracle.problem.errors import InputError

HIGHEST_INDEX = 10**8

_LABEL_THEN_PAIR = re.compile(r"\s*[-+.\d][-+.,\deE]*\s+(qid|-?\d+):[^\s:;]+(\s|$)")
_QUERY = re.compile(r"\sqid:\S+")
_PAIR = np.dtype([("index", np.int64), ("value", np.float64)])


def is_svmlight(lines: Sequence[str]) -> bool:
    return any(":" in line and _LABEL_THEN_PAIR.match(line) for line in paced(lines))


def read_svmlight(lines: Sequence[str]) -> Dataset:
    """Indices count from 1, unless one of them is 0."""
    labels, X = read_rows(lines)
    if np.abs(np.append(labels, X.data)).max(initial=0) >= EXACT_INTEGERS:
        for number, line in enumerate(paced(lines), 1):
            refuse_rounding(_QUERY.sub("", line.partition("#")[0]), f"line {number}")
    first_index = 0 if 0 in X.indices else 1
    how = f"svmlight, indices from {first_index}"
    return Dataset(X[:, first_index:], plain_labels(labels[:, 0]), how, first_index)


def read_rows(lines: Sequence[str], *, leading: int = 1, first_line: int = 1) -> tuple[Floats, Matrix]:
    """The numbers that lead each line, and a sparse matrix whose column j holds the values of index j."""
    bare = (line.partition("#")[0].strip() for line in paced(lines))
    rows = {number: line for number, line in enumerate(bare, first_line) if line}
    try:
        return _parse(list(rows.values()), leading)
    except ValueError as error:
        problem = error
    suspects = list(rows.items())
    while len(suspects) > 1:  # bisect to the first bad line
        half = suspects[: len(suspects) // 2]
        try:
            _parse([line for _, line in half], leading)
            suspects = suspects[len(half) :]
        except ValueError as error:
            suspects, problem = half, error
    ((number, line),) = suspects
    reason = re.sub(r"( to \w+)? (at|but) .*", "", str(problem), flags=re.DOTALL)[:100]
    form = "LABEL" if leading == 1 else f"{leading} coefficients, then"
    raise InputError(f"line {number} ({quoted(line)}): {reason}. Write each line as {form} INDEX:VALUE ...")


def _parse(rows: list[str], leading: int) -> tuple[Floats, Matrix]:
    if not rows:
        return np.zeros((0, leading)), sparse.csr_array((0, 1))
    parts = [(_QUERY.sub("", row) if "qid:" in row else row).split(None, leading) for row in paced(rows)]
    heads = np.loadtxt((" ".join(part[:leading]) for part in paced(parts)), ndmin=2, usecols=range(leading))
    tails = [part[leading] if len(part) > leading else "" for part in paced(parts)]
    words = chain.from_iterable(map(str.split, paced(tails)))
    try:
        pairs = np.loadtxt(words, _PAIR, delimiter=":", ndmin=1) if any(tails) else np.zeros(0, _PAIR)
    except ValueError as error:
        is_number = "convert" in str(error)
        raise ValueError(error if is_number else "a feature is not of the form INDEX:VALUE") from None
    indices, values = pairs["index"].copy(), pairs["value"].copy()
    tick()
    if not (np.abs(np.append(heads, values)) <= LARGEST).all():
        raise ValueError(f"a number is NaN, or over {LARGEST:g} in size")
    if indices.min(initial=0) < 0 or indices.max(initial=0) > HIGHEST_INDEX:
        raise ValueError(f"an index is not from 0 to {HIGHEST_INDEX:,}")
    starts = np.cumsum([0, *(tail.count(":") for tail in paced(tails))])
    X = sparse.csr_array((values, indices, starts), shape=(len(rows), indices.max(initial=0) + 1))
    X.sum_duplicates()
    if X.nnz < len(values):
        raise ValueError("an index is repeated")
    return heads, X
