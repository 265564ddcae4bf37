"""Each detail of the error closes a hole. The optima here are derived by hand."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import svm_oracle as so
from svm_oracle.grading.measure.error import best_constant, score_error
from svm_oracle.grading.measure.expected import expected_of
from svm_oracle.grading.measure.probes import OFF_SPAN, ON_SEGMENTS, probes
from svm_oracle.grading.posing import as_stated
from svm_oracle.problem.answer import Model

FIVE = so.Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1])  # w = (−1/2, 1), b = −1/2
PAIR = so.Problem([[1], [-1]], [1, -1], C=0.25)  # w = 1/2, b in [−1/2, 1/2]


def test_the_optimum_has_no_error():
    verdict = so.check(FIVE, w=[-0.5, 1], b=-0.5, level="precise")
    assert (verdict.status, verdict.error, verdict.plot) == ("pass", 0, None)


@pytest.mark.parametrize(
    ("level", "passes"), [("loose", True), ("standard", True), ("strict", False), ("precise", False)]
)
def test_the_error_is_in_margin_units(level, passes):
    verdict = so.check(FIVE, w=[-0.5, 1], b=-0.499, level=level)
    assert verdict.error == pytest.approx(1e-3)
    assert verdict.passed == passes


def test_far_from_the_boundary_the_error_is_relative():
    far = so.Problem([[1], [-1], [1000]], [1, -1, 1], C=10)  # w = 1, b = 0
    assert so.check(far, w=[1.005], b=0).error == pytest.approx(0.005)


@pytest.mark.parametrize(("w", "error"), [(0.0, 1), (-2e-5, 2), (2e-5, 0)])
def test_a_small_optimum_is_its_own_scale(w, error):
    assert so.check(replace(PAIR, C=1e-5), w=[w], b=0).error == pytest.approx(error)  # w* = 2C


@pytest.mark.parametrize("C", [1e-3, 1e-5, 1e-12])
@pytest.mark.parametrize("b", [0, 0.9])
def test_no_b_buys_a_larger_scale(C, b):
    assert so.check(replace(PAIR, C=C), w=[-2 * C], b=b).error == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize("C", [1e-3, 1e-5, 1e-12])
def test_a_negated_w_fails_where_one_class_wins_everywhere(C):
    # α = (C, 0, C), so w = 2C. The first row is on the margin, and f varies by 3C either way.
    problem = so.Problem([[1], [2], [-1]], [1, 1, -1], C=C)
    assert so.check(problem, w=[2 * C], b=1 - 2 * C)
    assert so.check(problem, w=[-2 * C], b=1, level="loose").status == "fail"


def test_one_far_row_does_not_set_the_scale_of_a_classifier():
    X = [[1, 0], [-1, 0], [1, 0], [-1, 0], [0, 1e7]]
    problem = so.Problem(X, [1, -1, 1, -1, 1], C=1e-5, intercept="none")  # w = (4C, 1e-7)
    assert so.check(problem, w=[4e-5, 1e-7])
    assert so.check(problem, w=[-4e-5, 1e-7]).error == pytest.approx(2)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_one_far_row_does_not_set_the_scale_of_a_regression(kernel):
    x = np.append(np.linspace(0, 1, 30), 1e3)
    ref = so.solve(
        so.Problem(x[:, None], 2 * x, C=1e4, task="epsilon-svr", epsilon=0, kernel=kernel, gamma=1)
    )
    verdict = so.check(ref, decision_function=lambda Z: ref.decision_function(Z) + 0.5, diagnose=False)
    assert (verdict.status, verdict.error) == ("fail", pytest.approx(0.5))  # the others span 2


def test_a_far_row_does_not_move_the_b_that_an_answer_is_held_to():
    problem = so.Problem([[1], [-1], [1e4]], [1, -1, 1], C=0.25)  # w = 1/2, b in [−1/2, 1/2]
    assert so.check(problem, w=[0.502], b=0).error == pytest.approx(0.004)


@pytest.mark.parametrize(
    ("w", "b", "status"),
    [([0, 0], 0, "pass"), ([1e-4, 0], 0, "pass"), ([0.1, 0], 0, "fail"), ([0, 0], 0.1, "fail")],
)
def test_one_class_with_a_zero_optimum_is_measured_by_one_row(w, b, status):
    ring = so.Problem(np.tile([[1, 0], [-1, 0], [0, 1], [0, -1]], (100, 1)), task="one-class")
    assert so.check(ring, w=w, b=b).status == status


@pytest.mark.parametrize(("precision", "status"), [(np.float64, "pass"), (np.float32, "undecided")])
def test_one_class_whose_optimum_is_zero_but_for_rounding(precision, status):
    X = np.random.default_rng(0).normal(size=(20, 50))
    problem = so.Problem((X - X.mean(axis=0)).astype(precision), task="one-class")
    assert so.check(problem, w=np.full(50, 1e-6), b=0, alpha=np.full(20, 0.5)).status == status


@given(st.lists(st.tuples(st.floats(-1, 1), st.integers(0, 18)), min_size=2, max_size=12))
def test_the_best_constant_balances_the_worst_pair_whatever_the_units(queries):
    errors, powers = np.transpose(queries)
    units = 10.0**powers
    gaps = errors * units
    least = ((gaps[:, None] - gaps) / (units[:, None] + units)).max()
    assert (np.abs(gaps - best_constant(gaps, units)) / units).max() == pytest.approx(least, abs=1e-12)


def test_outer_bounds_on_b_are_not_the_optimal_set():
    X, y, weights = [[-0.1], [1], [-0.9], [0.8], [-0.1]], [1, -1, -1, 1, -1], [1, 1, 1, 1e-30, 1e-30]
    ref = so.solve(so.Problem(X, y, C=10, kernel="rbf", gamma=1, sample_weight=weights))
    assert so.check(ref, decision_function=ref.decision_function)
    assert so.check(ref, decision_function=lambda Z: ref.decision_function(Z) - 1.9).status == "fail"


def test_rounding_in_b_is_not_blamed_where_f_hardly_varies():
    x = np.array([1.6, 0, -0.8, -1.1])
    ref = so.solve(so.Problem(x[:, None], x, C=1e-12, task="nu-svr", nu=1))
    b = np.nextafter(ref.b_interval[0], -1)
    assert so.check(ref, alpha=ref.dual_coef, b=b, level="precise").status == "undecided"


def test_an_allowance_is_not_taken_off_the_error():
    random = np.random.default_rng(3)
    X = random.normal(size=(40, 2))
    y = np.sign(X[:, 0] + random.normal(size=40))
    ref = so.solve(so.Problem(X + 1000, y, kernel="poly", degree=2, gamma=1, coef0=1))
    verdict = so.check(ref, decision_function=lambda Z: ref.decision_function(Z) + 0.09, diagnose=False)
    assert (verdict.status, verdict.error, verdict.least_error) == ("undecided", pytest.approx(0.09), 0)


def test_the_ridge_passes_nothing():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 5)).astype(np.float32)
    y = np.sign(X[:, 0] + 1.5 * random.normal(size=300))
    ref = so.solve(so.Problem((X @ X.T).astype(float), y, C=30, kernel="precomputed"))
    assert not so.check(ref, decision_function=lambda Z: ref.decision_function(Z) + 0.035, diagnose=False)


def test_the_scale_is_one_where_w_is_zero():
    xor = so.Problem([[1, 1], [-1, -1], [1, -1], [-1, 1]], [1, 1, -1, -1])
    assert so.check(xor, w=[1e-4, 0], b=0).error == pytest.approx(1e-4)


@pytest.mark.parametrize(("b", "error"), [(-0.5, 0), (0.2, 0), (0.5, 0), (0.6, 0.2)])  # s = 1/2
def test_any_b_in_the_interval_is_right(b, error):
    assert so.check(PAIR, w=[0.5], b=b).error == pytest.approx(error)


def test_the_interval_allows_for_rounded_weights():
    # 3 × fl(1/3) < 1, so the exact optimum has b at the top of what would be the interval [−0.9, 0.9].
    problem = so.Problem([[1], [-1], [-1], [-1]], [1, -1, -1, -1], C=0.05, sample_weight=[1, *[1 / 3] * 3])
    low, high = so.solve(problem).b_interval
    assert low == high == pytest.approx(0.9)
    assert so.check(problem, w=[0.1], b=0, level="precise")
    assert not so.check(replace(problem, sample_weight=[1, *[0.333] * 3]), w=[0.0999], b=0)


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("junk", [[0, 0, 1], [1, -1, 0]])
def test_junk_outside_the_span_fails(store, junk):
    problem = so.Problem(store([[1.0, 1, 0], [-1, -1, 0]]), [1, -1], C=10)
    w = np.array([0.5, 0.5, 0])
    assert so.check(problem, w=w, b=0, level="precise")
    verdict = so.check(problem, w=w + junk, b=0)
    assert not verdict.passed
    assert verdict.worst.row is None


def test_a_doubled_gamma_fails_although_it_agrees_on_every_row():
    def scores(gamma):
        alpha = 1 / (1 - math.exp(-4 * gamma))  # f(±1) = ±1
        return lambda X: alpha * (np.exp(-gamma * (X[:, 0] - 1) ** 2) - np.exp(-gamma * (X[:, 0] + 1) ** 2))

    problem = replace(PAIR, C=10, kernel="rbf", gamma=2.0)
    assert scores(4.0)(problem.X) == pytest.approx([1, -1])
    assert so.check(problem, decision_function=scores(2.0), level="precise")
    assert not so.check(problem, decision_function=scores(4.0), level="loose")


def test_probes_are_seeded_and_keep_to_the_data():
    points = probes(FIVE, seed=1)
    assert np.array_equal(points, probes(FIVE, seed=1))
    assert not np.array_equal(points, probes(FIVE, seed=2))
    assert len(points) == ON_SEGMENTS
    assert (points @ [1, 2] >= 5 - 1e-12).all()  # the side of the hull through (1, 2) and (3, 1)


def test_probes_leave_the_span_by_the_radius_of_the_data():
    line = so.Problem([[0, 0], [6, 8]], [1, -1])
    moved = probes(line, seed=0)[ON_SEGMENTS:]
    assert np.abs(moved @ [0.8, -0.6]) == pytest.approx([5] * OFF_SPAN)


def test_a_small_feature_is_not_taken_for_an_absent_one():
    assert len(probes(replace(FIVE, X=FIVE.X * [1e-8, 1e8]), seed=0)) == ON_SEGMENTS


def test_rounding_at_a_large_offset_is_neither_blamed_nor_passed():
    problem = so.Problem([[1e9], [1e9 + 3]], [-1, 1], C=10)
    w, b = Fraction(2, 3), -1 - Fraction(2 * 10**9, 3)
    assert abs(Fraction(float(w)) * 10**9 + Fraction(float(b)) + 1) > 1e-9
    assert so.check(problem, w=[float(w)], b=float(b), level="strict")
    assert so.check(problem, w=[float(w)], b=float(b), level="precise").status == "undecided"
    assert not so.check(problem, w=[float(w)], b=float(b) + 1e-4, level="strict")


def test_our_own_rounding_does_not_keep_an_exact_answer_from_passing():
    problem = so.Problem([[1e9], [1e9 + 1]], [-1, 1], C=10)
    assert so.check(problem, w=[2], b=-2e9 - 1, level="precise")
    assert so.check(problem, alpha=[2, 2], b=-2e9 - 1, level="precise")


def test_an_allowance_that_would_excuse_anything_passes_nothing():
    problem = so.Problem([[2.0**52], [2.0**52 + 2]], [-1, 1], C=10)
    assert so.check(problem, w=[0], b=0).status == "undecided"


@pytest.mark.parametrize(
    ("b", "level", "status"),
    [
        (-0.5 + 0.9e-5, "strict", "pass"),
        (-0.5 + 1.5e-5, "strict", "undecided"),
        (-0.5 + 1e-4, "strict", "fail"),
        (-0.5 + 1e-6, "precise", "undecided"),
    ],
)
def test_printed_digits_are_not_the_solvers_fault(b, level, status):
    printed = Model(w=[-0.5, 1], b=b, rounding=lambda X: np.full(len(X), 8e-6))
    assert so.check(FIVE, printed, level=level).status == status


@pytest.mark.parametrize(("off", "status"), [(0.001, "pass"), (0.009, "undecided"), (0.02, "fail")])
def test_a_verdict_accounts_for_the_radius_of_the_reference(off, status):
    exact = expected_of(as_stated(FIVE), seed=0)
    expected = replace(exact, radius=exact.radius + 0.005)
    assert score_error(expected, expected.values + off).status(0.01) == status


def test_an_answer_that_overflows_fails_with_finite_numbers():
    verdict = so.check(FIVE, w=[1e308, -1e308], b=1e308, alpha=[1e308] * 5)
    assert verdict.status == "fail"
    assert all(math.isfinite(value) for value in [verdict.error, *vars(verdict.measures).values()] if value)
