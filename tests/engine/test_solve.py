import math
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from svm_oracle import InputError, Problem, Undecided, solve

FIVE_X, FIVE_Y = [[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1]
SQUARE = [[1, 1], [1, -1], [-1, 1], [-1, -1]]


@pytest.mark.parametrize(
    ("X", "y", "C", "w", "b_interval", "objective"),
    [
        (FIVE_X, FIVE_Y, 1, (F(-1, 2), 1), (F(-1, 2), F(-1, 2)), F(23, 8)),
        (FIVE_X, FIVE_Y, 10, (-1, 1), (1, 1), 21),
        ([[1], [-1]], [1, -1], 0.25, (F(1, 2),), (F(-1, 2), F(1, 2)), F(3, 8)),
        ([[-1], [0], [1]], [1, -1, 1], 1, (0,), (1, 1), 2),
        (SQUARE, [1, -1, -1, 1], 1, (0, 0), (-1, 1), 4),
        (SQUARE, [1, 1, -1, -1], 1, (1, 0), (0, 0), F(1, 2)),
        ([[10000], [10001]], [-1, 1], 10, (2,), (-20001, -20001), 2),
        ([[0], [2.0**-40]], [-1, 1], math.inf, (2**41,), (-1, -1), 2**81),
    ],
)
def test_known_answers(X, y, C, w, b_interval, objective):
    exact = solve(Problem(X, y, C)).exact
    assert (exact.w, exact.b_interval, exact.objective) == (w, b_interval, objective)
    assert exact.b == sum(b_interval) / 2


def test_every_part_of_the_five_point_answer():
    ref = solve(Problem([*FIVE_X, [1, 1], [0, 5]], [*FIVE_Y, 1, -1], sample_weight=[1] * 5 + [0, 0]))
    assert ref.exact.alpha == (0, 1, 1, F(3, 4), F(3, 4), 0, 0)
    assert ref.exact.slacks == (0, F(1, 2), F(7, 4), 0, 0, 1, F(11, 2))
    assert ref.slacks.tolist() == [0, 0.5, 1.75, 0, 0, 1, 5.5]
    assert ref.dual_coef.tolist() == [0, 1, -1, -0.75, 0.75, 0, 0]
    assert ref.point_status[:5] == ("on-margin", "inside", "misclassified", "on-margin", "on-margin")
    assert ref.point_status[5:] == ("on-boundary", "misclassified")
    assert ref.exact.margin_squared == F(4, 5)
    assert ref.margin_width == pytest.approx(2 * math.sqrt(0.8), rel=1e-15)


def test_data_that_is_not_separable_has_an_overlap_and_no_solution():
    ref = solve(Problem(FIVE_X, FIVE_Y, math.inf))
    assert (ref.status, ref.overlap) == ("infeasible", {1: F(1, 2), 2: 1, 4: F(1, 2)})
    with pytest.raises(InputError, match="not separable"):
        _ = ref.w


def test_scores_do_not_come_from_the_rounded_w():
    X = np.array([[0.0], [3.0], [1.0]]) + 1e9
    value, radius = solve(Problem(X[:2], [-1, 1], 10)).scores(X)
    assert abs(F(value[2]) - F(-1, 3)) <= radius[2] < 1e-15


def test_the_interval_of_b_widens_for_weights_that_only_rounding_sets_apart():
    ref = solve(Problem([[1], [1], [-1]], [1, 1, -1], 0.25, sample_weight=[0.1, 0.2, 0.3]))
    assert ref.b_shifts() == (0, 0)  # 0.1 + 0.2 > 0.3 in binary, which pins b to the top of its interval
    assert ref.b_shifts(1e-9) == pytest.approx((-2 * (1 - 0.15), 0), abs=1e-12)


@pytest.mark.parametrize(
    "store",
    [list, pd.DataFrame, np.asfortranarray, np.float32, np.int8, sparse.coo_matrix, sparse.lil_array],
)
def test_every_storage_form_gives_the_same_answer(store):
    doubled = (2 * np.array(FIVE_X)).astype(int)
    assert solve(Problem(store(doubled), FIVE_Y, 0.25)).exact.w == (F(-1, 4), F(1, 2))


def test_a_wide_sparse_matrix_is_not_filled_in():
    X = sparse.csr_array((np.ones(3000), (np.arange(3000), np.arange(3000) % 2 * 7)), shape=(3000, 2 * 10**6))
    ref = solve(Problem(X, np.arange(3000) % 2))  # filled in, it would take 48 GB
    assert (ref.objective, ref.w[0], ref.w[7], np.count_nonzero(ref.w)) == (1, -1, 1, 2)
    assert ref.decision_function(X[:2]).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"X": [[0], [math.nan]]}, r"X\[1, 0\] is nan"),
        ({"X": [[0], [math.inf]]}, "must be finite"),
        ({"y": [1, 1]}, "one class only"),
        ({"y": [1, 0, 1]}, "one label for each row"),
        ({"C": 0}, "C must be a positive number"),
        ({"C": -1}, "C must be a positive number"),
        ({"kernel": "sigmoid"}, "not convex"),
        ({"kernel": "poly", "coef0": -1}, "not convex"),
        ({"kernel": "precomputed", "X": [[1, 0], [0.5, 1]]}, "not symmetric"),
        ({"sample_weight": [1, 0]}, "has weight 0"),
        ({"task": "nu-svc", "nu": 0.9, "sample_weight": [1, 3]}, "infeasible"),
        ({"task": "one-class", "nu": 1}, "no upper limit"),
        ({"task": "epsilon-svr", "C": math.inf}, "finite C"),
        ({"task": "nu-svr", "intercept": "none"}, "free intercept"),
    ],
)
def test_bad_input_is_named(keywords, message):
    with pytest.raises(InputError, match=message):
        solve(Problem(**{"X": [[0], [1]], "y": [0, 1]} | keywords))


def test_rbf_has_no_exact_proof():
    with pytest.raises(InputError, match="irrational"):
        solve(Problem(FIVE_X, FIVE_Y, kernel="rbf"), proof="exact")


def test_a_solve_reports_progress_and_stops_at_its_time_limit():
    stages = []
    solve(Problem(FIVE_X, FIVE_Y), progress=stages.append)
    assert any("exact step" in stage for stage in stages)
    with pytest.raises(Undecided, match="within 1e-09 s"):
        solve(Problem(FIVE_X, FIVE_Y), time_limit=1e-9)


def test_a_nu_svc_with_no_margin_has_no_decision_function():
    for kernel in ("linear", "rbf"):
        ref = solve(
            Problem([[5], [1], [1], [3], [-2], [1]], [-1, 1] * 3, task="nu-svc", nu=0.25, kernel=kernel)
        )
        assert ref.objective == pytest.approx(0, abs=1e-20)
        with pytest.raises(InputError, match="rho is 0"):
            ref.decision_function([[0]])


def test_a_problem_too_large_for_memory_is_refused_with_the_estimate():
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GiB"):
        Problem(np.broadcast_to(0.0, (10**7, 10**5)), [0, 1])
    with pytest.raises(InputError, match=r"needs about [\d,.]+ GiB"):
        solve(Problem(np.arange(4e6)[:, None], np.arange(4 * 10**6) % 2, kernel="rbf"))


def test_rounding_in_huge_kernel_values_does_not_widen_the_interval_of_b():
    X, y = np.random.default_rng(0).normal(size=(12, 1)) * 1e8, [1, 1, -1] * 4
    ref = solve(Problem(X, y, kernel="poly", gamma=1, sample_weight=np.linspace(1, 2, 12)))
    assert ref.b_shifts(1e-9) == pytest.approx(ref.b_shifts(), abs=1e-9)


def test_an_optimum_of_zero_has_an_enclosure():
    low, high = solve(Problem(np.zeros((2, 3)), task="one-class"), proof="enclosure").enclosure.objective
    assert -1e-100 < low <= 0 <= high < 1e-100


def test_slacks_are_right_where_floats_cannot_evaluate_the_kernel():
    # The rows are so far apart that K = I. Then α = (1, 1/2, 1/2) with the first at its bound, and b = −1/2.
    ref = solve(Problem([[0.1], [3e9], [-7e9]], [1, -1, -1], kernel="rbf", gamma=2))
    assert ref.slacks == pytest.approx([0.5, 0, 0], abs=1e-14)
    assert ref.point_status == ("inside", "on-margin", "on-margin")


def test_the_interval_of_a_nu_svc_intercept_is_in_the_units_of_f():
    # w = 2, so b − ρ is in [−10, −2] and b + ρ in [2, 4].
    ref = solve(Problem([[1], [5], [-1], [-2]], [1, 1, -1, -1], task="nu-svc"))
    assert ref.exact.b_interval == (F(-2, 3), F(1, 3))


def test_a_nu_svc_enclosure_resolves_a_tiny_margin():
    problem = Problem([[0], [1e-9], [1.3], [-1.7]], [-1, 1, 1, -1], task="nu-svc", nu=0.3)
    assert solve(problem, proof="enclosure", digits=3).w == pytest.approx([2e9], rel=1e-3)


def test_regression_coefficients_survive_multipliers_that_nearly_cancel():
    X, y = [[0], [1], [2]], [0, 0.3, 0.2]
    ref = solve(Problem(X, y, 1e17, task="nu-svr", kernel="rbf", gamma=1))
    assert np.exp(-np.square(np.subtract.outer(range(3), range(3)))) @ ref.dual_coef + ref.b == pytest.approx(
        y
    )


def test_floats_at_the_edges():
    low, high = solve(Problem([[1], [4]], [-1, 1], 10), proof="enclosure", digits=20).b_interval
    assert low < F(-5, 3) < high
    assert solve(Problem([[-1e-160], [1e-160]], [-1, 1], 1e-10)).margin == pytest.approx(5e169)
