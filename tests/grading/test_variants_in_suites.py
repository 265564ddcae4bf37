"""L1, the elastic net and the joint losses, as `grade`, the hunt and LIBLINEAR's files carry them."""

import contextlib
import io
import json
import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import dump_svmlight_file

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.programs import conversation, messages
from svm_oracle.converging.run import usual_cases
from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.load import find_case, load_cases
from svm_oracle.grading.invariances.twins import INVARIANCES
from svm_oracle.grading.posing import content_hash
from svm_oracle.grading.question import question_for
from svm_oracle.grading.trial import judge

needs_liblinear = pytest.mark.skipif(not shutil.which("liblinear-train"), reason="needs liblinear-tools")
MULTI_MARGIN = {
    "multiclass": "weston-watkins",
    "loss": "squared_hinge",
    "intercept": "penalized",
    "parameter": "1/nC",
}


def multi_margin(X, y, weight_decay, sample_weight=None):
    """PyTorch's MultiMarginLoss(p=2) on a linear layer, by the formula of its docs, with weight decay."""
    rows, own = np.column_stack([X, np.ones(len(X))]), np.eye(int(y.max()) + 1)[y.astype(int)]
    shares = (np.ones(len(X)) if sample_weight is None else sample_weight)[:, None] / own.size

    def objective(v):
        scores = rows @ v.reshape(-1, own.shape[1])
        slack = np.maximum(0, 1 + scores - scores[own == 1][:, None]) * (1 - own)
        pull = 2 * shares * (slack - own * slack.sum(axis=1, keepdims=True))
        return np.sum(shares * slack**2) + weight_decay / 2 * v @ v, np.ravel(
            rows.T @ pull
        ) + weight_decay * v

    found = minimize(objective, np.zeros(rows.shape[1] * own.shape[1]), jac=True, tol=1e-9).x
    W = found.reshape(-1, own.shape[1])
    return {"w": W[:-1].T, "b": W[-1], "predict": lambda X: np.argmax(X @ W[:-1] + W[-1], axis=1)}


def summed_over_classes(X, y, weight_decay, sample_weight=None):
    return multi_margin(X, y, weight_decay / (y.max() + 1), sample_weight)


def statuses(results):
    return {case.status for case in results.cases}


def test_a_joint_loss_gets_its_own_cases_and_nobody_else_does():
    joint = {case.id for case in load_cases("all", (), so.Declaration(multiclass="crammer-singer"))}
    assert joint == {case.id for case in load_cases("all") if case.problem.is_joint}
    others = load_cases("all", (), so.Declaration(multiclass="ovr", penalty="l1"))
    assert joint.isdisjoint(case.id for case in others)


def test_a_mean_over_the_classes_fails_until_it_is_made_up_for():
    assert statuses(so.grade(multi_margin, **MULTI_MARGIN, isolate=False)) == {"fail"}
    assert statuses(so.grade(summed_over_classes, **MULTI_MARGIN, isolate=False)) == {"pass"}


def test_a_file_is_taken_as_it_stands_and_never_worked_out(tmp_path):
    source = "import numpy as np\ndef {}(X, y, reg):\n    return np.zeros((3, 2)), np.zeros(3)\n"
    (tmp_path / "plain.py").write_text(source.format("fit"))
    (tmp_path / "other.py").write_text(source.format("train"))
    options = {"cases": ["joint-three-classes"], "isolate": False, **MULTI_MARGIN}
    assert so.grade(str(tmp_path / "plain.py"), **options).cases[0].error >= 1
    with pytest.raises(so.InputError, match="worked out"):
        so.grade(str(tmp_path / "other.py"), **options)


def test_convergence_is_judged_on_more_than_two_classes():
    cases = usual_cases(so.Declaration(multiclass="crammer-singer"))
    assert min(len(case.problem.classes) for case in cases) > 2


def test_a_joint_solver_that_keeps_state_is_found_by_a_paired_run():
    class Stale:
        def __init__(self, C=1.0):
            self.C = C

        def fit(self, X, y):
            if not hasattr(self, "coef_"):
                model = summed_over_classes(X, y, self.C)
                self.coef_, self.intercept_ = model["w"], model["b"]

        def decision_function(self, X):
            return X @ self.coef_.T + self.intercept_

    results = so.grade(Stale, cases=["joint-three-classes"], **MULTI_MARGIN, isolate=False)
    assert [each.code for each in results.diagnoses] == ["stateful"]


@pytest.mark.parametrize(
    ("id", "declared"),
    [
        ("joint-weighted", {"multiclass": "crammer-singer"}),
        ("joint-crowded", {"multiclass": "weston-watkins", "intercept": "none"}),
        ("weights-by-class", {"penalty": "l1", "loss": "squared_hinge"}),
        ("weights-by-class", {"penalty": "elasticnet", "l1_ratio": 0.5, "loss": "squared_hinge"}),
    ],
)
def test_every_twin_has_the_same_optimum(id, declared):
    question = question_for(find_case(id), so.Declaration(**declared), 0)
    trial, problem = judge(question, Outcome(ending="untried"), "standard"), question.posed.given
    suited = [each for each in INVARIANCES if not (each.for_two_classes and problem.is_joint)]
    twins = [each.twin(trial) for each in suited if problem.task in each.tasks]
    twins = [twin for twin in twins if twin and twin.problem]
    assert len(twins) >= 4
    for twin in twins:
        found = twin.sign * so.solve(twin.problem).decision_function(twin.move(problem.X))
        assert found == pytest.approx(trial.posed.reference.decision_function(problem.X), abs=1e-8)


def test_the_hunt_shrinks_and_replays_a_joint_loss(tmp_path):
    finding = so.hunt(multi_margin, **MULTI_MARGIN, budget=600, isolate=False).finding
    assert (finding.problem.n, finding.problem.classes) == (3, (0, 1, 2))
    script = runpy.run_path(str(finding.save(tmp_path)[1]))

    def is_right(each):
        with contextlib.redirect_stdout(io.StringIO()):
            return script["replay"](lambda: script["fit"](each), None, script["Optimum"], 0, 600, script["X"])

    assert (is_right(multi_margin), is_right(summed_over_classes)) == (False, True)
    assert content_hash(find_case(finding.case.id, [tmp_path]).problem) == content_hash(finding.problem)


def test_equal_features_under_l1_are_not_well_scaled():
    """They can share their weight in any way."""
    problem = so.Problem([[1], [-1]], [1, -1], 5, penalty="l1", loss="squared_hinge")
    assert objection(so.solve(problem)) is None
    assert "unique" in objection(so.solve(replace(problem, X=[[1, 1], [-1, -1]])))


def test_a_program_is_sent_a_joint_problem_and_answers_with_a_row_for_each_class():
    problem = so.Problem(np.eye(3)[:, :2], ["b", "c", "a"], multiclass="crammer-singer")
    request = Request(problem=problem, declaration=so.Declaration(), queries=problem.X)
    declared = messages.Declared(multiclass="crammer-singer")
    greeting = messages.Greeting(protocol=1, name="-", version="-", declaration=declared)
    line = json.loads(conversation.request_line(request, greeting, 0.5))
    assert (line["y"], line["classes"]) == ([1, 2, 0], [0, 1, 2])
    reply = messages.Reply(echo=0.5, w=[[1, 2], [3, 4], [5, 6]], b=[0, 0, 1], labels=[2, 0, 1])
    answer = conversation.outcome_of(reply, request, 0.5).answer
    assert (answer.w.tolist(), answer.labels.tolist()) == (reply.w, reply.labels)


@needs_liblinear
@pytest.mark.parametrize(
    ("solver", "cases", "other"),
    [
        ("4", ["joint-crowded", "joint-weights-by-class"], {"multiclass": "weston-watkins"}),
        ("5", ["weights-by-class", "ovr-unsorted-labels"], {"penalty": "l2", "multiclass": "ovr"}),
    ],
)
def test_liblinear_solves_what_its_option_says_and_not_its_neighbour(solver, cases, other):
    program = so.LiblinearProgram(f"liblinear-train -s {solver} -B 2 -e 1e-7")
    scheme = {"multiclass": "ovr"} if solver == "5" else {}
    assert statuses(so.grade(program, cases=cases, **scheme)) == {"pass"}
    assert statuses(so.grade(program, cases=cases[1:], **other)) == {"fail"}


@needs_liblinear
@pytest.mark.parametrize("solver", ["4", "5"])
@pytest.mark.parametrize("id", ["joint-five-classes", "joint-two-classes"])
def test_liblinears_files_are_checked_at_a_stated_c(solver, id, tmp_path):
    problem, data, model = find_case(id).problem, str(tmp_path / "data"), str(tmp_path / "model")
    dump_svmlight_file(problem.X, 9 - 2 * problem.y, data, zero_based=False)
    subprocess.run(
        ["liblinear-train", *f"-q -s {solver} -B 1 -e 1e-8 -c 0.1".split(), data, model], check=True
    )
    assert so.check_file(data, model, C=0.1).passed
    assert so.check_file(data, model, C=0.3).status == "undecided"
    assert so.check_file(data, model, C=0.3, class_weight={}, intercept="penalized").status == "fail"
    with pytest.raises(so.InputError, match="Pass -C"):
        so.check_file(data, model)


@pytest.mark.parametrize(("rho", "status"), [(3, "pass"), (-3, "fail")])
def test_liblinears_one_class_subtracts_rho(rho, status, tmp_path):
    """With ν = 1/4 the multipliers add up to 3/4, all on the row at 2: w = 3/2 and ρ = 3."""
    text = f"solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 1\nbias -1\nrho {rho}\nw\n1.5\n"
    (model := tmp_path / "model").write_text(text)
    assert so.check_file(([[2], [5], [9]], [1, 1, 1]), model, nu=0.25).status == status


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        ({"penalty": "elasticnet"}, "needs an l1_ratio"),
        ({"l1_ratio": 0.5}, "goes with the penalty elasticnet"),
        ({"penalty": "l1", "task": "nu-svc"}, "no task that has a nu"),
        ({"penalty": "l1", "form": "hard-margin"}, "soft margin"),
        ({"multiclass": "weston-watkins", "penalty": "l1"}, "has the penalty l2"),
        ({"multiclass": "crammer-singer", "loss": "squared_hinge"}, "no squared loss"),
    ],
)
def test_a_declaration_of_no_model_is_refused(declared, words):
    with pytest.raises(so.InputError, match=words):
        so.Declaration(**declared)
