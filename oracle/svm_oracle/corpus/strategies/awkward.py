"""Linear problems that are degenerate or badly scaled."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from svm_oracle.corpus.strategies.plain import Problems, separable_problems, well_scaled_problems
from svm_oracle.problem.problem import Problem


@st.composite
def _with_copies(draw: st.DrawFn, label_factor: int) -> Problem:
    problem = draw(well_scaled_problems(max_rows=8))
    rows = draw(st.lists(st.integers(0, problem.n - 1), min_size=1, max_size=6))
    X = np.vstack([problem.X, problem.X[rows]])
    return replace(problem, X=X, y=np.concatenate([problem.y, label_factor * problem.y[rows]]))


@st.composite
def _with_dependent_feature(draw: st.DrawFn, slopes: Sequence[int]) -> Problem:
    problem = draw(well_scaled_problems())
    column = draw(st.sampled_from(slopes)) * problem.X[:, 0] + draw(st.integers(-3, 3))
    return replace(problem, X=np.column_stack([problem.X, column]))


@st.composite
def _with_zero_w(draw: st.DrawFn) -> Problem:
    """Each class is symmetric about the origin. So -w is optimal with w, and w is unique."""
    problem = draw(well_scaled_problems(max_rows=6))
    return replace(problem, X=np.vstack([problem.X, -problem.X]), y=np.tile(problem.y, 2))


@st.composite
def _with_no_free_multiplier(draw: st.DrawFn) -> Problem:
    """Equal classes, and C so small that |w·x| < 1 even with every multiplier at its bound."""
    X = draw(well_scaled_problems()).X
    pairs = len(X) // 2
    return Problem(X[: 2 * pairs], [-1, 1] * pairs, 2.0 ** -draw(st.integers(10, 20)))


@st.composite
def _with_thin_margin(draw: st.DrawFn) -> Problem:
    problem = draw(separable_problems(gaps=[2.0**-bits for bits in range(8, 41)]))
    return replace(problem, C=draw(st.sampled_from([math.inf, 1e12, 1e6])))


@st.composite
def _with_offset(draw: st.DrawFn) -> Problem:
    problem = draw(well_scaled_problems())
    return replace(problem, X=problem.X + draw(_powers_of_ten(2, 9)))


@st.composite
def _with_feature_scales(draw: st.DrawFn) -> Problem:
    problem = draw(well_scaled_problems())
    return replace(problem, X=problem.X * [draw(_powers_of_ten(-8, 8)) for _ in range(problem.d)])


@st.composite
def _in_other_units(draw: st.DrawFn) -> Problem:
    problem, power = draw(well_scaled_problems()), draw(st.integers(-8, 8))
    return replace(problem, X=problem.X * 10.0**power, C=problem.C / 100.0**power)


def _powers_of_ten(lowest: int, highest: int) -> st.SearchStrategy[float]:
    return st.integers(lowest, highest).map(lambda exponent: float(f"1e{exponent}"))


AWKWARD_KINDS: dict[str, Problems] = {
    "repeated-rows": _with_copies(label_factor=1),
    "opposite-labels": _with_copies(label_factor=-1),
    "one-decimal": well_scaled_problems(max_rows=30, steps=[10]),
    "collinear-features": _with_dependent_feature(slopes=[1, -1, 2, 3]),
    "constant-feature": _with_dependent_feature(slopes=[0]),
    "wide": well_scaled_problems(max_rows=4, min_features=5, max_features=9),
    "two-points": well_scaled_problems(max_rows=2),
    "zero-w": _with_zero_w(),
    "no-free-multiplier": _with_no_free_multiplier(),
    "thin-margin": _with_thin_margin(),
    "offset": _with_offset(),
    "feature-scales": _with_feature_scales(),
    "other-units": _in_other_units(),
    "extreme-c": st.builds(replace, well_scaled_problems(), C=_powers_of_ten(-12, 12)),
    "hard-margin": st.builds(replace, well_scaled_problems(), C=st.just(math.inf)),
}


def awkward_problems(*kinds: str) -> Problems:
    """Degenerate or badly scaled linear problems, of the kinds named in AWKWARD_KINDS (default: all)."""
    return st.one_of([AWKWARD_KINDS[kind] for kind in kinds or AWKWARD_KINDS])
