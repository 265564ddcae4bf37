"""The rule of docs/classes.md, against submissions that try to beat it."""

import numpy as np
import pytest

import svm_oracle as so

CASES = ["five-point", "five-point-c10", "label-noise", "separable-large-c", "unequal-spreads"]
SHARE = 90 / len(CASES)


def optimum(X, y, C, **problem):
    reference = so.solve(so.Problem(X, y, C, **problem))
    return np.array(reference.w), reference.b, reference.alpha


def right(X, y, C):
    return optimum(X, y, C)[:2]


def doubled(X, y, C):
    return tuple(2 * each for each in right(X, y, C))


def moved_once(X, y, C):
    """Wrong on five-point-c10 alone."""
    w, b = right(X, y, C)
    return w, b + 0.5 * (len(y) == 5 and C == 10)


def labels_of(solver):
    def fit(X, y, C):
        w, b = solver(X, y, C)
        return {"predict": lambda Z: 2 * (Z @ w + b > 0) - 1}

    return fit


def doubled_scores(X, y, C):
    w, b = doubled(X, y, C)
    return {"decision_function": lambda Z: Z @ w + b}


def declining(X, y, C):
    if len(y) == 5 and C == 10:
        raise NotImplementedError
    return right(X, y, C)


def wrong_alpha(X, y, C):
    w, b, alpha = optimum(X, y, C)
    return {"w": w, "b": b, "alpha": 3 * alpha, "decision_function": lambda Z: -(Z @ w + b)}


@so.declare(intercept="none")
def no_intercept(X, y, C):
    return optimum(X, y, C, intercept="none")[:2]


@so.declare(form="hard-margin")
def refusing(X, y, C):
    raise ValueError("not separable")


@so.declare(parameter="1/nC")
def with_lambda(X, y, lam):
    return right(X, y, 1 / (len(y) * lam))


@pytest.fixture(scope="module")
def rows():
    submissions = {
        "right": right,
        "right, labels": labels_of(right),
        "right, λ": with_lambda,
        "doubled": doubled,
        "doubled, scores": doubled_scores,
        "doubled, labels": labels_of(doubled),
        "moved": moved_once,
        "moved, labels": labels_of(moved_once),
        "moved, no b": lambda X, y, C: {"w": moved_once(X, y, C)[0]},
        "moved, declined": declining,
        "wrong alpha": wrong_alpha,
        "no intercept": lambda X, y, C: no_intercept(X, y, C),
        "no intercept, declared": no_intercept,
        "refusing": refusing,
    }
    return {row.name: row for row in so.grade_all(submissions, cases=CASES).rows}


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("right", 100),
        ("right, λ", 100),
        ("right, labels", 90),
        ("doubled", 90),
        ("doubled, scores", 90),
        ("doubled, labels", 90),
        ("moved", 90 - SHARE),
        ("moved, labels", 90 - SHARE),
        ("moved, declined", 90 - SHARE),
        ("moved, no b", 0),
        ("wrong alpha", 100),  # as it would with only w and b
        ("refusing", 0),
    ],
)
def test_the_score(rows, name, score):
    assert rows[name].score == pytest.approx(score)


def test_declaring_another_problem_changes_nothing(rows):
    plain, declared = rows["no intercept"], rows["no intercept, declared"]
    assert declared.marks == plain.marks
    assert declared.score < 90
    assert "though it declares" in declared.remarks[0]


def test_only_the_faultless_pass(rows):
    assert {name for name, row in rows.items() if row.passed} == {"right", "right, λ"}


def test_a_kernel_counts_only_where_it_is_required():
    def linear(X, y, C):
        reference = so.solve(so.Problem(X, y, C))
        return reference.w, reference.b

    cases = ["five-point", "five-point-rbf", "five-point-poly", "five-point-weighted"]
    gradebook = so.grade_all([linear], cases=cases, require=["linear", "rbf"])
    assert (gradebook.required, gradebook.rows[0].score) == (("five-point", "five-point-rbf"), 45)
    with pytest.raises(so.InputError, match="Did you mean rbf"):
        so.grade_all([linear], require="rfb")
