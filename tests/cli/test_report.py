import json
from pathlib import Path

import pytest

from report.samples import FAILING, PASSING
from svm_oracle.cli import run
from svm_oracle.grading.stored import to_document
from svm_oracle.report.rendering import render_results


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, results in {"failing.json": FAILING, "passing.json": PASSING}.items():
        Path(name).write_text(json.dumps(to_document(results)))


def report(arguments):
    return run(["report", *arguments.split()])


def test_saved_results_give_every_view():
    assert report("failing.json --html a.html --junit a.xml --markdown a.md --badge a.svg") == 0
    assert Path("a.html").read_text(encoding="utf-8") == render_results(FAILING)
    for name, part in {"a.xml": "<testsuite", "a.md": "| five-point |", "a.svg": "2/4 pass"}.items():
        assert part in Path(name).read_text(encoding="utf-8")


def test_several_results_give_a_comparison(capsys):
    assert report("failing.json passing.json --html -") == 0
    page = capsys.readouterr().out
    assert page.startswith("<!doctype html>")
    assert page.endswith("</html>\n")
    assert "1 of 2 runs passed" in page


def test_without_a_file_the_summary_is_printed(capsys):
    assert report("failing.json") == 0
    assert capsys.readouterr().out.startswith("FAILED mine.py:fit")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.json --html a.html", "missing.json"),
        ("cut.json --html a.html", "cut.json: This is not"),
        ("failing.json --html ./failing.json", "would be overwritten"),
        ("failing.json --html a.html --junit ./a.html", "a.html is named twice"),
        ("failing.json passing.json --html a.html --badge a.svg", "A badge shows one run"),
        ("failing.json --html nowhere/a.html", "Cannot write"),
    ],
)
def test_bad_input_is_refused_and_nothing_changes(arguments, message, capsys):
    Path("cut.json").write_text(Path("failing.json").read_text()[:500])
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert report(arguments) == 2
    assert message in capsys.readouterr().err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
