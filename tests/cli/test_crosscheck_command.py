import json
from dataclasses import replace

from svm_oracle.cli import run
from svm_oracle.formulations import clarabel, programs


def test_five_point_agrees(capsys):
    assert run(["crosscheck", "five-point"]) == 0
    printed = capsys.readouterr().out
    assert "2.875" in printed
    assert "hard margin: the classes overlap" in printed
    assert "stationarity: w = Σαᵢyᵢxᵢ" in printed


def test_json_alone_goes_to_standard_output(capsys):
    assert run(["crosscheck", "four-point-hard", "--json", "-"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["version"], document["passed"], document["separable"]) == (1, True, True)
    assert document["programs"][0]["C"] == "inf"


def test_a_file_and_options_give_a_page(tmp_path):
    data, page = tmp_path / "points.csv", tmp_path / "page.html"
    data.write_text("x,label\n0,no\n1,no\n3,yes\n4,yes\n")
    assert run(["crosscheck", str(data), "--loss", "squared_hinge", "--html", str(page)]) == 0
    assert "αᵢ = 2Csᵢξᵢ" in page.read_text(encoding="utf-8")


def test_a_misstated_program_exits_1(monkeypatch, capsys):
    monkeypatch.setitem(programs.PROGRAMS, "dual", lambda p: programs.dual(replace(p, C=p.C / 2)))
    assert run(["crosscheck", "five-point"]) == 1
    assert "The proved optimum violates its constraints by 0.5" in capsys.readouterr().out


def test_a_shortfall_exits_3(monkeypatch, capsys):
    monkeypatch.setattr(clarabel, "_SETTINGS", [{"max_iter": 2}])
    assert run(["crosscheck", "five-point"]) == 3
    assert "Clarabel ended as MaxIterations" in capsys.readouterr().out


def test_the_data_is_never_overwritten(tmp_path):
    data = tmp_path / "points.txt"
    data.write_text("+1 1:1\n-1 1:-1\n")
    assert run(["crosscheck", str(data), "--json", str(data)]) == 2
    assert data.read_text() == "+1 1:1\n-1 1:-1\n"
