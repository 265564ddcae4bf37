"""The files in svmlight/ were written by svm_learn and svm_classify 6.02, with the options below."""

from pathlib import Path

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.formats.data import read_data
from svm_oracle.formats.models.plain import values_of
from svm_oracle.formats.models.read import read_model

FILES = Path(__file__).parent / "svmlight"
CLASSES, TARGETS = FILES / "classes.txt", FILES / "targets.txt"
X = read_data(CLASSES).X.toarray()
OPTIONS = {
    "default": "-e 1e-6",
    "costs": "-t 2 -g 0.02 -c 0.5 -j 3",
    "unbiased": "-t 1 -d 2 -s 0.05 -r 2 -b 0 -c 0.1",
    "sigmoid": "-t 3 -s 0.01 -r -0.5 -c 1",
    "rough": "-c 1 -e 0.9",
    "regression": "-z r -t 2 -g 0.02 -c 2 -w 0.3",
    "two-costs": "-z r -c 0.1 -j 2",
}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_model_gives_the_scores_of_svm_classify(name):
    found = values_of(read_model(FILES / f"{name}.model"), X)[:, 0]
    assert found == pytest.approx(np.loadtxt(FILES / f"{name}.scores"), abs=1e-4)  # it works in float32


@pytest.mark.parametrize(
    ("name", "data", "inferred"),
    [
        ("default", CLASSES, {"C": np.linalg.norm(X, axis=1).mean() ** -2}),
        ("costs", CLASSES, {"C": 1.5, "class_weight": {-1: 1 / 3}}),
        ("unbiased", CLASSES, {"C": 0.1}),
        ("regression", TARGETS, {"C": 2, "epsilon": 0.3}),
    ],
)
def test_a_model_is_optimal_for_its_options(name, data, inferred):
    verdict = so.check_file(data, FILES / f"{name}.model")
    assert verdict.passed
    assert verdict.inferred == {key: pytest.approx(value) for key, value in inferred.items()}


def test_a_rough_model_fails_and_is_not_said_to_have_other_rows():
    verdict = so.check_file(CLASSES, FILES / "rough.model")
    assert (verdict.status, "no row" in verdict.message) == ("fail", False)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("sigmoid", CLASSES, "sigmoid kernel"),
        ("two-costs", TARGETS, "as with -j"),
        ("default", (X[:20], np.sign(X[:20, 0])), "counts 24 training rows"),
    ],
)
def test_what_cannot_be_graded_is_refused_by_name(name, data, words):
    with pytest.raises(so.InputError, match=words):
        so.check_file(data, FILES / f"{name}.model")


def test_a_port_that_adds_the_threshold_is_named():
    (function,) = (saved := read_model(path := FILES / "sigmoid.model")).functions
    with pytest.raises(AssertionError, match="intercept-sign"):
        so.assert_same(path, lambda rows: values_of(saved, rows) - 2 * function.b, X)


@pytest.mark.parametrize("kept", [1, 6, 12])
def test_a_file_that_is_cut_short_is_refused(tmp_path, kept):
    (tmp_path / "model").write_text("".join((FILES / "costs.model").read_text().splitlines(True)[:kept]))
    with pytest.raises(so.InputError, match=r"Save the model again|unknown"):
        read_model(tmp_path / "model")
