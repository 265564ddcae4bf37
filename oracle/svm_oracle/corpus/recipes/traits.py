"""What a tag claims about a case. No case is stored unless every claim of its tags holds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem

# A fault is exposed if it moves f this far: ten times what the standard level allows.
EXPOSED = 0.1
USUAL = {"nu": 0.5, "epsilon": 0.1}


def _is_far(ref: Reference, scores: Floats, leeway: float = 0.0) -> bool:
    """Whether the training scores are far from f*, whichever b either side takes from its interval."""
    optimal, own = ref.scores().value, np.ptp(ref.b_interval) / 2
    gaps = np.abs(scores - optimal) - own - leeway
    return bool((gaps / np.maximum(1, np.abs(optimal) + own)).max() >= EXPOSED)


def _exposes(rivals: Callable[[Problem], Iterable[dict[str, Any]]]) -> Callable[[Reference], bool]:
    """The claim that each of these changes to the problem has an optimum far from f*."""

    def holds(ref: Reference) -> bool:
        others = (solve(replace(ref.problem, **changes)) for changes in rivals(ref.problem))
        return all(_is_far(ref, other.scores().value, np.ptp(other.b_interval) / 2) for other in others)

    return holds


def _other_gammas(problem: Problem) -> Iterator[dict[str, Any]]:
    gamma = problem.gamma
    for other in (1 / (2 * gamma**2), 1 / gamma**2, 1 / gamma, 2 * gamma, gamma / 2, 1 / problem.d):
        yield {"gamma": other}


def _other_kernels(problem: Problem) -> Iterator[dict[str, Any]]:
    yield {"kernel": "linear"}
    if problem.kernel_type.is_radial:
        yield {"gamma": 1}
        yield {"kernel": "precomputed", "X": np.exp(-problem.gamma * cdist(problem.X, problem.X))}
    if "degree" in problem.kernel_parameters:
        yield from ({"gamma": 1}, {"coef0": 0 if problem.coef0 else 1}, {"degree": 5 - problem.degree})


def _other_weights(problem: Problem) -> Iterator[dict[str, Any]]:
    weights = problem.weights
    for other in (weights / weights.mean(), weights / weights.sum(), weights**2, weights[::-1]):
        yield {"sample_weight": other, "class_weight": None}


def _rescaled_features(problem: Problem) -> Iterator[dict[str, Any]]:
    return ({"X": problem.X / spread} for spread in (problem.X.std(axis=0), np.ptp(problem.X, axis=0)))


def _without(row: int) -> Callable[[Problem], list[dict[str, Any]]]:
    return lambda problem: [{"sample_weight": problem.weights * (np.arange(problem.n) != row % problem.n)}]


def _without_the_tail(problem: Problem) -> list[dict[str, Any]]:
    """The rows past the last power of two are left out, or replaced by the first, as in a stale cache."""
    size = 2 ** (problem.n.bit_length() - 1)
    rows = np.arange(problem.n)
    return [{"sample_weight": problem.weights * (rows < size)}, {"X": problem.X[rows % size]}]


def _without_repeats(problem: Problem) -> list[dict[str, Any]]:
    _, firsts = np.unique(problem.X, axis=0, return_index=True)
    return [{"sample_weight": np.isin(np.arange(problem.n), firsts)}]


def _exposes_intercept_formulas(ref: Reference) -> bool:
    y, g = ref.problem.signs, ref.scores().value - ref.b
    support = ref.alpha > 0
    means = [(y - g)[support].mean(), (y - g).mean(), (y - np.sign(g))[support].mean()]
    return all(_is_far(ref, g + b) for b in [*means, -(g[y > 0].min() + g[y < 0].max()) / 2, 0])


def _margins(ref: Reference) -> Floats:
    return np.asarray(ref.problem.signs * ref.scores().value)


def _is_degenerate(ref: Reference) -> bool:
    """A row is on the margin with α = 0, or there are more such rows than (w, b) has numbers."""
    on_margin = np.isin(ref.point_status, "on-margin")
    return bool((ref.alpha[on_margin] == 0).any() or on_margin.sum() > ref.problem.d + 1)


TRAITS: dict[str, Callable[[Reference], bool]] = {
    # Faults, by their diagnosis codes
    "absolute-threshold": lambda ref: bool(ref.alpha[ref.alpha > 0].min() < 1e-5),
    "c-ignored": _exposes(lambda problem: [{"C": 1}]),
    "c-rescaled": _exposes(lambda problem: [{"C": problem.C * factor} for factor in (0.5, 2, 1 / problem.n)]),
    "features-rescaled": _exposes(_rescaled_features),
    "gamma-convention": _exposes(_other_gammas),
    "intercept-sign": lambda ref: _is_far(ref, ref.scores().value - 2 * ref.b),
    "no-intercept": _exposes(lambda _: [{"intercept": "none"}]),
    "penalized-intercept": _exposes(
        lambda _: [{"intercept": "penalized", "intercept_scaling": B} for B in (1, 3)]
    ),
    "score-scale": lambda ref: _is_far(ref, ref.scores().value * ref.margin),
    "squared-hinge": _exposes(
        lambda problem: [{"loss": "squared_hinge", "C": problem.C * k} for k in (1, 0.5)]
    ),
    "weights-ignored": _exposes(lambda _: [{"sample_weight": None, "class_weight": None}]),
    "weights-misapplied": _exposes(_other_weights),
    "wrong-intercept": _exposes_intercept_formulas,
    "wrong-kernel": _exposes(_other_kernels),
    "parameter-ignored": _exposes(
        lambda problem: [{name: USUAL[name]} for name in problem.parameters.keys() & USUAL.keys()]
    ),
    # Properties of the optimum
    "bounded-first": lambda ref: bool(_margins(ref)[0] < 0.5),
    "degenerate": _is_degenerate,
    "first-row-matters": _exposes(_without(0)),
    "large-slack": lambda ref: bool(_margins(ref).min() < -2),
    "last-feature-matters": _exposes(lambda problem: [{"X": problem.X[:, :-1]}]),
    "last-row-matters": _exposes(_without(-1)),
    "many-optima": lambda ref: all(high - low > EXPOSED / 2 for low, high in ref.shift_ranges()),
    "negative-b": lambda ref: ref.b < -3,
    "no-bounded-vector": lambda ref: bool((ref.alpha < ref.problem.C).all()),
    "no-free-vector": lambda ref: bool(np.ptp(ref.b_interval) > EXPOSED),
    "not-separable": lambda ref: ref.status == "infeasible",
    "on-boundary": lambda ref: "on-boundary" in ref.point_status,
    "positive-b": lambda ref: ref.b > 3,
    "repeats-matter": _exposes(_without_repeats),
    "separable": lambda ref: solve(replace(ref.problem, C=np.inf)).status == "optimal",
    "tail-matters": _exposes(_without_the_tail),
    "unbalanced": lambda ref: bool(abs(ref.problem.signs.mean()) >= 0.4),
    "wide": lambda ref: ref.problem.d >= ref.problem.n,
    "zero-w": lambda ref: ref.margin == np.inf,
}
