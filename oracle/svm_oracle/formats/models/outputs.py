"""What a model returns for some rows, whatever made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.problem.arrays import Floats

NEARLY = 1e-4  # they may be in single precision


@dataclass(frozen=True, kw_only=True, eq=False)
class Outputs:
    """Each table has a row for each point. None is an output that the model does not give."""

    labels: NDArray[Any] | None = None
    scores: Floats | None = None  # one column, positive for the larger label; or one for each class
    pairs: Floats | None = None  # of three classes or more, in order, each positive for its first
    probabilities: Floats | None = None
    classes: tuple[Any, ...] = ()  # in the order of the columns, where that is known
    is_reversed: bool = False  # of two columns of scores, the first was f

    @staticmethod
    def returned(table: Any, labels: Any = None, classes: Sequence[Any] = ()) -> "Outputs":
        """From a table that does not say what it holds."""
        labels = None if labels is None else np.ravel(labels)
        if table is None:
            return Outputs(labels=labels)
        table = np.asarray(table, dtype=float).reshape(len(table), -1)
        if table.shape[1] > 1 and table.min() >= 0 and np.allclose(table.sum(axis=1), 1, atol=NEARLY):
            return Outputs(labels=labels, probabilities=table)
        if table.shape[1] != 2 or not np.array_equal(table[:, 0], -table[:, 1], equal_nan=True):
            return Outputs(labels=labels, scores=table)
        # Which of f and −f comes first is settled by the model's own labels.
        is_reversed = bool(
            classes and labels is not None and np.mean((table[:, 0] > 0) == (labels == max(classes))) > 0.5
        )
        return Outputs(labels=labels, scores=table[:, [1 - is_reversed]], is_reversed=is_reversed)

    @staticmethod
    def implied(values: Floats, sides: Sequence[tuple[Any, ...]]) -> "Outputs":
        """By the values of functions, given the labels for which each is positive, then negative."""
        classes = sorted({label for labels in sides for label in labels})
        if not classes:
            return Outputs(scores=values)
        by_side = dict(zip(sides, values.T, strict=True))
        by_side |= {labels[::-1]: -column for labels, column in by_side.items() if len(labels) == 2}
        names = np.array(classes)
        if len(sides[0]) == 1:
            scores = np.column_stack([by_side[(label,)] for label in classes])
            return Outputs(labels=names[scores.argmax(axis=1)], scores=scores, classes=(*classes,))
        pairs = np.column_stack([by_side[labels] for labels in combinations(classes, 2)])
        signs = pair_signs(len(classes))
        votes, leads = (np.where(pairs > 0, 1, -1) @ signs + len(classes) - 1) / 2, pairs @ signs
        found = Outputs(labels=names[votes.argmax(axis=1)], scores=-pairs, classes=(*classes,))
        # scikit-learn shows the votes, with a fraction that breaks their ties.
        return (
            found
            if len(classes) == 2
            else replace(found, scores=votes + leads / (3 + 3 * abs(leads)), pairs=pairs)
        )

    @property
    def description(self) -> str:
        parts = [f"{name} of shape {table.shape}" for name, table in self.tables()]
        return " and ".join(parts + ["labels"] * (self.labels is not None)) or "nothing"

    def tables(self) -> Iterator[tuple[str, Floats]]:
        named = {"scores": self.scores, "pair scores": self.pairs, "probabilities": self.probabilities}
        return ((name, table) for name, table in named.items() if table is not None)


def pair_signs(classes: int) -> Floats:
    """A row for each pair, with 1 for its first class and −1 for its second."""
    first, second = np.triu_indices(classes, 1)
    return np.asarray(np.eye(classes)[first] - np.eye(classes)[second])
