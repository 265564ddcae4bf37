import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_oracle import Declaration, InputError
from svm_oracle.grading.baseline.compare import compare
from svm_oracle.grading.baseline.file import Baseline, Entry


def entry(status="pass", digits=None, *, id="a", content="1", **more):
    return Entry(id=id, status=status, digits=digits, content=content, **more)


def run(*cases, usual=8.0, **settings):
    """The cases, among twenty that pass with the usual digits. Level standard requires 2."""
    others = [entry("pass", usual, id=f"other-{k}") for k in range(20)]
    stated = {"declaration": Declaration(), "suite": "core", "level": "standard", "seed": 0, "repeats": 1}
    return Baseline(candidate="fit", cases=(*cases, *others), **stated | settings)


def kinds(old, new):
    return {change.id: change.kind for change in compare(old, new, "file").changes}


@pytest.mark.parametrize(
    ("was", "now", "kind"),
    [
        (entry("pass", 8), entry("fail", 1.9), "new failure"),
        (entry("pass", 2.1), entry("fail", 1.4), "new failure"),
        (entry("pass", 8), entry("crash"), "new failure"),
        (entry("pass", 8), entry("timeout"), "new failure"),
        (entry("pass"), entry("fail"), "new failure"),
        (entry("pass", 2.5), entry("fail", 2.5, causes=("mutates-input",)), "new failure"),
        (entry("unsupported"), entry("fail", 1), "new failure"),
        (entry("undecided", 8), entry("fail", 0), "new failure"),
        (entry("fail", 8), entry("crash"), "worse failure"),
        (entry("pass", 8), entry("pass", 6.5), "lost digits"),
        (entry("fail", 8), entry("fail", 5), "lost digits"),
        (entry("fail", 1.3), entry("fail", 0.3), "worse failure"),
        (entry("fail", 0.5), entry("fail", -0.5), "worse failure"),
        (entry("fail", 8), entry("fail", 1), "worse failure"),
        (entry("fail", 1.5), entry("crash"), "worse failure"),
        (entry("fail", 0), entry("timeout"), "worse failure"),
        (entry("fail", 0), entry("fail"), "worse failure"),
        (entry("fail", 1.5, slow=True), entry("timeout"), None),
        (entry("fail", 1.5), entry("crash", best_digits=1.4), None),
        (entry("pass", 8), entry("unsupported"), "no longer graded"),
        (entry("fail", 0), entry("unsupported"), "no longer graded"),
        (entry("pass", 8), entry("undecided"), "no longer graded"),
        (entry("fail", 1.9), entry("pass", 8), "fixed"),
        (entry("crash"), entry("pass", 2), "fixed"),
        (entry("pass", 3), entry("pass", 8), "gained digits"),
        (entry("unsupported"), entry("pass", 8), "newly graded"),
        (entry("pass", 2.1), entry("fail", 1.8), "borderline"),
        (entry("fail", 1.8), entry("pass", 2.1), "borderline"),
        (entry("pass", 2), entry("undecided", 2), "borderline"),
        (entry("pass", 8, slow=True), entry("timeout"), "borderline"),
        (entry("pass", 8), entry("undecided", slow=True), "borderline"),
        (entry("pass", 3), entry("fail", 0.5, best_digits=3, sometimes_passes=True), "borderline"),
        (entry("pass", 6), entry("pass", 3, best_digits=6), None),
        (entry("pass", 8), entry("pass", 6.6), None),
        (entry("pass", 16), entry("pass", 7), None),  # it had been lucky
        (entry("fail", 1.2), entry("fail", 0.9), None),
        (entry("crash"), entry("timeout"), None),
        (entry("pass", 8), entry("fail", 0, content="2"), "changed case"),
    ],
)
def test_one_case(was, now, kind):
    assert kinds(run(was), run(now)).get("a") == kind
    is_blamed = kind in {"new failure", "worse failure", "lost digits", "no longer graded"}
    assert compare(run(was), run(now), "file").passed != is_blamed


F, NEAR, FAR = (1.0, -2.0), (1.002, -2.0), (1.01, -2.0)


@pytest.mark.parametrize(
    ("was", "now", "kind"),
    [
        (entry("pass", 3, fingerprint=F), entry("fail", 0, fingerprint=F), "regraded"),
        (entry("pass", 3, fingerprint=F), entry("fail", 0, fingerprint=NEAR), "regraded"),
        (entry("pass", 3, fingerprint=F), entry("fail", 0, fingerprint=FAR), "new failure"),
        (entry("pass", 3, fingerprint=F), entry("pass", 3, fingerprint=FAR), None),  # another optimal b
        (entry("pass", 8, fingerprint=F), entry("fail", 8, fingerprint=F, causes=("new",)), "regraded"),
        (entry("pass", 8, fingerprint=F), entry("undecided", 3, fingerprint=F), "regraded"),
        (entry("pass", 8, fingerprint=F), entry("undecided"), "regraded"),
        (entry("pass", 8, fingerprint=F), entry("crash"), "new failure"),
        (entry("pass", 8, fingerprint=F), entry("unsupported"), "no longer graded"),
        (entry("unsupported"), entry("fail"), "regraded"),
        (entry("pass"), entry("crash"), "regraded"),  # an error that was taken for a refusal
        (entry("pass", 8), entry("fail", 1, fingerprint=F, least_error=1e-8), "regraded"),
        (entry("pass", 8), entry("fail", 1, fingerprint=F, least_error=0.1), "new failure"),
        (entry("fail", 0), entry("fail", -4, fingerprint=F, least_error=1), None),
    ],
)
def test_one_case_that_another_version_graded(was, now, kind):
    assert kinds(run(was, graded_by="1"), run(now, graded_by="2")).get("a") == kind


def test_a_stricter_measure_is_no_general_loss():
    assert set(kinds(run(usual=4, graded_by="1"), run(usual=1, graded_by="2")).values()) == {"regraded"}


def test_a_small_loss_is_real_when_many_cases_share_it():
    assert set(kinds(run(usual=4), run(usual=3.4)).values()) == {"lost digits"}
    assert set(kinds(run(usual=3.4), run(usual=4)).values()) == {"gained digits"}
    assert kinds(run(usual=16), run(usual=12)) == {}


def test_a_solver_that_turns_flaky_everywhere_is_not_excused_by_its_best_repeats():
    steady = [entry("pass", 8, id=f"c{k}") for k in range(14)]
    flaky = [entry("crash", id=f"c{k}", best_digits=8, sometimes_passes=True) for k in range(14)]
    assert set(kinds(run(*steady), run(*flaky)).values()) == {"new failure"}


@pytest.mark.parametrize("status", ["crash", "timeout", "fail"])
def test_many_wrong_answers_that_turn_into_none_are_a_regression(status):
    wrong = [entry("fail", 0, id=f"c{k}") for k in range(14)]
    gone = [entry(status, id=f"c{k}") for k in range(14)]
    assert len(compare(run(*wrong), run(*gone), "file").regressions) == 14


def test_luck_on_one_case_is_no_promise_from_a_solver_near_the_level():
    old, new = run(entry("pass", 16), usual=2.4), run(entry("fail", 1.7), usual=2.4)
    assert kinds(old, new) == {"a": "borderline"}


def test_an_invariance_that_is_tried_on_another_case_is_a_known_cause():
    old = run(entry("fail", 8, id="gone", causes=("storage-dependent",)), entry("pass", 8))
    new = run(entry("fail", 8, causes=("storage-dependent",)))
    assert kinds(old, new) == {"a": "known cause", "gone": "retired case"}


def test_a_new_corpus_is_explained_but_a_dropped_case_is_blamed():
    old = run(entry(id="retired"), entry(id="mine", own=True))
    found = kinds(old, run(entry("fail", 0, id="new")))
    assert found == {"mine": "no longer graded", "new": "new case", "retired": "retired case"}
    assert kinds(run(entry(), suite="selected"), run(suite="selected")) == {"a": "no longer graded"}
    assert kinds(old, run(suite="selected")) == {}


@pytest.mark.parametrize(
    "other",
    [
        {"suite": "all"},
        {"level": "loose"},
        {"seed": 1},
        {"repeats": 3},
        {"declaration": Declaration(intercept="none")},
    ],
)
def test_runs_that_were_graded_in_different_ways_are_not_compared(other):
    with pytest.raises(InputError, match="Grade in the same way"):
        compare(run(**other), run(), "file")


@given(st.lists(st.tuples(st.integers(2, 158), st.integers(-2, 2)), min_size=1, max_size=80))
def test_jitter_of_a_fifth_of_a_digit_never_trips_it(draws):
    def graded(tenths):
        return run(*(entry("pass" if t >= 20 else "fail", t / 10, id=str(k)) for k, t in enumerate(tenths)))

    assert compare(graded(t for t, _ in draws), graded(t + jitter for t, jitter in draws), "file").passed
