"""Files that OpenCV writes."""

import re

import numpy as np
import pytest
from sklearn.svm import SVC

import svm_oracle as so

ml = pytest.importorskip("cv2.ml")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
REAL = X[:, 0] + X[:, 1] / 2 + RANDOM.normal(size=60) / 2
TWO, THREE = np.where(REAL > 0, 7, 2), 2 * np.digitize(REAL, [-0.5, 0.5]) + 1


def trained(path, y, iterations=10**6, **settings):
    svm = ml.SVM.create()
    svm.setTermCriteria((3, iterations, 1e-6))
    for name, value in {"Gamma": 0.3, **settings}.items():
        getattr(svm, f"set{name}")(value)
    svm.train(np.float32(X), ml.ROW_SAMPLE, y.astype(np.float32 if y is REAL else np.int32))
    svm.save(str(path))
    return svm


@pytest.mark.parametrize(
    ("name", "y", "settings"),
    [
        ("linear.xml", TWO, {"Kernel": ml.SVM_LINEAR, "C": 2, "ClassWeights": np.array([1, 0.3])}),
        ("poly.yml", TWO, {"Type": ml.SVM_NU_SVC, "Nu": 0.5, "Kernel": ml.SVM_POLY, "Degree": 2, "Coef0": 1}),
        ("three.json", THREE, {"ClassWeights": np.array([1, 2, 0.5])}),
        ("three.xml.gz", THREE, {"Kernel": ml.SVM_LINEAR}),
        ("one.yml", TWO, {"Type": ml.SVM_ONE_CLASS, "Nu": 0.3}),
        ("epsilon.xml", REAL, {"Type": ml.SVM_EPS_SVR, "P": 0.2, "Kernel": ml.SVM_LINEAR}),
        ("nu.xml", REAL, {"Type": ml.SVM_NU_SVR, "Nu": 0.4}),
    ],
)
def test_a_model_is_optimal_for_what_its_file_states(tmp_path, name, y, settings):
    trained(tmp_path / name, y, **settings)
    verdict = so.check_file((X, y), tmp_path / name)
    assert (verdict.status, verdict.inferred) == ("pass", {})


@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_a_model_that_ran_out_of_iterations_fails_and_counts_what_changes(tmp_path, y):
    svm = trained(tmp_path / "model.xml", y, iterations=5, C=10)
    optimal = SVC(C=10, gamma=0.3, tol=1e-9).fit(X, y).predict(X)
    verdict = so.check_file((X, y), tmp_path / "model.xml")
    changed = (svm.predict(np.float32(X))[1].ravel() != optimal).sum()
    assert (verdict.status, verdict.consequences[0].changed) == ("fail", changed)


def test_it_is_compared_with_another_library(tmp_path):
    trained(tmp_path / "model.xml", TWO)
    assert "scores" in so.assert_same(SVC(gamma=0.3).fit(X, TWO), tmp_path / "model.xml", X).compared
    with pytest.raises(AssertionError):
        so.assert_same(SVC(gamma=0.4).fit(X, TWO), tmp_path / "model.xml", X)


def test_another_kernel_is_only_compared(tmp_path):
    svm = trained(tmp_path / "model.xml", THREE, Kernel=ml.SVM_INTER)
    with pytest.raises(so.InputError, match="kernel is not linear"):
        so.check_file((X, THREE), tmp_path / "model.xml")
    assert so.assert_same(tmp_path / "model.xml", lambda rows: svm.predict(np.float32(rows))[1], X)


def test_the_class_weights_of_version_2_include_c(tmp_path):
    trained(path := tmp_path / "model.yml", TWO, C=2, ClassWeights=np.array([1, 0.25]))
    path.write_text(path.read_text().replace("svmType", "svm_type").replace("1., 0.25", "2., 0.5"))
    assert so.check_file((X, TWO), path).passed


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"index: \[ \d+", "index: [ 99999999"), (r"sv_count: \d+", "sv_count: 900"), ("var_count: 3", "[")],
)
def test_a_damaged_file_is_refused_before_it_is_run(tmp_path, old, new):
    trained(path := tmp_path / "model.yml", TWO)
    path.write_text(re.sub(old, new, path.read_text()))
    with pytest.raises(so.InputError, match="Save the model again"):
        so.check_file((X, TWO), path)
