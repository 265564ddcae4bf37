"""The published certificates that must be refused: what their recipes give, and one for every requirement."""

import ast
import csv
import inspect
import re
from pathlib import Path

import pytest

from proof.judge import Judge
from proof.refused import write_refused
from svm_oracle.corpus.load import corpus_root
from svm_oracle.proof import checker

FOLDER = corpus_root() / "refused"
INDEX = list(csv.DictReader((FOLDER / "index.csv").read_text().splitlines()))
UNPROVED = [row["file"] for row in INDEX if row["exit_code"] == "1"]
# Later steps rely on these two requirements, and so fail with them.
ENTANGLED = {"exact-rbf.json", "negative-multiplier.json"}


def lines_that_call(name):
    """Outside the limits on cost, which another checker may choose for itself."""
    functions = (each for each in ast.parse(inspect.getsource(checker)).body if hasattr(each, "name"))
    return {
        node.lineno
        for function in functions
        if not function.name.startswith("_afford")
        for node in ast.walk(function)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == name
    }


def failures(monkeypatch, name, file, *, go_on):
    """The lines at which calls of this function fail on the file."""
    lines = []

    def record(holds, reason):
        if not holds:
            lines.append(inspect.currentframe().f_back.f_lineno)
            if not go_on:
                raise checker.Refused(reason)

    monkeypatch.setattr(checker, name, record)
    checker.main([str(FOLDER / file)])
    return set(lines)


def test_the_recipes_give_the_stored_files(tmp_path):
    write_refused(tmp_path)
    made, stored = (
        {file.name: file.read_text() for file in Path(folder).iterdir()} for folder in (tmp_path, FOLDER)
    )
    assert made == stored, "Run `python tests/proof/refused.py`."
    assert len(stored) - 1 == len(INDEX) == len({row["catches"] for row in INDEX})


@pytest.mark.parametrize("row", INDEX, ids=lambda row: row["file"])
def test_each_gets_the_exit_code_of_the_index(row):
    assert checker.main([str(FOLDER / row["file"])]) == int(row["exit_code"])


@pytest.mark.parametrize("file", sorted(set(UNPROVED) - ENTANGLED))
def test_a_checker_that_lacks_one_requirement_lets_it_through(monkeypatch, file):
    assert len(failures(monkeypatch, "_require", file, go_on=True)) == 1


@pytest.mark.parametrize("name", ["_require", "_expect"])
def test_every_requirement_refuses_one(monkeypatch, name):
    failed = [failures(monkeypatch, name, row["file"], go_on=False) for row in INDEX]
    assert set().union(*failed) == lines_that_call(name)


def test_the_bounds_for_the_given_w_miss_the_optimum():
    """x = 1 and x = 3 lie on the margins of f = x − 2."""
    low, high = checker.load(FOLDER / "bounds-for-the-given-w.json")["claim"]["b_bounds"]
    assert not checker.fraction(low) <= -2 <= checker.fraction(high)


# The judge has no rule about ridges, bounds b only for the given w, and knows version 1 only.
@pytest.mark.parametrize("file", [file for file in UNPROVED if not re.search("ridge|given-w|^linear-", file)])
def test_a_second_implementation_refuses_it_too(file):
    assert not Judge(checker.load(FOLDER / file)).holds()
