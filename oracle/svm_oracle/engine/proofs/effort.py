"""What each kind of proof would cost, judged from the guess."""

from svm_oracle.engine.numbers.products import BITS, digits
from svm_oracle.engine.proofs.equations import is_narrow
from svm_oracle.engine.proofs.point import Frame
from svm_oracle.problem.problem import Problem

# Exact work is equations³ × the bits of an entry. Kernel values to many bits take microseconds each.
QUICK_WORK, MOST_WORK = 1e6, 5e9  # milliseconds, and seconds
QUICK_VALUES, MOST_VALUES, SLOW_VALUES = 20_000, 500_000, 2_000_000
FEW_ROWS, FEW_FEATURES = 150, 300
SCORE_DIGITS = 13  # by default, where that is quick
OBJECTIVE_DIGITS = 10  # elsewhere


class ProofCosts:
    def __init__(self, problem: Problem, frame: Frame) -> None:
        kernel, work, basic = problem.kernel_type, _exact_work(problem, frame), len(frame.basis)
        support = basic + len(frame.support)
        values_a_row = 0 if kernel.has_w else support
        self.problem = problem
        self.is_tiny = is_tiny(problem)
        self.is_worth_deferring = kernel.has_w and work > QUICK_WORK
        self.can_have_precise_objective = support * values_a_row <= MOST_VALUES
        self.can_refine_precisely = basic * values_a_row <= MOST_VALUES
        self.can_refine_slowly = basic * values_a_row <= SLOW_VALUES  # for a verdict that is still undecided
        # Working to many bits is quick if it adds little to the time of the guess.
        self.refines_quickly = self.is_tiny or basic * values_a_row <= min(problem.n**2 / 12, QUICK_VALUES)
        can_afford_steps = work <= MOST_WORK and self.can_have_precise_objective
        self.can_be_exact = kernel.is_rational and can_afford_steps
        self.is_exact_at_once = kernel.is_rational and self.is_tiny and work <= QUICK_WORK
        # Equations for w cost only in proportion to the rows, which is better than no proof.
        self.can_fall_back_on_exact = can_afford_steps or (is_narrow(frame) and problem.d <= FEW_FEATURES)

    def objective_digits_worth(self, precise: bool) -> float:
        """Below so many from floats, ‖w‖² is worth working out to many bits."""
        is_affordable = precise and self.can_have_precise_objective
        return SCORE_DIGITS if self.is_tiny else OBJECTIVE_DIGITS * is_affordable


def is_tiny(problem: Problem) -> bool:
    return problem.n <= FEW_ROWS


def _exact_work(problem: Problem, frame: Frame) -> float:
    rows = frame.dual.rows[frame.basis]
    if len(rows) < 16:
        return 0
    bits = BITS * len(digits(frame.space.X[rows[:16]])[0]) - BITS // 2
    bits *= frame.space.value_length
    if is_narrow(frame):
        return bits * max(problem.d**3, 200 * len(rows) * problem.d)
    return bits * len(rows) ** 3
