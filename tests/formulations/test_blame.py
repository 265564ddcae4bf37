"""A misstated program or theorem is refuted. A poor answer to a right one is Clarabel's shortfall."""

import math
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.corpus.load import find_case
from svm_oracle.formulations import clarabel, kkt, programs
from svm_oracle.formulations.programs import model

FIVE_POINT = find_case("five-point").problem
NO_INTERCEPT = replace(FIVE_POINT, intercept="none")
FOUR_POINT = find_case("four-point-hard").problem


def with_setting(build, **changes):
    return lambda p: build(replace(p, **changes))


def without_constraint(build, index):
    def misstated(p):
        right = build(p)
        return cp.Problem(right.objective, right.constraints[:index] + right.constraints[index + 1 :])

    return misstated


def without_the_half(p):
    w, _, f = model(p)
    return cp.Problem(cp.Minimize(cp.sum_squares(w)), [cp.multiply(p.y, f) >= 1])


def with_the_largest_entry_as_norm(p):
    w, _, f = model(p)
    r = cp.Variable(name="r")
    return cp.Problem(cp.Maximize(r), [cp.multiply(p.y, f) >= r, cp.norm_inf(w) <= 1])


def with_a_margin_of_zero(p):
    w, _, f = model(p)
    return cp.Problem(cp.Minimize(cp.sum_squares(w) / 2), [cp.multiply(p.y, f) >= 0])


MISSTATED = {
    "C off by a millionth": ("soft margin", FIVE_POINT, with_setting(programs.soft_margin, C=1 + 1e-6)),
    "slacks of either sign": ("soft margin", FIVE_POINT, without_constraint(programs.soft_margin, 1)),
    "squared loss": ("hinge loss", FIVE_POINT, with_setting(programs.hinge_loss, loss="squared_hinge")),
    "no intercept": ("hinge loss", FIVE_POINT, with_setting(programs.hinge_loss, problem=NO_INTERCEPT)),
    "alpha of either sign": ("dual", replace(FIVE_POINT, C=10), without_constraint(programs.dual, 0)),
    "no box": ("dual", FIVE_POINT, without_constraint(programs.dual, 1)),
    "no equality": ("dual", FIVE_POINT, without_constraint(programs.dual, 2)),
    "a box too small": ("dual", FIVE_POINT, with_setting(programs.dual, C=0.9)),
    "a box on overlap": ("dual", replace(FIVE_POINT, C=math.inf), with_setting(programs.dual, C=1.0)),
    "no half": ("hard margin", FOUR_POINT, without_the_half),
    "feasible on overlap": ("hard margin", FIVE_POINT, with_a_margin_of_zero),
    "another norm": ("max-margin", FOUR_POINT, with_the_largest_entry_as_norm),
}


@pytest.mark.parametrize(("name", "problem", "misstated"), MISSTATED.values(), ids=MISSTATED)
def test_a_misstated_program_is_refuted_and_no_other(monkeypatch, name, problem, misstated):
    monkeypatch.setitem(programs.PROGRAMS, name, misstated)
    found = so.crosscheck(problem)
    assert found.outcome == "disagrees"
    assert {each.name for each in found.programs if each.outcome != "agrees"} == {name}


def test_a_false_theorem_is_not_laid_on_clarabel(monkeypatch):
    monkeypatch.setattr(kkt, "_surplus", lambda x: x.margins - x.level)  # forgets the slack
    found = so.crosscheck(FIVE_POINT)
    assert {each.outcome for each in found.programs} == {"agrees"}
    assert {each.outcome for each in found.claims} == {"agrees", "disagrees"}


@pytest.mark.parametrize("problem", [FIVE_POINT, FOUR_POINT], ids=["soft", "hard"])
def test_a_solver_that_stops_early_falls_short(monkeypatch, problem):
    monkeypatch.setattr(clarabel, "_SETTINGS", [{"max_iter": 2}])
    found = so.crosscheck(problem)
    assert found.outcome == "fell-short"
    assert not found.passed
    assert "MaxIterations" in found.programs[0].evidence
    assert min(each.proved_digits for each in found.claims) > 13


def test_a_margin_too_thin_for_clarabel_is_its_shortfall():
    gap = 2.0**-40
    X = np.array([[1, 0], [1, 1], [1 + gap, 0], [1 + gap, 1]])
    found = so.crosscheck(so.Problem(X, [-1, -1, 1, 1], C=math.inf))
    assert found.separable
    assert found.outcome == "fell-short"
