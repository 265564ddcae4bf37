"""Real exports: is each the optimum, and is it the same model as its source?"""

import ctypes
import json
import shutil
import subprocess

import m2cgen
import numpy as np
import onnx
import pandas as pd
import pytest
from micromlgen import port
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

import svm_oracle as so
from svm_oracle.cli import run

RANDOM = np.random.default_rng(0)
X, X_TEST = RANDOM.normal(size=(2, 80, 4)) * [1, 2, 3, 1] + 1
REAL = X[:, 0] + X[:, 1] / 2 + RANDOM.normal(size=80) / 2
TWO, THREE = (REAL > 1.8).astype(int), np.digitize(REAL, [0.8, 2.2])
NAMES = np.array(["low", "middle", "high"])[THREE]


def scaled(svm):
    return make_pipeline(StandardScaler(), svm)


@pytest.fixture
def exported(tmp_path):
    def exported(model, rows=X, name="model.onnx"):
        sample = rows[:1] if isinstance(rows, pd.DataFrame) else rows[:1].astype(np.float32)
        onnx.save(to_onnx(model, sample), tmp_path / name)
        return tmp_path / name

    return exported


MODELS = {
    "rbf": (scaled(SVC(C=3)), TWO, {"C": 3}),
    "named classes": (make_pipeline(PCA(3), SVC(kernel="poly", coef0=1, degree=2)), NAMES, {"C": 1}),
    "pairs": (SVC(kernel="linear", decision_function_shape="ovo", tol=1e-5), THREE, {"C": 1}),
    "nu": (make_pipeline(MinMaxScaler(), NuSVC()), TWO, {}),
    "regression": (scaled(SVR(C=2, epsilon=0.3)), REAL, {"C": 2, "epsilon": 0.3}),
    "nu regression": (NuSVR(), REAL, {"C": 1}),
    "one class": (OneClassSVM(nu=0.25), None, {"nu": 0.25}),
    "linear": (LinearSVC(tol=1e-8), TWO, {"C": 1, "loss": "squared_hinge"}),
    "linear classes": (LinearSVC(C=0.1, tol=1e-8), THREE, {"C": 0.1}),
    "linear regression": (scaled(LinearSVR(epsilon=0.1, tol=1e-8, max_iter=10**6)), REAL, {"loss": "hinge"}),
}


@pytest.mark.parametrize("name", MODELS)
def test_an_onnx_export_is_optimal_and_the_same_as_its_source(exported, name):
    model, y, inferred = MODELS[name]
    path = exported(model.fit(X, y))
    verdict = so.check_file((X, y), path)
    assert verdict.passed
    for key, value in inferred.items():
        assert verdict.inferred[key] == (value if isinstance(value, str) else pytest.approx(value, rel=1e-3))
    assert so.assert_same(model, path, X).error < 1e-4
    assert so.assert_same(path, model, X).error < 1e-4


@pytest.mark.parametrize("y", [TWO, NAMES], ids=["two", "three"])
def test_an_export_of_a_rough_fit_fails_and_counts_what_changes(exported, y):
    rough, converged = (scaled(SVC(C=30, tol=tol)).fit(X, y) for tol in (1.9, 1e-9))
    verdict = so.check_file((X, y), exported(rough), C=30, class_weight={}, X_test=X_TEST)
    changed = [(rough.predict(rows) != converged.predict(rows)).sum() for rows in (X, X_TEST)]
    assert any(changed)
    assert (verdict.status, [each.changed for each in verdict.consequences]) == ("fail", changed)
    assert so.assert_same(rough, exported(rough), X)


def test_a_linear_graph_fails_only_under_a_stated_objective(exported):
    path = exported(SGDClassifier(alpha=1 / 80, random_state=0).fit(X, TWO))
    stated = {"C": 1, "class_weight": {}}
    assert "--loss and --intercept" in so.check_file((X, TWO), path, **stated).message
    assert so.check_file((X, TWO), path, loss="hinge", intercept="free", **stated).status == "fail"


def edited(path, **changes):
    model = onnx.load(path)
    node = next(node for node in model.graph.node if node.op_type.startswith("SVM"))
    for attribute in node.attribute:
        if attribute.name in changes:
            values = attribute.floats or attribute.ints
            values[:] = changes[attribute.name](np.array(values)).tolist()
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("y", [TWO, THREE, REAL], ids=["two", "three", "real"])
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rho": np.negative}, "intercept-sign"),
        ({"rho": np.zeros_like}, "wrong-intercept"),
        ({"kernel_params": lambda stated: stated * [0.6, 1, 1]}, "gamma = 0.15 in place of 0.25"),
        ({"support_vectors": lambda vectors: vectors.round(1)}, "support vectors to 1 decimals"),
    ],
)
def test_a_slip_in_the_graph_is_named(exported, y, changes, words):
    model = scaled(SVR() if y is REAL else SVC()).fit(X, y)
    with pytest.raises(AssertionError, match=words):
        so.assert_same(model, edited(exported(model), **changes), X)


def test_a_lost_scaler_and_the_order_of_classes_are_named(exported):
    model = scaled(SVC()).fit(X, THREE)
    with pytest.raises(AssertionError, match="features-rescaled: The export lacks"):
        so.assert_same(model, exported(model[-1]), X)
    with pytest.raises(AssertionError, match="class-order: The export answers 2 for 0, 0 for 2"):
        so.assert_same(model, path := edited(exported(model), classlabels_ints=np.flip), X)
    with pytest.raises(AssertionError, match="columns in the order 1, 0, 2"):
        so.assert_same(model, lambda rows: model.decision_function(rows)[:, [1, 0, 2]], X)
    assert not so.check_file((X, THREE), path)
    assert "trained on other rows" in str(so.check_file((X, THREE), exported(model[-1]))).splitlines()[1]


def test_float32_is_named_where_it_matters(exported):
    model = SVC(gamma=0.3).fit(X + 1e6, TWO)
    with pytest.raises(AssertionError, match="single-precision"):
        so.assert_same(model, exported(model), X + 1e6)


def test_the_order_of_two_score_columns_is_reported(exported):
    """skl2onnx puts SVC's f first and LinearSVC's second, and its one-vs-rest takes the second of each."""
    notes = [so.assert_same(m.fit(X, TWO), exported(m), X).notes for m in (SVC(), LinearSVC())]
    assert [len(each) for each in notes] == [1, 0]
    for label in (0, 1):  # also where the rows show only one class
        model = SVC().fit(X, TWO)
        assert so.assert_same(model, exported(model), X[model.predict(X) == label][:1])
    with pytest.raises(AssertionError, match=r"It changes \d+ of"):
        so.assert_same(model := OneVsRestClassifier(SVC()).fit(X, THREE), exported(model), X)
    with pytest.raises(AssertionError, match="normalizes the scores"):
        so.assert_same(model := OneVsRestClassifier(LinearSVC()).fit(X, THREE), exported(model), X)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (CalibratedClassifierCV(SVC(), cv=2), TWO),
        (LogisticRegression(), TWO),
        (SVC(kernel="sigmoid"), THREE),
    ],
    ids=repr,
)
def test_what_has_no_optimum_to_check_is_refused_and_can_still_be_compared(exported, model, y):
    path = exported(model.fit(X, y))
    with pytest.raises(so.InputError, match=r"assert_same|not convex"):
        so.check_file((X, y), path)
    assert so.assert_same(model, path, X)


def test_a_data_frame_with_categories_is_compared_at_its_rows(exported):
    frame = pd.DataFrame({"size": X[:, 0].astype(np.float32), "kind": NAMES.astype(object)})
    encoded = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["size"]))
    model = make_pipeline(encoded, SVC()).fit(frame, TWO)
    verdict = so.assert_same(model, exported(model, frame), frame[["kind", "size"]])
    assert (verdict.probes, verdict.changed) == (0, 0)


@pytest.mark.parametrize(
    ("model", "y"),
    [(SVC(), THREE), (SVC(kernel="sigmoid"), THREE), (NuSVR(), REAL), (LinearSVC(), TWO)],
    ids=repr,
)
def test_m2cgen_gives_the_same_model(model, y):
    exec(m2cgen.export_to_python(model.fit(X, y)), namespace := {})
    assert so.assert_same(
        model, lambda rows: np.array(list(map(namespace["score"], rows))), X, level="strict"
    )


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_micromlgens_intercept_has_the_wrong_sign(tmp_path):
    model = SVC(gamma=0.2).fit(X, TWO)
    call = 'extern "C" int predict(float *x) { return Eloquent::ML::Port::SVM().predict(x); }'
    (tmp_path / "svm.cpp").write_text(f"#include <cmath>\n#include <cstdint>\n{port(model)}\n{call}")
    subprocess.run(["g++", "-w", "-shared", "-fPIC", "svm.cpp", "-o", "svm.so"], cwd=tmp_path, check=True)
    predict = ctypes.CDLL(str(tmp_path / "svm.so")).predict
    with pytest.raises(AssertionError, match="intercept-sign: The export has the wrong sign on b"):
        so.assert_same(
            model, lambda rows: [predict(row.ctypes) for row in np.ascontiguousarray(rows, np.float32)], X
        )


def test_labels_that_agree_on_every_row_can_differ_at_the_boundary():
    model = SVC(kernel="linear").fit(X, TWO)
    shift = np.abs(model.decision_function(X)).min() * 0.9
    assert shift > 0.02
    with pytest.raises(AssertionError, match="changes none of the 80 predictions"):
        so.assert_same(model, lambda rows: (model.decision_function(rows) > shift).astype(int), X)


@pytest.mark.parametrize(
    ("change", "words"),
    [(lambda c: np.roll(c, 1), "one place too late"), (lambda c: c.round(1), "quantized")],
)
def test_a_port_with_other_coefficients_is_named(change, words):
    model = SVC(gamma=0.3).fit(X, TWO)

    def ported(rows):
        kernel = np.exp(-0.3 * ((rows[:, None] - model.support_vectors_) ** 2).sum(axis=2))
        return kernel @ change(model.dual_coef_[0]) + model.intercept_

    with pytest.raises(AssertionError, match=words):
        so.assert_same(model, ported, X)


@pytest.mark.parametrize(
    ("export", "words"),
    [
        (3, "no fitted estimator"),
        (SVC(), "cannot be asked"),
        (lambda rows: np.ones((len(rows), 5)) / 3, r"shape \(80, 5\)"),
        (lambda rows: np.ones(3) / 3, "for 80 rows"),
        ("absent.onnx", "cannot be read"),
    ],
)
def test_a_slip_of_the_caller_is_no_verdict(export, words):
    with pytest.raises(so.InputError, match=words):
        so.assert_same(SVC().fit(X, TWO), export, X)


def test_nan_is_not_the_same():
    model = SVR().fit(X, REAL)
    with pytest.raises(AssertionError, match="nan"):
        so.assert_same(model, lambda rows: np.where(rows[:, 0] > 2, np.nan, model.predict(rows)), X)


def test_the_command_compares_two_files(exported, tmp_path, capsys):
    model, data = LinearSVC().fit(X, TWO), tmp_path / "data.csv"
    np.savetxt(data, np.column_stack([X, TWO]), delimiter=",")
    for sign, code in ((1, 0), (-1, 1)):
        (tmp_path / "own.json").write_text(
            json.dumps({"w": model.coef_.tolist(), "b": sign * model.intercept_[0]})
        )
        arguments = ["check", data, tmp_path / "own.json", "--against", exported(model), "--json", "-"]
        assert run(list(map(str, arguments))) == code
        assert [each["code"] for each in json.loads(capsys.readouterr().out)["diagnoses"]] == [
            "intercept-sign"
        ] * code


def test_a_linear_model_of_scaled_rows_is_told_so_first(tmp_path):
    model = LinearSVC().fit(StandardScaler().fit_transform(X), TWO)
    (tmp_path / "own.json").write_text(json.dumps({"w": model.coef_.tolist(), "b": model.intercept_[0]}))
    assert "On z-scores" in str(so.check_file((X, TWO), tmp_path / "own.json", C=1)).splitlines()[1]


def test_a_graph_that_encodes_text_and_fills_gaps_is_checked_on_the_frame(exported):
    sizes = np.where(np.arange(80) % 9, X[:, 0], np.nan).astype(np.float32)
    frame = pd.DataFrame({"size": sizes, "kind": NAMES.astype(object)})
    encoded = make_column_transformer((OneHotEncoder(), ["kind"]), (SimpleImputer(), ["size"]))
    path = exported(make_pipeline(encoded, SVC()).fit(frame, TWO), frame)
    assert so.check_file((frame[["kind", "size"]], TWO), path).passed


@pytest.mark.parametrize("step", [StandardScaler(), OneHotEncoder(handle_unknown="ignore")])
def test_a_column_of_integers_is_probed_at_integers(exported, step):
    frame = pd.DataFrame({"size": X[:, 0].astype(np.float32), "count": X[:, 1].astype(np.int64)})
    model = make_pipeline(make_column_transformer((step, ["count"]), remainder="passthrough"), SVC())
    assert so.assert_same(model.fit(frame, TWO), exported(model, frame), frame).probes


def test_a_moved_boundary_is_found_between_rows_of_integers():
    rows = np.round(20 * X)
    model = SVC(kernel="linear", C=0.01).fit(rows, TWO)
    shift = np.abs(model.decision_function(rows)).min() * 0.9
    assert shift > 0.02
    with pytest.raises(AssertionError, match="changes none of the 80 predictions"):
        so.assert_same(model, lambda rows: model.decision_function(rows) > shift, rows)


def test_only_a_function_may_give_indices_for_classes(exported):
    source, renamed = SVC().fit(X, THREE + 1), SVC().fit(X, THREE)
    assert so.assert_same(source, renamed.predict, X)
    with pytest.raises(AssertionError, match="class-order"):
        so.assert_same(source, exported(renamed), X)


def test_whole_floats_from_a_source_are_labels():
    model = SVC().fit(X, TWO)
    assert so.assert_same(lambda rows: 1.0 * model.predict(rows), model, X).compared == ("labels",)


def test_a_graph_is_checked_with_its_nodes_in_any_order(exported):
    graph = onnx.load(path := exported(scaled(SVC()).fit(X, TWO)))
    graph.graph.node.reverse()
    onnx.save(graph, path)
    assert so.check_file((X, TWO), path).passed


def test_a_source_graph_gives_what_follows_its_svm(exported):
    graph = onnx.load(path := exported(model := SVR().fit(X, REAL)))
    graph.graph.node.append(onnx.helper.make_node("Exp", [graph.graph.output[0].name], ["target"]))
    graph.graph.output[0].name = "target"
    onnx.save(graph, path)
    assert so.assert_same(path, lambda rows: np.exp(model.predict(rows)), X)


def test_a_graph_with_its_labels_in_another_order_is_not_said_to_have_other_rows(exported):
    graph = onnx.load(path := exported(SVC(decision_function_shape="ovo").fit(X, THREE)))
    svm = next(node for node in graph.graph.node if node.op_type == "SVMClassifier")
    next(each for each in svm.attribute if each.name == "classlabels_ints").ints.reverse()
    onnx.save(graph, path)
    verdict = so.check_file((X, THREE), path, diagnose=False)
    assert (verdict.status, "no row" in verdict.message) == ("fail", False)


def test_probabilities_do_not_excuse_wrong_labels(tmp_path):
    model, path = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, TWO), tmp_path / "model.onnx"
    graph = to_onnx(model, X[:1].astype(np.float32), options={"zipmap": False})
    onnx.save(graph, path)
    assert so.check_file((X, TWO), path).passed
    labels = graph.graph.output[0]
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1]), "unity"))
    graph.graph.node.append(onnx.helper.make_node("Sub", ["unity", labels.name], ["inverted"]))
    labels.name = "inverted"
    onnx.save(graph, path)
    with pytest.raises(so.InputError, match="labels follow neither"):
        so.check_file((X, TWO), path)
