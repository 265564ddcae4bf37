"""Reading one of scikit-learn's own kernel SVMs by its coefficients.

LIBSVM takes about as long to score the training rows as to fit them, and as long again to label them. The
coefficients state the same f, and we evaluate them far sooner. So its functions are tried at a few points.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.parameters import as_fitted, is_scikits_own
from svm_oracle.problem.answer import Model
from svm_oracle.problem.problem import Problem

MOST_ROWS_TO_ASK = 300
POINTS = 24
AGREEMENT = 1e-3  # of the tolerance


def is_slow_to_ask(estimator: Any, rows: int) -> bool:
    """Never a subclass or another library's estimator, whose functions may go wrong at any row."""
    is_libsvm = is_scikits_own(estimator) and hasattr(estimator, "dual_coef_")
    if not is_libsvm or hasattr(estimator, "predict_proba"):
        return False
    return bool(
        rows * estimator.dual_coef_.shape[0] > MOST_ROWS_TO_ASK
    )  # one pair's scores cost those of all


def by_coefficients(model: Model, estimator: Any, problem: Problem, tolerance: float) -> Model:
    """Without its functions if they follow from its coefficients. Otherwise as it is. Raises Malformed."""
    starts, ends = np.random.default_rng(0).integers(problem.n, size=(2, POINTS))
    points = (problem.X[starts] + problem.X[ends]) / 2
    answer = model.answer(problem, as_fitted(estimator, points), problem.predicted_labels)
    if answer.alpha is None or answer.b is None or answer.scores is None:
        return model
    support = np.flatnonzero(answer.alpha)
    f = problem.kernel_values(points, support) @ (answer.alpha * problem.directions)[support] + answer.b
    room = AGREEMENT * tolerance * (np.ptp(f) if problem.is_regression else min(1.0, np.ptp(f)))
    is_labelled_so = answer.labels is None or (answer.labels * f >= -room).all()
    is_same = is_labelled_so and (np.abs(answer.scores - f) <= room).all()
    return replace(model, decision_function=None, predict=None) if is_same else model
