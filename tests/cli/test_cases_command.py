import json

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from svm_oracle.cli import run
from svm_oracle.corpus.load import find_case, load_cases


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_list_has_one_line_for_each_case(capsys):
    assert run(["cases"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[1:-1]] == [case.id for case in load_cases("all")]


def test_tags_narrow_the_list(capsys):
    assert run(["cases", "list", "--suite", "core", "--tag", "rbf", "--tag", "weighted", "--json", "-"]) == 0
    assert [case["id"] for case in json.loads(capsys.readouterr().out)["cases"]] == [
        f"{task}rbf-weighted" for task in ("", "nu-svc-", "epsilon-svr-", "nu-svr-", "one-class-")
    ]
    assert run(["cases", "--tag", "rfb"]) == 2
    assert "rbf" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("id", "shown"), [("five-point", "23/8"), ("xor-hard", "No hyperplane"), ("wine-raw", "Forina")]
)
def test_show(capsys, id, shown):
    assert run(["cases", "show", id]) == 0
    assert shown in capsys.readouterr().out


@pytest.mark.parametrize("id", ["very-wide", "offset-1e7", "weights-balanced"])
def test_exported_rows_read_back_exactly(id):
    problem = find_case(id).problem
    for format in ("svmlight", "csv"):
        assert run(["cases", "export", "out", id, "--format", format]) == 0
    X, y = load_svmlight_file(f"out/{id}.svmlight", zero_based=False)
    table = np.loadtxt(f"out/{id}.csv", delimiter=",", skiprows=1)
    assert np.column_stack([X.toarray(), y]).tolist() == table.tolist()
    assert table.tolist() == np.column_stack([problem.X, problem.y]).tolist()
    if id == "weights-balanced":
        assert np.loadtxt(f"out/{id}.weights").tolist() == problem.weights.tolist()
    assert run(["verify", f"out/certificates/{id}.json"]) == 0


def test_a_precomputed_kernel_is_exported_as_libsvm_reads_it(tmp_path):
    assert run(["cases", "export", "out", "five-point-precomputed", "--format", "svmlight"]) == 0
    second = (tmp_path / "out/five-point-precomputed.svmlight").read_text().splitlines()[1]
    assert second == "+1 0:2 1:6.0 2:8.0 3:10.0 4:8.0 5:12.0"  # (2, 2) times each of the five points


def test_a_case_of_ones_own_is_added_once_and_shown_as_text(tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("x,label\n0,no\n1,yes\n")
    add = ["cases", "add", "rows.csv", "mine", "--id", "pair", "-C", "8", "--catches", "[red]\x1b[2J"]
    assert run(add) == 0
    assert json.loads((tmp_path / "mine/pair.json").read_text())["answer"]["w"] == [2]
    assert run(["cases", "show", "pair", "--cases", "mine"]) == 0
    assert r"[red]\x1b[2J" in capsys.readouterr().out
    assert run(add) == 2
    assert "exists" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words",
    [
        ["--id", "../out"],
        ["--id", "square"],
        ["--id", "a", "--loss", "squared_hinge"],
        ["--id", "a", "--task", "nu-svc", "--nu", "0.9"],
    ],
)
def test_a_refused_case_writes_nothing(tmp_path, words):
    assert run(["cases", "add", "five-point", "mine", *words]) == 2
    assert not list(tmp_path.iterdir())
