import contextlib
import random

import numpy as np
import pytest

from svm_oracle import InputError
from svm_oracle.formats.models.read import read_model
from svm_oracle.problem.precision import Precision

THREE_CLASSES = """svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.333333
coef0 1
nr_class 3
total_sv 4
rho 1 2 3
label 7 5 6
probA 0.1 0.2 0.3
nr_sv 1 2 1
SV
11 12 1:1
-21 0 2:2
0 23 1:3 2:3
-31 -32
"""
LINEAR = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 0 1\nnr_feature 2\nbias 4\nw\n1.5 \n-2 \n0.25 \n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "model").write_bytes(text.encode("latin-1"))
        return read_model(tmp_path / "model")

    return read


def test_libsvm_gives_a_function_for_each_pair(read):
    saved = read(THREE_CLASSES.replace("\n", "\r\n"))
    assert saved.keywords == {"task": "c-svc", "kernel": "poly", "degree": 2, "gamma": 0.333333, "coef0": 1}
    assert [(each.labels, each.b, each.coefficients.tolist()) for each in saved.functions] == [
        ((7, 5), -1, [11, -21]),
        ((7, 6), -2, [12, -31]),
        ((5, 6), -3, [23, -32]),
    ]
    assert saved.functions[2].vectors.toarray().tolist() == [[0, 3, 3], [0, 0, 0]]


def test_the_longest_numbers_show_the_printed_precision(read):
    def precisions(saved):
        return [saved.weight_precision, saved.vector_precision, saved.scalar_precision]

    assert precisions(read(THREE_CLASSES)) == [Precision("digits", count) for count in (16, 8, 6)]
    new = THREE_CLASSES.replace("11 12 1:1", "0.30000000000000004 12 1:1.234567891")
    assert precisions(read(new)) == [Precision("digits", count) for count in (17, 10, 17)]


def test_liblinears_bias_is_a_feature(read):
    saved = read(LINEAR)
    (function,) = saved.functions
    assert (function.labels, function.w.tolist(), function.b) == ((0, 1), [1.5, -2], 1)
    assert (saved.keywords["intercept"], saved.keywords["intercept_scaling"]) == ("penalized", 4)
    assert read(LINEAR.replace("2\nbias 4", "3\nbias -1")).keywords["intercept"] == "none"


@pytest.mark.parametrize("text", ['{"w": [1, -2.5], "b": 3}', '{"b": [3], "note": 1, "w": [[1, -2.5]]}'])
def test_json(read, text):
    (function,) = read(text).functions
    assert (function.w.tolist(), function.b) == ([1, -2.5], 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (THREE_CLASSES.replace("polynomial", "laplacian"), "'laplacian' is unknown"),
        (THREE_CLASSES.replace("-31 -32\n", ""), "lists 3 support vectors"),
        (THREE_CLASSES.replace("rho 1 2 3", "rho 1 nan 3"), "'rho' must hold 3 finite"),
        (THREE_CLASSES.replace("7 5 6", "7 5 7"), "repeats a label"),
        (THREE_CLASSES.replace("nr_class 3", "nr_class 1e9"), "nr_class"),
        (THREE_CLASSES.replace("0 23", "23"), "line 15"),
        (THREE_CLASSES.replace("0 23", "0 1e308"), "line 15 .*in size"),
        (THREE_CLASSES[:80], "cut short"),
        (LINEAR.replace("L2R_L2LOSS_SVC", "MCSVM_CS"), "3 lines of 2"),
        (LINEAR.replace("L2R_L2LOSS_SVC", "L2R_LR"), "logistic regression"),
        (LINEAR.replace("0.25 \n", ""), "3 lines"),
        (LINEAR.replace("nr_feature 2", "nr_feature 2000000000"), "2,000,000,001 lines"),
        ('{"coef": [1]}', "missing required field `w`"),
        ('{"w": [[1], [2]], "b": 0}', "one w"),
        ('{"w": [NaN], "b": 0}', "not JSON"),
        ("\x80\x04junk", "pickle is never opened"),
        ("1 1:2\n", "data first"),
    ],
    ids=range(17),
)
def test_what_cannot_be_checked_is_refused_by_name(read, text, message):
    with pytest.raises(InputError, match=f"model: .*{message}"):
        read(text)


@pytest.mark.parametrize("good", [THREE_CLASSES, LINEAR], ids=["libsvm", "liblinear"])
def test_a_damaged_file_is_read_or_refused(read, good):
    generator, words = random.Random(0), good.replace("\n", " \n ").split(" ")
    for _ in range(300):
        damaged = list(words)
        damaged[generator.randrange(len(words))] = generator.choice(
            ["", "\n", "-1", "0", "1e400", "9" * 30, "x", "1:", ":", "#", "0:0", "\0", *words]
        )
        with contextlib.suppress(InputError):
            assert all(np.isfinite(function.b) for function in read(" ".join(damaged)).functions)
