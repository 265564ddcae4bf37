import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.candidates.effort import Effort
from svm_oracle.candidates.programs.placeholders import ProgramWithSettings
from svm_oracle.cli import run
from svm_oracle.converging.schedule import Schedule, Varied
from svm_oracle.report.convergence import render_convergence

CASE = "overlap-n25-c0.1"
STEPS = {"steps": [4**k for k in range(1, 9)]}
NO_HURRY = 3600


def off_by(distance, factor=1.0):
    """It returns the optimum for factor·C, with f shifted by distance(steps, tol)."""

    def fit(X, y, C, steps=64, tol=1e-3):
        optimum = so.solve(so.Problem(X, y, factor * C))
        return optimum.w, optimum.b + distance(steps, tol)

    return fit


def converge(candidate, vary=STEPS, cases=(CASE,), **keywords):
    return so.converge(candidate, vary, cases=cases, isolate=False, time_limit=NO_HURRY, **keywords)


def test_the_rate_and_the_costs_are_those_of_the_law():
    found = converge(off_by(lambda steps, _: 0.9 / steps**0.5))
    assert (found.conclusion, found.randomness) == ("converges", "none")
    assert found.rate == pytest.approx(0.5)
    # 0.9/√t is 0.1 at 81, 0.01 at 8,100 and 1e-5 at 8.1e9.
    costs = [(cost.settings["steps"], cost.is_extrapolated) for cost in found.costs]
    assert costs == [(256, False), (16384, False), (8.1e9, True)]


def test_an_extrapolation_is_worded_as_one_and_decides_nothing():
    found = converge(off_by(lambda steps, _: 9 / steps**0.5))
    assert found.conclusion == "cannot-tell"
    assert not found
    assert "about steps=810000, by extrapolation" in str(found)


def test_a_noisy_solver_levels_off_where_the_diagnosis_names_its_problem():
    rng = np.random.default_rng(0)
    noisy = off_by(lambda steps, _: rng.choice([-1, 1]) * 3 / steps**0.5, factor=0.83)
    found = converge(noisy, cases=(CASE, "positives-first"))
    assert found.conclusion == "levels-off"
    assert found.diagnoses[0].code == "c-rescaled"
    assert found.diagnoses[0].constant == pytest.approx(0.83, abs=0.02)
    assert not any(cost.is_extrapolated for cost in found.costs)


def test_a_solver_that_its_tolerance_stops_does_not_level_off():
    stopping = off_by(lambda steps, tol: max(1 / steps, 100 * tol))
    alone = converge(stopping)
    assert alone.conclusion == "cannot-tell"
    assert "It may stop on tol" in str(alone)
    assert converge(stopping, vary=None).conclusion == "converges"


def test_a_setting_that_changes_nothing_shows_nothing():
    assert converge(off_by(lambda *_: 0.5)).conclusion == "cannot-tell"


def test_an_estimator_that_stops_within_the_level_converges_in_a_budget_that_it_lacks_by_default():
    assert converge(SVC(), "max_iter")


def test_a_crash_at_the_last_step_is_no_convergence_and_one_at_the_first_is_forgiven():
    def failing_at(count):
        return off_by(lambda steps, _: 1 / steps if steps != count else np.nan)

    assert converge(failing_at(4))
    assert converge(failing_at(4**8)).conclusion == "cannot-tell"


def test_labels_cannot_show_convergence():
    def fit(X, y, C, steps=1):
        return {"predict": SVC(C=C, kernel="linear", tol=1e-8).fit(X, y).predict}

    found = converge(fit)
    assert found.conclusion == "cannot-tell"
    assert "only labels" in found.curves[0].message


@pytest.mark.parametrize(
    ("draw", "expected"), [(np.random.random, "global"), (np.random.default_rng(0).random, "own")]
)
def test_randomness_that_is_not_seeded_is_reported(draw, expected):
    found = converge(off_by(lambda *_: 1 + draw()), {"steps": [1, 2]})
    assert found.randomness == expected
    assert "random and unseeded" in str(found)


def test_no_step_is_begun_once_the_time_is_up():
    found = so.converge(off_by(lambda *_: 0), cases=[CASE], isolate=False, time_limit=1e-12)
    assert (found.conclusion, found.worst) == ("cannot-tell", ())
    assert "No fit gave an answer" in render_convergence([found])


def test_all_efforts_move_together_from_their_own_values_on():
    steps = Schedule.of(
        [Effort("passes", 3, False), Effort("epochs", 8, False), Effort("tol", 1.0, True)], None
    ).steps
    assert [tuple(step.values()) for step in steps[:4]] == [(3, 2, 1), (3, 4, 1), (3, 8, 1), (6, 16, 0.25)]
    assert 5e6 < steps[-1]["epochs"] <= 1e7


@pytest.mark.parametrize(
    ("vary", "expected"),
    [("tol=1e-3, 0.1", [0.1, 1e-3]), ("k=9,3", [9, 3]), ({"epochs": np.array([8, 2])}, [2, 8])],
)
def test_values_are_taken_from_the_least_work_to_the_most(vary, expected):
    assert [value for step in Schedule.of([], Varied.of(vary)).steps for value in step.values()] == expected


@pytest.mark.parametrize(
    "vary", ["", "steps=", "steps=a", "steps=0,1", "steps=1,inf", "k", ["steps"], {"steps": 3}, "epochs"]
)
def test_a_bad_vary_is_an_input_error(vary):
    with pytest.raises(so.InputError):
        converge(off_by(lambda *_: 0), vary)


def test_only_numbers_go_into_a_command_and_other_braces_stay():
    program = so.Program("awk '{print}' {tol} {k}")
    assert ProgramWithSettings.of(program, {"k": 2}).filled({"tol": 0.5}).name == "awk '{print}' 0.5 2"
    for settings in ({"k": "two words"}, {"absent": 1}):
        with pytest.raises(so.InputError):
            ProgramWithSettings.of(program, settings)


# As svm-train is called. On the points ±1 with C = 1, the optimum is w = 1 and b = 0.
TRAINER = """
import sys
head = "svm_type c_svc,kernel_type linear,nr_class 2,total_sv 2,rho " + sys.argv[1]
open(sys.argv[-1], "w").write((head + ",label 1 -1,nr_sv 1 1,SV,0.5 1:1,-0.5 1:-1,").replace(",", "\\n"))
"""


def test_a_program_on_a_file_of_data_with_its_page_and_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a&b.py").write_text(TRAINER)
    Path("data").write_text("1 1:1\n-1 1:-1\n")
    Path("svm-oracle.toml").write_text('html = "graded.html"\nlevel = "loose"\n')
    command = f"{shlex.quote(Path(sys.executable).as_posix())} -S a&b.py {{tol}}"
    options = "--data data -C 1 --vary tol=1e-2,1e-5,1e-6,1e-7 --html page.html --json out.json"
    assert run(["converge", "--libsvm-cli", command, *options.split()]) == 0
    [stored] = json.loads(Path("out.json").read_text(encoding="utf-8"))["runs"]
    assert [step["error"] for step in stored["worst"]] == pytest.approx([1e-2, 1e-5, 1e-6, 1e-7])
    assert stored["level"] == "loose"
    page = Path("page.html").read_text(encoding="utf-8")
    assert "a&amp;b.py" in page
    assert page.count('class="series-1"') == 2
    assert not Path("graded.html").exists()
