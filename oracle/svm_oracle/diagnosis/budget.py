"""What a search may spend on solving rival problems."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from svm_oracle.diagnosis import thresholds
from svm_oracle.problem.clock import watching
from svm_oracle.problem.problem import Problem


class Exhausted(Exception):
    """The budget is spent."""


def cost_of(problem: Problem) -> float:
    """In solves of a small problem, each of a few milliseconds."""
    n, d = problem.n, problem.d
    if problem.kernel_type.has_w and d < n:  # passes over X, and equations in w
        return max(1, n * d / 1e5 + d**3 / 2e6)
    width = 40 if not problem.kernel_type.has_features else problem.X.size / n
    return 1 + n / 60 + n**2 * (1 + width / 40) / 3e5


def is_large(problem: Problem) -> bool:
    return cost_of(problem) > thresholds.LARGE


@dataclass
class Budget:
    """Counted in small solves, so that a diagnosis is the same on every machine.

    Large problems are on the clock too: another C or γ can make one a hundred times harder.
    """

    left: float
    seconds: float = 5.0

    def covers(self, problem: Problem) -> bool:
        return cost_of(problem) <= self.left and (self.seconds > 0 or not is_large(problem))

    @contextmanager
    def spending(self, problem: Problem) -> Iterator[None]:
        """The engine raises Undecided within it once the time is up."""
        self.left -= cost_of(problem)
        start = monotonic()
        try:
            with watching(self.seconds if is_large(problem) else None, None):
                yield
        finally:
            self.seconds -= (monotonic() - start) * is_large(problem)
