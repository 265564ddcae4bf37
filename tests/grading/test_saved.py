"""Saved models from the real trainers, and from files written out here."""

import json
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_iris

from svm_oracle import InputError, Problem, solve
from svm_oracle.checking.file import check_file
from svm_oracle.cli import run
from svm_oracle.formats.data import read_data
from svm_oracle.formats.models.read import read_model
from svm_oracle.formats.models.scoring import Scorer
from svm_oracle.grading.saved.parts import parts_of
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.precision import FLOAT32, Precision

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(60, 3))
TARGETS = X @ [1, -1, 0.5] + GENERATOR.normal(size=60)
IRIS, SPECIES = load_iris(return_X_y=True)


def svmlight(rows, labels, first=1):
    pairs = (" ".join(f"{j}:{value!r}" for j, value in enumerate(row, first)) for row in rows.tolist())
    return "".join(f"{label} {row}\n" for label, row in zip(labels, pairs, strict=True))


DATA = {
    "low label first": svmlight(X, 1 + ((TARGETS > 0) != (TARGETS[0] > 0))),
    "high label first": svmlight(X, 1 + ((TARGETS > 0) == (TARGETS[0] > 0))),
    "from 0": svmlight(X, np.sign(TARGETS).astype(int), 0),
    "separable": svmlight(IRIS[:100], SPECIES[:100]),
    "iris": svmlight(IRIS[::-2], SPECIES[::-2]),
    "gram": svmlight(np.column_stack([np.arange(1, 31), IRIS[::5] @ IRIS[::5].T]), SPECIES[::5], 0),
    "targets": svmlight(X, TARGETS),
}
DATA["first rows of gram"] = "".join(DATA["gram"].splitlines(keepends=True)[:22])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def train(folder, command, data):
    program, *options = command.split()
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    (folder / "data").write_text(DATA[data])
    subprocess.run([program, "-q", *options, "data", "model"], check=True)


def checked(capsys, *words, data="data"):
    code = run(["check", data, "model", "--json", "-", *words])
    verdict = json.loads(capsys.readouterr().out)
    assert code == {"pass": 0, "fail": 1, "undecided": 3}[verdict["status"]]
    return verdict


@pytest.mark.parametrize(
    ("command", "data", "inferred"),
    [
        ("svm-train -t 0 -c 0.25", "low label first", {"C": 0.25}),
        ("svm-train -t 1 -d 2 -r 1 -c 2", "high label first", {"C": 2}),
        ("svm-train -g 0.5", "from 0", {"C": 1}),
        ("svm-train -w1 4", "low label first", {"C": 4, "class_weight": {"2": 0.25}}),
        ("svm-train -c 2", "iris", {"C": 2}),
        ("svm-train -t 4 -c 0.125", "gram", {"C": 0.125}),
        ("svm-train -s 1 -n 0.375", "low label first", {"nu": 0.375}),
        ("svm-train -s 1 -t 0 -n 0.3125", "iris", {"nu": 0.3125}),
        ("svm-train -s 2 -n 0.3125", "targets", {"nu": 0.3125}),
        ("svm-train -s 3 -c 2 -p 0.25", "targets", {"C": 2, "epsilon": 0.25}),
        ("svm-train -s 4 -t 0 -c 0.5 -n 0.375", "targets", {"C": 0.5, "nu": 0.375}),
        ("liblinear-train -s 13 -c 0.03 -e 1e-6", "targets", {"C": 0.03, "epsilon": 0.1}),
        ("liblinear-train -s 3 -c 0.03 -B 2", "low label first", {"C": 0.03}),
        ("liblinear-train -s 2 -c 0.125", "high label first", {"C": 0.125}),
        ("liblinear-train -s 1 -c 0.00001", "high label first", {"C": 1e-5}),
        ("liblinear-train -s 2 -c 4 -B 1", "iris", {"C": 4}),
    ],
)
def test_a_converged_model_passes_and_fails_at_another_c(capsys, folder, command, data, inferred):
    train(folder, f"{command} -e 1e-8", data)
    verdict = checked(capsys)
    assert (verdict["passed"], verdict["inferred"]) == (True, inferred)
    assert verdict["error"] < 1e-4
    other = {"C": inferred["C"] / 5} if "C" in inferred else {"nu": 0.5}
    assert not check_file("data", "model", diagnose=False, **other)


def test_with_no_multiplier_at_its_bound_the_largest_serves_as_c(capsys, folder):
    train(folder, "svm-train -t 0 -c 1000 -e 1e-8", "separable")
    assert checked(capsys)["passed"]
    assert checked(capsys, "-C", "inf")["passed"]


@pytest.mark.parametrize(
    ("command", "data", "inferred"),
    [
        ("svm-train -s 1 -n 0.625", "low label first", {"nu": 0.625}),
        ("svm-train -s 2 -n 0.25", "targets", {"nu": 0.25}),
        ("svm-train -s 3 -c 2 -p 0.25", "targets", {"C": 2, "epsilon": 0.25}),
        ("svm-train -s 4 -t 0 -c 2 -n 0.375", "targets", {"C": 2, "nu": 0.375}),
        ("liblinear-train -s 11 -c 0.05 -p 0.1 -B 1", "targets", {"C": 0.05, "epsilon": 0.1}),
    ],
)
def test_the_other_tasks_give_their_problem_and_its_optimum(folder, command, data, inferred):
    train(folder, f"{command} -e 1e-9", data)
    (part,) = parts_of(read_model("model"), read_data("data"), {}, {}, 1e-2)
    assert part.inferred == inferred
    scores = X @ part.model.w + part.model.b if part.model.w is not None else part.model.decision_function(X)
    assert scores == pytest.approx(solve(part.problem).decision_function(X), abs=1e-4)


@pytest.mark.parametrize(
    ("command", "data", "known", "missing"),
    [
        ("liblinear-train -s 11 -p 0.7", "targets", "", "-C 1 --epsilon 0.7"),
        ("liblinear-train -s 11 -p 0.7", "targets", "-C 1", "--epsilon 0.7"),
        ("liblinear-train -s 2 -w1 5", "low label first", "-C 1", "--class-weight 1=5"),
        ("svm-train -t 0 -w1 5", "from 0", "-C 1", "--class-weight 1=5"),
        ("svm-train -s 3 -p 100", "targets", "", "-C 1 --epsilon 100"),  # no support vectors
        ("svm-train -t 0 -c 1e-7", "from 0", "", "-C 1e-7"),
    ],
)
def test_a_right_model_that_does_not_show_its_problem_is_undecided(
    capsys, folder, command, data, known, missing
):
    train(folder, f"{command} -e 1e-8", data)
    verdict = checked(capsys, *known.split())
    assert (verdict["status"], verdict["diagnoses"]) == ("undecided", [])
    assert all(option in verdict["message"] for option in missing.split()[::2])
    assert checked(capsys, *known.split(), *missing.split())["passed"]


@pytest.mark.parametrize(
    ("command", "data", "missing"),
    [
        ("liblinear-train -s 2 -e 0.5", "low label first", {"C": 1, "class_weight": {}}),
        ("svm-train -s 3 -e 1", "targets", {"epsilon": 0.1}),
        ("svm-train -c 1e5 -e 1", "from 0", {"C": 1e5, "class_weight": "none"}),
    ],
)
def test_a_model_that_stopped_early_fails_once_its_problem_is_stated(folder, command, data, missing):
    train(folder, command, data)
    assert check_file("data", "model", diagnose=False).status == "undecided"
    assert check_file("data", "model", diagnose=False, **missing).status == "fail"


@pytest.mark.parametrize("options", ["-c 0.25", "-c 0.25 -w1 2", "-s 1", "-s 2", "-s 4 -c 0.25"])
def test_a_model_fails_with_no_options_where_its_coefficients_show_its_problem(folder, options):
    train(folder, f"svm-train {options} -e 1", "from 0")
    assert check_file("data", "model", diagnose=False).status == "fail"


SIGNS = np.sign(TARGETS)


@pytest.mark.parametrize(
    ("columns", "model"),
    [
        (3, {"w": [0, 0, 0], "b": np.sign(SIGNS.sum())}),
        (3, {"w": [1e-9, 2e-9, -1e-9], "b": np.sign(SIGNS.sum())}),
        (3, {"w": [1e-4, 2e-4, -1e-4], "b": np.sign(SIGNS.sum())}),
        (3, {"w": (1e-3 * SIGNS @ X).tolist(), "intercept": "none"}),  # one gradient step
        (1, {"w": [0.5], "intercept": "none", "loss": "squared_hinge"}),  # any small w is some C's optimum
    ],
)
def test_an_untrained_model_does_not_pass_at_an_inferred_c(capsys, folder, columns, model):
    (folder / "data").write_text(svmlight(X[:, :columns], SIGNS))
    (folder / "model").write_text(json.dumps(model))
    verdict = checked(capsys)
    assert (verdict["status"], "pass -C" in verdict["message"]) == ("undecided", True)
    assert check_file("data", "model", C=1, diagnose=False).status == "fail"


def test_c_is_found_where_the_scores_are_nearly_constant(capsys, folder):
    """With few positive rows and a small C, b is near −1 and w is small."""
    labels = np.where(TARGETS > 1.5, 1, -1)
    optimum = solve(Problem(X, labels, C=0.0007))
    (folder / "data").write_text(svmlight(X, labels))
    (folder / "model").write_text(json.dumps({"w": optimum.w.tolist(), "b": optimum.b}))
    assert checked(capsys)["inferred"] == {"C": 0.0007}


def test_a_negated_model_fails_whatever_c_was(capsys, folder):
    (folder / "data").write_text(DATA["from 0"])
    (folder / "model").write_text('{"w": [-1, 1, -0.5], "b": 0}')
    assert checked(capsys)["status"] == "fail"


def test_a_precomputed_kernel_with_fewer_rows_than_columns(capsys, folder):
    """LIBSVM trains on the rows that it is given, and reads no other columns."""
    train(folder, "svm-train -t 4", "gram")
    (folder / "data").write_text(DATA["first rows of gram"])
    assert run(["check", "data", "model"]) == 2
    assert "not from 1 to 22" in capsys.readouterr().err
    train(folder, "svm-train -t 4 -e 1e-8", "first rows of gram")
    assert checked(capsys)["passed"]
    (folder / "data").write_text(svmlight(IRIS[::6] @ IRIS[::5].T, SPECIES[::6]))
    assert run(["check", "data", "model"]) == 2
    assert "must be square" in capsys.readouterr().err


def libsvm(kernel, rho, vectors):
    head = (
        f"svm_type c_svc\nkernel_type {kernel}\nnr_class 2\ntotal_sv 2\nrho {rho}\nlabel 1 -1\nnr_sv 1 1\nSV"
    )
    return "\n".join([head, *vectors])


def test_rounded_support_vectors_are_restored_from_the_data(capsys, folder):
    """Points a half apart give α = 8 and w = 4. As printed they are 0.5 apart too, but 0.004 off."""
    (folder / "data").write_text("1 1:123456.50390625\n-1 1:123456.00390625\n")
    (folder / "model").write_text(libsvm("linear", "493825.015625", ["8 1:123456.5", "-8 1:123456"]))
    assert checked(capsys, "--level", "strict")["passed"]
    (folder / "model").write_text(libsvm("linear", "493825.115625", ["8 1:123456.5", "-8 1:123456"]))
    assert checked(capsys)["status"] == "fail"


def test_an_old_files_six_digits_of_rho_are_not_the_solvers_fault(capsys, folder):
    (folder / "data").write_text("1 1:10000.37\n-1 1:9999.37\n")  # w = 2 and rho = 19999.74
    (folder / "model").write_text(libsvm("linear", "19999.7", ["2 1:10000.37", "-2 1:9999.37"]))
    assert checked(capsys, "-C", "10")["status"] == "undecided"
    assert checked(capsys, "-C", "10", "--level", "loose")["passed"]


@pytest.mark.parametrize("kernel", ["linear", "rbf\ngamma {}", "polynomial\ndegree 3\ngamma {}\ncoef0 0"])
def test_the_bound_on_printing_holds(folder, kernel):
    (folder / "data").write_text(DATA["from 0"])
    models = []
    for head, weight, entry in [(17, 17, 17), (6, 16, 8)]:
        vectors = [
            f"{sign * np.e:.{weight}g} 0:{np.pi / 3:.{entry}g} 2:{sign / 0.97:.{entry}g}" for sign in (1, -1)
        ]
        (folder / "model").write_text(libsvm(kernel.format(f"{1 / 9.7:.{head}g}"), 0, vectors))
        saved = read_model("model")
        models.append(Scorer(saved, read_data("data")).model(saved.functions[0])[0])
    full, short = (X @ each.w if each.w is not None else each.decision_function(X) for each in models)
    moved, bound = np.abs(full - short), dense(models[1].rounding(X))
    assert (moved <= bound).all()
    assert moved.max() > bound.max() / 1000


def test_json_on_the_five_points(capsys, folder):
    (folder / "model").write_text('{"w": [-0.5, 1], "b": -0.5}')
    assert checked(capsys, "--level", "precise", data="five-point")["passed"]
    assert not checked(capsys, "-C", "10", data="five-point")["passed"]
    (folder / "model").write_text('{"w": [0.67, 0.67], "b": -2}')
    assert checked(capsys, data="five-point")["error"] > 1


def test_liblinears_free_intercept_is_tried(capsys, folder):
    """With -R and C = 1/4, points at 4 and 6 give w = 1/2 and b = −5/2."""
    (folder / "data").write_text("1 1:6\n-1 1:4\n")
    head = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 1 -1\nnr_feature 1\nbias 1\nw\n"
    (folder / "model").write_text(head + "0.5\n-2.5\n")
    assert checked(capsys, "-C", "0.25")["inferred"] == {"intercept": "free"}
    assert not checked(capsys, "-C", "0.25", "--intercept", "penalized")["passed"]


@pytest.mark.parametrize(
    ("model", "code", "said"),
    [
        ('{"w": [1, 2, 3], "b": 0}', 2, "3 features, and the data has 2"),
        ('{"w": [1], "b": 0}', 2, "the data has 2"),
        ('{"w": [1, 2], "bias": 1}', 2, 'no key "b"'),
        (libsvm("linear", 0, ["1 9:1", "-1"]), 2, "9 features"),
        (libsvm("linear", 0, ["1 1:1", "-1"]).replace("label 1 -1", "label 1 2"), 2, "labels are [1, 2]"),
        (libsvm("linear", 0, ["1 1:0.1", "-1 1:2 2:2"]), 1, "no row for 1 support vector"),
    ],
    ids=range(6),
)
def test_a_model_of_other_data(capsys, folder, model, code, said):
    (folder / "model").write_text(model)
    assert run(["check", "five-point", "model"]) == code
    assert said in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("heart_scale.libsvm", "standard"),
        ("a1a.libsvm", "standard"),
        ("heart_scale.liblinear-l2loss", "loose"),
    ],
)
def test_published_models(capsys, data_dir, name, level):
    shutil.copy(data_dir / "models" / f"{name}.model", "model")
    verdict = checked(capsys, "--level", level, data=str(data_dir / name.split(".")[0]))
    assert (verdict["passed"], verdict["inferred"]) == (True, {"C": 1})


def test_coefficients_that_stop_at_another_C_are_pointed_out(folder, capsys):
    train(folder, "svm-train -c 0.5", "from 0")
    assert run(["check", "data", "model", "-C", "3"]) == 1
    assert "trained with -c 0.5?" in capsys.readouterr().out
    assert run(["check", "data", "model", "-C", "0.5", "--gamma", "3"]) == 1
    assert "trained with -c" not in capsys.readouterr().out


@pytest.mark.parametrize("precision", [Precision("digits", 4), FLOAT32, Precision("step", 0.01)], ids=str)
@pytest.mark.parametrize(
    "kernel", ["linear", "rbf\ngamma 0.314159", "polynomial\ndegree 3\ngamma 0.314159\ncoef0 0.577215"]
)
def test_the_bound_holds_for_every_kind_of_precision(folder, kernel, precision):
    (folder / "data").write_text(DATA["from 0"])
    vectors = ["2.718281 0:1.047197 1:0.001 2:0.693147", "-2.718281 0:-0.301029 2:1.414213"]
    (folder / "model").write_text(libsvm(kernel, 0.123456, vectors))
    saved = read_model("model")
    (function,) = saved.functions
    rows = function.vectors.copy()
    rows.data = precision.rounded(rows.data)

    def rounded(number):
        return precision.rounded(np.array([number]))[0]

    stored = replace(
        saved,
        keywords={
            name: rounded(value) if name in {"gamma", "coef0"} else value
            for name, value in saved.keywords.items()
        },
        functions=(
            replace(
                function,
                b=rounded(function.b),
                coefficients=precision.rounded(function.coefficients),
                vectors=rows,
            ),
        ),
        **dict.fromkeys(["weight_precision", "vector_precision", "scalar_precision"], precision),
    )
    models = [Scorer(each, read_data("data")).model(each.functions[0])[0] for each in (saved, stored)]
    full, short = (
        X @ each.w + each.b if each.w is not None else each.decision_function(X) for each in models
    )
    moved, bound = np.abs(full - short), models[1].rounding(X)
    assert (moved <= bound).all()
    assert moved.max() > bound.max() / 1000


def test_w_is_rounded_once_however_its_terms_cancel(folder):
    near, far = 1e9 + 0.1, 1e9 + 0.7
    (folder / "data").write_text(f"1 1:{far!r}\n-1 1:{near!r}\n")
    (folder / "model").write_text(libsvm("linear", 0, [f"0.3 1:{far!r}", f"-0.3 1:{near!r}"]))
    saved = read_model("model")
    model, _ = Scorer(saved, read_data("data")).model(saved.functions[0])
    assert model.w.tolist() == [float(Fraction(0.3) * (Fraction(far) - Fraction(near)))]


def test_arrays_a_table_and_the_command_give_one_verdict(capsys, folder):
    train(folder, "svm-train -c 2 -e 1e-8", "iris")
    np.savetxt("table", np.column_stack([SPECIES[::-2], IRIS[::-2]]), delimiter=";")
    verdict = check_file((IRIS[::-2], SPECIES[::-2]), folder / "model")
    assert (verdict.passed, verdict.inferred, len(verdict.parts)) == (True, {"C": 2}, 3)
    assert verdict.error == max(part.error for part in verdict.parts)
    assert check_file(folder / "table", "model", label_column="1").parts == verdict.parts
    assert "Inferred: -C 2." in str(verdict)
    document = checked(capsys)
    assert document["error"] == pytest.approx(verdict.error, abs=1e-9)
    assert list(document)[-3:] == ["model", "inferred", "parts"]


def test_one_class_arrays_need_no_y(folder):
    train(folder, "svm-train -s 2 -n 0.25 -e 1e-8", "targets")
    assert check_file((X, None), "model").inferred == {"nu": 0.25}


def test_a_json_model_that_fails_is_told_the_defaults_that_it_was_held_to(folder):
    stated = {"loss": "squared_hinge", "intercept": "penalized"}
    optimum = solve(Problem(X, SIGNS, **stated))
    (folder / "model").write_text(json.dumps({"w": optimum.w.tolist(), "b": optimum.b}))
    verdict = check_file((X, SIGNS), "model", C=1, diagnose=False)
    assert verdict.status == "fail"
    assert "--loss hinge --intercept free --class-weight none" in verdict.notes[0]
    verdict = check_file((X, SIGNS), "model", C=1, **stated)
    assert (verdict.passed, verdict.notes) == (True, ())


@pytest.mark.parametrize(
    ("data", "options", "said"),
    [
        (X, {}, "Give a path"),
        ((X, SIGNS[1:]), {}, "60"),
        ((X, SIGNS), {"c": 1}, "no option 'c'"),
        ((X, SIGNS), {"header": True}, "not a table"),
        ((X, SIGNS), {"gamma": 2}, "no effect"),
        ((X, SIGNS), {"task": "svr"}, "task must be one of"),
        ((X, SIGNS), {"level": "exact"}, "level"),
    ],
    ids=range(7),
)
def test_a_slip_in_the_call_is_named(folder, data, options, said):
    (folder / "model").write_text('{"w": [1, -1, 0.5], "b": 0}')
    with pytest.raises(InputError, match=said):
        check_file(data, "model", C=1, **options)
