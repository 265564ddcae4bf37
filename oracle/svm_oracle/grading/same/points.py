"""Where two models are compared beyond the rows: between them, and on both sides of a boundary."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.grading.measure.probes import ON_SEGMENTS, between
from svm_oracle.problem.arrays import Floats, Matrix

CROSSINGS = 50
DISTANCES = (0.3, 1, 3, 10)  # from a boundary, as shares of a segment, in units of the tolerance


def sides_of(outputs: Outputs) -> NDArray[Any]:
    """What tells the regions apart."""
    if outputs.labels is not None:
        return outputs.labels
    _, table = next(outputs.tables())
    return np.asarray(table.argmax(axis=1) if table.shape[1] > 1 else table[:, 0] > 0)


def keeping_whole(X: Matrix, random: np.random.Generator) -> Callable[[Matrix], Matrix]:
    """Rounds points in the columns where every row is whole. Those may be integers or categories.

    Each column rounds up from a fraction of its own, so that along a segment they step one at a time.
    """
    entries, offsets = sparse.coo_array(X), random.uniform(0.01, 0.99, X.shape[1])
    is_whole = np.bincount(entries.col[entries.data % 1 != 0], minlength=X.shape[1]) == 0

    def rounded(points: Matrix) -> Matrix:
        own = sparse.csr_array(points, copy=True)
        own.data = np.where(is_whole[own.indices], np.floor(own.data + offsets[own.indices]), own.data)
        return own if sparse.issparse(points) else own.toarray()

    return rounded


def on_segments(X: Matrix, random: np.random.Generator) -> Matrix:
    starts, ends = random.integers(X.shape[0], size=(2, ON_SEGMENTS))
    return between(X[starts], X[ends], random.random(ON_SEGMENTS))


def near_the_boundary(
    ask: Callable[[Matrix], Outputs],
    X: Matrix,
    at_rows: Outputs,
    tolerance: float,
    random: np.random.Generator,
) -> Iterator[tuple[Matrix, Floats]]:
    """Points, and how far each is from the boundary. It is found by halving segments that cross it."""
    sides = sides_of(at_rows)
    starts, ends = random.integers(X.shape[0], size=(2, 20 * CROSSINGS))
    crossing = np.flatnonzero(sides[starts] != sides[ends])[:CROSSINGS]
    if not len(crossing):
        return
    first, last, shares = X[starts[crossing]], X[ends[crossing]], np.full(len(crossing), 0.5)
    for step in 0.5 ** np.arange(2, 7 - math.log2(tolerance)):
        shares += np.where(
            sides_of(ask(between(first, last, shares))) == sides[starts[crossing]], step, -step
        )
    for distance in tolerance * np.outer([-1, 1], DISTANCES).ravel():
        moved = np.clip(shares + distance, 0, 1)
        yield between(first, last, moved), np.abs(moved - shares)
