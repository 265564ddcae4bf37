"""A multiclass model, read as one model for each binary problem."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_oracle.candidates.readout import KEYS
from svm_oracle.candidates.scikit import convergence_of, final_step, is_a
from svm_oracle.problem.answer import Malformed, Model, as_array
from svm_oracle.problem.arrays import Floats, Indices, Matrix
from svm_oracle.problem.multiclass import Ballot, Contest, Tournament
from svm_oracle.problem.problem import Problem

BETWEEN_ROWS = 200


def outputs_of(returned: Any, tournament: Tournament, kernel: str) -> Model:
    """Its w, b and decision_function have an entry for each contest, a pair being positive for its first."""
    if isinstance(returned, Mapping):
        return Model(**{key: returned.get(key) for key in KEYS})
    if isinstance(returned, tuple | list) and len(returned) == 2:
        return Model(w=returned[0], b=returned[1])
    scorer = returned
    if tournament.scheme == "ovo" and hasattr(final_step(returned), "decision_function_shape"):
        scorer = copy.deepcopy(returned) if is_a(returned, "Pipeline") else copy.copy(returned)
        final_step(scorer).decision_function_shape = "ovo"  # by default it shows votes, not scores
    return Model(
        w=getattr(returned, "coef_", None) if kernel == "linear" else None,
        b=getattr(returned, "intercept_", None),
        decision_function=getattr(scorer, "decision_function", None),
        predict=getattr(returned, "predict", None),
        converged=convergence_of(returned),
    )


@dataclass(frozen=True, eq=False)
class Polled:
    """The outputs of a multiclass model, which is asked for its winners once. Raises Malformed."""

    outputs: Model
    tournament: Tournament
    stored: Callable[[Matrix], Matrix] = lambda X: X  # in the form that the model takes

    def model(self, contest: Contest, problem: Problem) -> Model:
        ballot, given = self.ballot(contest), self.outputs
        if self._is_two_class:
            given = replace(given, w=None, b=None)
        count, at = len(ballot.columns), ballot.columns.index(contest.sides)

        def score(X: Matrix) -> Floats:
            if problem.kernel == "precomputed":
                return self._scores(contest.widened(X))[:, at]
            if not _extends(X, self.tournament.X[contest.rows]):
                return self._scores(X)[:, at]
            # The poll has scored these rows, and each call works out every contest's function.
            return np.append(ballot.scores[contest.rows, at], self._scores(X[len(contest.rows) :])[:, at])

        w = None if given.w is None else self._sign * _table("w", given.w, count, problem.d)[at]
        b = None if given.b is None else self._sign * self._intercepts(count)[at]
        return replace(given, w=w, b=b, alpha=None, decision_function=score, predict=None, ballot=ballot)

    def ballot(self, contest: Contest) -> Ballot:
        scores, winners = self._poll
        for columns in (self.tournament.sides(weightless=True), self.tournament.sides()):
            if len(columns) == scores.shape[1]:
                return Ballot(contest=contest, columns=columns, scores=scores, winners=winners)
        each = "pair of classes" if self.tournament.scheme == "ovo" else "class"
        raise Malformed(
            f"Its scores have the shape {scores.shape}. Give a column for each {each}: {len(columns)}."
        )

    @property
    def _sign(self) -> int:
        return -1 if self.tournament.scheme == "ovo" else 1

    @cached_property
    def _poll(self) -> tuple[Floats, Indices | None]:
        """Ties and close votes lie between the classes, where there may be no row."""
        from scipy import sparse

        X, predict = self.tournament.X, self.outputs.predict
        starts, ends = np.random.default_rng(0).integers(X.shape[0], size=(2, BETWEEN_ROWS))
        parts = [X, (X[starts] + X[ends]) / 2]
        points = self.stored(sparse.vstack(parts, format="csr") if sparse.issparse(X) else np.vstack(parts))
        if predict is None:
            return self._scores(points), None
        labels = np.ravel(predict(points.copy())).tolist()
        if len(labels) != points.shape[0]:
            raise Malformed(f"predict gives {len(labels)} labels for {points.shape[0]} rows.")
        places = {label: place for place, label in enumerate(self.tournament.classes)}
        return self._scores(points), np.array([places.get(label, -1) for label in labels])

    @property
    def _is_two_class(self) -> bool:
        """Where only two classes have weight, one function may stand for both against the rest."""
        return self.tournament.scheme == "ovr" and len(self.tournament.sides()) == 2

    def _scores(self, X: Matrix) -> Floats:
        given = self._given_scores(X)
        return np.hstack([-given, given]) if self._is_two_class and given.shape[1] == 1 else given

    def _given_scores(self, X: Matrix) -> Floats:
        given = self.outputs
        if given.decision_function is not None:
            return self._sign * _table(
                "The result of decision_function", given.decision_function(X.copy()), X.shape[0]
            )
        if given.w is None:
            raise Malformed("A multiclass model must give its scores: decision_function, or w and b.")
        w = _table("w", given.w, -1, X.shape[1])
        return np.asarray(self._sign * (X @ w.T + self._intercepts(len(w))))

    def _intercepts(self, count: int) -> Floats:
        """A model without them may hold a single 0."""
        return _table("b", self.outputs.b, count, 1)[:, 0] if np.any(self.outputs.b) else np.zeros(count)


def _extends(X: Matrix, rows: Matrix) -> bool:
    from scipy.sparse import csr_array

    n = rows.shape[0]
    return X.shape[0] > n and not (csr_array(X[:n]) != csr_array(rows)).nnz


def _table(name: str, values: Any, rows: int, columns: int = -1) -> Floats:
    try:
        given = as_array(values).astype(float)
        table = given.reshape(rows, columns)
        if given.ndim > 1 and columns != 1 and given.shape != table.shape:
            raise ValueError(f"its shape is {given.shape}")
    except (TypeError, ValueError) as error:
        raise Malformed(f"{name} must be a table with numbers for each binary problem ({error}).") from None
    if not np.isfinite(table).all():
        raise Malformed(f"{name} holds {'NaN' if np.isnan(table).any() else 'infinity'}.")
    return table
