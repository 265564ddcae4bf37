"""The files in cases/: proved, complete, and what their recipes give."""

import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

import svm_oracle as so
from svm_oracle.corpus.document import to_document
from svm_oracle.corpus.load import corpus_root, find_case, home_of, load_cases
from svm_oracle.corpus.recipes.build import RECIPES, build
from svm_oracle.corpus.recipes.recipe import recipe
from svm_oracle.corpus.recipes.shapes import FIVE_POINTS, XOR
from svm_oracle.grading.posing import content_hash
from svm_oracle.problem.statement import model
from svm_oracle.proof.checker import fraction, verify

CASES = load_cases("all")
CORE = [case for case in CASES if case.suite == "core" and case.family == "c-svc"]
REGENERATE = "Run `svm-oracle cases regenerate cases`."
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)


def stored(case, *inside):
    folder = home_of(corpus_root(), case.suite, case.family)
    return json.loads(folder.joinpath(*inside, f"{case.id}.json").read_bytes())


@every_case
def test_the_certificate_proves_the_stored_answer(case):
    problem, answer, certificate = case.problem, stored(case)["answer"], stored(case, "certificates")
    proved, stated = verify(certificate), certificate["problem"]
    assert stated == model(problem, stated["kernel"].get("ridge", 0.0)) | {
        "X": problem.X.tolist(),
        "y": problem.targets.tolist(),
        "weights": problem.weights.tolist(),
    }
    assert (answer["status"], answer["proof"]) == (proved.status, proved.proof)
    if proved.status == "infeasible":
        return
    low, high = proved.objective
    assert float(low) <= answer["objective"] <= float(high)
    assert high - low <= 1e-12 * abs(high)
    claim = certificate["claim"]
    # Regression has two multipliers a row, and ν-SVC divides by ρ: their scores are tested below.
    for name in answer.keys() & {"alpha", "w", "b"} if problem.task in {"c-svc", "one-class"} else ():
        assert np.ravel(answer[name]).tolist() == [
            float(fraction(each)) for each in np.ravel(claim[name]).tolist()
        ]


@pytest.mark.parametrize("case", [case for case in CASES if case.suite == "core"], ids=lambda case: case.id)
def test_stored_scores_follow_from_the_stored_multipliers(case):
    problem, answer = case.problem, stored(case)["answer"]
    if problem.is_joint:
        assert answer["scores"] == pytest.approx(
            problem.X @ np.transpose(answer["w"]) + answer["b"], abs=1e-10
        )
        return
    parameters = {name: getattr(problem, name) for name in ("gamma", "degree", "coef0")}
    kernel = (
        pairwise_kernels(problem.X, metric=problem.kernel, filter_params=True, **parameters)
        if problem.kernel != "precomputed"
        else problem.X
    )
    assert answer["scores"] == pytest.approx(
        kernel @ (problem.directions * answer["alpha"]) + answer["b"], abs=1e-10
    )


@pytest.mark.parametrize("case", [case for case in CORE if "rbf" in case.tags], ids=lambda case: case.id)
def test_an_enclosure_in_core_proves_twelve_digits_of_f(case):
    ref = so.solve(case.problem)
    assert ref.scores().radius.max() + np.ptp(ref.b_shifts()) - np.ptp(ref.b_interval) <= 1e-12


@every_case
def test_the_recipe_gives_the_stored_case(case):
    """So its tags hold, and a case of `core` is well scaled."""
    (own,) = (each for each in RECIPES[case.suite] if each.id == case.id)
    assert to_document(build(own, case.suite)[0]) == to_document(case), REGENERATE


def test_every_recipe_is_stored_with_one_certificate():
    for suite, recipes in RECIPES.items():
        stored = Counter(file.stem for file in (corpus_root() / suite).rglob("*.json"))
        assert stored == {each.id: 2 for each in recipes}, REGENERATE


def test_a_false_tag_or_a_badly_scaled_core_case_is_refused():
    with pytest.raises(ValueError, match="the tag separable does not hold"):
        build(recipe("false", "", "separable", FIVE_POINTS), "stress")
    with pytest.raises(ValueError, match="spans 0"):
        build(recipe("flat", "", "", XOR), "core")


def test_the_corpus_is_large_distinct_and_light():
    assert len(CASES) >= 150
    for key in (lambda case: case.id, lambda case: case.catches, lambda case: content_hash(case.problem)):
        assert Counter(map(key, CASES)).most_common(1)[0][1] == 1
    assert all(case.catches.endswith(".") and case.tags for case in CASES)
    assert all(case.credit for case in CASES if case.suite == "real")
    files = (file for suite in RECIPES for file in (corpus_root() / suite).rglob("*.json"))
    assert sum(file.stat().st_size for file in files) < 5_000_000


def test_core_can_tell_the_forms_of_a_wrong_c_apart():
    exposing = [
        case.problem for case in CORE if "c-rescaled" in case.tags and case.problem.kernel == "linear"
    ]
    assert len({problem.n for problem in exposing}) >= 8
    assert len({problem.C for problem in exposing}) >= 8
    assert abs(np.corrcoef(np.log([[problem.n, problem.C] for problem in exposing]).T)[0, 1]) < 0.6


@pytest.mark.parametrize("kind", ["linear", "rbf", "poly", "precomputed", "weighted", "hard-margin"])
def test_core_has_each_kind_in_both_row_orders(kind):
    assert {case.problem.signs[0] for case in CORE if kind in case.tags} == {-1, 1}


@pytest.mark.parametrize(
    ("id", "w", "b_interval", "objective"),
    [
        ("five-point", [-0.5, 1], [-0.5, -0.5], Fraction(23, 8)),
        ("five-point-c10", [-1, 1], [1, 1], 21),
        ("four-point-hard", [-1, 1], [1, 1], 1),
        ("two-points-bounded", [0.5], [-0.5, 0.5], Fraction(3, 8)),
        ("sandwich", [0], [1, 1], 2),
        ("xor-linear", [0, 0], [-1, 1], 4),
        ("two-points-at-1e4", [2], [-20001, -20001], 2),
    ],
)
def test_answers_known_by_hand(id, w, b_interval, objective):
    answer = stored(find_case(id))["answer"]
    assert (answer["w"], answer["b_interval"], answer["objective"]) == (w, b_interval, objective)
