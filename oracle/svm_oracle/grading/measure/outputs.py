"""Each way in which an answer states f, and whether they agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.engine.solve import Bounds
from svm_oracle.grading.measure.error import best_constant, finite, label_error, with_best_b
from svm_oracle.grading.measure.expected import Expected, differences
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Diagnosis, Measures
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.tasks import TaskType

# LIBSVM finds its probabilities by an iteration that stops at 0.005, so they can dip by that much.
PROBABILITY_NOISE = 0.01
NO_CLASS = "predict returns something that is neither class, such as 0."
ZERO_AS_LABEL = "predict returns 0 on the boundary, as np.sign does. scikit-learn would require a class."


@dataclass(frozen=True, eq=False)
class Statement:
    """f at some queries, in margin units, by one of the answer's outputs."""

    name: str
    scores: Floats
    radius: Floats | float = 0.0  # of our own evaluation
    is_dual: bool = False
    has_intercept: bool = True
    offset: float = 0.0  # what was added to g


def statements(
    posed: Posed, answer: Answer, queries: Matrix, wanted: Floats | float = np.inf
) -> Iterator[Statement]:
    """The first is the one to grade: it is what the model's users would call. `wanted` is the radius."""
    if posed.problem.is_joint:
        yield from _joint_statements(posed, answer, queries, float(np.min(wanted)) / 2)
        return
    problem, b, wanted = posed.problem, intercept(posed, answer), wanted * posed.unit

    def stated(name: str, f: tuple[Floats, Floats], offset: float, *, is_dual: bool = False) -> Statement:
        scores, radius = finite(f[0] / posed.unit), np.nan_to_num(f[1] / posed.unit, posinf=0)
        return Statement(
            name if b is None else f"{name} and b",
            scores,
            radius,
            is_dual,
            b is not None,
            offset / posed.unit,
        )

    if answer.scores is not None:
        yield Statement("decision_function", finite(answer.scores / posed.unit))
    if answer.w is not None:
        yield stated("w", posed.reference.evaluate(queries, b or 0.0, wanted, w=answer.w), b or 0.0)
    if answer.alpha is not None:
        # On scaled features, a b that comes with w belongs to the features as given.
        beta, offset = answer.alpha * problem.directions, (b or 0.0) + _centering(posed, answer)
        f = posed.reference.evaluate(posed.scaling.apply(queries), offset, wanted, beta=beta)
        yield stated("alpha", f, offset, is_dual=True)


def _joint_statements(posed: Posed, answer: Answer, queries: Matrix, wanted: float) -> Iterator[Statement]:
    def stated(name: str, scores: Bounds) -> Statement:
        value, radius = differences(posed.problem, Bounds(finite(scores.value), finite(scores.radius)))
        return Statement(name, value, radius)

    if answer.scores is not None:
        yield stated("decision_function", Bounds(answer.scores, 0 * answer.scores))
    if answer.w is not None and answer.b is not None:
        columns = [
            posed.reference.evaluate(queries, b, wanted, w=w) for w, b in zip(answer.w, answer.b, strict=True)
        ]
        yield stated("w and b", Bounds(*np.transpose(columns, (1, 2, 0))))


def label_signs(expected: Expected, labels: Floats) -> Floats:
    """The sign that they ask of each graded score. A class asks nothing of two others, and that is 0."""
    return labels if expected.pairs is None else expected.pairs[labels.astype(int)].ravel()


def intercept(posed: Posed, answer: Answer) -> float | None:
    """The b that was given, or that follows from the problem."""
    problem = posed.problem
    if answer.b is None and problem.intercept == "penalized" and answer.alpha is not None:
        return float(problem.intercept_scaling**2 * (answer.alpha @ problem.directions))
    return 0.0 if answer.b is None and problem.intercept == "none" else answer.b


def allowance(expected: Expected, answer: Answer, statement: Statement | None) -> Floats:
    """What rounding may have cost a right answer: in float64, and where it was printed."""
    printed = 0.0 if answer.rounding is None else answer.rounding
    if answer.rounding is not None and expected.pairs is not None:
        printed = (answer.rounding @ np.abs(expected.pairs)).ravel()
    return (expected.dual_rounding if statement and statement.is_dual else expected.rounding) + printed


def has_textbook_zeros(expected: Expected, answer: Answer, shift: float, tolerance: float) -> bool:
    """Whether predict gives sign(0) = 0, and nothing else that is no class. That is no wrong SVM."""
    if answer.labels is None or answer.labels.all() or answer.claims_scikit or expected.pairs is not None:
        return False
    is_on_boundary = (
        np.abs(expected.values + shift)
        <= tolerance * expected.most_units + expected.rounding + expected.radius
    )
    return bool(is_on_boundary[answer.labels == 0].all())


def disagreements(
    expected: Expected, answer: Answer, stated: list[Statement], shift: float, tolerance: float
) -> Iterator[Diagnosis]:
    """Two outputs that are both within the tolerance of the optimum may differ by twice as much."""
    if answer.labels is not None and not (
        expected.pairs is not None
        or answer.labels.all()
        or has_textbook_zeros(expected, answer, shift, tolerance)
    ):
        yield _inconsistent(
            NO_CLASS,
            f"It does so at {np.count_nonzero(answer.labels == 0)} of {len(answer.labels)} points.",
            "Return the labels of y, which are −1 and +1 here, and not 0 and 1."
            if answer.misnames_a_class and answer.labels.any()
            else "Return the labels of y, and give a point on the boundary to one class: np.sign does not.",
        )
    if not stated:
        return
    first, *others = stated
    if not first.has_intercept and answer.labels is not None:
        first = replace(first, scores=_with_best_b(expected, first, answer.labels))
    units = np.maximum(expected.most_units, np.abs(first.scores - expected.origin(shift)))
    room = 2 * tolerance * units + allowance(expected, answer, first) + first.radius
    for other in others:
        apart = other.scores - first.scores
        apart -= 0 if other.has_intercept else best_constant(apart, units)
        excess = (np.abs(apart) - room - allowance(expected, answer, other) - other.radius) / units
        if excess[at := int(excess.argmax())] > 0:
            yield _inconsistent(
                f"f from {other.name} is not f from {first.name}.",
                f"At {_place(expected, at)} they give {first.scores[at] + apart[at]:.8g} "
                f"and {first.scores[at]:.8g}.",
            )
    if answer.labels is not None:
        excess = (-label_signs(expected, answer.labels) * first.scores - room) / units
        if excess[at := int(excess.argmax())] > 0 and expected.pairs is not None:
            yield _inconsistent(
                f"predict does not give a class with the largest score from {first.name}.",
                f"At {_place(expected, at)} its class is {abs(first.scores[at]):.8g} behind another.",
            )
        elif excess[at] > 0:
            yield _inconsistent(
                f"predict does not follow the sign of f from {first.name}.",
                f"At {_place(expected, at)} f is {first.scores[at]:.8g} and predict {answer.labels[at]:+g}.",
            )
    if answer.probabilities is not None:
        yield from _falling(first.scores, room, answer.probabilities)


def _falling(scores: Floats, room: Floats, probabilities: Floats) -> Iterator[Diagnosis]:
    """Any calibration is allowed, as long as a clearly higher score never has a clearly lower probability."""
    order = np.argsort(scores + room)
    lower = np.searchsorted((scores + room)[order], scores - room)  # how many scores are clearly below each
    highest_below = np.append(-np.inf, np.maximum.accumulate(probabilities[order]))[lower]
    at = int(np.argmax(highest_below - probabilities))
    if highest_below[at] - probabilities[at] > PROBABILITY_NOISE:
        yield _inconsistent(
            "predict_proba does not rise with the score.",
            f"It gives the positive class {probabilities[at]:.3g} where f is {scores[at]:.3g}, "
            f"and {highest_below[at]:.3g} where f is lower.",
            "Give the columns in the order of the sorted labels, the last one rising with f.",
        )


def dual_faults(
    measures: Measures, task: TaskType, tolerance: float, *, is_f_right: bool
) -> Iterator[Diagnosis]:
    """The optimal α form a polytope, so they are tested by feasibility and value, never compared."""
    if (violation := measures.kkt_dual_feasibility or 0) > tolerance:
        each = "α − α*" if task.is_regression else "one unsigned multiplier"
        yield Diagnosis(
            code="infeasible-dual",
            message=f"alpha breaks a constraint of the dual: {task.constraints}.",
            evidence=(f"It is off by {violation:.3g} of its size, where {tolerance:g} is allowed.",),
            remedy=f"Return {each} for each training row, and keep every step feasible.",
        )
    elif is_f_right and (gap := measures.dual_suboptimality or 0) > 2 * tolerance:
        yield _inconsistent(
            "f is optimal, but alpha does not reach the optimal value of the dual.",
            f"It falls short by {gap:.3g} of that value, where {2 * tolerance:g} is allowed.",
        )


def _with_best_b(expected: Expected, stated: Statement, labels: Floats) -> Floats:
    """Of the optimal b's, the one that suits the labels."""
    return with_best_b(expected, stated.scores) + label_error(expected, labels).shift


def _centering(posed: Posed, answer: Answer) -> float:
    return 0.0 if answer.w is None else float(np.sum(answer.w * posed.scaling.center))


def _place(expected: Expected, at: int) -> str:
    query = at // expected.width
    return f"row {query}" if query < expected.rows else "a probe"


def _inconsistent(
    message: str, evidence: str, remedy: str = "Compute every output from the same final solution."
) -> Diagnosis:
    return Diagnosis(code="inconsistent-outputs", message=message, evidence=(evidence,), remedy=remedy)
