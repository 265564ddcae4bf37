"""How far one model's outputs are from another's, on the scale of docs/error.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.models.outputs import Outputs, pair_signs
from svm_oracle.grading.measure.error import finite
from svm_oracle.problem.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Difference:
    output: str  # "labels", or the name of the source's table
    errors: Floats  # at every point
    found: NDArray[Any]
    required: NDArray[Any]

    @property
    def error(self) -> float:
        return float(self.errors.max())

    @property
    def worst(self) -> int:
        return int(self.errors.argmax())


def differences(source: Outputs, export: Outputs, depths: Floats | float = 1.0) -> list[Difference]:
    """One for each output that both have, the largest first.

    `depths` says how far each point is from the boundary, for a source that has only labels to show.
    """
    found = [*_of_labels(source, export, depths)]
    for name, table in export.tables():
        # A table does not say whether it holds pairs or classes. Either is an output of the same model.
        alike = [*_of_table(source, table, is_probability=name == "probabilities")]
        found += [min(alike, key=lambda each: each.error)] if alike else []
    return sorted(found, key=lambda each: -each.error)


def changed(source: Outputs, export: Outputs) -> Mask | None:
    """Scores stand in for the labels that an export does not give."""
    labels = export.labels
    if labels is None and source.classes and export.scores is not None and source.pairs is None:
        columns = export.scores.shape[1]
        if columns in (1, len(source.classes)):
            chosen = export.scores.argmax(axis=1) if columns > 1 else (export.scores[:, 0] > 0).astype(int)
            labels = np.array(source.classes)[chosen]
    return None if labels is None or source.labels is None else source.labels != labels


def _of_labels(source: Outputs, export: Outputs, depths: Floats | float) -> Iterator[Difference]:
    """A label that differs counts for as much as the scores would have to move to give it."""
    if source.labels is None or export.labels is None:
        return
    if [*source.tables()]:
        depths = _depths(source)
    errors = np.where(source.labels != export.labels, depths, 0.0)
    yield Difference("labels", errors, export.labels, source.labels)


def _of_table(source: Outputs, table: Floats, *, is_probability: bool) -> Iterator[Difference]:
    for name, own in source.tables():
        required = own[:, -1:] if name == "probabilities" and own.shape[1] == 2 > table.shape[1] else own
        if required.shape != table.shape or (is_probability and name != "probabilities"):
            continue
        is_regression = source.labels is None
        sizes = np.abs(required - np.median(required) * is_regression)
        units = np.maximum(sizes, (np.ptp(required) / 2 or 1) if is_regression else _scale(required))
        errors = finite(np.abs(table - required) / units).max(axis=1)
        if own is source.scores and source.pairs is not None:  # votes, which jump, plus a fraction
            jumps = np.round(table) - np.round(required)
            of_votes = np.abs(source.pairs).min(axis=1) / _scale(source.pairs) * jumps.any(axis=1)
            errors = np.maximum(finite(np.abs(table - jumps - required)).max(axis=1), of_votes)
        yield Difference(name, errors, table, required)


def _depths(outputs: Outputs) -> Floats:
    """The least that a score must move for the label to change."""
    _, table = next(outputs.tables())
    if (pairs := outputs.pairs) is not None:
        signs = pair_signs(table.shape[1]).T[table.argmax(axis=1)]
        own = np.where(signs, signs * pairs, np.inf)  # a class that wins all its pairs must lose one
        return np.asarray(np.maximum(own.min(axis=1), np.abs(pairs).min(axis=1)) / _scale(pairs))
    depths = np.abs(table[:, 0]) if table.shape[1] == 1 else np.ptp(np.sort(table)[:, -2:], axis=1) / 2
    return np.asarray(depths / _scale(table))


def _scale(scores: Floats) -> float:
    return min(1.0, float(np.abs(scores).max())) or 1.0
