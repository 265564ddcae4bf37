"""Failing an answer to ν-SVC without the optimum, which can take a long time to prove where ρ is near 0.

Let a class have the margins u = y f, and let low ≤ high be the u at which its weight reaches νS/2, and passes
it. The conditions on b and ρ alone say that low* ≤ 1 ≤ high* for every optimal f*. If the answer's high is
below 1, its error e is at least

    min(1, (1 − high) / (3 − low)).

For the error compares f with some f*, in units of at most max(1, |u* + δ|), where u* + δ is optimal too.
Some row has u ≥ low and u* + δ ≤ 1. If e < 1, that leaves δ ≤ 1 − low + e ≤ 2 − low. Another row has
u ≤ high, while u* and u* + δ are at least 1. Its error is at least (1 − high)/(1 + max(δ, 0)), or 1.
And if ρ is 0, no f is optimal at all.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np

from svm_oracle.engine.solve import evaluate
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.posing import in_words
from svm_oracle.grading.results import Verdict
from svm_oracle.problem.answer import Malformed, Model, checked_answer
from svm_oracle.problem.clock import rationed
from svm_oracle.problem.problem import Problem

PATIENCE, PATIENCE_TO_DIAGNOSE = 0.15, 2.0  # seconds of estimated work. A diagnosis needs the optimum
# f from α may be two tolerances from the output that is graded, which may be one from the optimum.
TOLERANCES_APART = 4
QUOTA_SLACK = 1e-6  # far more than the rounding of the weights and of their sums


class Refuted(Exception):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


def refuting(
    problem: Problem, model: Model | None, level: Level, diagnose: bool
) -> AbstractContextManager[None]:
    """Within it, a proof of the optimum that turns out slow is given up if the model can be refuted."""
    if model is None or model.rounding or not problem.task_type.divides_by_rho:
        return nullcontext()
    return rationed(PATIENCE_TO_DIAGNOSE if diagnose else PATIENCE, partial(refute, problem, model, level))


def refute(problem: Problem, model: Model, level: Level) -> None:
    """Raises Refuted if far more rows are inside the model's margin than any optimum leaves there."""
    try:
        answer = checked_answer(problem, 0, alpha=model.alpha, b=model.b, converged=model.converged)
    except Malformed:  # grading will say so
        return
    if answer.alpha is None or answer.b is None:
        return
    f = evaluate(problem, answer.alpha * problem.signs, answer.b)
    doubt = f.radius * (np.count_nonzero(answer.alpha) + problem.d)  # for any order of its own sums, too
    for sign, label in zip((-1, 1), problem.classes, strict=True):
        own = problem.signs == sign
        margins, weights = sign * f.value[own], problem.weights[own]
        share = problem.nu * problem.weights.sum() / 2 / weights.sum()
        low, high = (
            np.quantile(
                margins + side * doubt[own],
                min(1, share * (1 + side * QUOTA_SLACK)),
                weights=weights,
                method="inverted_cdf",
            )
            for side in (-1, 1)
        )
        if 1 - high > TOLERANCES_APART * TOLERANCES[level] * (3 - low) > 0:
            inside = weights @ (margins + doubt[own] < 1) / weights.sum()
            message = (
                f"The answer is not optimal: {inside:.1%} of class {label!r} is inside its margin, where "
                f"nu allows {share:.1%}. That needs no optimum, so its error was not measured. "
                "If the margin rho is near 0, raise nu, or lower the solver's tolerance."
            )
            raise Refuted(
                Verdict(
                    status="fail",
                    level=level,
                    message=message,
                    problem=in_words(problem),
                    graded_on="scores",
                    converged=answer.converged,
                )
            )
