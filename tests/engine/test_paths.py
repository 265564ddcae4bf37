"""Each way to a proof, against the checker or against another way."""

import math
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from svm_oracle import Problem, solve
from svm_oracle.corpus import strategies
from svm_oracle.engine.guess.blocks import BLOCK
from svm_oracle.engine.guess.guess import by_clarabel, guess
from svm_oracle.engine.guess.program import program_of
from svm_oracle.engine.proofs.equations import stationary_point
from svm_oracle.engine.proofs.repair import Ray, repair
from svm_oracle.engine.proofs.split import SplitSolution, prove_split
from svm_oracle.engine.proofs.start import starting_point
from svm_oracle.engine.solve import approximate
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.problem.dual import dual_of
from svm_oracle.proof.checker import verify


def clouds(n, d, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice([-1.0, 1.0], n)
    return rng.normal(size=(n, d)) + y[:, None] / math.sqrt(d), y


@pytest.fixture
def exact_solves():
    with patch("svm_oracle.engine.proofs.repair.stationary_point", wraps=stationary_point) as spy:
        yield spy


def solved_with_peak_bytes(problem, **keywords):
    tracemalloc.start()
    try:
        return solve(problem, **keywords), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@given(strategies.awkward_problems(), st.randoms())
def test_repair_reaches_the_optimum_from_any_start(problem, random):
    dual, ref = dual_of(problem), solve(problem)
    alpha = np.array([random.choice([0, 0.3, 1]) for _ in dual.rows]) * np.minimum(dual.upper, 1e12)
    found = repair(starting_point(dual, space_of(problem), alpha))
    assert isinstance(found, Ray) == (ref.status == "infeasible")
    if ref.exact:
        assert (found.objective[0], [ends.outer for ends in found.ends()]) == (
            ref.exact.objective,
            [ref.exact.b_interval],
        )


@given(strategies.awkward_problems(), st.sampled_from(["hinge", "squared_hinge"]))
def test_an_enclosure_holds_the_exact_optimum(problem, loss):
    problem = replace(problem, loss=loss)
    ref, enclosed = solve(problem), solve(problem, proof="enclosure")
    assert enclosed.status == ref.status
    if ref.exact:
        (low, high), (least, most) = enclosed.enclosure.objective, enclosed.enclosure.b_bounds
        assert low <= ref.exact.objective <= high
        assert least <= ref.exact.b_interval[0] <= ref.exact.b_interval[1] <= most
        for x, value, radius in zip(problem.X, *enclosed.scores(), strict=True):
            g = sum(Fraction(a) * b for a, b in zip(x, ref.exact.w, strict=True))
            assert abs(g + enclosed.enclosure.b - Fraction(value)) <= radius


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"intercept": "none"},
        {"intercept": "penalized"},
        {"task": "nu-svc"},
        {"task": "nu-svr"},
        {"C": math.inf},
    ],
)
def test_a_proved_split_has_the_correctly_rounded_floats_of_its_expansion(keywords):
    ref = solve(Problem(*clouds(60 if "C" in keywords else 400, 45), **keywords))
    assert (ref.proof, type(ref.found)) == ("exact", SplitSolution)
    assert "expanded" not in vars(ref.found)
    assert (ref.objective, ref.b) == (float(ref.exact.objective), float(ref.exact.b))
    assert ref.w.tolist() == list(map(float, ref.exact.w))
    assert (ref.slacks > 0).tolist() == [slack > 0 for slack in ref.exact.slacks]
    verify(ref.certificate())


def test_a_wrong_split_is_not_proved():
    problem = Problem(*clouds(200, 20))
    dual, space = dual_of(problem), space_of(problem)
    alpha = guess(dual, space)
    assert prove_split(starting_point(dual, space, alpha))
    for variable in np.flatnonzero((alpha > 0) & (alpha < 1)):
        wrong = alpha.copy()
        wrong[variable] = round(alpha[variable])
        assert prove_split(starting_point(dual, space, wrong)) is None


@pytest.mark.parametrize(
    ("prepare", "keywords"),
    [
        (np.asarray, {}),
        (np.asarray, {"C": math.inf}),
        (np.asarray, {"loss": "squared_hinge", "class_weight": "balanced"}),
        (np.asarray, {"task": "epsilon-svr"}),
        (np.asarray, {"task": "one-class"}),
        (lambda X: X.round(1) + 1e9, {}),
        (lambda X: sparse.csr_array(np.repeat(X > 1.8, 3, axis=1) * 1.0), {"C": 10}),
    ],
)
def test_many_rows(prepare, keywords):
    X, y = clouds(7000, 6)
    verify(solve(Problem(prepare(X), y, **keywords)).certificate())


@pytest.mark.parametrize("keywords", [{}, {"intercept": "none", "C": 10}, {"task": "one-class", "nu": 0.1}])
def test_kernels_in_blocks_prove_ten_digits_and_more_on_request(keywords):
    problem = Problem(*clouds(700, 3), kernel="rbf", **keywords)
    quick, fine = solve(problem), solve(problem, digits=20)
    assert quick.enclosure.objective_digits >= 10
    assert fine.enclosure.score_radius < 1e-18
    assert quick.enclosure.objective[0] <= fine.enclosure.objective[1]
    assert fine.enclosure.objective[0] <= quick.enclosure.objective[1]
    (value, radius), (truth, own) = quick.scores(), fine.scores()
    assert (np.abs((value - quick.b) - (truth - fine.b)) <= radius + own).all()


def test_many_margin_points_get_an_enclosure_unless_exact_is_asked_for():
    ref = solve(Problem(*clouds(900, 500)))
    assert ref.proof == "enclosure"
    assert ref.enclosure.objective_digits >= 10
    assert solve(ref.problem, proof="exact").objective == pytest.approx(ref.objective, rel=1e-15)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_clarabel_and_the_unproved_guess_are_near_the_optimum(loss):
    problem = Problem(*clouds(40, 3), loss=loss)
    ref, alpha = solve(problem), by_clarabel(program_of(dual_of(problem), problem.X).part(np.arange(40)))
    assert alpha == pytest.approx(ref.alpha, abs=1e-7)
    assert (alpha == 0).tolist() == (ref.alpha == 0).tolist()
    assert approximate(problem).decision_function(problem.X) == pytest.approx(ref.scores().value, abs=1e-7)


@pytest.mark.parametrize("kind", ["one decimal", "shares"])
def test_a_crowd_of_near_ties_takes_few_exact_steps(kind, exact_solves):
    X, y = clouds(6000, 2)
    if kind == "shares":  # they sum to 1 but for rounding, and w = 0 puts a whole class on the margin
        X, y = np.random.default_rng(0).dirichlet([1, 1, 1], 1000), np.arange(1000) % 40 == 0
    ref = solve(Problem(X.round(1) if kind == "one decimal" else X, y))
    assert 0 < exact_solves.call_count < 10
    verify(ref.certificate())


@pytest.mark.parametrize(
    "keywords", [{}, {"C": math.inf}, {"C": math.inf, "intercept": "penalized"}, {"task": "one-class"}]
)
def test_features_that_are_dependent_but_for_rounding_take_one_exact_step(keywords, exact_solves):
    X = np.random.default_rng(0).normal(size=(1500, 6))
    X = np.hstack([X, X[:, :2] @ [[0.3, 0.7], [1.1, -0.2]]])
    ref = solve(Problem(X, np.arange(1500) % 10 == 0, **keywords))
    assert exact_solves.call_count == (ref.status == "optimal")
    verify(ref.certificate())


@pytest.mark.parametrize(
    ("intercept", "offset"), [("free", 50), ("penalized", 50), ("none", 0), ("free", 1e9)]
)
def test_a_squared_loss_on_many_unscaled_rows_forms_no_matrix_of_them_all(intercept, offset):
    X, y = clouds(2000, 5)
    problem = Problem(
        (X + offset) * np.logspace(-2, 4, 5), y, C=100, loss="squared_hinge", intercept=intercept
    )
    ref, peak = solved_with_peak_bytes(problem, proof="enclosure")
    assert peak < 8 * np.count_nonzero(ref.alpha) ** 2 / 2  # half the matrix of the rows with a loss
    assert ref.enclosure.objective_digits >= 10
    verify(ref.certificate())


def test_a_smooth_kernel_takes_few_blocks():
    with patch.object(RbfSpace, "gram", autospec=True, side_effect=RbfSpace.gram) as gram:
        ref = solve(Problem(*clouds(3000, 2), kernel="rbf"))
    blocks = [rows for (_, rows, columns), _ in gram.call_args_list if len(rows) == len(columns) >= BLOCK]
    assert 0 < len(blocks) < 3000 / BLOCK  # fewer than one pass over the rows
    assert ref.enclosure.objective_digits >= 10


@pytest.mark.parametrize("keywords", [{}, {"intercept": "penalized"}, {"task": "epsilon-svr"}])
def test_a_squared_loss_on_text_forms_no_matrix(keywords):
    rng = np.random.default_rng(0)
    X = sparse.random_array((3500, 6000), density=0.001, format="csr", rng=rng)
    problem = Problem(X, rng.choice([-1, 1], 3500), loss="squared_hinge", C=0.1, **keywords)
    ref, peak = solved_with_peak_bytes(problem)
    assert (
        peak < 8 * 3500**2 / 4
    )  # a quarter of the matrix of the rows, which is less than that of the features
    assert ref.enclosure.objective_digits >= 10
    verify(ref.certificate())
