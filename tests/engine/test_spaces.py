from decimal import Context
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from svm_oracle import InputError, Problem, Undecided, solve
from svm_oracle.engine.spaces.choose import SPACES
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.polynomial import PolynomialSpace
from svm_oracle.engine.spaces.precomputed import PrecomputedSpace
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.problem import kernels

CONTEXT = Context(prec=90)


def inner(x, z):
    return sum(Fraction(a) * Fraction(b) for a, b in zip(x, z, strict=True))


def rbf(x, z):
    argument = Fraction(0.3) * (inner(x, x) + inner(z, z) - 2 * inner(x, z))
    return Fraction(
        CONTEXT.exp(CONTEXT.divide(-min(argument, 500).numerator, min(argument, 500).denominator))
    )


KERNELS = {
    "linear": (LinearSpace, inner),
    "poly": (
        lambda X: PolynomialSpace(X, 0.3, 3, 1.1),
        lambda x, z: (Fraction(0.3) * inner(x, z) + Fraction(1.1)) ** 3,
    ),
    "rbf": (lambda X: RbfSpace(X, 0.3, 192), rbf),
}


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e4), (1, 1e9), (1e-8, 0), (1e8, 0)])
def test_the_bounds_and_the_exact_values_hold_the_truth(name, store, scale, offset):
    make, kernel = KERNELS[name]
    rng = np.random.default_rng(3)
    X, queries = np.split(rng.normal(size=(44, 3)) * scale + offset, [40])
    beta = rng.normal(size=40) * 1e6
    function = make(store(X)).function(np.arange(40), beta, Fraction(1, 3))
    for points, given in ((X[:4], None), (queries, store(queries))):
        bounds, exact = function.bounds(given), function.exact(np.arange(4), given).fractions()
        for i, x in enumerate(points):
            truth = sum(Fraction(b) * kernel(x, z) for b, z in zip(beta, X, strict=True)) / 3
            assert abs(Fraction(bounds.value[i]) - truth) <= bounds.radius[i]
            assert abs(exact[i] - truth) <= function.error


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("features", [3, 60], ids=["with a ridge", "definite"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e4), (1e-8, 0), (1e8, 0)])
def test_the_bounds_and_the_exact_values_of_a_precomputed_kernel_hold_the_truth(
    store, features, scale, offset
):
    rng = np.random.default_rng(3)
    X, queries = np.split(rng.normal(size=(44, features)) * scale + offset, [40])
    gram, beta = X @ X.T, rng.normal(size=40) * 1e6
    space = PrecomputedSpace(gram, np.arange(40))
    assert (space.ridge > 0) == (features == 3)
    function = space.function(np.arange(40), beta, Fraction(1, 3))
    for rows, given, ridge in ((gram[:4], None, space.ridge), (queries @ X.T, store(queries @ X.T), 0)):
        bounds, exact = function.bounds(given), function.exact(np.arange(4), given).fractions()
        for i, row in enumerate(rows):
            truth = (inner(row, beta) + Fraction(ridge) * Fraction(beta[i])) / 3
            assert abs(Fraction(bounds.value[i]) - truth) <= bounds.radius[i]
            assert exact[i] == truth


def test_every_kernel_has_a_space():
    assert {kernel.name for kernel in SPACES} == set(kernels.KERNELS)


def test_a_gram_matrix_gets_a_ridge_only_where_rounding_calls_for_one():
    X, y = np.random.default_rng(0).normal(size=(30, 3)), [0, 1] * 15

    def ridge(gram):
        return solve(Problem(gram, y, kernel="precomputed")).ridge

    assert 0 < ridge(X @ X.T) < 1e-11
    assert ridge(X.round() @ X.round().T) == 0
    assert ridge(X @ X.T + np.eye(30)) == 0
    with pytest.raises(InputError, match="not positive semidefinite"):
        ridge(X @ X.T - 1e-6 * np.eye(30))


def test_one_huge_row_brings_no_ridge_on_the_others():
    ref = solve(Problem(np.diag([1e18, 1, 1]), [1, 1, -1], 10, kernel="precomputed"))
    assert ref.ridge == 0
    assert ref.objective == pytest.approx(1)  # the huge row is met for free, and the others take α = 1


def test_a_ridge_never_decides_the_answer():
    x = np.array([0.1, 0.1, 0.3, 0.7])
    with pytest.raises(Undecided, match="would decide the answer"):
        solve(Problem(np.outer(x, x), [1, -1, -1, 1], np.inf, kernel="precomputed"))
