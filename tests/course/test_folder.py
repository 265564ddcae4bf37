import csv
import json
import shlex
from concurrent.futures import BrokenExecutor
from contextlib import chdir
from pathlib import Path

import pytest

import svm_oracle as so
from svm_oracle.cli import run
from svm_oracle.course.coursework import Coursework
from svm_oracle.course.gradebook import GradebookRow
from svm_oracle.course.submissions import submissions_of

RIGHT = """
from svm_oracle import Problem, solve
def fit(X, y, C, stretch=1):
    {first}
    reference = solve(Problem(X, y, C))
    return [stretch * each for each in reference.w], stretch * reference.b
"""
PLAIN = RIGHT.format(first="pass")
CELL = {"cell_type": "code", "metadata": {}, "source": PLAIN, "outputs": [], "execution_count": None}
FILES = {
    "007.py": "def fit(X, y, C):\n    import os\n    os._exit(0)",
    "=1+1.py": "def fit(X, y, C):\n    raise ValueError('<script>alert(1)</script>')",
    "<b>x.py": "def fit(X, y, C:",
    "ada/svm.py": "from parts import exact\ndef fit(X, y, C):\n    return exact(X, y, C)",
    "ada/parts.py": PLAIN.replace("def fit", "def exact"),
    "bob/svm.py": "from parts import exact\ndef fit(X, y, C):\n    return exact(X, y, C, stretch=-1)",
    "bob/parts.py": PLAIN.replace("def fit", "def exact"),
    "chatty.py": RIGHT.format(first="print('x' * 5_000_000)"),
    "empty/notes.txt": "",
    "late.zip": "",
    "numpy.py": "",
    "vandal.py": RIGHT.format(first="open('zoë.py', 'w').close()"),
    "zed.ipynb": json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}),
    "zoë.py": PLAIN,
    ".DS_Store": "",
}
ONE_CASE = ["--case", "five-point"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def records_of(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return {record["submission"]: record for record in csv.DictReader(lines)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    write(folder, FILES | {"scores.csv": "of an earlier run"})
    with chdir(folder):
        assert (
            run(["grade", ".", *ONE_CASE, "--jobs", "2", "--csv", "scores.csv", "--html", "scores.html"]) == 1
        )
    return folder


def test_every_submission_has_a_row_and_harms_no_other(graded):
    records = records_of(graded / "scores.csv")
    assert {
        name: (float(each["score"]), each["result"]) for name, each in records.items() if name[0] != "'"
    } == {
        "ada": (100, "passed"),
        "bob": (0, "failed"),
        "chatty.py": (100, "passed"),
        "empty": (0, "not loaded"),
        "late.zip": (0, "not loaded"),
        "numpy.py": (0, "not loaded"),
        "vandal.py": (100, "passed"),
        "zed.ipynb": (100, "passed"),
        "zoë.py": (100, "passed"),
    }
    assert (graded / "zoë.py").read_text() == PLAIN


def test_names_and_messages_stay_text(graded):
    records, page = records_of(graded / "scores.csv"), (graded / "scores.html").read_text(encoding="utf-8")
    assert [float(records[name]["score"]) for name in ("'007.py", "'<b>x.py", "'=1+1.py")] == [0, 0, 0]
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page
    assert "<b>x.py" not in page
    assert page.count('id="report-') == len(records)
    assert len(page) < 300_000


def test_a_replay_names_the_file_where_it_was_handed_in(graded, capsys):
    [row] = so.grade_all([graded / "bob"], cases=["five-point"], settings={"stretch": 2}).rows
    assert "It takes no setting stretch, and was graded without." in row.remarks
    assert run(shlex.split(row.results.cases[0].replay)[1:]) == 1
    assert str(graded / "bob" / "svm.py") in capsys.readouterr().out


def test_one_that_always_hangs_is_given_up(tmp_path):
    write(tmp_path, {"hang.py": "import time\ndef fit(X, y, C):\n    time.sleep(600)"})
    [row] = so.grade_all([f"{tmp_path / 'hang.py'}:fit"], time_limit=0.1).rows
    assert row.score == 0
    assert 0 < row.results.counts["timeout"] < 5


def test_an_error_of_our_own_costs_one_row(monkeypatch):
    monkeypatch.setattr(Coursework, "_row", lambda *_: 1 / 0)
    [row] = so.grade_all(["sklearn-svc"], cases=["five-point"]).rows
    assert "ZeroDivisionError" in row.remarks[0]


def test_a_cluster_needs_none_of_our_files(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    write(tmp_path, {name: FILES[name] for name in FILES if name[:3] in {"ada", "bob"}})

    def then_removed(*arguments):
        submissions = submissions_of(*arguments)
        for file in tmp_path.rglob("*.py"):
            file.unlink()
        return submissions

    monkeypatch.setattr("svm_oracle.grading_all.submissions_of", then_removed)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(**local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        distributed.get_task_stream(client) as stream,
    ):
        gradebook = so.grade_all(tmp_path, cases=["five-point"], scheduler=cluster.scheduler_address)
    assert [(row.name, row.score) for row in gradebook.rows] == [("ada", 100), ("bob", 0)]
    assert len(stream.data) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["class", "--json", "r.json"], "--json is for one candidate"),
        (["class", "--csv", "class/ada.py"], "is an input"),
        (["class", "--require", "rbf", *ONE_CASE], "No case is left"),
        (["nothing"], "There is no submission"),
    ],
)
def test_bad_usage(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(Path(), {"class/ada.py": PLAIN, "nothing/.keep": ""})
    assert run(["grade", *arguments]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("ending", [BrokenExecutor, KeyboardInterrupt])
def test_rows_outlast_a_dead_worker_and_ctrl_c(ending, tmp_path, monkeypatch):
    def grade(self, submission):
        if submission.name == "b.py":
            raise ending
        return GradebookRow(name=submission.name, required=1, remarks=("Empty.",))

    monkeypatch.setattr(Coursework, "grade", grade)
    write(tmp_path / "class", dict.fromkeys(["a.py", "b.py", "c.py"], ""))
    code = run(["grade", str(tmp_path / "class"), *ONE_CASE, "--csv", str(tmp_path / "scores.csv")])
    records = records_of(tmp_path / "scores.csv")
    if ending is KeyboardInterrupt:
        assert (code, list(records)) == (130, ["a.py"])
    else:
        assert (code, list(records)) == (1, ["a.py", "b.py", "c.py"])
        assert "died" in records["b.py"]["detail"]
