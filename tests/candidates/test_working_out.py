"""What is worked out from a file's script, and for more than one plain fit. All in this process."""

from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.candidates.finding.starting import open_session
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.opening import Opening
from svm_oracle.problem.multiclass import MulticlassProblem

CORE = """
import numpy as np
from sklearn import svm as _library

def _exact(problem):
    K, y, C = problem
    model = _library.SVC(kernel="precomputed", C=C, tol=1e-9).fit(K, y)
    a = np.zeros(len(y))
    a[model.support_] = abs(model.dual_coef_[0])
    return a, model.intercept_[0]
"""
# Both rows are on the margin, so f(x) = x₀ − 2.
PAIR = so.Problem([[1, 0], [3, 0]], [-1, 1], C=10)
SHAPES = {
    "w and b from further functions": """
        def train(X, y, C):
            return _exact((X @ X.T, y, C))[0]
        def get_w(alphas, X, y):
            return (alphas * y) @ X
        def get_bias(w, X, y, alphas):
            return (X @ w - y)[np.argmin(np.where(alphas > 0, alphas, np.inf))]
        def predict(X, w, b):
            return np.sign(X @ w - b)
        """,
    "a predictor that reads the script's variables": """
        def train(X, y, C):
            a, b = _exact((X[:size] @ X.T, y, C))
            w, b = (a * y) @ X, -b
            return w, b
        def predict(X):
            return np.sign(X @ w - b)
        rows, labels = np.load("absent.npy")
        size = len(rows)
        w, b = train(rows, labels, 1)
        """,
    "an argument that only the script explains": """
        def train(X, y, C, mode):
            a, b = _exact(({"dot": X @ X.T}[mode], y, C))
            return lambda points: points @ X.T @ (a * y) + b
        train(*np.load("absent.npy"), mode="dot")
        """,
    "a function that trains a holder": """
        class State:
            def __init__(self, X, y, C, alphas, b):
                self.X, self.y, self.C, self.alphas, self.b = X, y, C, alphas, b
        def train(model):
            model.alphas, model.b = _exact((model.X @ model.X.T, model.y, model.C))
        def predict(model, X_test):
            return np.sign(X_test @ model.X.T @ (model.alphas * model.y) + model.b)
        """,
    "data as attributes, and a predictor of accuracy": """
        class SVM:
            def fit(self, C):
                a, self.b = _exact((self.X_train @ self.X_train.T, self.y_train, C))
                self.w = (a * self.y_train) @ self.X_train
            def predict(self, X, y):
                return 100 * np.mean(np.sign(X @ self.w + self.b) == y)
        """,
    "held-out rows that the fit reads": """
        def train(X, y, C):
            a, b = _exact((X @ X.T, y, C))
            w = (a * y) @ X
            return w, b, np.mean(np.sign(X_val @ w + b) == y_val)
        X_val, y_val = np.load("absent.npy")
        """,
    "two solvers, of which the script runs one": """
        def train_old(X, y, C):
            return lambda points: points @ X.T @ y
        def train_new(X, y, C):
            a, b = _exact((X @ X.T, y, C))
            return lambda points: points @ X.T @ (a * y) + b
        train_new(*np.load("absent.npy"), 1)
        """,
    "the documented names, and y as a column": """
        from sklearn.base import BaseEstimator
        class SVM(BaseEstimator):
            def __init__(self, C=1):
                self.C = C
            def fit(self, X, y):
                a, self.b = _exact((X @ X.T, y[:, 0], self.C))
                self.w = (a * y[:, 0]) @ X
            def decision_function(self, X):
                return X @ self.w + self.b
        """,
}
ONE_VERSUS_REST = """
    class SVM:
        def train(self, X, y, C):
            self.classes = np.unique(y)
            signs = [np.where(y == each, 1, -1) for each in self.classes]
            fits = [(each, *_exact((X @ X.T, each, C))) for each in signs]
            self.W, self.b = np.array([(a * s) @ X for s, a, _ in fits]), [b for *_, b in fits]
        def scores(self, X):
            f = X @ self.W.T + self.b
            return f
        def predict(self, X):
            return self.classes[self.scores(X).argmax(axis=1)]
    """


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def opened(source, name="", **declared):
    Path("solver.py").write_text(CORE + dedent(source), encoding="utf-8")
    return open_session(Opening(f"solver.py{name}", declared=declared))


def outcome_of(session, problem=PAIR):
    queries = np.array([[0.0, 0.0], [5.0, 1.0]])
    return session.fit(Request(problem=problem, declaration=session.profile().declaration, queries=queries))


@pytest.mark.parametrize(
    ("shape", "name"), [*((each, "") for each in SHAPES), ("the documented names, and y as a column", ":SVM")]
)
def test_it_is_called_and_read_rightly(shape, name):
    answer = outcome_of(opened(SHAPES[shape], name)).answer
    if answer.scores is not None:
        assert answer.scores == pytest.approx([-2, 3], abs=1e-5)
    else:
        assert answer.b == pytest.approx(-2, abs=1e-5)
        assert answer.w is not None or answer.alpha == pytest.approx([0.5, 0.5], abs=1e-5)


def test_a_crash_on_few_rows_is_the_solvers_once_the_call_works_on_more():
    session = opened("""
        def train(X, y, C):
            a, b = _exact((X @ X.T, y + 0 * y[99], C))
            return lambda points: points @ X.T @ (a * y) + b
        """)
    assert "IndexError" in outcome_of(session).message


def test_a_faulty_kernel_function_is_graded_though_it_gives_only_labels():
    session = opened("""
        def gaussian(u, v, sigma=1):
            return np.exp(-np.linalg.norm(u - v) / (2 * sigma**2))
        def train(X, y, C, kernel):
            K = lambda A: np.array([[kernel(u, v) for v in X] for u in A])
            a, b = _exact((K(X), y, C))
            return lambda points: np.sign(K(points) @ (a * y) + b)
        """)
    assert "partial(solver.gaussian" in session.profile().adapter


def test_solvers_for_different_kernels_share_one_adapter():
    session = opened("""
        def train_plain(X, y, C):
            a, b = _exact((X @ X.T, y, C))
            return lambda points: points @ X.T @ (a * y) + b
        def train_curved(X, y, C, gamma):
            K = lambda A: np.exp(-gamma * ((A[:, None] - X) ** 2).sum(axis=2))
            a, b = _exact((K(X), y, C))
            return lambda points: K(points) @ (a * y) + b
        """)
    assert session.profile().worked_out[0] == "Found train_plain and train_curved: C-SVC; linear, rbf."


def test_one_versus_the_rest_is_read_for_two_classes_and_for_more():
    assert outcome_of(opened(ONE_VERSUS_REST)).answer.scores == pytest.approx([-2, 3], abs=1e-5)
    X, y = [[0, 0], [1, 0], [4, 0], [4, 1], [0, 4], [1, 5]], [3, 3, 5, 5, 9, 9]
    problem = MulticlassProblem(X, y, scheme="ovr", keywords={"C": 1})
    cases = [
        so.Case(f"three-{at}", "core", (), "a wrong column", each.problem(), subproblem=each)
        for at, each in enumerate(problem.subproblems())
    ]
    results = so.grade("solver.py", cases=cases, multiclass="ovr", isolate=False)
    assert {each.status for each in results.cases} == {"pass"}


def test_scores_of_one_joint_problem_are_not_taken_for_one_versus_the_rest():
    with pytest.raises(so.InputError, match="one joint problem"):
        opened(ONE_VERSUS_REST.replace("return f", "return f - f.mean(axis=1, keepdims=True)"))


def test_a_nu_solver_is_read_by_its_labels_whatever_its_scale():
    session = opened("""
        class SVM:
            def train(self, X, y, nu):
                self._inner = _library.NuSVC(kernel="linear", nu=nu).fit(X, y)
            def project(self, X):
                return 7 * self._inner.decision_function(X)
        """)
    answer = outcome_of(session, so.Problem(PAIR.X, PAIR.y, task="nu-svc", nu=0.5)).answer
    assert (answer.scores, list(answer.labels)) == (None, [-1, 1])


@pytest.mark.parametrize(
    ("name", "gradient", "law"),
    [
        ("lam", "lam * w - pull / len(y)", ("1/nC", 1)),
        ("c", "2 * c * w - pull", ("1/C", 0.5)),
        ("penalty", "w - penalty * pull / len(y)", ("nC", 1)),
    ],
)
def test_the_law_of_a_slow_descent_from_a_random_start_is_found(name, gradient, law):
    declaration = (
        opened(f"""
        def train(X, y, {name}, steps=30):
            w = np.random.randn(X.shape[1]) / 10
            for _ in range(steps):
                pull = (y * (y * (X @ w) < 1)) @ X
                w -= 1e-5 * ({gradient})
            return w
        """)
        .profile()
        .declaration
    )
    assert (declaration.parameter, declaration.parameter_factor) == law


def test_a_squared_hinge_does_not_pass_for_another_law():
    with pytest.raises(so.InputError, match="do not show how lam stands for C"):
        opened("""
        def train(X, y, lam):
            w = np.zeros(X.shape[1])
            for _ in range(30):
                w -= 1e-3 * (lam * w - 2 * (y * np.maximum(0, 1 - y * (X @ w))) @ X / len(y))
            return w
        """)


def test_a_solver_that_learns_nothing_is_graded():
    session = opened("""
        class SVM:
            def train(self, X, y, C):
                self.w = np.zeros(X.shape[1])
            def predict(self, X):
                return np.where(X @ self.w >= 0, 1, -1)
        """)
    assert list(outcome_of(session).answer.labels) == [1, 1]


def test_a_predictor_that_breaks_with_one_kernel_crashes_on_its_cases():
    session = opened("""
        class SVM:
            def train(self, X, y, C, kernel="linear", gamma=1):
                alpha, self.b = _exact((X @ X.T, y, C))
                self.w, self.is_curved = (alpha * y) @ X, kernel == "rbf"
            def predict(self, X):
                return self.absent if self.is_curved else X @ self.w + self.b
        """)
    assert outcome_of(session).ending == "answered"
    assert "absent" in outcome_of(session, so.Problem(PAIR.X, PAIR.y, C=1, kernel="rbf", gamma=1)).message
