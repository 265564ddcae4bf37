import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.cli import run

# The optimum of five-point, and a crash on five-point-c10.
SOLVER = "def fit(X, y, C):\n    assert C == 1\n    return [-0.5, 1], {b}\n"
CASES = ["five-point", "five-point-c10"]
FILE = Path("baseline.json")


def solver(b=-0.5):
    def fit(X, y, C):
        assert C == 1
        return [-0.5, 1], b

    return fit


def graded(fit=None, **options):
    return so.grade(fit or solver(), **{"cases": CASES, "baseline": FILE, "isolate": False} | options)


@pytest.fixture(autouse=True)
def recorded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert graded(update_baseline=True).passed
    return FILE.read_text()


def test_a_bare_command_gates_on_the_configured_baseline_and_writes_every_view(recorded, capsys):
    views = {"junit": "r.xml", "markdown": "r.md", "badge": "r.svg", "html": "r.html", "json": "r.json"}
    settings = {"candidate": "svm.py:fit", "case": CASES, "baseline": FILE.name, **views}
    Path("svm-oracle.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))

    def is_red():
        return bool(ElementTree.parse("r.xml").findall(".//failure"))

    Path("svm.py").write_text(SOLVER.format(b=-0.5))
    assert (run(["grade"]), is_red()) == (0, False)
    assert run(["compare", FILE.name, "r.json"]) == 0
    assert run(["grade", "--no-baseline"]) == 1

    Path("svm.py").write_text(SOLVER.format(b=-0.5001))
    capsys.readouterr()
    assert (run(["grade"]), is_red()) == (1, True)
    shown = [capsys.readouterr().out, *(Path(name).read_text() for name in ("r.md", "r.html", "r.xml"))]
    assert all("lost digits" in text for text in shown)
    assert "regressed" in Path("r.svg").read_text()
    assert run(["compare", FILE.name, "r.json", "--json", "-"]) == 1
    assert [change["id"] for change in json.loads(capsys.readouterr().out)["changes"]] == ["five-point"]
    assert run(["grade", "--json", FILE.name]) == 2
    assert FILE.read_text() == recorded

    assert run(["grade", "--update-baseline"]) == 0
    assert run(["compare", "r.json", FILE.name]) == 0


def test_an_update_changes_only_the_lines_of_cases_that_changed(recorded):
    graded(solver(-0.5 + 1e-14), update_baseline=True)
    assert FILE.read_text() == recorded
    graded(solver(-0.4995), update_baseline=True)
    (line,) = set(FILE.read_text().splitlines()) - set(recorded.splitlines())
    assert '"id": "five-point", "status": "pass", "digits": 3.3' in line  # −log10(0.0005)


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[: text.rindex("},") + 1], "truncated"),
        (lambda text: "", "truncated"),
        (lambda text: "{}", "missing required field"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 3"),
        (lambda text: text.replace('"fit"', '"other"'), "baseline of 'other'"),
        (lambda text: text.replace("five-point-c10", "five-point"), "2 times"),
        (lambda text: text.replace('"digits"', '"digit"'), "unknown field"),
        (lambda text: text.replace('"content": "', '"content": "0'), "no case in common"),
        (lambda text: text.replace("standard", "strict"), "level 'strict'"),
        (lambda text: text.replace('"hinge"', '"squared_hinge"'), "loss 'squared_hinge'"),
        (lambda text: text[: text.index("    {")] + "]}", "holds no case"),
    ],
)
def test_a_damaged_or_foreign_baseline_is_an_error(recorded, damage, says):
    FILE.write_text(damage(recorded))
    with pytest.raises(so.InputError, match=says):
        graded()


def as_by_another_version(text, digits):
    text = re.sub(r'"graded_by": "[^"]+"', '"graded_by": "0.0.1"', text)
    return re.sub(r'"status": "\w+", "digits": [-\d.]+', f'"status": "pass", "digits": {digits}', text)


def test_another_version_blames_an_answer_only_if_it_moved():
    graded(solver(-0.45), update_baseline=True)
    FILE.write_text(as_by_another_version(FILE.read_text(), digits=3))  # as if its measure had been blind
    same, moved = graded(solver(-0.45)), graded(solver(-0.4))
    assert (same.passed, [change.kind for change in same.baseline.changes]) == (True, ["regraded"])
    assert "Another version" in str(same)
    assert [change.kind for change in moved.baseline.regressions] == ["new failure"]


@pytest.mark.parametrize("version", ["this", "another"])
@pytest.mark.parametrize("worse", [lambda: ([0.5, -1], -0.45), lambda: ([np.nan, 1], -0.45), lambda: 1 / 0])
def test_a_known_failure_that_gets_far_worse_fails_the_gate(worse, version):
    graded(solver(-0.45), cases=CASES[:1], update_baseline=True)
    if version == "another":
        FILE.write_text(FILE.read_text().replace('"graded_by": "', '"graded_by": "0.'))
    assert graded(solver(-0.44), cases=CASES[:1]).passed

    def fit(X, y, C):
        return worse()

    assert [change.kind for change in graded(fit, cases=CASES[:1]).baseline.regressions] == ["worse failure"]


def test_the_fingerprint_is_f_at_the_training_rows(recorded):
    # f = −x₁/2 + x₂ − 1/2 is 1, 0.5, 0.75, −1 and 1 at the five points.
    assert [case.get("fingerprint") for case in json.loads(recorded)["cases"]] == [[1, 0.75, 1, -1, 1], None]


def test_a_missing_baseline_is_an_error():
    with pytest.raises(so.InputError, match="no file absent"):
        graded(baseline="absent.json")
    with pytest.raises(so.InputError, match="no baseline to update"):
        graded(baseline=None, update_baseline=True)


def test_a_baseline_as_windows_saves_it(recorded):
    FILE.write_text(recorded, encoding="utf-8-sig", newline="\r\n")
    assert graded().baseline.compared == 2


def test_an_update_mends_a_damaged_baseline_but_replaces_no_other_file(recorded):
    FILE.write_text(recorded[:100])
    graded(update_baseline=True)
    assert FILE.read_text() == recorded
    FILE.write_text("my notes")
    with pytest.raises(so.InputError, match="not a baseline"):
        graded(update_baseline=True)
    assert FILE.read_text() == "my notes"


def test_an_incomplete_run_never_overwrites_the_baseline(recorded):
    def interrupted(X, y, C):
        if C == 10:
            raise KeyboardInterrupt
        return [-0.5, 1], -0.5001

    with pytest.raises(KeyboardInterrupt):
        graded(interrupted, update_baseline=True)
    assert not graded(lambda X, y, C: 1 / 0, update_baseline=True).passed
    assert FILE.read_text() == recorded

    FILE.write_text(recorded.replace("selected", "core"))
    with pytest.raises(so.InputError, match="whole suite"):
        graded(update_baseline=True)


def test_repeats_grade_the_worst_seed_and_give_the_same_result_again():
    drawn = []

    def fit(X, y, C):
        drawn.append(np.random.uniform(0, 0.02))
        return [-0.5, 1], -0.5 + drawn[-1]

    (case,), (again,) = (
        graded(fit, cases=CASES[:1], baseline=None, repeats=8, level="loose").cases for _ in range(2)
    )
    errors = drawn[:8]  # b is unique, so the error is its shift
    assert len(set(errors)) == 8
    assert case.error == again.error == pytest.approx(max(errors))
    assert case.best_digits == pytest.approx(-np.log10(min(errors)))
    assert "repeats=8" in case.replay


def test_repeats_count_the_passes_of_a_flaky_solver():
    answers = iter([([-0.5, 1], -0.5), None, ([-0.5, 1], -0.5)])
    (case,) = graded(lambda X, y, C: next(answers), cases=CASES[:1], baseline=None, repeats=3).cases
    assert (case.passed, case.passed_repeats) == (False, 2)


def test_a_configuration_cannot_accept_every_regression(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "svm-oracle.toml").write_text('candidate = "sklearn-svc"\nupdate-baseline = true\n')
    assert run(["grade"]) == 2
    assert "would accept its own regressions" in capsys.readouterr().err
