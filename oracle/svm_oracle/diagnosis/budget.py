"""What a search may spend on solving rival problems, in solves of a small one: about 2 ms each."""

from contextlib import AbstractContextManager

from svm_oracle.diagnosis import thresholds
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Budget

USUAL_STAGES = 8


def cost_of(problem: Problem) -> float:
    n, d = problem.n, problem.d
    if problem.kernel_type.has_w and d < n:  # passes over X, and equations in w
        return max(1, n * d / 1e5 + d**3 / 2e6)
    width = 40 if not problem.kernel_type.has_features else problem.X.size / n
    cost = 1 + n / 60 + n**2 * (1 + width / 40) / 3e5
    if problem.loss == "squared_hinge" and not problem.kernel_type.has_w:  # each row with a loss is free
        return max(cost, n**3 / 6e7)
    return cost


def is_large(problem: Problem) -> bool:
    return cost_of(problem) > thresholds.LARGE


def is_dear(problem: Problem) -> bool:
    """Whether the budget of one answer may not cover every single alteration."""
    return cost_of(problem) > thresholds.DEAR


def for_one_answer(problem: Problem) -> Budget:
    """A failing test should cost little more than a passing one."""
    # `cost_of` counts a solve with a kernel at about twice its time.
    fixed = thresholds.SOLVES_FOR_ONE_ANSWER * (1 if problem.kernel_type.has_w else 2)
    return Budget(fixed + thresholds.OWN_SOLVES_FOR_ONE_ANSWER * cost_of(problem))


def spending(budget: Budget, problem: Problem) -> AbstractContextManager[None]:
    """Another C or γ can make a problem a hundred times harder, so a long solve pays for each stage."""
    return budget.solving(cost_of(problem) / USUAL_STAGES, USUAL_STAGES)
