"""The engine says no more than it has proved, and says so where it cannot answer."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svm_oracle import InputError, Problem, Undecided, solve
from svm_oracle.engine.backend import scaled_intercepts
from svm_oracle.engine.numbers import rationals
from svm_oracle.engine.proofs.point import Point
from svm_oracle.engine.proofs.split import SplitSolution
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.spaces.rbf import RbfSpace


def noisy(rows, features, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    return X, np.sign(X[:, 0] + random.normal(size=rows))


def test_a_long_fraction_keeps_its_value():
    assert rationals.fraction(6 * 7**900, 4 * 11**900).as_integer_ratio() == (3 * 7**900, 2 * 11**900)


@pytest.mark.parametrize("task", ["c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", ["b", "dual_coef"])
def test_a_slip_in_a_reported_number_is_an_error(monkeypatch, task, kernel, name):
    X, y = noisy(30, 3)
    problem = Problem(X + 1, y + X[:, 1] * ("svr" in task), task=task, kernel=kernel)
    solve(problem)
    right = getattr(Reference, name)
    read = getattr(right, "fget", None) or right.func
    monkeypatch.setattr(Reference, name, property(lambda ref: read(ref) * 1.001))
    with pytest.raises(Undecided, match="last test"):
        solve(problem)


def test_a_slip_in_the_objective_is_an_error(monkeypatch):
    right = Point.gain
    monkeypatch.setattr(Point, "gain", lambda point: right(point) - point.values.sum())
    with pytest.raises(Undecided, match="on the objective"):
        solve(Problem(*noisy(60, 10)))
    ref = solve(Problem(*noisy(30, 3), kernel="poly"))  # whose objective is worked out on first use
    with pytest.raises(Undecided, match="on the objective"):
        float(ref.objective)


def test_a_proof_about_another_kernel_is_an_error(monkeypatch):
    monkeypatch.setattr(
        "svm_oracle.engine.solve.space_of", lambda problem: RbfSpace(problem.X, 1.001 * problem.gamma, 192)
    )
    with pytest.raises(Undecided, match="on the scores"):
        solve(Problem(*noisy(30, 3), kernel="rbf"))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("keywords", [{}, {"loss": "squared_hinge"}, {"intercept": "penalized"}])
def test_the_radius_holds_at_far_precomputed_queries(seed, keywords):
    """Three of the four directions are thin, and the queries reach far along them."""
    random = np.random.default_rng(seed)
    thin = 2.0 ** -int(random.integers(14, 23))
    X = np.c_[[1, 1, -1, -1], thin * random.integers(-9, 9, size=(4, 3))]
    problem = Problem(X @ X.T, [1, 1, -1, -1], C=10, kernel="precomputed", **keywords)
    exact, enclosed = solve(problem, proof="exact"), solve(problem, proof="enclosure", digits=6)
    queries = np.eye(4)[1:] / thin @ X.T
    (values, radii), (truth, slack) = enclosed.scores(queries), exact.scores(queries)
    assert (np.abs(values - truth) <= radii + slack).all()


def test_a_row_of_weight_0_is_a_query_whose_diagonal_is_not_trusted():
    gram = np.array([[2, 1, 1e9], [1, 2, -1e9], [1e9, -1e9, 0]])
    problem = Problem(gram, [1, -1, 1], C=10, kernel="precomputed", sample_weight=[1, 1, 0])
    enclosure = solve(problem, proof="enclosure").enclosure
    # The last row is K(1e9, −1e9), whose squared length is 2e18.
    assert enclosure.score_radius == pytest.approx(float(enclosure.radius) * 2e18**0.5, rel=0.01, abs=0)


@pytest.mark.parametrize("features", [3, 60])
def test_the_radius_between_precomputed_rows_is_that_of_the_rows(features):
    X, y = noisy(40, features)
    gram = X @ X.T
    ref = solve(Problem(gram, y, kernel="precomputed"), proof="enclosure")
    drift = ref.enclosure.solution.drift
    assert drift(np.vstack([gram, 0.3 * gram + 0.7 * gram[::-1]])).max() <= 1.1 * drift(None).max()


def test_a_large_row_excuses_no_fault_among_the_small_ones():
    with pytest.raises(InputError, match="not positive semidefinite"):  # an eigenvalue is 1 − 3
        solve(Problem([[2.0**24, 0, 0], [0, 1, 3], [0, 3, 1]], [1, 1, -1], C=1e-5, kernel="precomputed"))
    with pytest.raises(InputError, match="not symmetric"):
        Problem([[2.0**24, 0, 0], [0, 2, 1], [0, -1, 2]], [1, 1, -1], kernel="precomputed")


def test_an_offset_in_the_targets_excuses_no_ridge():
    x = np.array([0.1, 0.1, 0.3, 0.7])
    problem = Problem(
        np.outer(x, x), 1e9 + np.array([1, -1, -1, 1]), 1e14, task="epsilon-svr", kernel="precomputed"
    )
    with pytest.raises(Undecided, match="would decide the answer"):
        solve(problem)


def test_b_has_no_bounds_where_rho_may_be_0():
    positive = Fraction(-1), Fraction(1)
    assert scaled_intercepts(positive, (Fraction(2), Fraction(3))) == (Fraction(1, 3), 3)
    assert scaled_intercepts(positive, (Fraction(1), Fraction(3))) is None


@pytest.mark.parametrize("task", ["nu-svc", "nu-svr"])
def test_a_split_rounds_the_numbers_as_they_are_reported(task):
    X, y = noisy(200, 50)
    ref = solve(Problem(X, y + X[:, 1] ** 2 * (task == "nu-svr"), task=task, nu=0.6))
    assert isinstance(ref.found, SplitSolution)
    assert [*ref.w, ref.b] == list(map(float, [*ref.exact.w, ref.exact.b]))


BIG = 2**53 + 1


@pytest.mark.parametrize(
    "keywords",
    [
        {"X": [[BIG], [BIG - 1]]},
        {"X": [[BIG, 0.5], [BIG - 1, 0.5]]},
        {"X": [[10**30], [10**30 + 1]]},
        {"X": np.array([[2**64 - 1], [2**64 - 2]], dtype=np.uint64)},
        {"X": pd.DataFrame({"time": [BIG, BIG - 1], "size": [0.5, 0.5]})},
        {"X": sparse.csr_array([[-BIG], [1 - BIG]])},
        {"X": sparse.lil_array(np.array([[BIG], [BIG - 1]]))},
        {"y": [BIG, BIG - 1], "task": "epsilon-svr"},
        {"sample_weight": [BIG, 0.5]},
    ],
    ids=range(9),
)
def test_integers_that_floats_would_round_are_refused(keywords):
    with pytest.raises(InputError, match="float64 would round"):
        Problem(**{"X": [[0], [1]], "y": [1, -1]} | keywords)


def test_large_integers_that_floats_hold_are_taken():
    assert solve(Problem([[2**53 + 2], [2**53]], [1, -1])).exact.w == (1,)


def test_a_number_beyond_floats_is_a_plain_error():
    ref = solve(Problem([[1], [2]], [-1, 1], kernel="poly", degree=5, gamma=1))
    with pytest.raises(InputError, match="beyond the range of float64"):
        ref.decision_function([[1e100]])
    ref = solve(Problem([[-1e-310], [1e-310]], [-1, 1], task="nu-svc"))  # w = 1/x
    assert ref.exact.w == (1 / Fraction(1e-310),)
    for name in ("w", "dual_coef", "slacks"):
        with pytest.raises(InputError, match="beyond the range of float64"):
            getattr(ref, name)
