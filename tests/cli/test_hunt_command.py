import json
import shlex
import subprocess
import sys

import pytest

from svm_oracle.cli import run

# Exact for two rows and a large enough C, which is to say wrong.
BISECTOR = """\
def fit(X, y, C):
    positive, negative = X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)
    w = 2 * (positive - negative) / ((positive - negative) ** 2).sum()
    return w, -w @ (positive + negative) / 2
"""


@pytest.fixture(autouse=True)
def _with_a_solver(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's {mine}.py").write_text(BISECTOR)


def test_what_it_prints_replays_the_finding(tmp_path, capsys):
    assert run(["hunt", "it's {mine}.py:fit", "--budget", "600", "--save", "my finds"]) == 1
    printed = capsys.readouterr().out
    assert "FOUND a problem of 2 rows" in printed
    assert "Proved optimum: w = (" in printed
    assert not (tmp_path / ".hypothesis").exists()
    script, again = (
        shlex.split(line) for line in printed.splitlines() if "my finds" in line and line[2] == " "
    )
    without_us = "import runpy, sys; sys.modules['svm_oracle'] = None; "
    without_us += "runpy.run_path(sys.argv.pop(), run_name='__main__')"
    replayed = subprocess.run([sys.executable, "-c", without_us, script[1]], capture_output=True, text=True)
    assert (replayed.returncode, replayed.stdout.split()[-1]) == (1, "WRONG")
    assert run(again[1:]) == 1


def test_it_takes_the_configured_candidate_but_not_the_configured_reports(tmp_path, capsys):
    (tmp_path / "svm-oracle.toml").write_text(
        'candidate = "it\'s {mine}.py:fit"\nloss = "squared_hinge"\n'
        'suite = "all"\njson = "results.json"\njobs = 2\n'
    )
    assert run(["hunt", "--budget", "600"]) == 1
    assert "max(0, 1 − yᵢf(xᵢ))²" in capsys.readouterr().out
    assert not (tmp_path / "results.json").exists()


def test_json_is_alone_on_standard_output(tmp_path, capsys):
    assert run(["hunt", "it's {mine}.py:fit", "--budget", "600", "--json", "-"]) == 1
    document = json.loads(capsys.readouterr().out)
    assert (document["passed"], document["finding"]["verdict"]["status"]) == (False, "fail")
    assert all((tmp_path / file).is_file() for file in document["finding"]["files"])


def test_a_finding_is_shown_even_if_it_cannot_be_saved(capsys):
    assert run(["hunt", "it's {mine}.py:fit", "--budget", "600", "--save", "it's {mine}.py"]) == 2
    assert "FOUND" in capsys.readouterr().out
