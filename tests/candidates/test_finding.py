"""Solvers in the shapes that people write. Most share one right dual solver, so a failure is a misreading."""

import json
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

import svm_oracle as so
from svm_oracle.candidates.python.candidate import as_candidate, informed
from svm_oracle.cli import run

CORE = """
import numpy as np
from scipy.optimize import minimize

def _exact(problem):
    K, y, C = problem
    Q = np.outer(y, y) * K
    a = minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1), np.zeros(len(y)), jac=True, bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y}, tol=1e-13,
    ).x
    gaps = y - K @ (a * y)
    return a, min(gaps, key=lambda b: np.maximum(0, y * (gaps - b)).sum())
"""
SIGNS_ONLY = """
class SVM:
    def __init__(self, {argument}):
        self.given = {argument}
    def train(self, data, labels):
        n, p = len(labels), self.given
        a, b = _exact((data @ data.T, labels, {C}))
        self.weights, self.bias = {scale} * (a * labels) @ data, -{scale} * b
    def predict(self, row):
        return 1 if self.weights @ row - self.bias > 0 else -1
"""
SHAPES = {
    "minus b, one row at a time": SIGNS_ONLY.format(argument="c", C="p", scale=1),
    "b before alpha": """
        def smo(dataMatIn, classLabels, C, toler, maxIter):
            alphas, b = _exact((dataMatIn @ dataMatIn.T, classLabels, C))
            return b, alphas[:, None]
        """,
    "a predictor beside it": """
        def train(C, X, y):
            a, b = _exact((X @ X.T, y, C))
            return (a * y) @ X, -b, []
        def predict(w, b, X):
            return np.sign(X @ w - b)
        """,
    "data in the constructor, y as a column": """
        class Machine:
            def __init__(self, X, y, C):
                self.X, self.y, self.C = X, y[:, 0], C
            def optimize(self):
                self.lam, self.rho = _exact((self.X @ self.X.T, self.y, self.C))
            def predict(self, X):
                f = X @ self.X.T @ (self.lam * self.y) + self.rho
                return np.sign(f), f
        """,
    "labels 0 and 1": """
        class SVM:
            def fit(self, X, y, C=1):
                y = 2.0 * y - 1
                a, b = _exact((X @ X.T, y, C))
                self.theta = np.r_[b, (a * y) @ X]
            def predict(self, X):
                return (X @ self.theta[1:] + self.theta[0] > 0).astype(int)
        """,
    "a global C, in a script": """
        C = 10
        def train_svm(X, y):
            a, b = _exact((X @ X.T, y, C))
            return lambda points: points @ X.T @ (a * y) + b
        model = train_svm(*np.load("absent.npy"))
        """,
    "a kernel matrix": """
        def solve_dual(K, y, C):
            alpha, b = _exact((K, y, C))
            return alpha, b
        """,
}
KERNELS = """
def linear(u, v):
    return u @ v
def gaussian(u, v, sigma=5):
    return np.exp(-np.sum((u - v) ** 2) / ({width}))
class SVM:
    def __init__(self, kernel=linear, C=None):
        self.kernel, self.C = kernel, C
    def fit(self, X, y):
        a, self.b = _exact((np.array([[self.kernel(u, v) for v in X] for u in X]), y, self.C))
        self.a, self.sv, self.sv_y = a[a > 1e-9], X[a > 1e-9], y[a > 1e-9]
    def predict(self, X):
        return np.sign([(self.a * self.sv_y) @ [self.kernel(v, x) for v in self.sv] + self.b for x in X])
"""
DESCENT = """
def train(X, y, rate, steps, lam):
    X = np.c_[X, np.ones(len(X))]
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w -= rate * (2 * lam * w - (y * (y * (X @ w) < 1)) @ X / len(y))
    return w
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(source, name="solver.py"):
    Path(name).write_text(CORE + dedent(source), encoding="utf-8")
    return name


def profile_of(name, settings=(), seconds=10, **declared):
    with closing(informed(as_candidate(name), dict(settings), declared).start(seconds)) as session:
        return session.profile()


def verdict_of(name, case="five-point", **options):
    [result] = so.grade(name, cases=[case], **options).cases
    return result


@pytest.mark.parametrize("shape", SHAPES)
def test_a_right_solver_passes_on_its_scores(shape):
    verdict = verdict_of(saved(SHAPES[shape]))
    assert (verdict.status, verdict.graded_on) == ("pass", "scores")


@pytest.mark.parametrize("named", ["", ":SVM"])
def test_a_doubled_w_cannot_hide_behind_its_signs(named):
    verdict = verdict_of(saved(SIGNS_ONLY.format(argument="C", C="p", scale=2)) + named)
    assert verdict.status == "fail"
    assert verdict.candidate.w == pytest.approx([-1, 2], abs=1e-4)  # the optimum is (−½, 1)


def test_the_sign_of_b_comes_from_its_predictions_even_where_the_other_would_pass():
    source = SIGNS_ONLY.format(argument="C", C="p", scale=1).replace("-1 * b", "b")
    verdict = verdict_of(saved(source))
    assert (verdict.status, verdict.candidate.b) == ("fail", pytest.approx(0.5, abs=1e-4))


def test_state_that_its_predictions_do_not_confirm_is_not_read():
    source = """
        class SVM:
            def fit(self, X, y, C):
                a, b = _exact((X @ X.T, y, C))
                self.w, self.b = X[0], 3.0
                self.f = lambda points: points @ X.T @ (a * y) + b
            def predict(self, X):
                return np.sign(self.f(X))
        """
    verdict = verdict_of(saved(source))
    assert (verdict.status, verdict.graded_on) == ("pass", "labels")


@pytest.mark.parametrize(
    ("argument", "C", "law"),
    [
        ("lambda_param", "1 / (2 * n * p)", ("1/nC", 0.5)),
        ("reg", "1 / p", ("1/C", 1)),
        ("mu", "p / n", ("nC", 1)),
    ],
)
def test_the_law_of_a_parameter_is_fitted(argument, C, law):
    declaration = profile_of(saved(SIGNS_ONLY.format(argument=argument, C=C, scale=1))).declaration
    assert (declaration.parameter, declaration.parameter_factor) == law


def test_gradient_descent_on_a_column_of_ones_shows_its_problem_and_says_what_was_chosen():
    profile = profile_of(saved(DESCENT), {"steps": 2000})
    assert profile.declaration == so.Declaration(
        parameter="1/nC", parameter_factor=0.5, intercept="penalized"
    )
    assert profile.worked_out[-1].startswith("Chose rate=0.001, which")
    assert "steps=2000" in profile.adapter


@pytest.mark.parametrize("width", ["2 * sigma**2", "sigma**2"])
def test_the_meaning_of_a_width_is_settled_by_its_predictions(width):
    name = saved(KERNELS.format(width=width))
    case = so.Case(
        id="xor",
        suite="core",
        tags=(),
        catches="a wrong width",
        problem=so.Problem([[0, 0], [1, 1], [0, 1], [2, 0]], [1, 1, -1, -1], C=5, kernel="rbf", gamma=0.8),
    )
    assert "solver.gaussian" in profile_of(name).adapter
    assert verdict_of(name, case).status == "pass"


def test_our_kernel_does_not_stand_in_for_a_faulty_one_of_its_own():
    source = KERNELS.format(width="2 * sigma**2").replace("np.sum((u - v) ** 2)", "np.linalg.norm(u - v)")
    assert "solver.gaussian" in profile_of(saved(source.replace("np.sign", "np.array"))).adapter


def test_multipliers_on_a_librarys_kernel_are_not_read_as_linear():
    source = """
        from sklearn.metrics.pairwise import rbf_kernel
        def train(X, y, C):
            alpha, b = _exact((rbf_kernel(X), y, C))
            return alpha, b
        """
    with pytest.raises(so.InputError, match="not that of the linear kernel"):
        profile_of(saved(source))


def test_an_epsilon_is_a_tube_only_where_the_fit_follows_real_targets():
    regression = """
        class Model:
            def __init__(self, C=1, epsilon=0.1):
                self.C, self.epsilon = C, epsilon
            def fit(self, X, y):
                def cost(v):
                    loss = np.maximum(0, abs(X @ v[1:] + v[0] - y) - self.epsilon)
                    return v[1:] @ v[1:] / 2 + self.C * loss.sum()
                self.v = minimize(cost, np.zeros(X.shape[1] + 1)).x
            def predict(self, X):
                return X @ self.v[1:] + self.v[0]
        """
    tolerance = SIGNS_ONLY.format(argument="C", C="p", scale=1).replace(
        "(self, C)", "(self, C, epsilon=1e-3)"
    )
    assert profile_of(saved(regression)).declaration.task == "epsilon-svr"
    assert profile_of(saved(tolerance)).declaration.task == "c-svc"


def test_a_solver_without_c_is_held_to_the_hard_margin_only_if_it_shows_one():
    source = SIGNS_ONLY.format(argument="verbose", C="{}", scale=1)
    assert profile_of(saved(source.format("1e6"))).declaration.form == "hard-margin"
    with pytest.raises(so.InputError, match="--form hard-margin"):
        profile_of(saved(source.format("1")))
    assert profile_of("solver.py", form="hard-margin").declaration.form == "hard-margin"


@pytest.mark.parametrize(
    ("source", "question"),
    [
        (SHAPES["b before alpha"].replace("toler", "zeta"), "requires zeta.*--set zeta=VALUE"),
        (SHAPES["b before alpha"] + SHAPES["a kernel matrix"], "solver.py:smo or solver.py:solve_dual"),
        (SHAPES["a predictor beside it"].partition("def predict")[0], r"w·x \+ b or w·x − b"),
        ("def train(X, y, C):\n    return X[99]", "raised IndexError.*line 15, in train"),
        ("def train(X, y, C):\n    while True: pass", "did not end within the time limit"),
        ("import absent\ndef train(X, y, C):\n    absent.solve()", "needs the module absent"),
        ("", "no function or class in it takes training data"),
    ],
)
def test_what_cannot_be_worked_out_is_one_question(source, question):
    with pytest.raises(so.InputError, match=question):
        profile_of(saved(source), seconds=1)


@pytest.mark.parametrize(
    "predictors",
    [
        "def predict(self, X): return X @ self.absent",
        "def predict(self, X): return X @ self.w * np.nan",
        "def predict(self, X): return self.absent\n    def project(self, X): return X @ self.w + self.b",
    ],
)
def test_a_broken_predictor_is_not_passed_over(predictors):
    source = f"""
class SVM:
    def train(self, X, y, C, kernel="linear", gamma=1):
        self.alpha, self.b = _exact((X @ X.T, y, C))
        self.w, self.kernel = (self.alpha * y) @ X, {{"linear": "linear", "rbf": "rbf"}}[kernel]
    {predictors}
"""
    with pytest.raises(so.InputError, match=r"predict.* (raised AttributeError|gave no number)"):
        profile_of(saved(source))


def test_a_squared_hinge_is_asked_about():
    source = """
        def train(X, y, C):
            cost = lambda v: v[1:] @ v[1:] / 2 + C * np.sum(np.maximum(0, 1 - y * (X @ v[1:] + v[0])) ** 2)
            v = minimize(cost, np.zeros(X.shape[1] + 1)).x
            return lambda points: points @ v[1:] + v[0]
        """
    with pytest.raises(so.InputError, match="--loss squared_hinge"):
        profile_of(saved(source))
    for loss in ("hinge", "squared_hinge"):
        assert profile_of("solver.py", loss=loss).declaration.loss == loss


def test_a_class_with_an_optional_nu_and_no_labels_is_one_class():
    source = """
        class SVM:
            def __init__(self, nu=0.5): self.nu = nu
            def fit(self, X): ...
            def decision_function(self, X): ...
        """
    assert profile_of(f"{saved(source)}:SVM").declaration.task == "one-class"


def test_an_import_that_is_looked_up_by_its_name_is_loaded():
    name = saved("from math import sqrt\ndef root(x):\n    return globals()['sq' + 'rt'](x)")
    assert so.load_definitions(name).root(9) == 3


def test_kernels_that_only_the_script_uses_are_loaded():
    Path("my_kernels.py").write_text("def dot(u, v):\n    return u * v")
    assert so.load_definitions(saved("from my_kernels import dot")).dot(2, 3) == 6


def test_a_documented_form_keeps_its_meaning():
    name = saved("def fit(X, y, lam):\n    a, b = _exact((X @ X.T, y, 1 / lam))\n    return (a * y) @ X, b")
    profile = profile_of(f"{name}:fit")
    assert (profile.declaration, profile.adapter) == (so.Declaration(), "")


def test_a_named_class_that_takes_nu_is_called_as_documented():
    source = """
        class SVM:
            def __init__(self, nu): ...
            def fit(self, X, y): ...
            def predict(self, X): ...
        """
    profile = profile_of(f"{saved(source)}:SVM")
    assert (profile.declaration.task, profile.adapter) == ("nu-svc", "")


def test_a_helper_does_not_stand_in_for_the_class_that_calls_it():
    source = """
        class SVM:
            def fit(self, X, y):
                self.alpha, self.b = solve_dual(X @ X.T, y, 1e6)
        """
    assert profile_of(saved(SHAPES["a kernel matrix"] + source)).worked_out[0].startswith("Found SVM.fit")


def test_a_notebook_is_a_candidate():
    cells = [CORE, "%matplotlib inline", dedent(SHAPES["a global C, in a script"])]
    cells = [
        {"cell_type": "code", "source": each, "metadata": {}, "outputs": [], "execution_count": None}
        for each in cells
    ]
    Path("work.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    )
    assert verdict_of("work.ipynb").status == "pass"


def test_init_writes_the_text_that_grade_runs_and_overwrites_nothing(capsys):
    name = saved(SHAPES["a predictor beside it"], "it's {a} svm.py")
    assert run(["init", name]) == 0
    adapter = Path("it_s_a_svm_adapter.py")
    assert adapter.read_text(encoding="utf-8") == profile_of(name).adapter
    assert run(["grade", "--case", "five-point"]) == 0
    adapter.write_text("mine")
    assert run(["init", name]) == 2
    assert adapter.read_text() == "mine"
    adapter.unlink()
    Path("svm-oracle.toml").write_text("seed = 3")
    assert run(["init", name]) == 0
    assert Path("svm-oracle.toml").read_text() == "seed = 3"
    assert "configuration is unchanged" in capsys.readouterr().out
