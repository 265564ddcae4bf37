import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.cli import run
from svm_oracle.grading.settings import parsed, words_for
from svm_oracle.report.comparison import render_comparison
from svm_oracle.report.junit import render_junit
from svm_oracle.report.rendering import render_markdown, render_results

# It is right exactly when stretch is 1.
SOLVER = """
import pathlib
import svm_oracle as so
def fit(X, y, C, stretch=1, mode="plain", epsilon=0.001):
    pathlib.Path("fitted").touch()
    ref = so.solve(so.Problem(X, y, C))
    return [stretch * each for each in ref.w], stretch * ref.b
"""
ANOTHER_SHAPE = """
import numpy as np
import svm_oracle as so
class SVM:
    def __init__(self, C=1.0, stretch=1):
        self.C, self.stretch = C, stretch
    def train(self, X, y):
        ref = so.solve(so.Problem(X, y, self.C))
        self.w, self.b = self.stretch * np.array(ref.w), self.stretch * ref.b
    def classify(self, X):
        return np.sign(X @ self.w + self.b)
"""
ONE_CASE = ["mine.py:fit", "--case", "five-point"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOLVER)


def graded(capsys, *arguments):
    code = run([*arguments, "--json", "-"])
    return code, json.loads(capsys.readouterr().out)


def test_values_are_read_as_they_are_typed():
    words = ["a=10", "b=1e-3", "c=false", "d=None", "e=auto", "f='1'", "g=x=y", "a = 007"]
    assert parsed(words) == {"a": 7, "b": 0.001, "c": False, "d": None, "e": "auto", "f": "1", "g": "x=y"}


@pytest.mark.parametrize("value", [1, 1.0, True, None, "", "1", "true", "nan", " a", "it's", "[1]", "a b"])
def test_a_setting_survives_the_command_line(value):
    again = parsed(words_for({"x": value}))["x"]
    assert (again, type(again)) == (value, type(value))


def test_settings_reach_the_solver_the_baseline_and_the_replay(capsys):
    settings = ["--set", "stretch=2", "--set", "mode=a b", "--set", "epsilon=1e-9"]
    _, results = graded(capsys, "grade", *ONE_CASE, *settings, "--baseline", "b.json", "--update-baseline")
    expected = {"stretch": 2, "mode": "a b", "epsilon": 1e-9}
    assert results["settings"] == json.loads(Path("b.json").read_text())["settings"] == expected
    code, again = graded(capsys, *shlex.split(results["cases"][0]["replay"])[1:])
    assert (code, again["settings"]) == (1, expected)


@pytest.mark.parametrize("command", ["grade", "hunt"])
@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("strech=2", "takes no setting 'strech'. Did you mean stretch?"),
        ("C=2", "Each case states C"),
        ("stretch", "--set takes NAME=VALUE"),
        ("stretch=inf", "must be a finite number"),
    ],
)
def test_a_bad_setting_is_refused_before_any_fit(command, word, message, capsys):
    assert run([command, "mine.py:fit", "--set", word]) == 2
    assert message in capsys.readouterr().err
    assert not Path("fitted").exists()


@pytest.mark.parametrize("key", ['{ stretch = 2, mode = "1" }', """["stretch=2", "mode='1'"]"""])
def test_a_typed_setting_overrides_only_its_own_key(key, capsys):
    Path("svm-oracle.toml").write_text(f"set = {key}")
    code, results = graded(capsys, "grade", *ONE_CASE, "--set", "stretch=1")
    assert (code, results["settings"]) == (0, {"stretch": 1, "mode": "1"})


def test_a_solver_with_kwargs_takes_any_name():
    def fit(X, y, C, **settings):
        return [-0.5 * settings["stretch"], 1], -0.5

    assert so.grade(fit, cases=["five-point"], settings={"stretch": 1}, isolate=False).counts["crash"] == 0


def test_a_setting_that_changes_the_problem_changes_the_declaration():
    results = so.grade("sklearn-linearsvc", cases=["five-point"], settings={"loss": "hinge"}, isolate=False)
    assert results.declaration.loss == "hinge"


def test_the_script_of_a_hunt_holds_the_adapter_that_was_worked_out(capsys):
    Path("found.py").write_text(ANOTHER_SHAPE)
    code, hunt = graded(capsys, "hunt", "found.py", "--set", "stretch=2", "--budget", "20")
    assert (code, bool(hunt["worked_out"])) == (1, True)
    script = subprocess.run([sys.executable, hunt["finding"]["files"][1]], capture_output=True, text=True)
    assert script.stdout.split()[-1:] == ["WRONG"], script.stderr


def test_the_script_of_a_hunt_passes_the_settings(capsys):
    Path("svm-oracle.toml").write_text("set = { stretch = 2 }")
    code, hunt = graded(capsys, "hunt", "mine.py:fit", "--budget", "20")
    assert (code, hunt["settings"]) == (1, {"stretch": 2})
    script = subprocess.run([sys.executable, hunt["finding"]["files"][1]], capture_output=True, text=True)
    assert script.stdout.split()[-1] == "WRONG"


def test_views_name_a_run_by_its_settings_and_say_what_was_worked_out():
    results = so.grade("mine.py:fit", cases=["five-point"], settings={"stretch": np.int64(1)}, isolate=False)
    results = replace(results, worked_out=("Its third argument is C.",))
    other = replace(results, settings={"stretch": 2})
    comparison = render_comparison([results, other])
    for view in (
        str(results),
        render_results(results),
        render_markdown(results),
        render_junit([results]),
        comparison,
    ):
        assert "fit (stretch=1)" in view
        assert "Its third argument is C." in view
    assert "fit (stretch=2)" in comparison
    assert "(run 1)" not in comparison
