"""A multiclass model, read as one model for each binary problem."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.parameters import convergence_of, final_step, is_a
from svm_oracle.problem.answer import Malformed, Model, as_array
from svm_oracle.problem.arrays import Floats, Indices, Matrix
from svm_oracle.problem.multiclass import Ballot, MulticlassProblem, Subproblem, Support
from svm_oracle.problem.problem import Problem

BETWEEN_ROWS = 200


@dataclass(frozen=True, kw_only=True, eq=False)
class Outputs:
    """w, b and decision_function have an entry for each contest, a pair being positive for its first."""

    w: Any = None
    b: Any = None
    decision_function: Callable[[Matrix], Any] | None = None
    predict: Callable[[Matrix], Any] | None = None
    converged: bool | None = None
    dual_coef: Any = None  # in LIBSVM's layout: a column for each support vector, a row for each other class
    support: Any = None  # the rows that are support vectors, class by class
    n_support: Any = None  # how many each class has
    class_scores: Callable[[Matrix], Any] | None = None  # the pairs' scores, summed up for each class
    predict_proba: Callable[[Matrix], Any] | None = None


def outputs_of(returned: Any, tournament: MulticlassProblem, kernel: str) -> Outputs:
    if isinstance(returned, Mapping):
        keys = ("w", "b", "decision_function", "predict", "converged")
        return Outputs(**{key: returned.get(key) for key in keys})
    if isinstance(returned, tuple | list) and len(returned) == 2:
        return Outputs(w=returned[0], b=returned[1])
    scorer, is_by_pairs = returned, tournament.scheme == "ovo"
    if is_by_pairs and getattr(final_step(returned), "decision_function_shape", "ovo") != "ovo":
        scorer = copy.deepcopy(returned) if is_a(returned, "Pipeline") else copy.copy(returned)
        final_step(scorer).decision_function_shape = "ovo"
    return Outputs(
        w=getattr(returned, "coef_", None) if kernel == "linear" else None,
        b=getattr(returned, "intercept_", None),
        decision_function=getattr(scorer, "decision_function", None),
        predict=getattr(returned, "predict", None),
        converged=convergence_of(returned),
        dual_coef=getattr(returned, "dual_coef_", None) if is_by_pairs else None,
        support=getattr(returned, "support_", None),
        n_support=getattr(returned, "n_support_", None),
        class_scores=None if scorer is returned else getattr(returned, "decision_function", None),
        predict_proba=getattr(returned, "predict_proba", None),
    )


@dataclass(frozen=True, eq=False)
class Polled:
    """The outputs of a multiclass model, which is asked for its winners once. Raises Malformed."""

    outputs: Outputs
    tournament: MulticlassProblem
    stored: Callable[[Matrix], Matrix] = lambda X: X  # in the form that the model takes
    points: Any = None  # the training rows, where the model can be asked about nothing else

    def model(self, contest: Subproblem, problem: Problem) -> Model:
        ballot, given = self.ballot(contest), self.outputs
        count, at = len(ballot.columns), ballot.columns.index(contest.sides)

        def score(X: Matrix) -> Floats:
            if not problem.kernel_type.has_features:
                return self._scores(contest.widened(X))[:, at]
            if X.shape[0] < len(contest.rows):
                return self._scores(X)[:, at]
            # The poll has scored the training rows, and each call works out every contest's function.
            rows = np.array([self._row_of.get(key, -1) for key in _keys(X)])
            scores, new = ballot.scores[rows, at], np.flatnonzero(rows < 0)
            if len(new):
                scores[new] = self._scores(X[new])[:, at]
            return np.asarray(scores)

        w, b = (None, None) if self._is_two_class else (given.w, given.b)
        return Model(
            w=None if w is None else self._sign * _table("w", w, count, problem.d)[at],
            b=None if b is None else self._sign * self._intercepts(count)[at],
            alpha=self._alpha(contest),
            decision_function=score,
            converged=given.converged,
            ballot=ballot,
        )

    def ballot(self, contest: Subproblem) -> Ballot:
        scores = self._polled_scores
        for columns in (self.tournament.sides(weightless=True), self.tournament.sides()):
            if len(columns) == scores.shape[1]:
                return Ballot(
                    contest=contest,
                    columns=columns,
                    scores=scores,
                    winners=self._winners,
                    class_scores=self._class_scores,
                    probabilities=self._probabilities,
                    support=self._support,
                )
        each = "pair of classes" if self.tournament.scheme == "ovo" else "class"
        raise Malformed(
            f"Its scores have the shape {scores.shape}. Give a column for each {each}: {len(columns)}."
        )

    @property
    def _sign(self) -> int:
        return -1 if self.tournament.scheme == "ovo" else 1

    def _alpha(self, contest: Subproblem) -> Floats | None:
        """dual_coef_ holds yα, and y is +1 for the first class of a pair."""
        whole, support = self.tournament, self._support
        if support is None or not np.array_equal(whole.places[support.rows], support.places):
            return None  # the ballot shows that fault
        first, second = contest.sides
        signed = _table("dual_coef_", self.outputs.dual_coef, len(whole.classes) - 1, len(support.rows))
        alpha = np.zeros(len(whole.y))
        for place, coefficients in ((first, signed[second - 1]), (second, -signed[first])):
            np.add.at(alpha, support.rows[support.places == place], coefficients[support.places == place])
        return alpha[contest.rows]

    @cached_property
    def _support(self) -> Support | None:
        given, whole = self.outputs, self.tournament
        is_given = all(each is not None for each in (given.dual_coef, given.support, given.n_support))
        if not (is_given and self._has_every_class):
            return None
        try:
            places = np.repeat(np.arange(len(whole.classes)), given.n_support)
            return Support(np.arange(len(whole.y))[given.support].reshape(len(places)), places)
        except (IndexError, TypeError, ValueError) as error:
            raise Malformed(f"support_ must name as many rows as n_support_ counts ({error}).") from None

    @cached_property
    def _points(self) -> Any:
        """Ties and close votes lie between the classes, where there may be no row."""
        from scipy import sparse

        if self.points is not None:
            return self.points
        X = self.tournament.X
        starts, ends = np.random.default_rng(0).integers(X.shape[0], size=(2, BETWEEN_ROWS))
        parts = [X, (X[starts] + X[ends]) / 2]
        return self.stored(sparse.vstack(parts, format="csr") if sparse.issparse(X) else np.vstack(parts))

    @cached_property
    def _row_of(self) -> dict[bytes, int]:
        return {key: row for row, key in enumerate(_keys(self.tournament.X))}

    @cached_property
    def _polled_scores(self) -> Floats:
        return self._scores(self._points)

    @cached_property
    def _winners(self) -> Indices | None:
        if self.outputs.predict is None:
            return None
        labels = np.ravel(self.outputs.predict(copy.deepcopy(self._points))).tolist()
        if len(labels) != _length(self._points):
            raise Malformed(f"predict gives {len(labels)} labels for {_length(self._points)} rows.")
        places = {label: place for place, label in enumerate(self.tournament.classes)}
        return np.array([places.get(label, -1) for label in labels])

    @cached_property
    def _class_scores(self) -> Floats | None:
        return self._for_each_class("The default result of decision_function", self.outputs.class_scores)

    @cached_property
    def _probabilities(self) -> Floats | None:
        return self._for_each_class("The result of predict_proba", self.outputs.predict_proba)

    def _for_each_class(self, name: str, function: Callable[[Matrix], Any] | None) -> Floats | None:
        if function is None or not self._has_every_class:
            return None
        try:
            values = function(copy.deepcopy(self._points))
        except (AttributeError, NotImplementedError):  # how a model says that it was fitted without them
            return None
        return _table(name, values, _length(self._points), len(self.tournament.classes))

    @property
    def _has_every_class(self) -> bool:
        """No convention says how outputs for each class are laid out where one has weight 0."""
        return bool(self.tournament.totals.all())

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
                "The result of decision_function", given.decision_function(copy.deepcopy(X)), _length(X)
            )
        if given.w is None:
            raise Malformed("A multiclass model must give its scores: decision_function, or w and b.")
        w = _table("w", given.w, -1, X.shape[1])
        return np.asarray(self._sign * (X @ w.T + self._intercepts(len(w))))

    def _intercepts(self, count: int) -> Floats:
        """A model without them may hold a single 0."""
        return _table("b", self.outputs.b, count, 1)[:, 0] if np.any(self.outputs.b) else np.zeros(count)


def _length(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def _keys(X: Matrix) -> list[bytes]:
    """One for each row, whether it is dense or sparse."""
    from scipy.sparse import csr_array

    rows = csr_array(X, dtype=float)
    columns = rows.indices.astype(np.int64)
    return [columns[i:j].tobytes() + rows.data[i:j].tobytes() for i, j in pairwise(rows.indptr.tolist())]


def _table(name: str, values: Any, rows: int, columns: int = -1) -> Floats:
    try:
        given = as_array(values).astype(float)
        table = given.reshape(rows, columns)
        if given.ndim > 1 and columns != 1 and given.shape != table.shape:
            raise ValueError(f"its shape is {given.shape}")
    except (TypeError, ValueError) as error:
        raise Malformed(
            f"{name} must be a table with numbers for each class or binary problem ({error})."
        ) from None
    if not np.isfinite(table).all():
        raise Malformed(f"{name} holds {'NaN' if np.isnan(table).any() else 'infinity'}.")
    return table
