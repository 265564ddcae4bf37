"""Linear problems with modest numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from hypothesis import strategies as st

from svm_oracle.corpus.recipes.shapes import clouds
from svm_oracle.problem.problem import Problem

Problems = st.SearchStrategy[Problem]

_USUAL_C = st.sampled_from([1.0, 10.0, 0.5, 2.0, 0.1, 100.0])


@st.composite
def well_scaled_problems(
    draw: st.DrawFn,
    *,
    max_rows: int = 12,
    min_features: int = 1,
    max_features: int = 3,
    steps: Sequence[int] = (1, 2, 4),
) -> Problem:
    """Linear textbook problems with coordinates in [-5, 5], all multiples of 1/step for one of the steps."""
    d = draw(st.integers(min_features, max_features))
    step = draw(st.sampled_from(steps))
    point = st.lists(st.integers(-5 * step, 5 * step), min_size=d, max_size=d)
    rows = [(draw(point), label) for label in draw(st.permutations([-1, 1]))]
    rows += draw(st.lists(st.tuples(point, st.sampled_from([-1, 1])), max_size=max_rows - 2))
    X, y = zip(*rows, strict=True)
    return Problem(np.array(X) / step, y, draw(_USUAL_C))


@st.composite
def separable_problems(draw: st.DrawFn, *, gaps: Sequence[float] = (1.0, 2.0, 0.5)) -> Problem:
    """Hard-margin problems whose classes lie exactly one of the gaps apart."""
    problem = draw(well_scaled_problems())
    X, gap = problem.X.copy(), draw(st.sampled_from(gaps))
    # The first two rows are of opposite classes; they face each other across x₁ = 0.
    X[:2] = X[0]
    X[:2, 0] = 0
    X[:, 0] = problem.signs * (np.abs(X[:, 0]) + gap / 2) + draw(st.integers(-3, 3))
    return replace(problem, X=X, C=math.inf)


@st.composite
def cloud_problems(draw: st.DrawFn, *, max_rows: int = 60, max_features: int = 5) -> Problem:
    """Two bell-shaped classes, as in tutorials: more rows than Hypothesis would draw one by one."""
    shape = clouds(
        draw(st.integers(6, max_rows)),
        draw(st.integers(1, max_features)),
        apart=draw(st.sampled_from([2, 1, 4])),
        positive=draw(st.sampled_from([0.5, 0.2, 0.8])),
        center=draw(st.sampled_from([0, 1, -2])),
        step=4,
    )
    return replace(shape(Random(draw(st.integers(0, 2**32)))), C=draw(_USUAL_C))
