import contextlib
import io
import runpy
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_oracle as so
from hunt import quarry
from svm_oracle.candidates.interface import Outcome
from svm_oracle.candidates.pool import MOST_LOST_FITS
from svm_oracle.candidates.python.candidate import as_candidate
from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.load import find_case
from svm_oracle.corpus.strategies import well_scaled_problems
from svm_oracle.hunting.shrink import shrink

AMPLE = 600  # seconds; a hunt that finds something ends long before


def hunt(solver, *suite, **options):
    return so.hunt(solver, *suite, **{"budget": AMPLE, "isolate": False} | options)


def is_right_by_the_script(finding, solver, folder):
    script = runpy.run_path(str(finding.save(folder)[1]))
    with contextlib.redirect_stdout(io.StringIO()):
        return script["replay"](lambda: script["fit"](solver), script["y"], script["Optimum"], 0, AMPLE)


@pytest.mark.parametrize(
    ("solver", "mended", "most_rows"),
    [
        (quarry.mean_loss, quarry.right, 2),
        (quarry.b_from_every_support_vector, quarry.right, 5),
        (quarry.first_seven_rows, quarry.right, 8),
        (quarry.labels_without_b, quarry.right, 2),
        (quarry.EstimatorWithSignAsLabel, quarry.SignAsLabel, 2),
        (quarry.NegatedB, lambda C: SVC(C=C, kernel="linear"), 2),
        (quarry.negated_b, SVC(kernel="linear"), 2),
        (quarry.doubled_gamma, lambda X, y, C, gamma: quarry.doubled_gamma(X, y, C, gamma / 2), 4),
        (
            quarry.squared_weights,
            lambda X, y, C, sample_weight: quarry.squared_weights(X, y, C, sample_weight**0.5),
            3,
        ),
    ],
)
def test_a_fault_is_shrunk_and_its_script_tells_wrong_from_right(solver, mended, most_rows, tmp_path):
    found = hunt(solver)
    problem = found.finding.case.problem
    assert not found
    assert (found.finding.is_shrunk, found.finding.is_repeatable) == (True, True)
    assert problem.n <= most_rows
    assert max(len(f"{number:g}") for number in problem.X.ravel()) <= 4
    assert objection(so.solve(problem)) is None
    assert not is_right_by_the_script(found.finding, solver, tmp_path)
    assert is_right_by_the_script(found.finding, mended, tmp_path)
    (again,) = so.grade(solver, cases=[found.finding.case.id], folders=[tmp_path], isolate=False).cases
    assert (again.status, again.error) == ("fail", found.finding.verdict.error)


def test_a_seed_repeats_its_hunt():
    runs = [hunt(quarry.b_from_every_support_vector, seed=3) for _ in range(2)]
    assert len({(run.solved, run.finding.case.id) for run in runs}) == 1


def test_a_correct_solver_is_hunted_for_the_whole_budget():
    found = hunt(SVC, budget=3)
    assert found.passed
    assert found.seconds >= 0.75 * 3


def test_only_stress_goes_where_libsvm_is_wrong():
    offset = st.just(find_case("two-points-at-1e4").problem)
    core = hunt(SVC, problems=offset)
    assert (core.finding, core.solved, core.passed) == (None, 0, False)
    assert hunt(SVC, "stress", problems=offset).finding.case.problem.X.min() > 1000


def test_a_declared_problem_is_the_one_hunted(tmp_path):
    problem = st.just(find_case("unequal-spreads").problem)
    pipeline = make_pipeline(StandardScaler(), SVC())
    assert hunt(pipeline, "stress", problems=problem).passed
    finding = hunt(pipeline, "stress", problems=problem, feature_scaling="none").finding
    assert not is_right_by_the_script(finding, pipeline, tmp_path)
    assert is_right_by_the_script(finding, make_pipeline(SVC()), tmp_path)


def test_a_hard_margin_solver_must_refuse_overlapping_classes(tmp_path):
    finding = hunt(quarry.never_refuses, form="hard-margin").finding
    assert (finding.reference.status, finding.verdict.graded_on) == ("infeasible", "refusal")
    assert not is_right_by_the_script(finding, quarry.never_refuses, tmp_path)
    assert is_right_by_the_script(finding, lambda X, y: {"converged": False}, tmp_path)


def test_a_crash_is_shrunk_as_a_crash():
    finding = hunt(quarry.raises_on_repeats).finding
    assert (finding.verdict.status, finding.case.problem.n) == ("crash", 3)
    assert "eta is 0" in finding.verdict.message


def test_a_hang_is_shrunk_and_its_script_ends(tmp_path):
    (tmp_path / "hangs.py").write_text(
        "import time\n"
        "def fit(X, y, C):\n"
        "    time.sleep(1000 if len(X) > 2 else 0)\n"
        "    raise NotImplementedError\n"
    )
    zeros = st.just(so.Problem(np.zeros((4, 1)), [1, 1, -1, -1]))
    finding = so.hunt(
        f"{tmp_path / 'hangs.py'}:fit", "stress", problems=zeros, time_limit=0.25, budget=AMPLE
    ).finding
    assert (finding.verdict.status, finding.case.problem.n) == ("timeout", 3)
    ended = subprocess.run([sys.executable, finding.save(tmp_path)[1]], capture_output=True, text=True)
    assert ended.returncode == 1
    assert "hangs.py" in ended.stderr


@pytest.mark.parametrize(("ending", "status"), [("timeout", "timeout"), ("died", "crash")])
def test_a_solver_that_loses_every_fit_is_not_shrunk_at_length(ending, status):
    fit = Mock(return_value=Outcome(ending=ending))
    session = SimpleNamespace(profile=as_candidate("sklearn-svc", isolate=False).start(1).profile, fit=fit)
    session.close = lambda: None
    loser = SimpleNamespace(name="loser", arguments=(), start=lambda *_: session)
    large = st.just(so.Problem(np.arange(60.0).reshape(20, 3), [1, -1] * 10))
    finding = hunt(loser, "stress", problems=large).finding
    assert (finding.verdict.status, finding.is_shrunk) == (status, False)
    assert fit.call_count == MOST_LOST_FITS + 3  # the find, the easy problem, and a fresh process


def test_a_fault_that_needs_earlier_fits_is_marked():
    fits = []

    def wears_out(X, y, C):
        fits.append(C)
        if len(fits) > 1:
            raise MemoryError
        raise NotImplementedError

    assert not so.hunt(wears_out, problems=well_scaled_problems(), budget=AMPLE).finding.is_repeatable


def test_a_candidate_that_takes_nothing_has_not_passed():
    def declines(X, y, C):
        raise NotImplementedError

    found = hunt(declines)
    assert (found.passed, found.finding) == (False, None)


def test_ctrl_c_keeps_what_was_found():
    def interrupt(text):
        if "shrinking" in text:
            raise KeyboardInterrupt

    found = hunt(quarry.mean_loss, progress=interrupt)
    assert (found.complete, found.finding.is_shrunk, found.finding.verdict.status) == (False, False, "fail")


@pytest.mark.parametrize(
    "options",
    [
        {"budget": 0},
        {"budget": np.nan},
        {"suite": "real"},
        {"problems": [1]},
        {"problems": st.integers()},
        {"sed": 1},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(so.InputError):
        hunt(quarry.right, **options)


def test_shrinking_reaches_the_simplest_problem_with_a_property():
    def has_a_far_negative(problem):
        return bool((np.abs(problem.X[problem.y < 0]) >= 2).any())

    small = shrink(find_case("weights-distinct").problem, has_a_far_negative)
    assert (sorted(small.X.tolist()), small.C, small.weights.tolist()) == ([[0], [2]], 1, [1, 1])
