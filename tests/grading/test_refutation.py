"""A failure without the optimum, held to the verdict that the optimum gives."""

from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from sklearn.svm import NuSVC

from svm_oracle import Problem, assert_optimal, check, solve
from svm_oracle.grading.measure.refutation import Refuted, refute
from svm_oracle.problem.answer import Model


def overlapping(rows, seed=0):
    random = np.random.default_rng(seed)
    y = np.resize([1.0, -1.0], rows)
    return random.normal(size=(rows, 3)) + 0.8 * y[:, None], y


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("nu", [0.5, 0.63, 0.9])  # with 0.5 and 0.9, b and ρ may each fill an interval
def test_whatever_is_refuted_has_four_times_the_error_that_the_level_allows(kernel, nu):
    problem = Problem(*overlapping(20), task="nu-svc", nu=nu, kernel=kernel)
    ref, random, seen = solve(problem), np.random.default_rng(1), Counter()
    for size in np.repeat([0, 0.03, 0.1, 0.3, 1], 4):
        stretch, shift = size * random.normal(size=2)
        alpha, b = np.abs(ref.dual_coef) * abs(1 + stretch), ref.b + shift
        try:
            refute(problem, Model(alpha=alpha, b=b), "standard")
            seen["left"] += 1
        except Refuted:
            assert check(ref, alpha=alpha, b=b, diagnose=False).least_error > 0.04
            seen["refuted"] += 1
    assert seen["left"] >= 4
    assert seen["refuted"] >= 2


def test_a_slow_proof_is_given_up_only_for_an_answer_that_can_be_refuted():
    X, y = overlapping(200)
    stopped, right = NuSVC(nu=0.05, gamma=0.01).fit(X, y), NuSVC(nu=0.5, tol=1e-6).fit(X, y)
    with patch("svm_oracle.grading.measure.refutation.PATIENCE", 0):
        assert assert_optimal(right, X, y, diagnose=False).error < 0.01
        with pytest.raises(AssertionError, match=r"inside its margin, where\s+nu allows 5.0%"):
            assert_optimal(stopped, X, y, diagnose=False)
        verdict = check(
            Problem(X, y, task="nu-svc", nu=0.05, kernel="rbf", gamma=0.01), stopped, diagnose=False
        )
    assert (verdict.status, verdict.error) == ("fail", None)
