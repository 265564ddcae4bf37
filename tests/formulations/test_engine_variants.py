"""The engine against independent programs, under each kernel, loss, intercept, weight and storage."""

import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_svmlight_file

import svm_oracle as so
from formulations.independent import explicit_features, row_weights, solve_primal
from svm_oracle.corpus.strategies import awkward_problems, separable_problems, well_scaled_problems
from svm_oracle.problem.names import Intercept, KernelName, Loss

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

DEGENERATE = ("repeated-rows", "opposite-labels", "one-decimal", "collinear-features", "wide", "zero-w")
DATA = well_scaled_problems() | awkward_problems(*DEGENERATE)
STORAGE = st.sampled_from([np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
PROBES = 4


def kernel_parameters(draw, kernel):
    parameters = {"kernel": kernel}
    if kernel in {"poly", "rbf"}:
        parameters["gamma"] = draw(st.sampled_from([0.05, 0.1] if kernel == "poly" else [0.1, 0.5, 2.0]))
    if kernel == "poly":
        parameters |= {"degree": draw(st.integers(1, 3)), "coef0": draw(st.sampled_from([1.0, 0.0, 0.5]))}
    return parameters


def sample_weights(draw, rows):
    """The first two rows keep some weight, and in every data strategy they are of opposite classes."""
    positive = [1.0, 2.0, 0.5, 0.3]
    each = [st.sampled_from(positive if row < 2 else [*positive, 0.0]) for row in range(rows)]
    return draw(st.none() | st.tuples(*each).map(np.array))


def inputs(draw, X, parameters):
    """What the engine trains on, what it is asked about, and the features of the latter."""
    points = np.vstack([X, np.random.default_rng(0).uniform(-5, 5, (PROBES, X.shape[1]))])
    if parameters["kernel"] == "precomputed":
        gram = points @ points.T + 1
        return gram[: len(X), : len(X)], gram[:, : len(X)], explicit_features(gram, "precomputed")
    store = draw(STORAGE)
    return store(X), store(points), explicit_features(points, **parameters)


def assert_same_function(ref, queries, primal):
    """A gap in the objective bounds the function only to about its square root."""
    assert ref.objective == pytest.approx(primal.objective, rel=1e-8, abs=1e-9)
    assert ref.decision_function(queries) - ref.b == pytest.approx(primal.g, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("intercept", get_args(Intercept))
@pytest.mark.parametrize("loss", get_args(Loss))
@pytest.mark.parametrize("kernel", get_args(KernelName))
@settings(max_examples=12)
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
    assert ref.b_interval[0] - 1e-3 <= primal.b <= ref.b_interval[1] + 1e-3
    assert phi @ (phi[: data.n].T @ (ref.alpha * y)) == pytest.approx(primal.g, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("intercept", get_args(Intercept))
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
