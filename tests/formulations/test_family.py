from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import svm_oracle as so
from formulations.draws import kernel_parameters, sample_weights, task_arguments
from svm_oracle.corpus.load import find_case
from svm_oracle.corpus.strategies import well_scaled_problems
from svm_oracle.formulations.programs import PROGRAMS
from svm_oracle.formulations.study import Study

FIVE_POINT = find_case("five-point").problem
MODELS = {"epsilon-svr": "ε-SVR", "nu-svr": "ν-SVR", "nu-svc": "ν-SVC", "one-class": "one-class"}


def statements(found):
    return " ".join(each.statement for each in found.claims)


@pytest.mark.parametrize("task", MODELS)
@settings(max_examples=12)
@given(well_scaled_problems(), st.sampled_from(["linear", "rbf", "poly"]), st.data())
def test_every_theorem_holds(task, data, kernel, more):
    weights = sample_weights(more.draw, data.n)
    y, model = task_arguments(more.draw, task, data, weights)
    parameters = kernel_parameters(more.draw, kernel)
    found = so.crosscheck(so.Problem(data.X, y, task=task, sample_weight=weights, **parameters, **model))
    assert [each for each in (*found.programs, *found.claims) if each.outcome != "agrees"] == []


def test_nu_svc_is_c_svc_at_the_implied_c():
    # At C = 1 the five points have Σα = 7/2. So ν = 7/10 has the same α, and ρ = 1.
    found = so.crosscheck(replace(FIVE_POINT, task="nu-svc", nu=0.7))
    assert found.passed
    assert found.programs[-1].C == pytest.approx(1)
    for program in found.programs:
        assert (*program.w, program.b) == pytest.approx((-1 / 2, 1, -1 / 2), abs=1e-5)
    assert "share of support vectors, 0.8" in statements(found)


def test_no_c_is_implied_where_rho_is_zero():
    found = so.crosscheck(replace(FIVE_POINT, task="nu-svc", nu=0.1))
    assert found.passed
    assert "ν-SVC = C-SVC" in found.not_applicable


def test_a_tube_that_holds_every_point_has_an_optimum_of_zero():
    found = so.crosscheck(replace(FIVE_POINT, task="epsilon-svr", epsilon=2.0))
    assert found.passed
    assert [each.value for each in found.programs] == pytest.approx([0, 0], abs=1e-10)


def test_nu_need_not_bound_the_support_of_a_tube_without_width():
    X = np.arange(6.0)[:, None]
    found = so.crosscheck(so.Problem(X, X[:, 0], C=100, task="nu-svr", nu=0.9))
    assert found.passed
    assert "share of support vectors" not in statements(found)


@pytest.mark.parametrize("side", ["primal", "dual"])
@pytest.mark.parametrize("task", MODELS)
def test_a_program_with_a_misread_parameter_is_refuted(monkeypatch, task, side):
    name = f"{MODELS[task]} {side}"
    right = PROGRAMS[name]

    def misread(p):
        problem = replace(p.problem, nu=p.problem.nu * 0.99, epsilon=p.problem.epsilon * 0.99)
        return right(replace(p, problem=problem))

    monkeypatch.setitem(PROGRAMS, name, misread)
    # Each ν has an effect only while ρ or ε is above 0.
    y, nu = (FIVE_POINT.y, 0.7) if task == "nu-svc" else ([0.0, 1.0, 3.0, 2.0, 5.0], 0.3)
    found = so.crosscheck(replace(FIVE_POINT, y=y, task=task, nu=nu))
    assert {each.name for each in found.programs if each.outcome == "disagrees"} == {name}


def test_a_wrong_implied_c_is_refuted(monkeypatch):
    prove = Study.prove

    def with_c_doubled(study, **changes):
        return prove(study, **(changes and changes | {"C": 2 * changes["C"]}))

    monkeypatch.setattr(Study, "prove", with_c_doubled)
    found = so.crosscheck(replace(FIVE_POINT, task="nu-svc", nu=0.7))
    assert ["C = 1/ρ" in each.statement for each in found.claims if each.outcome == "disagrees"] == [True]


@pytest.mark.parametrize(
    ("X", "y", "variant"),
    [
        (
            [[1, 2.5, 4.75], [1, 2.5, 4.75], [1, 2.5, 2.5]],
            [-0.8, 2.9, 2.7],
            {"epsilon": 1, "intercept": "none"},
        ),
        ([[-3 - 2**-13, -3, -2.5], [-3 + 2**-13, -3, -2.5]], [1.6, 2.1], {"loss": "squared_hinge"}),
        (
            [[29, 21], [21, 38]],
            [3, 1.4],
            {"loss": "squared_hinge", "intercept": "none", "kernel": "precomputed"},
        ),
    ],
    ids=["w from huge multipliers", "a violation at a huge price", "alpha from tiny slacks"],
)
def test_rounding_at_a_huge_c_refutes_nothing(X, y, variant):
    assert so.crosscheck(so.Problem(X, y, C=1e12, task="epsilon-svr", **variant)).outcome != "disagrees"
