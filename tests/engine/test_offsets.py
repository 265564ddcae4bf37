"""An enclosure's bounds on b, ρ and f, held against the exact optimum of the same problem."""

from fractions import Fraction

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.proof.checker import verify

MODELS = {
    "hinge": {"C": 10},
    "small C": {"C": 0.01},
    "squared": {"C": 10, "loss": "squared_hinge"},
    "hard": {"C": np.inf},
    "penalized": {"intercept": "penalized"},
    "nu-svc": {"task": "nu-svc", "nu": 0.5},
    "one-class": {"task": "one-class", "nu": 0.5},
    "epsilon-svr": {"task": "epsilon-svr", "epsilon": 0.5},
    "squared svr": {"task": "epsilon-svr", "epsilon": 0.5, "loss": "squared_hinge"},
    "nu-svr": {"task": "nu-svr", "nu": 0.5},
}


def solved_both_ways(model, seed):
    """Rounded rows make ties, and in every other problem weights of 1e-30 break them."""
    random = np.random.default_rng(seed)
    y = np.tile([1, -1], 6)
    X = (random.normal(size=(12, 2)) + (4 if model == "hard" else 1) * y[:, None]).round(seed % 3)
    weights = np.where((np.arange(12) >= 8) & bool(seed % 2), 1e-30, 1)
    labels = None if model == "one-class" else X[:, 0] + y if "svr" in model else y
    problem = so.Problem(X, labels, sample_weight=weights, **MODELS[model])
    return so.solve(problem, proof="exact"), so.solve(problem, proof="enclosure", digits=6)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("model", MODELS)
def test_both_ends_of_each_offset_are_enclosed_tightly(model, seed):
    exact, enclosed = solved_both_ways(model, seed)
    verify(enclosed.certificate())
    proved = enclosed.enclosure
    tight = 4 * proved.score_radius + 1e-12
    ranges = enclosed.shift_ranges(), enclosed.shift_ranges(inner=True)
    for ends, center, (low, high), (a, c) in zip(
        exact.exact.offset_bounds, proved.solution.centers, *ranges, strict=True
    ):
        lower, upper = ((end - center) / proved.scale for end in ends)
        assert low <= lower <= a <= low + tight
        assert high - tight <= c <= upper <= high
        assert low <= 0 <= high


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("model", MODELS)
def test_the_scores_hold_the_optimal_f_with_the_nearest_offsets(model, seed):
    exact, enclosed = solved_both_ways(model, seed)
    pairs = zip(enclosed.enclosure.solution.centers, exact.exact.offset_bounds, strict=True)
    offsets = [min(max(center, low), high) for center, (low, high) in pairs]
    rho = (offsets[1] - offsets[0]) / 2 if model == "nu-svc" else 1
    queries = np.array([[0, 0], [1, -1], [300, 300]])
    for row, value, radius in zip(queries.tolist(), *enclosed.scores(queries), strict=True):
        g = sum(x * w * exact.exact.scale for x, w in zip(row, exact.exact.w, strict=True))
        assert abs((g + sum(offsets) / len(offsets)) / rho - Fraction(value)) <= radius


def test_a_weight_of_1e_minus_30_does_not_loosen_b():
    X, y = [[-0.1], [1], [-0.9], [0.8], [-0.1]], [1, -1, -1, 1, -1]
    light, without = (
        so.solve(so.Problem(X, y, C=10, kernel="rbf", gamma=1, sample_weight=[1, 1, 1, weight, weight]))
        for weight in (1e-30, 0)
    )
    assert light.b_interval == pytest.approx((without.b, without.b), abs=1e-12)


@pytest.mark.parametrize("proof", ["exact", "enclosure"])
@pytest.mark.parametrize("inner", [False, True])
def test_slack_in_the_weights_restores_a_tie(proof, inner):
    """Every row is at its bound, so w = 0.15. 0.1 + 0.2 > 0.3 in binary, which pins b to 1 − w."""
    problem = so.Problem([[1], [1], [-1]], [1, 1, -1], C=0.25, sample_weight=[0.1, 0.2, 0.3])
    ref = so.solve(problem, proof=proof)
    assert ref.b + np.array(ref.b_shifts(inner=inner)) == pytest.approx([0.85, 0.85], abs=1e-9)
    assert ref.b + np.array(ref.b_shifts(1e-9, inner=inner)) == pytest.approx([-0.85, 0.85], abs=1e-9)
