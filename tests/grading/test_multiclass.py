"""More than two classes: each binary problem, and then the labels."""

import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import dump_svmlight_file, load_iris
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

import svm_oracle as so
from svm_oracle.cli import run
from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.cli.options.selection import SelectionOptions
from svm_oracle.corpus.case import Case
from svm_oracle.corpus.document import from_document, to_document
from svm_oracle.corpus.load import find_case, load_cases
from svm_oracle.grading.measure.voting import Votes
from svm_oracle.problem.multiclass import MulticlassProblem

IRIS, SPECIES = load_iris(return_X_y=True)
X, NAMES = IRIS[::2][:-10], np.array(["c", "a", "b"])[SPECIES[::2][:-10]]
WEIGHTS = np.resize([1, 2, 0.5], len(X))
BY_PAIRS = so.Declaration(multiclass="ovo")


def codes(graded):
    return [each.code for each in graded.diagnoses]


def test_a_sparse_file_is_scored_in_the_form_of_the_fit(tmp_path):
    dump_svmlight_file(IRIS, SPECIES, str(tmp_path / "iris"))
    assert run(["grade", "sklearn-svc", "--data", str(tmp_path / "iris"), "--kernel", "rbf", "-C", "1"]) == 0


def test_the_training_rows_are_scored_once_for_all_pairs():
    asked = []

    class Counting(SVC):
        def decision_function(self, X):
            asked.extend(map(tuple, X))
            return super().decision_function(X)

    so.assert_optimal(Counting().fit(IRIS, SPECIES), IRIS, SPECIES)
    assert asked.count(tuple(IRIS[0])) == 2  # by pairs, and in the default shape


@pytest.mark.parametrize("change", [np.negative, np.fliplr, np.zeros_like, lambda scores: scores[:, :2]])
def test_the_default_scores_must_follow_the_votes(change):
    class Changed(SVC):
        def decision_function(self, X):
            scores = super().decision_function(X)
            return change(scores) if self.decision_function_shape == "ovr" else scores

    with pytest.raises(AssertionError, match="default"):
        so.assert_optimal(Changed().fit(X, NAMES), X, NAMES)


@pytest.mark.parametrize("svm", [SVC, NuSVC])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("dual_coef_", np.negative),
        ("dual_coef_", np.flipud),
        ("dual_coef_", lambda values: values / 2),
        ("support_", np.flip),
        ("support_", lambda rows: (rows + 1) % len(X)),
        ("n_support_", lambda counts: counts + np.array([1, -1, 0])),
    ],
)
def test_the_multipliers_of_each_pair_are_read(svm, name, change):
    fitted = svm(tol=1e-6).fit(X, SPECIES[::2][:-10])

    class Shown:
        def __getattr__(self, asked):
            if asked.startswith("__"):
                raise AttributeError(asked)
            return change(getattr(fitted, asked)) if asked == name else getattr(fitted, asked)

    fitted.decision_function_shape = "ovo"
    with pytest.raises(AssertionError, match=r"alpha|support_"):
        so.assert_optimal(Shown(), X, SPECIES[::2][:-10])


@pytest.mark.parametrize(
    ("svm", "change", "words"),
    [
        (SVC, lambda p: 2 * p, "no probabilities"),
        (SVC, lambda p: 2 * p - 1 / 3, "no probabilities"),
        (SVC, lambda p: p[:, :2], "predict_proba"),
        (LinearSVC, np.fliplr, "does not rise"),
        (LinearSVC, lambda p: (1 - p) / 2, "does not rise"),
    ],
)
def test_probabilities_are_held_to_what_every_calibration_keeps(svm, change, words):
    class Calibrated(svm):
        def predict_proba(self, X):  # the likeliest class is often not the winner
            return self.change(softmax(self.decision_function(X) * [1, 3, 0.5] + [2, 0, -1], axis=1))

    model = Calibrated(tol=1e-8).fit(X, NAMES)
    model.change = np.asarray
    assert so.assert_optimal(model, X, NAMES)
    model.change = change
    with pytest.raises(AssertionError, match=words):
        so.assert_optimal(model, X, NAMES)


def test_support_indices_that_skip_the_weightless_rows_are_named():
    weights = np.resize([1, 0, 1], len(X))
    model = SVC(gamma=1, tol=1e-6).fit(X[weights > 0], NAMES[weights > 0])
    model.shape_fit_ = X.shape
    with pytest.raises(AssertionError, match=r"positive\s+weight"):
        so.assert_optimal(model, X, NAMES, weights)
    model.support_ = np.flatnonzero(weights).astype(np.int32)[model.support_]
    assert so.assert_optimal(model, X, NAMES, weights)


def test_all_of_iris_just_works():
    assert "against" in so.assert_optimal(SVC().fit(IRIS, SPECIES), IRIS, SPECIES).problem


@pytest.mark.parametrize(
    "model",
    [
        SVC(kernel="linear", class_weight="balanced", break_ties=True, tol=1e-6),
        SVC(decision_function_shape="ovo", class_weight={"a": 3}),
        NuSVC(nu=0.3),
        LinearSVC(class_weight="balanced", tol=1e-8),
        LinearSVC(class_weight={"b": 4}, fit_intercept=False, tol=1e-8),
    ],
    ids=repr,
)
def test_weights_and_named_classes(model):
    so.assert_optimal(model.fit(X, NAMES, sample_weight=WEIGHTS), X, NAMES, WEIGHTS)


@pytest.mark.parametrize("pair", range(3))
def test_a_fault_in_any_one_function_is_found_and_placed(pair):
    model = SVC(tol=1e-6).fit(X, NAMES)
    model.intercept_[pair] += 0.5
    model._intercept_[pair] = model.intercept_[pair]
    with pytest.raises(AssertionError, match=["a against b", "a against c", "b against c"][pair]):
        so.assert_optimal(model, X, NAMES)


@pytest.mark.parametrize("wrap", [lambda svm: svm, OneVsOneClassifier, OneVsRestClassifier])
def test_wrappers_pipelines_and_precomputed_kernels(wrap):
    model = wrap(make_pipeline(StandardScaler(), SVC())).fit(X, NAMES)
    so.assert_optimal(model, X, NAMES)
    so.assert_optimal(wrap(SVC()).fit(X, NAMES == "a"), X, NAMES == "a")
    gram = np.minimum(X[:, None], X).sum(axis=2)
    so.assert_optimal(wrap(SVC(kernel="precomputed")).fit(gram, NAMES), gram, NAMES)


def test_other_classes_than_the_fitted_ones_are_bad_input_and_no_verdict():
    with pytest.raises(so.InputError, match="The model has the classes"):
        so.assert_optimal(SVC().fit(IRIS, SPECIES), IRIS[:100], SPECIES[:100])
    with pytest.raises(so.InputError, match="The model has the classes"):
        so.assert_optimal(OneVsRestClassifier(SVC()).fit(IRIS, SPECIES), IRIS, SPECIES + 1)


@pytest.mark.parametrize(
    ("scheme", "scores", "winners"),
    [
        ("ovo", [-1, -1, 1], [0]),
        ("ovo", [-1, 1, -1], [0, 1, 2]),  # each wins once
        ("ovo", [0, -1, -1], [0, 1]),  # the first pair is on its boundary
        ("ovr", [-2, -1, -3], [1]),
        ("ovr", [2, -1, 2], [0, 2]),
    ],
)
def test_any_tie_break_is_allowed(scheme, scores, winners):
    votes = Votes(MulticlassProblem(np.eye(3), [0, 1, 2], scheme).columns(), np.array([scores]), 3, 0.01)
    assert np.flatnonzero(votes.allowed[0]).tolist() == winners


class InOrderOfAppearance(SVC):
    def fit(self, X, y):
        self.seen_ = np.array(list(dict.fromkeys(y)))
        return super().fit(X, (y[:, None] == self.seen_).argmax(axis=1) if len(self.seen_) > 2 else y)

    def predict(self, X):
        return self.seen_[super().predict(X)] if len(self.seen_) > 2 else super().predict(X)


class PredictsIndices(SVC):
    def predict(self, X):
        labels = super().predict(X)
        return np.searchsorted(self.classes_, labels) if len(self.classes_) > 2 else labels


class CountsTheFirstPairOnly(SVC):
    def predict(self, X):
        if len(self.classes_) == 2:
            return super().predict(X)
        return self.classes_[(self._decision_function(X)[:, 0] < 0).astype(int)]


@pytest.mark.parametrize(
    ("solver", "expected"),
    [(SVC, []), (InOrderOfAppearance, ["class-order"]), (CountsTheFirstPairOnly, ["inconsistent-outputs"])],
)
def test_the_suite_names_a_multiclass_fault(solver, expected):
    cases = [case for case in load_cases() if case.family == "ovo"]
    assert codes(so.grade(solver, cases=cases, isolate=False)) == expected


def test_indices_in_place_of_labels_fail():
    assert not so.grade(PredictsIndices, cases=["ovo-unsorted-labels"], isolate=False)


@pytest.mark.parametrize(("solver", "scheme"), [(SVC, "ovo"), (LinearSVC, "ovr")])
def test_the_stress_suite_finds_the_labels_that_a_weightless_class_shifts(solver, scheme):
    cases = [case for case in load_cases("stress", (), so.Declaration(multiclass=scheme)) if case.subproblem]
    assert codes(so.grade(solver, cases=cases, isolate=False)) == ["class-order"]


def test_a_function_may_return_a_row_of_w_for_each_class():
    def fit(X, y, C):
        members = [SVC(kernel="linear", C=C).fit(X, y == label) for label in np.unique(y)]
        return np.vstack([each.coef_ for each in members]), [each.intercept_[0] for each in members]

    assert so.grade(fit, cases=["ovr-unsorted-labels"], multiclass="ovr", isolate=False)
    assert not so.grade(fit, cases=["ovo-unsorted-labels"], multiclass="ovo", isolate=False)
    assert "--multiclass ovr" in so.grade(fit, cases=["ovr-three-classes"], isolate=False).cases[0].message


@pytest.mark.parametrize(
    ("program", "scheme"),
    [(so.LibsvmProgram("svm-train"), "ovo"), (so.LiblinearProgram("liblinear-train -e 1e-6 -B 1"), "ovr")],
)
def test_programs_are_graded_by_their_model_files(program, scheme):
    if not shutil.which(program.name.split()[0]):
        pytest.skip(f"needs {program.name}")
    cases = [f"{scheme}-three-classes", f"{scheme}-unsorted-labels"]
    assert so.grade(program, cases=cases, multiclass=scheme).counts == {"pass": 2}


def test_a_file_of_named_classes_is_graded_pair_by_pair(tmp_path, capsys):
    np.savetxt(file := tmp_path / "iris.csv", np.column_stack([X, NAMES]), "%s", ",")
    words = ["--data", str(file), "-C", "2", "--kernel", "rbf", "--class-weight", "a=3", "--json", "-"]
    assert run(["grade", "sklearn-svc", *words]) == 0
    assert [case["status"] for case in json.loads(capsys.readouterr().out)["cases"]] == ["pass"] * 3


def cases_of(multiclass, *values):
    return [
        Case(f"{each.name} {C}", "real", (), "", each.problem(C=C), subproblem=each)
        for C in values
        for each in multiclass.subproblems()
    ]


@pytest.mark.parametrize(("scheme", "svm"), [("ovo", SVC), ("ovr", LinearSVC)])
def test_a_run_fits_each_multiclass_problem_once_for_all_its_rows(scheme, svm):
    fits = []

    class Counting(svm):
        def fit(self, X, y):
            fits.append((len(X), self.C))
            return super().fit(X, y)

    cases = cases_of(MulticlassProblem(X, SPECIES[::2][:-10], scheme), 0.125, 0.5)
    results = so.grade(Counting(tol=1e-7), cases=cases, isolate=False, repeats=2)
    assert [(row.id, row.status) for row in results.cases] == [(case.id, "pass") for case in cases]
    assert fits == [(len(X), 0.125)] * 2 + [(len(X), 0.5)] * 2


def test_pairs_share_a_fit_only_where_they_need_the_same_parameter():
    given = []

    def fit(X, y, strength):
        given.append(strength)
        pairs = [np.isin(y, pair) for pair in combinations(range(3), 2)]
        svms = [
            SVC(kernel="linear", C=1 / (strength * own.sum()), tol=1e-7).fit(X[own], y[own]) for own in pairs
        ]
        return -np.vstack([each.coef_ for each in svms]), [-each.intercept_[0] for each in svms]

    cases = cases_of(MulticlassProblem(X, SPECIES[::2][:-10], "ovo"), 1)  # of 25, 25 and 15 rows
    assert so.grade(fit, cases=cases, isolate=False, multiclass="ovo", parameter="1/nC").counts == {"pass": 3}
    assert given == [1 / 50, 1 / 40]


def test_a_file_may_have_many_classes_but_not_one_for_each_row(tmp_path):
    def cases(labels):
        np.savetxt(file := tmp_path / "rows.csv", np.c_[np.arange(26) / 2, labels], delimiter=",")
        choose = SelectionOptions(data=str(file)).chooser(ProblemOptions(C=1), lambda: BY_PAIRS)
        return choose(BY_PAIRS)

    assert len(cases(np.arange(26) // 2)) == 13 * 12 / 2
    with pytest.raises(so.InputError, match="y has 26 classes"):
        cases(np.arange(26))


def test_a_stored_subproblem_must_be_the_stored_problem():
    document = json.loads(json.dumps(to_document(find_case("ovo-unsorted-labels"))))
    assert from_document(document).subproblem.name == "2 against 7"
    document["multiclass"]["sides"] = [2, 5]
    with pytest.raises(so.InputError, match="must hold the rows"):
        from_document(document)


def test_wine_quality_as_a_regression_and_as_six_classes(data_dir):
    table = np.loadtxt(data_dir / "winequality-red.csv", delimiter=";", skiprows=1)
    wines, quality = StandardScaler().fit_transform(table[:, :-1]), table[:, -1]
    assert len(np.unique(quality)) == 6
    for model in (SVR(kernel="linear", tol=1e-5), SVC(tol=1e-5)):
        so.assert_optimal(model.fit(wines, quality), wines, quality)
