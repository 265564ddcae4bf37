"""The engine against independent programs, under each kernel, loss, intercept, weight and storage."""

import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

import svm_oracle as so
from formulations.draws import DATA, WEIGHT_SLACK, inputs, kernel_parameters, sample_weights
from formulations.independent import row_weights, solve_primal
from svm_oracle.corpus.strategies import awkward_problems, separable_problems, well_scaled_problems
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import Intercept, Loss

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def assert_same_function(ref, queries, primal):
    """A gap in the objective bounds the function only to about its square root."""
    assert ref.objective == pytest.approx(primal.objective, rel=1e-8, abs=1e-9)
    assert ref.decision_function(queries) - ref.b == pytest.approx(primal.g, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("intercept", get_args(Intercept))
@pytest.mark.parametrize("loss", get_args(Loss))
@pytest.mark.parametrize("kernel", get_args(KernelName))
@settings(max_examples=8)
@given(DATA, st.data())
def test_soft_margin(kernel, loss, intercept, data, more):
    parameters, y = kernel_parameters(more.draw, kernel), data.signs
    X, queries, phi = inputs(more.draw, data.X, parameters)
    weights = {
        "sample_weight": sample_weights(more.draw, data.n),
        "class_weight": more.draw(st.sampled_from([None, "balanced", {-1: 3.0, 1: 0.7}])),
    }
    B = more.draw(st.sampled_from([1.0, 0.5, 10.0]))
    model = {"C": data.C, "loss": loss, "intercept": intercept, "intercept_scaling": B}

    ref = so.solve(so.Problem(X, y, **parameters, **weights, **model))
    primal = solve_primal(phi, y, row_weights(y, **weights), **model)

    assert_same_function(ref, queries, primal)
    low, high = ref.b_shifts(WEIGHT_SLACK)
    assert low - 1e-3 <= primal.b - ref.b <= high + 1e-3
    assert phi @ (phi[: data.n].T @ (ref.alpha * y)) == pytest.approx(primal.g, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("intercept", get_args(Intercept))
@settings(max_examples=20)
@given(separable_problems() | well_scaled_problems(max_rows=5, steps=[1]), st.data())
def test_hard_margin(intercept, data, more):
    y, weights = data.signs, sample_weights(more.draw, data.n)
    X, queries, phi = inputs(more.draw, data.X, {"kernel": "linear"})

    ref = so.solve(so.Problem(X, y, C=math.inf, intercept=intercept, sample_weight=weights))
    primal = solve_primal(phi, y, row_weights(y, weights), C=math.inf, intercept=intercept)

    assert ref.status == primal.status
    if ref.status == "optimal":
        assert_same_function(ref, queries, primal)
        assert ref.b == pytest.approx(primal.b, rel=1e-4, abs=1e-3)


@given(awkward_problems("no-free-multiplier", "zero-w", "opposite-labels"), st.data())
def test_the_interval_of_b_is_neither_too_wide_nor_too_narrow(data, more):
    s = np.array([more.draw(st.sampled_from([1.0, 2.0])) for _ in range(data.n)])
    ref = so.solve(so.Problem(data.X, data.y, data.C, sample_weight=s))

    def loss(b):
        return s @ np.maximum(0, 1 - data.signs * (data.X @ ref.w + b))

    low, high = ref.b_interval
    assert loss(low) == pytest.approx(loss(high), abs=1e-9)
    # The loss is convex in b, and its slopes are whole numbers.
    assert min(loss(low - 1e-4), loss(high + 1e-4)) > loss(low) + 0.9e-4


@pytest.mark.parametrize(
    ("name", "gamma", "objective"), [("heart_scale", 1 / 13, 100.8772915569), ("a1a", 0.05, 567.7867566329)]
)
def test_rbf_objectives_that_clarabel_gives(data_dir, name, gamma, objective):
    ref = so.solve(so.Problem(*load_svmlight_file(data_dir / name), kernel="rbf", gamma=gamma))
    assert ref.objective == pytest.approx(objective, abs=1e-9)


def test_support_vector_counts_that_libsvm_publishes(data_dir):
    ref = so.solve(so.Problem(*load_svmlight_file(data_dir / "heart_scale"), kernel="rbf", gamma="auto"))
    assert (np.count_nonzero(ref.alpha), np.count_nonzero(ref.alpha == 1)) == (132, 107)
