import numpy as np

from svm_oracle import Problem
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.problem.dual import dual_of


def test_what_rounding_leaves_of_a_total_goes_to_the_rows_next_to_the_tube():
    """At a tiny C, f is flat, so the rows outside the tube are those with the most extreme targets."""
    draw = np.random.default_rng(0)
    X, y = draw.normal(size=(40, 2)), draw.permutation(40).astype(float)
    problem = Problem(X, y, 1e-6, task="nu-svr", nu=0.1, kernel="rbf", gamma=1.0)
    dual = dual_of(problem)
    # The float 0.1 is above a tenth, so each side needs a hair more than two full multipliers.
    alpha = dual.upper * np.where(dual.signs > 0, y[dual.rows] >= 38, y[dual.rows] <= 1)

    point = balanced(starting_point(dual, space_of(problem), alpha))

    assert point.is_feasible()
    assert sorted(y[dual.rows[point.is_free]]) == [2, 37]
