"""What each kind of proof would cost, judged from the guess."""

from dataclasses import dataclass
from functools import cached_property

from svm_oracle.engine.numbers.products import BITS, digits
from svm_oracle.engine.proofs.equations import is_narrow
from svm_oracle.engine.proofs.point import Frame
from svm_oracle.problem.problem import Problem

# Exact work is equations³ × the bits of an entry. Kernel values to many bits take microseconds each.
QUICK_WORK, MOST_WORK = 1e6, 5e9  # milliseconds, and seconds
QUICK_VALUES, MOST_VALUES = 20_000, 500_000
FEW_ROWS, FEW_FEATURES = 150, 300


@dataclass(frozen=True)
class Effort:
    problem: Problem
    frame: Frame

    @cached_property
    def work(self) -> float:
        problem, rows = self.problem, self.frame.dual.rows[self.frame.basis]
        if len(rows) < 16:
            return 0
        bits = BITS * len(digits(problem.X[rows[:16]])[0]) - BITS // 2
        bits *= self.frame.space.value_length
        if is_narrow(self.frame):
            return bits * max(problem.d**3, 200 * len(rows) * problem.d)
        return bits * len(rows) ** 3

    @property
    def can_be_exact(self) -> bool:
        return self.problem.kernel_type.is_rational and self._can_afford_exact_steps

    @property
    def can_fall_back_on_exact(self) -> bool:
        """Equations for w cost only in proportion to the rows, which is better than no proof."""
        return self._can_afford_exact_steps or (is_narrow(self.frame) and self.problem.d <= FEW_FEATURES)

    @property
    def is_worth_deferring(self) -> bool:
        return self.problem.kernel_type.has_w and self.work > QUICK_WORK

    @property
    def can_have_precise_objective(self) -> bool:
        return self._values(self._support) <= MOST_VALUES

    @property
    def can_refine_precisely(self) -> bool:
        return self._values(len(self.frame.basis)) <= MOST_VALUES

    @property
    def refines_quickly(self) -> bool:
        """Whether working to many bits adds little to the time of the guess."""
        allowed = min(self.problem.n**2 / 12, QUICK_VALUES)
        return self.is_tiny or self._values(len(self.frame.basis)) <= allowed

    @property
    def is_tiny(self) -> bool:
        return self.problem.n <= FEW_ROWS

    @property
    def _can_afford_exact_steps(self) -> bool:
        return self.work <= MOST_WORK and self.can_have_precise_objective

    @property
    def _support(self) -> int:
        return len(self.frame.basis) + len(self.frame.support)

    def _values(self, rows: int) -> int:
        return 0 if self.problem.kernel_type.has_w else rows * self._support
