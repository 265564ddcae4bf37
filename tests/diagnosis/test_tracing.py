"""Solvers with one line changed, graded as a user would grade them. Each must have that line named."""

import json
import runpy
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest

import svm_oracle as so
from svm_oracle.cli.options.views import NO_VIEWS, write_views
from svm_oracle.diagnosis import diagnose
from svm_oracle.diagnosis.detectors import unexplained
from svm_oracle.diagnosis.tracing import mending
from svm_oracle.diagnosis.tracing.code.guard import Abandoned, only_computing
from svm_oracle.grading.results import Results, SourceLine
from svm_oracle.grading.stored import from_json, to_document
from svm_oracle.report.annotations import annotations
from svm_oracle.report.rendering import render_markdown, render_results
from svm_oracle.report.terminal.results import results_text

CASES = ["unequal-spreads"]
# No name says what a variable holds.
SMO = """\
import numpy as np

def fit(X, y, C, small=1e-6):
    m, u = X @ X.T, np.zeros(len(y))
    for _ in range(300):
        v = y - m @ (u * y)
        i = np.argmax(np.where(np.where(y > 0, u < C - 1e-9, u > 1e-9), v, -np.inf))
        j = np.argmin(np.where(np.where(y > 0, u > 1e-9, u < C - 1e-9), v, np.inf))
        if v[i] - v[j] < small:
            break
        q = m[i, i] + m[j, j] - 2 * m[i, j]
        t = min((v[i] - v[j]) / q, C - u[i] if y[i] > 0 else u[i], u[j] if y[j] > 0 else C - u[j])
        u[i] += y[i] * t
        u[j] -= y[j] * t
    k = (v[i] + v[j]) / 2
    p = (u * y) @ X
    return {"alpha": u, "b": k, "decision_function": lambda Z: Z @ p + k}
"""
DESCENT = """\
import numpy as np
import svm_oracle as so

class Model:
    def train(self, X, y, C):
        self.p, self.k = np.zeros(X.shape[1]), 0.0
        for _ in range(150):
            self.step(X, y, C)
        return self

    def step(self, X, y, C):
        r = 2 * C * y * np.maximum(0, 1 - y * (X @ self.p + self.k))
        self.p = self.p - 0.02 * (self.p - r @ X)
        self.k = self.k + 0.02 * r.sum()

    def score(self, Z):
        return Z @ self.p + self.k

@so.declare(loss="squared_hinge")
def fit(X, y, C):
    return {"decision_function": Model().train(X, y, C).score}
"""
QP = """\
import numpy as np
from scipy.optimize import minimize

def fit(X, y, C):
    H = np.outer(y, y) * (X @ X.T)
    ends = [(0, C)] * len(y)
    balance = {"type": "eq", "fun": y.dot, "jac": lambda u: y}
    u = minimize(lambda u: u @ H @ u / 2 - u.sum(), 0 * y, jac=lambda u: H @ u - 1, bounds=ends,
                 constraints=balance, method="SLSQP", tol=1e-12).x
    p = (u * y) @ X
    k = min(y - X @ p, key=lambda k: np.maximum(0, 1 - y * (X @ p + k)).sum())
    return p, k
"""
CACHED = """\
import numpy as np

def fit(X, y, C):
    m, u, v = X @ X.T, np.zeros(len(y)), y.copy()
    for _ in range(300):
        i = np.argmax(np.where(np.where(y > 0, u < C - 1e-9, u > 1e-9), v, -np.inf))
        j = np.argmin(np.where(np.where(y > 0, u > 1e-9, u < C - 1e-9), v, np.inf))
        if v[i] - v[j] < 1e-6:
            break
        q = m[i, i] + m[j, j] - 2 * m[i, j]
        t = min((v[i] - v[j]) / q, C - u[i] if y[i] > 0 else u[i], u[j] if y[j] > 0 else C - u[j])
        u[i], u[j] = u[i] + y[i] * t, u[j] - y[j] * t
        rows = np.arange(len(y))
        v[rows] -= t * (m[i] - m[j])[rows]
    return (u * y) @ X, (v[i] + v[j]) / 2
"""


def changed(source, old, new):
    """The source with that change, and the number of its line."""
    assert source.count(old) == 1
    return source.replace(old, new), source[: source.index(old)].count("\n") + 1


def graded(folder, source):
    file = folder / "solver.py"
    file.write_text(source)
    with patch.object(diagnose, "DETECTORS", (unexplained.unknown,)):  # the others take longer than a trace
        return so.grade(runpy.run_path(str(file))["fit"], cases=CASES, isolate=False)


def traced(results):
    (diagnosis,) = (each for each in results.diagnoses if each.lines)
    return [each.line for each in diagnosis.lines], " ".join([diagnosis.message, *diagnosis.evidence])


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    source, _ = changed(SMO, "u[j] -= y[j] * t", "u[j] += y[j] * t  # <b>100%</b>")
    return graded(tmp_path_factory.mktemp("a,b"), source)


@pytest.mark.parametrize(
    ("source", "old", "new", "said"),
    [
        (SMO, "u[j] -= y[j] * t", "u[j] -= y[i] * t", "line 13 breaks Σαy = 0"),
        (SMO, "m[i, i] + m[j, j] - 2 * m[i, j]", "np.exp(m.trace())", "but the best step of rows"),
        (SMO, "v[j] < small", "v[j] < 0.9", "it stops at line 9 while rows"),
        (SMO, "v[j] < small", "v[j] > small", "its f is constant, and line 9"),
        (
            SMO,
            "k = (v[i] + v[j]) / 2",
            "k = v[u > 0].mean()",
            "`u` has the optimal α, and b goes wrong at line 15",
        ),
        (SMO, "p = (u * y) @ X", "p = u @ X", "and yet its decision_function is wrong"),
        (SMO, "m[j, j] - 2", "m[j, 99] - 2", "line 11 raises IndexError"),
        (
            DESCENT,
            "r = 2 * C * y",
            "r = C * y",
            "line 13 descends the objective that has C = 0.415",
        ),  # 0.83 / 2
        (QP, "[(0, C)]", "[(0, None)]", "breaks 0 ≤ α ≤ C"),
    ],
    ids=["equality", "step", "stop", "start", "b", "prediction", "crash", "descent", "program"],
)
def test_the_values_alone_show_what_goes_wrong_and_where(tmp_path, monkeypatch, source, old, new, said):
    monkeypatch.setattr(mending, "ALL_WORK", 0)  # so that no edit is tried
    source, line = changed(source, old, new)
    lines, words = traced(graded(tmp_path, source))
    assert line in lines
    assert said in words


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("m[j, j] - 2 * m[i, j]", "m[j, j] - 2 * m[i, i]", "`j` in place of `i` at line 11"),
        ("small=1e-6", "small=0.9", "in place of `0.9` at line 3"),
        ("Z @ p + k", "Z @ p - k", "`Z @ p + k` in place of `Z @ p - k` at line 17"),
    ],
)
def test_an_edit_that_mends_the_solver_is_reported(tmp_path, old, new, said):
    source, line = changed(SMO, old, new)
    lines, words = traced(graded(tmp_path, source))
    assert line in lines
    assert said in words


def test_a_stale_cache_has_its_update_named(tmp_path, monkeypatch):
    monkeypatch.setattr(mending, "ALL_WORK", 0)
    lines, words = traced(graded(tmp_path, changed(CACHED, "np.arange(len(y))", "np.arange(len(y)) != i")[0]))
    assert lines[0] == 14
    assert "`v` is a stale cache of the errors" in words


def test_a_cache_that_is_kept_is_not_blamed_for_a_bad_step(tmp_path, monkeypatch):
    monkeypatch.setattr(mending, "ALL_WORK", 0)
    _, words = traced(
        graded(tmp_path, changed(CACHED, "m[i, i] + m[j, j] - 2 * m[i, j]", "1e4 * m[i, i]")[0])
    )
    assert "stale" not in words


def test_a_solver_that_gives_up_on_a_row_has_its_stop_and_its_choice_of_a_partner_named(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(mending, "ALL_WORK", 0)
    source = """\
import numpy as np

def fit(X, y, C):
    m, u, moved = X @ X.T, np.zeros(len(y)), True
    while moved:
        moved = False
        for i in range(len(y)):
            v = y - m @ (u * y)
            j = np.argmin(m[i])
            q = m[i, i] + m[j, j] - 2 * m[i, j]
            t = min((v[i] - v[j]) / q, C - u[i] if y[i] > 0 else u[i], u[j] if y[j] > 0 else C - u[j])
            if i != j and t > 1e-3:
                u[i], u[j], moved = u[i] + y[i] * t, u[j] - y[j] * t, True
    return (u * y) @ X, v.mean()
"""
    assert traced(graded(tmp_path, source))[0][:2] == [5, 9]


def test_b_is_found_where_a_loop_builds_a_multiple_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(mending, "ALL_WORK", 0)
    loop = "k = 0\n    for each in v[u > 0]:\n        k -= 2 * each / (u > 0).sum()"
    source, line = changed(SMO, "k = (v[i] + v[j]) / 2", loop)
    lines, _ = traced(graded(tmp_path, source.replace('"b": k, ', "").replace("p + k", "p - k / 2")))
    assert lines[0] == line + 2


def test_an_adapter_is_not_blamed_for_a_script_that_cannot_be_traced(tmp_path):
    (script := tmp_path / "script.py").write_text("w = y @ X\nb = w.sum()")
    adapter = f"""\
import runpy

def fit(X, y, C):
    found = runpy.run_path({str(script)!r}, dict(X=X, y=y))
    return found["w"], found["b"]
"""
    (diagnosis,) = graded(tmp_path, adapter).diagnoses
    assert not diagnosis.lines


def test_an_edit_that_makes_it_raise_a_bare_base_exception_ends_no_trace(tmp_path):
    source = SMO.replace("    p = ", "    if k > 1e9:\n        raise BaseException\n    p = ")
    source, line = changed(source, "k = (v[i] + v[j]) / 2", "k = v[u > 0].mean()")
    assert line in traced(graded(tmp_path, source))[0]


def test_a_b_that_is_only_near_0_is_not_called_0():
    problem = so.Problem([[0.0], [1.0], [2.0], [3.0]], [-1, -1, 1, 1], C=10)  # w = 2 and b = −3
    exact, near = (so.check(problem, w=[2.0], b=b).diagnoses[0].message for b in (0, -0.004))
    assert "b is 0" in exact
    assert " 0" not in near


def test_a_notebook_is_traced_in_its_worker_by_cell_and_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source, line = changed(SMO, "(v[i] + v[j]) / 2", "(v[i] - v[j]) / 2")
    cells = [nbformat.v4.new_markdown_cell("# Mine"), nbformat.v4.new_code_cell(source)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "mine.ipynb")
    results = so.grade("mine.ipynb:fit", cases=CASES)
    assert results.diagnoses[0].lines[0] == SourceLine("mine.ipynb, cell 2", line, "k = (v[i] - v[j]) / 2")
    assert next(annotations(results, tmp_path)).startswith("::error file=mine.ipynb,title=")


def test_tracing_changes_no_verdict_and_leaves_the_code_as_it_was(tmp_path, monkeypatch):
    (file := tmp_path / "solver.py").write_text(changed(SMO, "u[i] += y[i]", "u[i] -= y[i]")[0])
    fit = runpy.run_path(str(file))["fit"]
    code, with_lines = fit.__code__, so.grade(fit, cases=CASES, isolate=False)
    assert traced(with_lines)
    assert (fit.__code__, fit.__defaults__) == (code, (1e-6,))
    monkeypatch.setattr(diagnose, "located", lambda trials, diagnoses, _: (trials, diagnoses))
    without = so.grade(fit, cases=CASES, isolate=False)
    assert [(c.status, c.error) for c in with_lines.cases] == [(c.status, c.error) for c in without.cases]


def test_a_solver_that_never_ends_has_its_loop_named(tmp_path):
    source = SMO.replace("for _ in range(300)", "while True").replace("break", "continue")
    (file := tmp_path / "solver.py").write_text(source)
    results = so.grade(f"{file}:fit", cases=CASES, time_limit=0.05)
    assert "the loop at line 5 goes on after the answer is right" in traced(results)[1]


def test_edited_code_may_not_change_a_file(tmp_path):
    (kept := tmp_path / "kept").write_text("mine")
    for change in (kept.unlink, lambda: kept.write_text("")):
        with pytest.raises(Abandoned), only_computing():
            change()
    assert kept.read_text() == "mine"
    kept.unlink()  # and the guard ends with the fit


def test_every_view_shows_the_line_as_text(failed):
    text = "u[j] += y[j] * t  # <b>100%</b>"
    assert "solver.py:14 | u[j] += y[j] * t # <b>100%</b>" in results_text(failed)
    assert "&lt;b&gt;100%&lt;/b&gt;" in render_results(failed)
    assert r"\<b\>100%\</b\>" in render_markdown(failed)
    document = json.dumps(to_document(failed))
    first = next(each for each in json.loads(document)["diagnoses"] if each["lines"])["lines"][0]
    assert (Path(first["file"]).name, first["line"], first["text"]) == ("solver.py", 14, text)
    assert from_json(document, Results).diagnoses == failed.diagnoses


def test_annotations_are_escaped_and_printed_in_github_actions_only(failed, monkeypatch, capsys):
    line = SourceLine("src/a,b:c.py", 3, "")
    diagnosis = replace(failed.diagnoses[0], code="x", message="5%\n::stop", evidence=(), lines=(line,))
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    for setting in ("", "true"):
        monkeypatch.setenv("GITHUB_ACTIONS", setting)
        write_views([replace(failed, diagnoses=(diagnosis,))], NO_VIEWS)
    expected = "::error file=src/a%2Cb%3Ac.py,line=3,title=svm-oracle%3A x::5%25%0A::stop\n"
    assert capsys.readouterr().err == expected


def test_a_solver_that_only_crashes_is_told_its_line():
    def fit(X, y, C):
        return X[len(y)], 0.0

    (diagnosis,) = so.grade(fit, cases=["five-point"], isolate=False).diagnoses
    assert (diagnosis.code, diagnosis.lines[0].text) == ("wrong-line", "return X[len(y)], 0.0")
