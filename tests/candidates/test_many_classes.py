"""Scores for many classes, from plain functions and from programs: graded, hunted and replayed."""

import contextlib
import io
import json
import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.programs import conversation, messages
from svm_oracle.corpus.load import find_case
from svm_oracle.problem.multiclass import MulticlassProblem

PAIRS = ["ovo-three-classes", "ovo-unsorted-labels", "ovo-four-classes", "ovo-weighted"]
ADAPTER = so.Program(shlex.join([sys.executable, str(Path(__file__).with_name("multiclass_adapter.py"))]))


def one_versus_rest(X, y, C):
    classes = np.unique(y)
    members = [SVC(kernel="linear", C=C, tol=1e-8).fit(X, y == label) for label in classes]
    w, b = np.vstack([each.coef_ for each in members]), np.hstack([each.intercept_ for each in members])
    return {
        "w": w,
        "b": b,
        "decision_function": lambda X: X @ w.T + b,
        "predict": lambda X: classes[np.argmax(X @ w.T + b, axis=1)],
    }


def predicts_indices(X, y, C):
    model = one_versus_rest(X, y, C)
    if len(set(y)) > 2:
        model["predict"] = lambda X: np.argmax(model["decision_function"](X), axis=1)
    return model


def pairs(X, y, C):
    return SVC(kernel="linear", C=C, tol=1e-8).fit(X, y)


def pairs_positive_for_the_last(X, y, C):
    svc, sign = pairs(X, y, C), -1 if len(set(y)) > 2 else 1
    return sign * svc.coef_, sign * svc.intercept_


def test_one_versus_the_rest_may_give_two_classes_a_function_each():
    cases = ["five-point", "ovr-unsorted-labels"]
    assert so.grade(one_versus_rest, cases=cases, multiclass="ovr", isolate=False)
    assert not so.grade(one_versus_rest, cases=cases[:1], isolate=False)


def test_a_program_gives_the_scores_of_many_classes():
    whole = find_case(PAIRS[0]).subproblem.multiclass
    part = MulticlassProblem(whole.X @ whole.X.T, whole.y, "ovo").subproblems()[1]
    gram = so.Case("gram", "core", (), "", part.problem(kernel="precomputed", C=0.5), subproblem=part)
    results = so.grade(ADAPTER, cases=[*PAIRS, gram, "five-point"], jobs=1)
    assert [case.status for case in results.cases] == ["pass"] * 6


def asked(declaration, **keywords):
    problem = MulticlassProblem([[0], [2], [5]], [7, 2, 5], "ovr", [3, 1, 2])
    request = Request(
        problem=problem, declaration=so.Declaration(), queries=problem.X, column_queries={(0,): problem.X}
    )
    greeting = messages.Greeting(
        protocol=1, name="-", version="-", declaration=messages.Declared(**declaration), **keywords
    )
    return request, json.loads(conversation.request_line(request, greeting, 0.5))


def test_only_a_program_that_declares_many_classes_is_sent_them():
    _, line = asked({"multiclass": "ovr"}, weights="class")
    assert (line["y"], line["classes"], line["class_weight"]) == ([7, 2, 5], [2, 5, 7], [1, 2, 3])
    with pytest.raises(NotImplementedError, match="two classes only"):
        asked({}, weights="class")


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        ({"scores": [[1, 2, 3]] * 2}, "one a query"),
        ({"scores": [[1, 2]] * 3}, "a column for each class"),
        ({"scores": [[1, 2, 3], [1], [2]]}, "differ in length"),
        ({"labels": [2, 5, 7]}, "must give its scores"),
        ({"alpha": [1, 1, 1]}, "no alpha"),
    ],
)
def test_a_reply_of_the_wrong_shape_is_the_adapters_fault(outputs, words):
    request, _ = asked({"multiclass": "ovr"}, weights="class")
    with pytest.raises(conversation.Broken, match=words):
        conversation.outcome_of(messages.Reply(echo=0.5, **outputs), request, 0.5)


@pytest.mark.parametrize(
    ("solver", "mended", "scheme"),
    [(predicts_indices, one_versus_rest, "ovr"), (pairs_positive_for_the_last, pairs, "ovo")],
)
def test_the_hunt_shrinks_a_fault_of_many_classes_and_replays_it(solver, mended, scheme, tmp_path):
    finding = so.hunt(solver, multiclass=scheme, budget=600, isolate=False).finding
    assert (finding.problem.n, len(finding.problem.classes)) == (3, 3)
    script = runpy.run_path(str(finding.save(tmp_path)[1]))

    def is_right(each):
        with contextlib.redirect_stdout(io.StringIO()):
            return script["replay"](lambda: script["fit"](each), None, script["Optimum"], 0, 600, script["X"])

    assert (is_right(solver), is_right(mended)) == (False, True)
    options = {"cases": [finding.case.id], "folders": [tmp_path], "multiclass": scheme, "isolate": False}
    assert (so.grade(solver, **options).passed, so.grade(mended, **options).passed) == (False, True)


def test_a_hunt_counts_a_problem_of_many_classes_once():
    whole = find_case(PAIRS[1]).subproblem.multiclass
    problem = so.Problem(whole.X, whole.y, 0.3, multiclass="ovo")
    problems = st.sampled_from([problem, replace(problem, multiclass="ovr")])
    found = so.hunt(SVC, problems=problems, isolate=False)
    assert (found.passed, found.solved) == (True, 1)
