import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from processes import has_ended
from svm_oracle.cli import run

# It is right for C up to 1.
CAPPED = """
import svm_oracle as so
def fit(X, y, C):
    print("chatter")
    ref = so.solve(so.Problem(X, y, min(C, 1)))
    return ref.w, ref.b
"""
HANGING = """
import pathlib, time
def fit(X, y, C):
    if len(y) == 2:
        pathlib.Path("hanging").mkdir()
        time.sleep(600)
    return [-0.5, 1], -0.5
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my svm.py").write_text(CAPPED)


def graded(capsys, *arguments):
    code = run(["grade", *arguments, "--json", "-"])
    return code, json.loads(capsys.readouterr().out)


def test_a_failure_is_replayed_by_its_own_command(capsys):
    cases = ["--case", "five-point", "--case", "five-point-c10"]
    code, results = graded(
        capsys, "my svm.py:fit", *cases, "--seed", "5", "--level", "strict", "--html", "r.html"
    )
    assert (code, [case["status"] for case in results["cases"]]) == (1, ["pass", "fail"])
    assert "five-point-c10" in Path("r.html").read_text()
    _, again = graded(capsys, *shlex.split(results["cases"][1]["replay"])[2:])
    (replayed,) = again["cases"]
    for key in ("id", "status", "level", "error", "worst"):
        assert replayed[key] == results["cases"][1][key]
    assert again["seed"] == 5


def test_the_users_data_is_graded_over_a_range_of_C(capsys):
    Path("five.csv").write_text("kind;a;b\nyes;1;2\nyes;2;2\nno;2,5;2,5\nno;3;1\nyes;3;3\n")
    _, results = graded(capsys, "my svm.py:fit", "--data", "five.csv", "--label-column", "kind", "--header")
    passes = {case["id"]: case["status"] == "pass" for case in results["cases"]}
    assert passes == {f"five.csv-c{C}": C <= 1 for C in (0.01, 0.1, 1, 10, 100)}
    _, again = graded(capsys, *shlex.split(results["cases"][-1]["replay"])[2:])
    assert [case["error"] for case in again["cases"]] == [results["cases"][-1]["error"]]


def test_the_users_data_joins_a_suite_and_each_case_replays_alone(capsys):
    Path("rows.csv").write_text("a,b\n1,2\n2,2\n2.5,2.5\n3,1\n3,3\n")
    options = "sklearn-oneclass", "--suite", "real", "--data", "rows.csv", "--nu", "0.5"
    _, results = graded(capsys, *options)
    assert results["suite"] == "real"
    assert [case["id"] for case in results["cases"]] == ["one-class-iris-rbf", "rows.csv-nu0.5"]
    assert [("--case" in case["replay"], "--data" in case["replay"]) for case in results["cases"]] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(("file", "head"), [("svm-oracle.toml", ""), ("pyproject.toml", "[tool.svm-oracle]")])
def test_a_bare_command_reads_the_configuration_and_options_win(capsys, file, head):
    settings = (
        'candidate = "my svm.py:fit"\ncase = ["five-point"]\nlevel = "loose"\nseed = 3\nintercept-scaling = 2'
    )
    Path(file).write_text(f"{head}\n{settings}\ntime-limit = 9")
    code, results = graded(capsys, "--level", "precise")
    assert (code, results["level"], results["seed"], results["time_limit"]) == (0, "precise", 3, 9)
    assert results["declaration"]["intercept_scaling"] == 2
    assert "--no-config" in results["cases"][0]["replay"]


def test_the_configuration_of_one_candidate_is_not_applied_to_another(capsys):
    Path("svm-oracle.toml").write_text('candidate = "other.py:fit"\nloss = "squared_hinge"')
    assert graded(capsys, "my svm.py:fit", "--case", "five-point")[0] == 0


def test_the_configuration_knows_its_candidate_by_another_path(capsys):
    Path("svm-oracle.toml").write_text('candidate = "my svm.py:fit"\nlevel = "strict"')
    assert graded(capsys, "./my svm.py:fit", "--case", "five-point")[1]["level"] == "strict"


@pytest.mark.parametrize(
    ("configuration", "arguments", "words"),
    [
        ("time_limit = 3", [], "Did you mean time-limit?"),
        ('level = "tight"', ["sklearn-svc"], "tight"),
        ("level = ", [], "line 1"),
        ("", [], "Name a candidate"),
        ("", ["sklearn-svc", "--kernel", "rbf"], "--kernel needs --data"),
        ("", ["sklearn-svc", "--jobs", "0"], "jobs must"),
        ("", ["my svm.py:fit", "--json", "my svm.py"], "overwritten"),
        ("", ["my svm:fit", "--json", "my svm.py"], "overwritten"),
        ("", ["sklearn-svc", "--json", "svm-oracle.toml"], "overwritten"),
        ('baseline = "my svm.py"', ["sklearn-svc", "--no-baseline", "--html", "my svm.py"], "overwritten"),
        ("", ["sklearn-svc", "--json", "--html"], "needs a file name"),
        ("jobs = 1.5", ["sklearn-svc"], "whole number"),
        ("", ["sklearn-svc", "--degree", "2.5"], "whole number"),
        ("html = true", ["sklearn-svc"], "html takes a value"),
        ('level = "strict"\n[tool.svm-oracle]\nseed = 1', ["sklearn-svc"], "keys outside"),
    ],
)
def test_bad_usage_is_named(capsys, configuration, arguments, words):
    Path("svm-oracle.toml").write_text(configuration + "\n")
    assert run(["grade", *arguments]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(("ending", "jobs"), [("SIGINT", 1), ("SIGTERM", 2), ("SIGKILL", 1)])
def test_an_interrupted_run_keeps_its_results_and_leaves_no_process(ending, jobs):
    Path("hanging.py").write_text(HANGING)
    arguments = f"grade hanging.py:fit --case five-point --case two-points-at-1e4 --json r.json --jobs {jobs}"
    boot = "import signal, svm_oracle.cli as c; signal.signal(2, signal.default_int_handler); c.main()"
    with subprocess.Popen([sys.executable, "-c", boot, *arguments.split()]) as grader:
        while not Path("hanging").exists() and grader.poll() is None:
            time.sleep(0.02)
        workers = psutil.Process(grader.pid).children()
        grader.send_signal(getattr(signal, ending))
    assert len(workers) == 2 * jobs  # each has a watchdog
    assert all(has_ended(worker.pid) for worker in workers)
    if ending != "SIGKILL":
        results = json.loads(Path("r.json").read_text())
        assert (grader.returncode, results["complete"], results["passed"]) == (130, False, False)
        if jobs == 1:  # with more, the first case may still be under way
            assert [case["status"] for case in results["cases"]] == ["pass"]


def test_the_grader_imports_no_solver_and_starts_its_worker_before_numpy():
    script = (
        "import sys, svm_oracle.cli.commands.grade, svm_oracle.cli as c; assert 'numpy' not in sys.modules\n"
        "assert c.run(['grade', 'my svm.py:fit', '--case', 'five-point']) == 0\n"
        "assert not {'sklearn', 'cvxpy'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
