"""The proofs that verdicts rest on, held to far finer ones."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest

from svm_oracle import Problem, Undecided, check, solve
from svm_oracle.engine.audit import audited
from svm_oracle.engine.guess.guess import by_clarabel, guess
from svm_oracle.engine.guess.program import program_of
from svm_oracle.engine.numbers.definite import is_definite
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.correct import corrected
from svm_oracle.engine.proofs.enclose import enclosed
from svm_oracle.engine.proofs.point import Point
from svm_oracle.engine.proofs.singular import anchored, at_zero, within_ridge
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.engine.solve import prove_digits
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.polynomial import PolynomialSpace
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.problem.clock import OutOfTime, watching
from svm_oracle.problem.dual import dual_of
from svm_oracle.proof.checker import verify

MODELS = {
    "c-svc": {"C": 100},
    "no intercept": {"C": 100, "intercept": "none"},
    "penalized": {"C": 100, "intercept": "penalized", "intercept_scaling": 3},
    "nu-svc": {"task": "nu-svc", "nu": 0.7},
    "one-class": {"task": "one-class", "nu": 0.3},
    "epsilon-svr": {"task": "epsilon-svr", "C": 10},
    "no tube": {"task": "epsilon-svr", "C": 10, "epsilon": 0},
    "nu-svr": {"task": "nu-svr", "C": 10, "nu": 0.3},
}


def noisy(rows, features=4, **keywords):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features)) + 0.5
    y = X[:, 0] - 0.5 + random.normal(size=rows)
    return Problem(X, y if "svr" in keywords.get("task", "") else np.sign(y), **{"gamma": 0.5} | keywords)


def distance(first, second):
    """Between the w of two points, from exact kernel values."""
    dual, everyone = first.dual, np.arange(len(first.dual.rows))
    change = (first.exact_alpha(everyone) - second.exact_alpha(everyone)).signed(dual.signs)
    squared, _ = first.frame.space.function(dual.rows, change, Fraction(1)).norm_squared()
    return math.sqrt(squared + dual.constant * change.sum() ** 2)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("repeats", [1, 2])
def test_the_radius_without_the_root_holds_the_optimum_however_rough_the_point(model, kernel, repeats):
    problem = noisy(16, 3, kernel=kernel, **MODELS[model]).of_rows(np.tile(np.arange(16), repeats))
    optimum, random = solve(problem, proof="enclosure", digits=18).found, np.random.default_rng(1)
    gains = []
    for size in 10.0 ** np.arange(-13, 0, 2):
        frame, values = optimum.point.frame, optimum.point.values
        room = np.minimum(optimum.point.alpha, optimum.point.room)[frame.basis]
        point = balanced(Point(frame, values + Rationals.of(size * room * random.uniform(-1, 1, len(room)))))
        plain = enclosed(point, optimum.shifts, False)
        better = corrected(plain)
        assert distance(point, optimum.point) <= better.radius + optimum.radius
        assert better.objective[0] <= optimum.objective[1]
        assert optimum.objective[0] <= better.objective[1]
        gains.append(plain.radius / better.radius)
    assert min(gains) >= 1
    assert gains[0] > 100


def test_a_row_on_both_margins_of_a_tube_of_no_width_is_pinned_once():
    """With K near the identity and a large C, ν-SVR meets every target, and ε is 0."""
    problem = noisy(200, task="nu-svr", kernel="rbf", gamma=50, C=1000, nu=0.25)
    scores = prove_digits(problem, 6).scores()
    assert scores.radius.max() < 1e-6
    assert (np.abs(scores.value - problem.y) <= scores.radius).all()


@pytest.mark.parametrize("model", MODELS)
def test_floats_alone_prove_a_verdicts_digits_and_refining_adds_more(model):
    problem = noisy(160, kernel="rbf", **MODELS[model])
    queries = (problem.X[:20] + problem.X[20:40]) / 2
    with patch.object(RbfSpace, "exact_values", side_effect=AssertionError):
        cheap = prove_digits(problem, 6)
        scores = cheap.scores(queries, 1e-6)
    with patch("svm_oracle.engine.proofs.cheap.guess", side_effect=AssertionError):
        finer = cheap.refined(14).scores(queries)
    assert finer.radius.max() < 1e-11 < scores.radius.max() < 1e-5
    assert (np.abs(scores.value - finer.value) <= scores.radius + finer.radius).all()


def test_an_outlier_is_bounded_beside_its_own_score_and_needs_no_slow_arithmetic():
    problem = noisy(200, task="one-class", kernel="poly", degree=2, nu=0.3)
    problem = replace(problem, X=np.vstack([problem.X[:-1], np.full(4, 1e4)]))
    with patch.object(PolynomialSpace, "exact_values", side_effect=AssertionError):
        cheap = prove_digits(problem, 4)
    scores, optimal = cheap.scores(None, 1e-4), solve(problem).scores().value
    assert (np.abs(scores.value - optimal) <= scores.radius).all()
    assert (scores.radius < 1e-4 * np.maximum(np.abs(optimal), cheap.unit)).all()


def test_the_certificate_of_a_cheap_proof_states_the_radius_that_the_checker_can_verify():
    cheap = prove_digits(noisy(160, kernel="rbf", C=100), 7)
    claim = verify(cheap.certificate())
    assert claim.status == "optimal"
    assert claim.radius > 100 * cheap.enclosure.radius


@pytest.mark.parametrize("model", ["c-svc", "nu-svr", "penalized"])
def test_a_gram_matrix_of_low_rank_gives_the_scores_of_its_features(model):
    problem = noisy(300, **MODELS[model])
    gram, new = problem.X @ problem.X.T, problem.X[:20] * 1.5
    cheap, optimal = prove_digits(replace(problem, X=gram, kernel="precomputed"), 4), solve(problem)
    scores = cheap.scores(np.vstack([gram, new @ problem.X.T]), 1e-6)
    errors = np.abs(scores.value - optimal.decision_function(np.vstack([problem.X, new])))
    assert (errors <= scores.radius + cheap.ridge * cheap.alpha.sum()).all()
    assert scores.radius.max() < 1e-3


def test_the_ridge_of_a_matrix_of_low_rank_is_enough_for_the_checker():
    X = noisy(60).X
    ref = solve(Problem(X @ X.T, np.sign(X[:, 0]), kernel="precomputed"))
    assert 0 < ref.ridge < 60**2 * 2.0**-53 * np.median((X * X).sum(axis=1))  # below what Cholesky needs
    assert verify(ref.certificate()).status == "optimal"


def test_one_long_row_does_not_make_the_ridge_of_a_low_rank_as_large_as_cholesky_needs():
    X = noisy(60).X * np.append(1e4, np.ones(59))[:, None]
    ref = solve(Problem(X @ X.T, np.sign(X[:, 0]), kernel="precomputed"))
    assert 0 < ref.ridge < 60**2 * 2.0**-53 * (X[0] @ X[0]) / 10
    assert verify(ref.certificate()).status == "optimal"


def rare_class(rows, **keywords):
    """A few positive rows in the midst of the others, so that w is 0."""
    X = np.random.default_rng(0).normal(size=(rows, 2))
    X[:3] /= 5
    return Problem(X, np.where(np.arange(rows) < 3, 1, -1), **keywords)


SINGULAR = {name: noisy(32, 2, **keywords) for name, keywords in MODELS.items()} | {
    "rare class": rare_class(32, C=100),
    "around the origin": rare_class(32, task="one-class"),
    "no margin": rare_class(32, task="nu-svc", nu=0.1),
    "tube around all": rare_class(32, task="epsilon-svr", C=100, epsilon=0.3),
}


@pytest.mark.parametrize("name", SINGULAR)
def test_each_bound_for_a_singular_kernel_holds_the_exact_optimum_however_rough_the_point(name):
    X = SINGULAR[name].X
    problem = replace(SINGULAR[name], X=X @ X.T, kernel="precomputed")
    exact, random = solve(problem, proof="exact"), np.random.default_rng(1)
    optimum, dual, space = exact.found.point, exact.found.point.dual, exact.space
    alpha, queries = guess(dual, space, any_optimum=True), problem.X[:8] * 1.5 - problem.X[8:16] / 2
    gains = Counter()
    for size in (0, 1e-13, 1e-9, 1e-5, 1e-1):
        rough = alpha + size * np.minimum(alpha, dual.upper - alpha) * random.uniform(-1, 1, len(alpha))
        point = balanced(starting_point(dual, space, rough, with_basis=False))
        plain = enclosed(point, exact.found.shifts, False)
        for tighten in (at_zero, within_ridge, anchored):
            better = tighten(plain)
            assert exact.exact.objective <= better.objective[1]
            assert distance(point, optimum) <= better.radius
            for at, rows in ((None, np.arange(32)), (queries, np.arange(8))):
                apart = point.function.exact(rows, at) - optimum.function.exact(rows, at)
                assert (np.abs(apart.floats()) <= better.drift(at)).all()
            gains[tighten] = max(gains[tighten], plain.drift(None).max() / better.drift(None).max())
    if name not in MODELS:
        assert gains[at_zero] > 1
        assert gains[within_ridge] > 1
        assert gains[anchored] > 1000


@pytest.mark.parametrize(("b", "status"), [(-1.005, "pass"), (-1.02, "fail")])
def test_a_rare_class_at_a_large_c_is_graded_on_its_gram_matrix_without_exact_steps(b, status):
    """w is 0, so every negative row is on the margin, and f = −1."""
    rare = rare_class(400, C=1e4)
    problem = replace(rare, X=rare.X @ rare.X.T, kernel="precomputed")
    with patch("svm_oracle.engine.proofs.cheap.repair", side_effect=AssertionError):
        verdict = check(problem, decision_function=lambda K: np.full(len(K), b), diagnose=False)
    assert verdict.status == status


def test_a_w_that_is_all_rounding_ends_the_search_for_a_margin():
    """Twenty rows occur under both labels. They can hold all of α, so w and ρ are 0."""
    base = noisy(160, kernel="rbf", task="nu-svc", nu=0.1)
    twins = replace(base, X=np.vstack([base.X, base.X[:20]]), y=np.append(base.y, -base.y[:20]))
    with patch.object(RbfSpace, "exact_values", side_effect=AssertionError):
        assert not prove_digits(twins, 4).has_scores


def test_many_exact_scores_of_a_gram_matrix_are_those_of_its_exact_values():
    X, rows = noisy(90).X, np.arange(90)
    space = space_of(Problem(X @ X.T, np.sign(X[:, 0]), kernel="precomputed"))
    beta, values = Rationals.of(X[:, 1]) * Fraction(1, 3), space.exact_values(rows, rows, None)
    assert space.ridge
    expected = tuple(values[row] @ beta for row in rows)
    assert space.exact_apply(rows, rows, beta, None).fractions() == expected


def test_clarabel_stops_when_the_time_is_up():
    problem = noisy(40)
    program = program_of(dual_of(problem), problem.X).part(np.arange(40))
    readings = iter(range(1000))  # each iteration reads the clock, which moves only then
    with (
        patch("svm_oracle.problem.clock.monotonic", side_effect=lambda: next(readings) / 100),
        watching(0.075, None),
        pytest.raises(OutOfTime),
    ):
        by_clarabel(program)


def test_a_margin_that_only_the_ridge_makes_is_none():
    problem = noisy(200, task="nu-svc", nu=0.1)
    assert solve(problem).exact.rho == 0
    assert not prove_digits(replace(problem, X=problem.X @ problem.X.T, kernel="precomputed"), 4).has_scores


@pytest.mark.parametrize(("apart", "status"), [(0, "pass"), (4e-7, "undecided")])
def test_only_a_w_that_the_ridge_explains_is_taken_for_0(apart, status):
    """Every α is C, so w = nC × apart, along the first feature. With it, f = 0 has no digit right."""
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.tile([1.0, -1.0], 100)
    for side in (1, -1):
        X[y == side] += [side * apart, 0, 0] - X[y == side].mean(axis=0)
    problem = Problem(X @ X.T, y, kernel="precomputed", C=1e-6)
    assert check(problem, decision_function=lambda K: np.zeros(len(K)), diagnose=False).status == status


def test_one_class_around_the_origin_has_a_w_of_0_in_spite_of_the_ridge():
    X = np.random.default_rng(0).normal(size=(200, 3))
    problem = Problem(X @ X.T, None, task="one-class", kernel="precomputed", nu=0.3)
    assert check(problem, decision_function=lambda K: np.zeros(len(K)), diagnose=False).status == "pass"


def test_the_audit_allows_a_corrected_point_the_gap_at_its_own_w():
    ref = solve(noisy(16, 3, kernel="rbf", C=100))
    frame, values = ref.found.point.frame, ref.found.point.values
    point = balanced(Point(frame, values + Rationals.of(1e-7 * (-1.0) ** np.arange(len(frame.basis)))))
    better = corrected(enclosed(point, ref.found.shifts, False))
    assert better.gap < better.uncorrected.gap / 1000
    assert audited(replace(ref, found=better)).objective == pytest.approx(ref.objective)


def test_refining_drops_a_ridge_that_an_exact_rank_shows_to_be_needless():
    X = np.random.default_rng(0).integers(-9, 10, size=(160, 4)).astype(float)
    cheap = prove_digits(Problem(X @ X.T, X[:, 0] + X[:, 1] ** 2 > 20, kernel="precomputed"), 4)
    assert cheap.ridge > 0
    assert cheap.refined(10).ridge == 0


@pytest.mark.parametrize("row", [0, 511, 512, 1099])
def test_definiteness_is_decided_across_strips(row):
    """I + J less c at one place of the diagonal is definite just when c < (n + 1)/n."""
    matrix, shift = np.eye(1100) + 1, np.zeros(1100)
    for excess, expected in ((-1e-5, True), (1e-5, False)):
        shift[row] = -1101 / 1100 - excess
        assert is_definite(matrix, shift) is expected


def test_exact_values_that_are_too_many_to_keep_give_the_same_scores():
    problem, rows = noisy(40, kernel="poly"), np.arange(40)
    kept = space_of(problem).function(rows, problem.signs, Fraction(1)).exact(rows)
    with patch.multiple("svm_oracle.engine.spaces.kernel", _MOST_KEPT=10, _EXACT_BLOCK=10):
        streamed = space_of(problem).function(rows, problem.signs, Fraction(1)).exact(rows)
    assert streamed.fractions() == kept.fractions()


def test_a_long_exact_solve_gives_the_same_optimum_from_a_process_of_its_own():
    problem = noisy(12)
    expected = solve(problem).claim()
    with (
        patch("svm_oracle.engine.proofs.equations._LONG_SECONDS", 0),
        patch("svm_oracle.engine.proofs.equations.fmpz_mat", side_effect=AssertionError),
    ):
        assert solve(problem).claim() == expected


def test_an_exact_solve_that_would_outlast_the_time_limit_is_not_begun():
    problem = noisy(120, features=12, kernel="poly", degree=20, gamma=0.05, coef0=1)
    with (
        patch("svm_oracle.problem.clock.monotonic", return_value=0.0),
        patch("svm_oracle.engine.proofs.equations.fmpz_mat", side_effect=AssertionError),
        watching(1, None),
        pytest.raises(OutOfTime),
    ):
        solve(problem, proof="exact")


@pytest.mark.parametrize(
    ("keywords", "named", "unnamed"),
    [({"task": "nu-svc"}, "Raise nu", "C"), ({"task": "one-class"}, "Raise nu", "C"), ({}, "Lower C", "nu")],
)
def test_advice_names_only_what_the_task_has(keywords, named, unnamed):
    with (
        patch("svm_oracle.engine.proofs.prove._says_something", return_value=False),
        pytest.raises(Undecided, match=named) as raised,
    ):
        solve(noisy(12, kernel="rbf", **keywords))
    assert unnamed not in str(raised.value)
