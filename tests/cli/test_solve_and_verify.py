import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from svm_oracle.cli import run
from svm_oracle.corpus.load import corpus_root
from svm_oracle.engine import solve as engine

FIVE = "1,2,yes\n2,2,yes\n2.5,2.5,no\n3,1,no\n3,3,yes\n"
# From an independent exact solve.
OBJECTIVES = {
    "heart_scale": 92.47337462016961,
    "australian": 200.6434669630637,
    "a1a": 540.5750672979576,
    "german.numer.gz": 519.7215409043409,
    "a9a.gz": 11433.38723661783,
    "svmguide1": 376.3765265894172,
    "w1a": 62.915154637792554,
    "sonar_scale": 65.67331168918734,
    "w1a.t.gz": 1405.8615998771481,
    "banknote.csv": 33.0986928859695,
    "mushrooms.gz": 7.572609357588882,
    "spambase.csv.gz": 882.648345247714,
    "splice_all.gz": 1085.7623464224105,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "five.csv").write_text(FIVE)
    return tmp_path


def solved(capsys, *words):
    assert run(["solve", *words, "--json", "-", "--certificate", "proof.json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_the_terminal_shows_fractions_and_each_point(capsys):
    assert run(["solve", "five.csv"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "labels in column 3); positive class 'yes'" in shown
    assert "objective 23/8 = 2.875 w (-1/2, 1) b -1/2" in shown
    assert "3 no 0.75 7/4 1 misclassified" in shown


def test_the_json(capsys):
    found = solved(capsys, "five-point", "-C", "10")
    assert (found["status"], found["proof"], found["objective"]) == ("optimal", "exact", 21)
    assert (found["w"], found["b"], found["claim"]["w"]) == ([-1, 1], 1, ["-1", "1"])


def test_a_case_file_brings_its_own_problem(capsys):
    assert solved(capsys, str(corpus_root() / "core" / "five-point-c10.json"))["objective"] == 21


def test_a_flat_solution_and_an_overlap_are_strict_json(capsys, folder):
    (folder / "flat").write_text("1 1:-1\n-1\n1 1:1\n")
    assert solved(capsys, "flat")["margin"] == "inf"
    found = solved(capsys, "flat", "-C", "inf")
    assert (found["status"], found["objective"], found["problem"]["C"]) == ("infeasible", None, "inf")
    assert run(["verify", "proof.json", "--data", "flat"]) == 0


def test_nu_svc_with_no_margin_is_shown(capsys, folder):
    (folder / "flat").write_text("1 1:-1\n-1\n1 1:1\n")
    assert run(["solve", "flat", "--task", "nu-svc", "--nu", "0.25", "--json", "out.json"]) == 0
    assert "undefined, since rho is 0" in capsys.readouterr().out


@pytest.mark.parametrize("task", ["nu-svc", "epsilon-svr", "nu-svr", "one-class"])
def test_every_task_is_solved_and_verified(capsys, task):
    assert solved(capsys, "five-point", "--task", task, "--kernel", "rbf")["problem"]["task"] == task
    assert run(["verify", "proof.json", "--data", "five-point", "--task", task, "--kernel", "rbf"]) == 0
    assert run(["verify", "proof.json", "--data", "five-point"]) == 1


def test_libsvms_form_of_a_precomputed_kernel(capsys, folder):
    (folder / "gram").write_text("-1 0:1 1:1 2:1\n1 0:2 1:1 2:5\n")  # a squared distance of 4
    assert solved(capsys, "gram", "--kernel", "precomputed")["objective"] == pytest.approx(0.5, rel=1e-11)
    assert run(["verify", "proof.json", "--data", "gram"]) == 0


def test_weights_by_row_and_by_class_agree(capsys, folder):
    (folder / "weights").write_text("1\n1\n5\n5\n1\n")
    by_row = solved(capsys, "five.csv", "--sample-weight", "weights")
    assert by_row["claim"] == solved(capsys, "five.csv", "--class-weight", "no=5")["claim"]
    assert run(["verify", "proof.json", "--data", "five.csv"]) == 0
    assert "weights of the proof's own" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("solve five.csv -C 0", "positive number"),
        ("solve five.csv --label-column 1 --ignore-columns 3", "labels in column 1"),
        ("solve five.csv --gamma 2", "no effect with --kernel linear"),
        ("solve five.csv --kernel rbf --proof exact", "irrational"),
        ("solve five.csv --json five.csv", "overwritten"),
        ("solve five.csv --json - --certificate -", "twice"),
        ("solve five.csv --json nowhere/out.json", "Cannot write"),
        ("solve five-pont", "Did you mean five-point"),
        ("solve .", "cannot be read"),
        ("verify five.csv", "not strict JSON"),
        ("verify missing.json", "no file missing.json"),
        ("solve my five.csv", "did not expect 'five.csv'"),
        ("solve five.csv --kernal rbf", "Did you mean --kernel?\n`svm-oracle solve --help`"),
        ("verify five.csv -C 2", "--data"),
    ],
)
def test_bad_input(capsys, folder, words, said):
    assert run(words.split()) == 2
    assert said in capsys.readouterr().err
    assert (folder / "five.csv").read_text() == FIVE


def test_a_time_limit_is_undecided():
    assert run(["solve", "five.csv", "--time-limit", "1e-9"]) == 3


def test_an_interruption_leaves_no_file(capsys, folder, monkeypatch):
    def interrupt(*arguments, **keywords):
        raise KeyboardInterrupt

    monkeypatch.setattr(engine, "solve", interrupt)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(SystemExit, match="130"):
        sys.exit(run(["solve", "five.csv", "--certificate", "proof.json"]))
    assert [path.name for path in folder.iterdir()] == ["five.csv"]


@pytest.mark.parametrize(
    ("data", "words", "refusal"),
    [
        (FIVE, "-C 1 --kernel linear", None),
        ("1 1:1 2:2\n1 1:2 2:2\n0 1:2.5 2:2.5\n0 1:3 2:1\n1 1:3 2:3 7:0\n", "", None),
        (FIVE.replace("3,1,", "3,1.0000000000000002,"), "", "row 4 differs in its features"),
        (FIVE.replace("3,3,yes", "3,3,no"), "", "row 5 differs in its label"),
        (FIVE + "4,4,no\n", "", "the data has 6"),
        (FIVE, "-C 2", "C = 1.0, not 2.0"),
        (FIVE, "--kernel rbf", "kernel = linear, not rbf"),
        (FIVE, "--class-weight balanced", "row 1 differs in its weight"),
    ],
)
def test_verify_ties_a_proof_to_its_data(capsys, folder, data, words, refusal):
    solved(capsys, "five.csv")
    (folder / "other").write_text(data)
    assert run(["verify", "proof.json", "--data", "other", *words.split()]) == (1 if refusal else 0)
    shown = capsys.readouterr()
    assert refusal in shown.err if refusal else shown.out.startswith("verified")


@pytest.mark.parametrize(
    ("changes", "words", "refusal"),
    [
        ({"C": 1.0, "weights": [10] * 5}, "five.csv -C 1", "row 1 differs in its weight"),
        ({"C": 1.0, "weights": [10] * 5}, "five-point", "row 1 differs in its weight"),
        ({}, "five-point", "C = 10.0, not 1.0"),
        ({}, "five-point-rbf", "kernel = linear, not rbf"),
        ({}, "five.csv --intercept-scaling 2", "no scaling"),
    ],
)
def test_verify_holds_a_proof_to_the_problem_that_was_named(capsys, folder, changes, words, refusal):
    solved(capsys, "five-point", "-C", "10")
    proof = json.loads((folder / "proof.json").read_text())
    (folder / "proof.json").write_text(json.dumps(proof | {"problem": proof["problem"] | changes}))
    assert run(["verify", "proof.json", "--data", *words.split()]) == 1
    assert refusal in capsys.readouterr().err


def test_verify_does_not_call_a_vacuous_enclosure_optimal(capsys, folder):
    solved(capsys, "five-point")
    claim = {"alpha": ["0"] * 5, "b": "0", "b_bounds": [None, None], "objective": ["0", "5"], "radius": "4"}
    proof = json.loads((folder / "proof.json").read_text()) | {"proof": "enclosure", "claim": claim}
    (folder / "proof.json").write_text(json.dumps(proof))
    assert run(["verify", "proof.json"]) == 3
    assert "optimal" not in capsys.readouterr().out


def test_verify_refuses_a_false_claim(capsys, folder):
    solved(capsys, "five.csv")
    (folder / "proof.json").write_text((folder / "proof.json").read_text().replace("23/8", "22/8"))
    assert run(["verify", "proof.json"]) == 1


def test_the_page(folder):
    assert run(["solve", "five.csv", "--html", "page.html"]) == 0
    assert "23/8" in (folder / "page.html").read_text(encoding="utf-8")


def assert_proved(capsys, path, objective):
    assert solved(capsys, str(path))["objective"] == pytest.approx(objective, rel=2e-15)
    assert run(["verify", "proof.json", "--data", str(path)]) == 0


def test_breast_cancer(capsys):
    X, y = load_breast_cancer(return_X_y=True)
    np.savez("cancer.npz", X=X, y=y)
    assert_proved(capsys, "cancer.npz", 48.87572571450434)


@pytest.mark.parametrize("name", OBJECTIVES)
def test_real_data(capsys, data_dir, name):
    assert_proved(capsys, data_dir / name, OBJECTIVES[name])


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX broken pipe")
def test_a_reader_that_leaves_early_costs_neither_the_files_nor_the_exit_code(tmp_path):
    main = [sys.executable, "-c", "from svm_oracle.cli import main; main()"]
    words = ["solve", "five-point", "--certificate", tmp_path / "proof.json"]
    with subprocess.Popen([*main, *words], stdout=subprocess.PIPE) as solving:
        solving.stdout.close()
    assert solving.returncode == 0
    assert run(["verify", str(tmp_path / "proof.json")]) == 0


def test_the_summary_of_a_wide_problem_asks_for_no_fractions(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("svm_oracle.engine.exact.Exact.objective", property(lambda _: pytest.fail("asked")))
    (data := tmp_path / "wide.txt").write_text("1 300:1\n-1 300:-1\n")
    assert run(["solve", str(data), "-C", "0.25"]) == 0
    assert "[-0.5, 0.5]" in capsys.readouterr().out  # w = 2C, so any b with |b| ≤ 1 − w is optimal
