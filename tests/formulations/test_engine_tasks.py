"""The engine against independent programs, for regression, ν and one class."""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVR, NuSVC, NuSVR, OneClassSVM

import svm_oracle as so
from formulations.draws import DATA, WEIGHT_SLACK, inputs, kernel_parameters, sample_weights, task_arguments
from formulations.independent import row_weights, solve_primal
from svm_oracle.problem.kernels import KernelName

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

ESTIMATORS = {"epsilon-svr": SVR, "nu-svr": NuSVR, "nu-svc": NuSVC, "one-class": OneClassSVM}


@pytest.mark.parametrize("kernel", get_args(KernelName))
@pytest.mark.parametrize("task", ESTIMATORS)
@settings(max_examples=10)
@given(DATA, st.data())
def test_the_optimum_is_that_of_the_primal(task, kernel, data, more):
    parameters, weights = kernel_parameters(more.draw, kernel), sample_weights(more.draw, data.n)
    X, queries, phi = inputs(more.draw, data.X, parameters)
    y, model = task_arguments(more.draw, task, data, weights)

    ref = so.solve(so.Problem(X, y, task=task, sample_weight=weights, **parameters, **model))
    primal = solve_primal(phi, y, row_weights(data.y, weights), task=task, **model)

    assert ref.objective == pytest.approx(primal.objective, rel=1e-8, abs=1e-9)
    scale = ref.rho if task == "nu-svc" else 1.0
    if ref.proved.has_margin:
        g = scale * (ref.decision_function(queries) - ref.b)
        assert g == pytest.approx(primal.g, rel=1e-4, abs=1e-3)
        assert scale * phi @ (phi[: data.n].T @ ref.dual_coef) == pytest.approx(primal.g, rel=1e-4, abs=1e-3)
        low, high = scale * (ref.b + np.array(ref.b_shifts(WEIGHT_SLACK)))
        assert low - 1e-3 <= primal.b <= high + 1e-3


def test_a_nu_that_is_refused_leaves_the_primal_unbounded():
    X, y = np.array([[0.0], [1.0], [2.0], [3.0]]), np.array([1.0, -1.0, -1.0, -1.0])
    assert solve_primal(X, y, np.ones(4), task="nu-svc", nu=0.6).status == "unbounded"
    with pytest.raises(so.InputError, match="infeasible"):
        so.solve(so.Problem(X, y, task="nu-svc", nu=0.6))


@pytest.mark.parametrize("task", ESTIMATORS)
def test_each_model_is_scaled_as_scikit_learn_scales_it(task):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(40, 2)), random.uniform(0.5, 2, 40)
    target = X[:, 0] + random.normal(size=40) / 2
    y = np.sign(target) if task == "nu-svc" else target
    problem = so.Problem(X, y, C=3.0, task=task, nu=0.4, epsilon=0.2, kernel="rbf", sample_weight=weights)

    fitted = ESTIMATORS[task](**problem.parameters, tol=1e-9).fit(X, y, sample_weight=weights)

    scores = fitted.predict(X) if problem.is_regression else fitted.decision_function(X)
    assert so.solve(problem).decision_function(X) == pytest.approx(scores, abs=1e-4)
