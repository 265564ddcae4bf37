from decimal import Context
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from svm_oracle import InputError, Problem, Undecided, solve
from svm_oracle.engine.spaces import tiles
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


@pytest.mark.parametrize("name", ["poly", "rbf"])
def test_bounds_that_go_on_from_tracked_ones_hold_the_truth(name):
    make, kernel = KERNELS[name]
    rng = np.random.default_rng(4)
    X, beta, rows = rng.normal(size=(450, 2)), rng.normal(size=450) * 1e6, np.arange(450)
    space = make(X)
    for moved in (rows, rows[:200], rows[::7]):
        beta[moved] *= rng.uniform(-1, 1, len(moved))
        space.track(rows, beta)
    beta[:3] = 0, 1e-9, 5
    with patch.object(space, "tiles", wraps=space.tiles) as strips:
        bounds = space.function(rows, beta, 1 + Fraction(1, 2**55)).bounds()
    assert [len(columns) for (_, columns), _ in strips.call_args_list] == [3]
    for i in (0, 255, 256, 449):
        truth = sum(Fraction(b) * kernel(X[i], z) for b, z in zip(beta, X, strict=True))
        assert abs(Fraction(bounds.value[i]) - truth * (1 + Fraction(1, 2**55))) <= bounds.radius[i]


def test_a_far_larger_beta_that_was_tracked_does_not_widen_the_bounds():
    X, beta, rows = np.random.default_rng(4).normal(size=(50, 2)), np.ones(50), np.arange(50)
    space = RbfSpace(X, 0.3, 192)
    fresh = space.bounded_apply(rows, beta, None)
    space.track(rows, np.append(1e12, beta[1:]))
    assert np.array_equal(space.bounded_apply(rows, beta, None), fresh)


@pytest.mark.parametrize("name", ["poly", "rbf"])
@pytest.mark.parametrize("features", [5, 5000], ids=["dense", "sparse and wide"])
def test_the_number_of_threads_changes_no_bit(name, features, monkeypatch):
    rng = np.random.default_rng(5)
    X = sparse.random_array((1500, features), density=5 / features, format="csr", rng=rng)
    space, rows = KERNELS[name][0](X.toarray() if features == 5 else X), np.arange(1500)
    beta = rng.normal(size=1500)

    def values(threads):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        return np.vstack(
            [space.gram(rows, rows), space.apply(rows, beta), *space.bounded_apply(rows, beta, None)]
        )

    with patch.object(tiles, "worker_threads", wraps=tiles.worker_threads) as pools:
        alone, shared = values("1"), values("3")
    assert [call.args for call in pools.call_args_list] == [(3,)] * 3
    assert np.array_equal(alone, shared)
    settings = {"degree": 3, "coef0": 1.1} if name == "poly" else {}
    gram = pairwise_kernels(X, metric=name, gamma=0.3, **settings)
    assert np.allclose(shared[:-1], np.vstack([gram, gram @ beta, gram @ beta]), rtol=1e-9, atol=1e-9)


def test_the_bounds_hold_where_an_array_of_mostly_zeros_is_taken_as_sparse():
    rng = np.random.default_rng(6)
    X, beta = rng.normal(size=(3000, 100)) * (rng.random((3000, 100)) < 0.05), rng.normal(size=40)
    space, query = RbfSpace(X, 0.3, 192), rng.normal(size=(1, 100)) / 5
    assert sparse.issparse(space.queries(None))
    for x, given in ((X[0], None), (query[0], query)):
        bounds = space.bounded_apply(np.arange(40), beta, given)
        truth = sum(Fraction(b) * rbf(x, z) for b, z in zip(beta, X[:40], strict=True))
        assert abs(Fraction(bounds.value[0]) - truth) <= bounds.radius[0]
