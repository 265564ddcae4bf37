"""Whether an error matters: what it does to predictions. That never decides a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from svm_oracle.grading.measure.error import finite
from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.measure.voting import Votes
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Consequence, RowsKind
from svm_oracle.problem.arrays import Floats, Mask, Matrix
from svm_oracle.problem.multiclass import Column
from svm_oracle.problem.problem import Problem

TIE = 1e-9  # scores that are so close are one score
BLOCK = 2**21  # kernel values at a time


def at_the_rows(posed: Posed, expected: Expected, scores: Floats, shift: float) -> Consequence:
    rows = slice(expected.rows * expected.width)
    doubt = expected.radius[rows] + expected.rounding[rows]
    return of_function(posed.problem, scores[rows], expected.values[rows] + shift, doubt, "training")


def of_function(problem: Problem, found: Floats, optimal: Floats, doubt: Floats, on: RowsKind) -> Consequence:
    """A row that the optimal boundary may pass through can have either label."""
    if problem.is_regression:
        moves = np.abs(finite(found - optimal))
        return Consequence(on=on, rows=len(found), moves=(float(np.median(moves)), float(moves.max())))
    if problem.is_joint:  # a class wins if it is behind in none of its pairs
        ahead, behind = (problem.pairs > 0).T, (problem.pairs < 0).T

        def winners(scores: Floats, room: Floats | float) -> Mask:
            below, above = (each.reshape(-1, len(ahead)) for each in (scores < -room, scores > room))
            return np.asarray(~(below @ ahead | above @ behind))

        is_kept = (winners(found, 0.0) & winners(optimal, doubt)).any(axis=1)
        return Consequence(on=on, rows=is_kept.size, changed=int((~is_kept).sum()))
    is_changed = (np.abs(optimal) > doubt) & (optimal * found <= 0)
    return Consequence(on=on, rows=len(found), changed=int(is_changed.sum()))


def of_vote(optimal: Mapping[Column, Floats], is_predicted: Mask, on: RowsKind) -> Consequence:
    """`is_predicted` has a column for each class. A tie among the optimal functions may go either way."""
    rows, classes = is_predicted.shape
    allowed = Votes(list(optimal), np.column_stack(list(optimal.values())), classes, TIE).allowed
    return Consequence(on=on, rows=rows, changed=rows - int((allowed & is_predicted).sum()))


@dataclass(frozen=True, eq=False)
class Coefficients:
    """An optimum without its rows, which are too large to keep for every function of a multiclass model."""

    dual: Floats
    w: Floats | None
    b: float

    def scores(self, problem: Problem, points: Matrix) -> Floats:
        if self.w is not None:
            return np.asarray(points @ self.w + self.b)
        support, count = np.flatnonzero(self.dual), points.shape[0]
        blocks = np.array_split(np.arange(count), min(count, 1 + count * len(support) // BLOCK))
        g = [problem.kernel_values(points[rows], support) @ self.dual[support] for rows in blocks]
        return np.concatenate(g) + self.b
