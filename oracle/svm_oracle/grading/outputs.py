"""Each way in which an answer states f, and whether they agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.grading.error import Target, finite, label_error, midrange
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Diagnosis, Measures
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.names import Task

CONSTRAINTS: dict[Task, str] = {
    "c-svc": "0 ≤ αᵢ ≤ C·sᵢ, or Σαᵢyᵢ = 0",
    "nu-svc": "0 ≤ αᵢ ≤ sᵢ once Σαᵢ is scaled to νΣsᵢ, or Σαᵢyᵢ = 0",
    "epsilon-svr": "|αᵢ| ≤ C·sᵢ, or Σαᵢ = 0",
    "nu-svr": "|αᵢ| ≤ C·sᵢ, Σαᵢ = 0, or Σ|αᵢ| ≤ CνΣsᵢ",
    "one-class": "0 ≤ αᵢ ≤ sᵢ, or Σαᵢ = νΣsᵢ",
}


@dataclass(frozen=True, eq=False)
class Statement:
    """f at some queries, in margin units, by one of the answer's outputs."""

    name: str
    scores: Floats
    is_dual: bool = False
    has_intercept: bool = True


def statements(posed: Posed, answer: Answer, queries: Matrix) -> Iterator[Statement]:
    """The first is the one to grade: it is what the model's users would call."""
    b = intercept(posed, answer)

    def stated(name: str, g: Floats, *, is_dual: bool = False) -> Statement:
        scores = finite((g + (b or 0.0)) / posed.unit)
        return Statement(name if b is None else f"{name} and b", scores, is_dual, b is not None)

    if answer.scores is not None:
        yield Statement("decision_function", finite(answer.scores / posed.unit))
    if answer.w is not None:
        yield stated("w", queries @ answer.w)
    if answer.alpha is not None:
        g = posed.expansion(answer.alpha * posed.problem.directions, posed.scaling.apply(queries))
        # On scaled features, a b that comes with w belongs to the features as given.
        yield stated("alpha", g + _centering(posed, answer), is_dual=True)


def intercept(posed: Posed, answer: Answer) -> float | None:
    """The b that was given, or that follows from the problem."""
    problem = posed.problem
    if answer.b is None and problem.intercept == "penalized" and answer.alpha is not None:
        return float(problem.intercept_scaling**2 * (answer.alpha @ problem.directions))
    return 0.0 if answer.b is None and problem.intercept == "none" else answer.b


def allowance(target: Target, statement: Statement | None) -> Floats:
    return target.dual_rounding if statement and statement.is_dual else target.rounding


def disagreements(
    target: Target, answer: Answer, stated: list[Statement], shift: float, tolerance: float
) -> Iterator[Diagnosis]:
    """Two outputs that are both within the tolerance of the optimum may differ by twice as much."""
    if answer.labels is not None and not answer.labels.all():
        yield _inconsistent(
            "predict returns something that is neither class, such as 0.",
            f"It does so at {np.count_nonzero(answer.labels == 0)} of {len(answer.labels)} points.",
            "Return the labels of y, which are −1 and +1 here, and not 0 and 1."
            if answer.misnames_a_class and answer.labels.any()
            else "Return the labels of y, and give a point on the boundary to one class: np.sign does not.",
        )
    if not stated:
        return
    first, *others = stated
    if not first.has_intercept and answer.labels is not None:
        first = replace(first, scores=_with_best_b(target, first, answer.labels))
    units = np.maximum(target.scale(shift), np.abs(first.scores - target.origin(shift)))
    room = (
        2 * tolerance * units + allowance(target, first) + (0 if answer.rounding is None else answer.rounding)
    )
    for other in others:
        differences = other.scores - first.scores
        differences -= 0 if other.has_intercept else midrange(differences)
        excess = (np.abs(differences) - room - allowance(target, other)) / units
        if excess[at := int(excess.argmax())] > 0:
            yield _inconsistent(
                f"f from {other.name} is not f from {first.name}.",
                f"At {_place(target, at)} they give {first.scores[at] + differences[at]:.8g} "
                f"and {first.scores[at]:.8g}.",
            )
    if answer.labels is not None:
        excess = (-answer.labels * first.scores - room) / units
        if excess[at := int(excess.argmax())] > 0:
            yield _inconsistent(
                f"predict does not follow the sign of f from {first.name}.",
                f"At {_place(target, at)} f is {first.scores[at]:.8g} and the label {answer.labels[at]:+g}.",
            )


def dual_faults(measures: Measures, task: Task, tolerance: float, *, is_f_right: bool) -> Iterator[Diagnosis]:
    """The optimal α form a polytope, so they are tested by feasibility and value, never compared."""
    if (violation := measures.kkt_dual_feasibility or 0) > tolerance:
        each = "α − α*" if task.endswith("svr") else "one unsigned multiplier"
        yield Diagnosis(
            code="infeasible-dual",
            message=f"alpha breaks a constraint of the dual: {CONSTRAINTS[task]}.",
            evidence=(f"It is off by {violation:.3g} of its size, where {tolerance:g} is allowed.",),
            remedy=f"Return {each} for each training row, and keep every step feasible.",
        )
    elif is_f_right and (gap := measures.dual_suboptimality or 0) > 2 * tolerance:
        yield _inconsistent(
            "f is optimal, but alpha does not reach the optimal value of the dual.",
            f"It falls short by {gap:.3g} of that value, where {2 * tolerance:g} is allowed.",
        )


def _with_best_b(target: Target, stated: Statement, labels: Floats) -> Floats:
    """Of the optimal b's, the one that suits the labels."""
    return stated.scores - midrange(stated.scores - target.values) + label_error(target, labels).shift


def _centering(posed: Posed, answer: Answer) -> float:
    return 0.0 if answer.w is None else float(np.sum(answer.w * posed.scaling.center))


def _place(target: Target, query: int) -> str:
    return f"row {query}" if query < target.rows else "a probe"


def _inconsistent(
    message: str, evidence: str, remedy: str = "Compute every output from the same final solution."
) -> Diagnosis:
    return Diagnosis(code="inconsistent-outputs", message=message, evidence=(evidence,), remedy=remedy)
