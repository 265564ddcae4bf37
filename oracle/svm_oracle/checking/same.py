"""Whether an export is the same model as its source."""

from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from svm_oracle.candidates.shipped import Shipped, shipped
from svm_oracle.checking.answer import without_feature_names
from svm_oracle.corpus.stated import rows_of
from svm_oracle.diagnosis.exports import causes
from svm_oracle.formats.layout import Layout
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.read import read_runnable
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure.probes import stacked
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.same.difference import Difference, changed, differences
from svm_oracle.grading.same.points import keeping_whole, near_the_boundary, on_segments
from svm_oracle.grading.same.verdict import ExportVerdict
from svm_oracle.problem.arrays import Floats, Matrix, as_matrix, length, taken
from svm_oracle.problem.clock import tick, watching
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.tasks import DEFAULT_TASK
from svm_oracle.report.wording.text import vector

REVERSED = (
    "Of the export's two columns of scores, the first is positive for the larger label. Code that takes the "
    "largest column, or the second for that label, gets the other class."
)
NO_PROBES = "They were compared at the rows alone, since the source takes no points between them."
DIAGNOSED_POINTS = 300


def assert_same(
    source: Any,
    export: Any,
    X: Any,
    *,
    level: Level = "standard",
    seed: int = 0,
    diagnose: bool = True,
    time_limit: float | None = None,
) -> ExportVerdict:
    """Raise AssertionError unless the export gives its source's outputs, at the rows of X and between them.

    Each is a fitted estimator, the path of a model file, or a function of the rows that returns scores or
    labels. No optimum is needed, so any kernel will do. Raises Undecided after `time_limit` seconds.
    """
    __tracebackhide__ = True
    with watching(time_limit, None):
        verdict = compared(source, export, X, level, seed, diagnose)
    if not verdict.passed:
        raise AssertionError(str(verdict))
    return verdict


def compared_files(
    data: str, source: Path, export: Path, layout: Layout, task: str | None, level: Level, seed: int
) -> tuple[ExportVerdict, str]:
    """With how the data was read. The source's task tells which column holds no feature."""
    stated = getattr(read_runnable(source), "keywords", {})
    read, _ = rows_of(data, layout, {"task": task or stated.get("task", DEFAULT_TASK)})
    return compared(source, export, read.X, level, seed, diagnose=True), read.description


@dataclass(frozen=True, eq=False)
class _Asked:
    points: Any
    required: Outputs
    found: Outputs
    depths: Floats | float = 1.0

    def differences(self) -> list[Difference]:
        return differences(self.required, self.found, self.depths)


def compared(source: Any, export: Any, X: Any, level: Level, seed: int, diagnose: bool) -> ExportVerdict:
    RunOptions(level=level, seed=seed)
    tolerance, X = TOLERANCES[level], X if hasattr(X, "shape") else np.asarray(X)
    with without_feature_names():
        original = _guarded(shipped(source), "source")
        required = original.ask(X)
        copy = _guarded(shipped(export, required), "export")
        rows = _Asked(X, required, copy.ask(X))
        if not rows.differences():
            raise InputError(
                f"The source gives {required.description}, and the export {rows.found.description}. "
                "Give a function that returns one of the source's outputs."
            )
        probes = _probes(original, copy, rows, tolerance, np.random.default_rng(seed))
        measured = [(each, asked) for asked in (rows, probes) if asked for each in asked.differences()]
        worst, where = max(measured, key=lambda each: each[0].error)
        is_changed, passed = changed(required, rows.found), worst.error <= tolerance
        some = _sample(original, copy, where, worst) if diagnose and not passed else None
        return ExportVerdict(
            status="pass" if passed else "fail",
            error=worst.error,
            level=level,
            compared=tuple(sorted({each.output for each, _ in measured})),
            rows=length(X),
            probes=length(probes.points) if probes else 0,
            changed=None if is_changed is None else int(is_changed.sum()),
            message="" if passed else _in_words(worst, f"X[{worst.worst}]" if where is rows else "a probe"),
            notes=(REVERSED,) * rows.found.is_reversed + (NO_PROBES,) * (probes is None),
            diagnoses=causes(original, some.points, some.required, some.found) if some else (),
        )


def _guarded(model: Shipped, name: str) -> Shipped:
    def ask(X: Any) -> Outputs:
        try:
            tick()
            outputs = model.ask(X.copy())
            if {
                len(each) for each in (outputs.labels, *dict(outputs.tables()).values()) if each is not None
            } != {length(X)}:
                raise ValueError(f"it gives {outputs.description} for {length(X):,} rows")
        except Undecided:
            raise
        except InputError as error:
            raise InputError(f"The {name} cannot be asked: {error}") from error
        except Exception as error:
            raise InputError(
                f"The {name} cannot be asked about these rows ({error}). Give rows that it takes."
            ) from error
        return outputs

    return replace(model, ask=ask)


def _probes(
    source: Shipped, export: Shipped, rows: _Asked, tolerance: float, random: np.random.Generator
) -> _Asked | None:
    """None for rows of text or categories."""

    def as_given(points: Matrix) -> Any:
        points, table = whole(points), rows.points
        return type(table)(points, columns=table.columns) if hasattr(table, "iloc") else points

    def hugging(model: Shipped, at_rows: Outputs) -> list[tuple[Matrix, Floats]]:
        return [*near_the_boundary(lambda points: model.ask(as_given(points)), X, at_rows, tolerance, random)]

    try:
        whole = keeping_whole(X := as_matrix(rows.points), random)
        source.ask(as_given(anywhere := on_segments(X, random)))
    except InputError:
        return None
    # Only a probe at the source's boundary is at a known distance from it.
    others = [anywhere, *(points for points, _ in hugging(export, rows.found) if [*rows.required.tables()])]
    parts = [*hugging(source, rows.required), *((each, np.zeros(length(each))) for each in others)]
    points = as_given(reduce(stacked, [points for points, _ in parts]))
    return _Asked(
        points, source.ask(points), export.ask(points), np.concatenate([depths for _, depths in parts])
    )


def _sample(source: Shipped, export: Shipped, asked: _Asked, worst: Difference) -> _Asked:
    n = length(asked.points)
    points = taken(asked.points, np.union1d(np.arange(0, n, 1 + n // DIAGNOSED_POINTS), [worst.worst]))
    return _Asked(points, source.ask(points), export.ask(points))


def _in_words(worst: Difference, place: str) -> str:
    found, required = (
        repr(each.tolist()[worst.worst])
        if each.ndim == 1
        else vector(each[worst.worst].tolist(), 6, longest=6)
        for each in (worst.found, worst.required)
    )
    return f"At {place}, the {worst.output} differ: the export gives {found}, and the source {required}."
