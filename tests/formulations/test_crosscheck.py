import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse

import svm_oracle as so
from svm_oracle.corpus.load import find_case
from svm_oracle.corpus.strategies import awkward_problems, separable_problems, variants, well_scaled_problems
from svm_oracle.formulations import study
from svm_oracle.formulations.crosscheck import LONGEST_SIDE

FIVE = {"max-margin", "hard margin", "soft margin", "hinge loss", "dual"}
FIVE_POINT = find_case("five-point").problem
FOUR_POINT = find_case("four-point-hard").problem


def troubles(found):
    return [each for each in (*found.programs, *found.claims) if each.outcome != "agrees"]


def by_name(found):
    return {each.name: each for each in reversed(found.programs)}


def test_five_point_programs_reach_the_known_optimum():
    found = so.crosscheck(FIVE_POINT)
    assert found.passed
    for name in ("soft margin", "hinge loss", "dual"):
        program = by_name(found)[name]
        assert program.value == pytest.approx(23 / 8, rel=1e-10)
        assert (*program.w, program.b) == pytest.approx((-1 / 2, 1, -1 / 2), abs=1e-5)


def test_overlap_rules_out_the_hard_formulations():
    found = so.crosscheck(FIVE_POINT)
    assert found.separable is False
    assert set(found.not_applicable) == {"max-margin", "hard margin"}
    assert by_name(found)["max-margin"].value == pytest.approx(0, abs=1e-8)


def test_a_hard_margin_on_overlap_rules_out_all_five():
    found = so.crosscheck(replace(FIVE_POINT, C=math.inf))
    assert found.passed
    assert set(found.not_applicable) == FIVE


def test_all_five_give_one_answer_on_separable_data():
    found = so.crosscheck(FOUR_POINT)
    assert found.passed
    assert set(by_name(found)) == FIVE
    assert by_name(found)["max-margin"].value ** 2 == pytest.approx(1 / 2)
    for program in found.programs:
        assert (*program.w, program.b) == pytest.approx((-1, 1, 1), abs=1e-5)


def test_any_optimal_intercept_agrees():
    assert so.crosscheck(so.Problem([[1.0], [-1.0]], [1, -1], C=1 / 4)).passed  # b is in [-1/2, 1/2]


@pytest.mark.parametrize("store", [np.asarray, sparse.coo_array])
def test_empty_columns_keep_their_place_in_w(store):
    found = so.crosscheck(replace(FIVE_POINT, X=store(np.insert(FIVE_POINT.X, [0, 1], 0, axis=1))))
    assert found.passed
    assert by_name(found)["dual"].w == pytest.approx((0, -1 / 2, 0, 1), abs=1e-5)


@settings(max_examples=25)
@given(well_scaled_problems() | separable_problems())
def test_every_theorem_holds_on_well_scaled_data(problem):
    assert not troubles(so.crosscheck(problem))


@settings(max_examples=25)
@given(variants(well_scaled_problems() | separable_problems(), kernels=["linear"]))
def test_every_theorem_holds_under_each_loss_intercept_and_weight(problem):
    assert not troubles(so.crosscheck(problem))


@settings(max_examples=25)
@given(variants(well_scaled_problems(), kernels=["poly", "rbf", "precomputed"]))
def test_no_theorem_is_refuted_under_a_kernel(problem):
    found = so.crosscheck(problem)
    assert found.outcome != "disagrees", troubles(found)
    assert by_name(found)["dual"].value == pytest.approx(found.reference.objective, rel=1e-4)


@settings(max_examples=25)
@given(awkward_problems())
def test_awkward_data_never_refutes_a_right_program(problem):
    found = so.crosscheck(problem)
    assert found.outcome != "disagrees", troubles(found)
    json.dumps(found.to_json(), allow_nan=False)


def test_a_missing_side_proof_leaves_out_only_what_needs_it(monkeypatch):
    def solve_at_one_c(problem):
        if problem.C != 1:
            raise so.Undecided("Too hard.")
        return so.solve(problem)

    monkeypatch.setattr(study, "solve", solve_at_one_c)
    found = so.crosscheck(FIVE_POINT)
    assert found.separable is None
    assert set(by_name(found)) == {"soft margin", "hinge loss", "dual"}
    assert "no proof with C = inf" in found.not_applicable["hard margin"]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_matrix_too_large_to_factor_is_refused(kernel):
    rows = LONGEST_SIDE + 1
    problem = so.Problem(sparse.eye_array(rows), np.arange(rows) % 2, kernel=kernel)
    with pytest.raises(so.InputError, match=r"4,001 × 4,001 .* sample of the rows"):
        so.crosscheck(problem)


def test_too_many_numbers_are_refused(monkeypatch):
    monkeypatch.setattr("svm_oracle.formulations.crosscheck.MOST_ENTRIES", 9)
    with pytest.raises(so.InputError, match="10 numbers"):
        so.crosscheck(FIVE_POINT)


def test_the_time_limit_ends_it():
    with pytest.raises(so.Undecided, match="within 1e-09 s"):
        so.crosscheck(FIVE_POINT, time_limit=1e-9)


@pytest.mark.parametrize("limit", [0, -1, math.nan])
def test_a_time_limit_must_be_positive(limit):
    with pytest.raises(so.InputError, match="positive"):
        so.crosscheck(FIVE_POINT, time_limit=limit)
