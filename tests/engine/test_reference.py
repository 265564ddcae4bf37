"""What a Reference tells the grader beside the optimum."""

import math
from fractions import Fraction

import numpy as np
import pytest

from svm_oracle import Problem, solve


@pytest.mark.parametrize("kernel", ["linear", "poly", "precomputed"])
def test_a_sum_that_floats_lose_is_evaluated_as_closely_as_is_wanted(kernel):
    X = np.ones((3, 1))  # every kernel value is 1, so f is the sum of the coefficients and b
    points = X @ X.T if kernel == "precomputed" else X
    ref = solve(Problem(points, [1, -1, 1], kernel=kernel, gamma=1))
    beta = np.array([1e20, 1, -1e20])
    value, radius = ref.evaluate(points, 0.5, math.inf, beta=beta)
    assert (np.abs(value - 1.5) <= radius).all()
    value, radius = ref.evaluate(points, 0.5, 1e-9, beta=beta)
    assert value.tolist() == [1.5] * 3
    assert radius.max() <= 1e-9
    assert ref.evaluate(np.ones((1, 3)), 0.5, 1e-9, w=beta).value.tolist() == [1.5]


def test_one_far_target_does_not_set_the_unit():
    y = [*range(9), 1e6]
    assert solve(Problem(np.arange(10)[:, None], y, task="epsilon-svr")).unit == (8 - 0) / 2


def test_w_is_flat_only_where_its_terms_cancel():
    square = [[0, 0], [1, 1], [0, 1], [1, 0]]
    assert solve(Problem(square, [1, 1, -1, -1])).flatness == (True, True)  # both classes have one mean
    assert solve(Problem(square, [1, -1, 1, -1])).flatness == (False, False)


def test_only_identical_rows_overlap_under_an_rbf_kernel():
    ref = solve(Problem([[0], [1], [0]], [1, 1, -1], math.inf, kernel="rbf"))
    assert ref.overlap == {0: Fraction(1), 2: Fraction(1)}
    assert solve(Problem([[0], [1], [0.1]], [1, 1, -1], math.inf, kernel="rbf")).status == "optimal"
