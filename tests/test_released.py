"""Files that earlier releases stored must still open, whole. Those under released/ are never edited."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

import svm_oracle as so
from svm_oracle.cli import run
from svm_oracle.corpus.load import find_case
from svm_oracle.grading.baseline.file import read_baseline
from svm_oracle.grading.results import Results
from svm_oracle.grading.stored import from_json, to_document

CERTIFICATES = ["exact", "enclosure", "infeasible", "nu-svr"]


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "released" / "0.1.0", tmp_path / "copy"))


def stored(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_verifies(name):
    assert run(["verify", f"{name}.json"]) == 0


@pytest.mark.parametrize("name", ["results.json", "results-svc.json"])
def test_results_load_whole_and_render(name):
    results = from_json(Path(name).read_bytes(), Results)
    assert holds(to_document(results), stored(name))
    run(["report", name, "--html", "r.html", "--junit", "r.xml"])
    for view in ("r.html", "r.xml"):
        text = Path(view).read_text(encoding="utf-8")
        assert [case.id for case in results.cases if case.id not in text] == []


def test_a_case_loads_with_its_certificate():
    case = find_case("close-pair", ["cases"])
    assert case.problem.X.tolist() == stored("cases/close-pair.json")["problem"]["X"]
    assert run(["verify", "cases/certificates/close-pair.json"]) == 0
    assert so.grade("sklearn-svc", cases=[case], isolate=False).cases[0].error is not None


@pytest.mark.parametrize("name", ["baseline.json", "baseline-svr.json"])
def test_a_baseline_loads_whole_and_passes_its_unchanged_solver(name):
    old = stored(name)
    body = {key: value for key, value in old.items() if key not in {"format", "version"}}
    assert holds(msgspec.to_builtins(read_baseline(Path(name))), body)
    results = so.grade(old["candidate"], baseline=name, isolate=False)
    assert (results.passed, results.baseline.compared) == (True, len(old["cases"]))


@pytest.mark.parametrize(("old", "new"), [("1e-6", "0.001"), ("return model", "return -model")])
def test_a_baseline_still_catches_a_regression_and_an_update_migrates_it(old, new):
    source = Path("solvers.py")
    source.write_text(source.read_text().replace(old, new))
    command = ["grade", "solvers.py:unweighted", "--baseline", "baseline.json"]
    assert run(command) == 1
    assert run([*command, "--update-baseline"]) == 0
    assert stored("baseline.json")["version"] == 2
    assert read_baseline(Path("baseline.json")).cases[0].fingerprint
