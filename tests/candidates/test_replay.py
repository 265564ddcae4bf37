"""Scripts whose own way from data to a model is run on other data. All in this process."""

from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.candidates.finding.starting import open_session
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.opening import Opening

DATA = """
import numpy as np
import absent_plotting as plt
from scipy.optimize import minimize

table = np.loadtxt("absent.csv")
X_train, y_train = table[:80, :2], table[:80, 2]
y_train = np.where(y_train == 0, -1, 1)
"""
DUAL = """
n = len(y_train)
P = np.zeros((n, n))
for i in range(n):
    for j in range(n):
        P[i, j] = y_train[i] * y_train[j] * X_train[i] @ X_train[j]
    print("row", i)
def objective(a):
    return a @ P @ a / 2 - a.sum()
balance = {"type": "eq", "fun": lambda a: a @ y_train}
found = minimize(objective, np.zeros(n), bounds=[(0, C)] * n, constraints=balance, tol=1e-12)
alphas = found.x
np.save("alphas.npy", alphas)
w = (alphas * y_train) @ X_train
gaps = y_train - X_train @ w
b = min(gaps, key=lambda b: np.maximum(0, y_train * (gaps - b)).sum())
plt.plot(w)
"""
DESCENT = """
lam, lr, epochs = 0.01, 0.0002, 40
w, b = np.random.randn(4), 0
for epoch in range(epochs):
    for x, label in zip(X_train, y_train):
        pull = label * (label * (np.dot(x, w) - b) < 1)
        w = w - lr * (2 * lam * w - pull * x)
        b -= lr * pull
    with open("log.txt", "a") as log:
        log.write(str(w))
"""
PREPARED = """
def ascend(start, Z, top):
    a = start.copy()
    for _ in range(100):
        for i, z in enumerate(Z):
            a[i] = np.clip(a[i] + (1 - z @ (a @ Z)) / (z @ z), 0, top)
    return a @ Z
C = 3
signed = y_train[:, None] * X_train
def train(X, y, Z, start, C):
    w = ascend(start, Z, C)
    return w
w = train(X_train, y_train, signed, np.zeros(len(signed)), C)
"""
# Both rows are on the margin, so f(x) = x₀ − 2.
PAIR = so.Problem([[1, 0], [3, 0]], [-1, 1], C=10)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def saved(source):
    Path("script.py").write_text(DATA + dedent(source), encoding="utf-8")
    return "script.py"


def answer_of(session, problem=PAIR):
    return session.fit(
        Request(problem=problem, declaration=session.profile().declaration, queries=problem.X)
    ).answer


def indented(source):
    return source.replace("\n", "\n    ")


@pytest.mark.parametrize(
    "source",
    [
        "C = 0.5" + DUAL,
        "for C in [0.5, 5]:" + indented(DUAL),
        "def main():\n    C = 0.5" + indented(DUAL) + "\nif __name__ == '__main__':\n    main()",
        DUAL.replace("(0, C)", "(0, None)") + "C = 0.5" + DUAL,
    ],
    ids=["plain", "a sweep", "in main", "after a hard margin"],
)
def test_a_script_is_run_on_our_rows_and_our_c(source):
    session = open_session(Opening(saved(source)))
    answer = answer_of(session)
    assert [*answer.w, answer.b] == pytest.approx([1, 0, -2], abs=1e-4)
    # Both α are at the bound, so w = C (x₂ − x₁).
    assert answer_of(session, so.Problem(PAIR.X, PAIR.y, C=0.1)).w == pytest.approx([0.2, 0], abs=1e-4)
    assert not Path("alphas.npy").exists()


def test_a_loop_that_stops_far_short_shows_its_law_and_the_sign_of_its_b():
    profile = open_session(Opening(saved(DESCENT))).profile()
    assert profile.declaration == so.Declaration(parameter="1/nC", parameter_factor=0.5)
    assert "b = -result['b']" in profile.worked_out[1]
    assert not Path("log.txt").exists()


def test_arguments_that_the_script_builds_are_built_from_our_rows():
    session = open_session(Opening(saved(PREPARED)))
    # Both rows ask for w₀ ≥ ½.
    assert answer_of(session, so.Problem([[-2, 0], [2, 0]], [-1, 1], C=10)).w == pytest.approx([0.5, 0])


def test_a_value_from_a_file_is_asked_for():
    name = saved("C = 1\nscale = np.loadtxt('scale.txt')" + DUAL.replace("P[i, j] = ", "P[i, j] = scale * "))
    with pytest.raises(so.InputError, match="--set scale=VALUE"):
        open_session(Opening(name))
    assert answer_of(open_session(Opening(name, settings={"scale": 1}))).w == pytest.approx([1, 0], abs=1e-4)


def test_a_librarys_model_is_not_taken_for_the_scripts_own():
    source = (
        "from sklearn.svm import SVC\nC = 1\nm = SVC(C=C, kernel='linear').fit(X_train, y_train)\nw = m.coef_"
    )
    with pytest.raises(so.InputError, match="Which code is the solver"):
        open_session(Opening(saved(source)))


@pytest.mark.parametrize("deed", ["Path('kept').unlink()", "Path('kept').open('w')", "Path('new').touch()"])
def test_a_function_that_changes_files_is_stopped(deed):
    Path("kept").write_text("mine")
    source = f"from pathlib import Path\ndef train(X):\n    {deed}\n    return X[0]\nw = train(X_train)"
    with pytest.raises(PermissionError, match="may not change files"):
        so.replay(so.load_definitions(saved(source)), ["w"], X_train=np.eye(2))
    assert Path("kept").read_text() == "mine"
    assert not Path("new").exists()


def test_an_adapter_whose_script_has_changed_says_so():
    with pytest.raises(so.InputError, match="no training 1 that sets theta"):
        so.replay(so.load_definitions(saved(DESCENT)), ["theta"])


def test_a_w_for_rescaled_rows_is_not_taken_for_that_of_ours():
    source = "C = 1\nZ = (X_train - X_train.mean(0)) / X_train.std(0)" + DUAL.replace("X_train", "Z")
    with pytest.raises(so.InputError, match="trained on rescaled rows"):
        open_session(Opening(saved(source)))


def test_a_script_that_turns_0_and_1_into_signs_gets_those():
    source = "C = 1\nsigns = 2 * y_train - 1" + DUAL.replace("y_train", "signs")
    assert answer_of(open_session(Opening(saved(source)))).w == pytest.approx([1, 0], abs=1e-4)


def test_a_neighbour_that_only_the_script_imports_may_not_write_either():
    Path("writing_neighbour.py").write_text("open('new', 'w')\ndef train(X): ...")
    script = so.load_definitions(saved("import writing_neighbour\nw = writing_neighbour.train(X_train)"))
    with pytest.raises(PermissionError):
        so.replay(script, ["w"], X_train=np.eye(2))
    assert not Path("new").exists()
