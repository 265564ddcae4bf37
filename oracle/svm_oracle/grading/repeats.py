"""One case under several seeds, for stochastic solvers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from svm_oracle.grading.question import Question
from svm_oracle.grading.results import Status
from svm_oracle.grading.trial import Trial

BEST_FIRST: tuple[Status, ...] = ("pass", "unsupported", "undecided", "fail", "timeout", "crash")
STRIDE = 0x9E3779B9  # odd, so that no two repeats share a seed


@dataclass(frozen=True)
class Spread:
    """What the other repeats add to the worst one."""

    passed_repeats: int | None = None
    best_digits: float | None = None

    @classmethod
    def of(cls, repeats: Sequence[Trial]) -> "Spread":
        verdicts = [trial.verdict for trial in repeats]
        digits = [verdict.digits for verdict in verdicts if verdict.digits is not None]
        return cls(sum(verdict.passed for verdict in verdicts), max(digits, default=None))


def reseeded(question: Question, repeat: int) -> Question:
    """The probes stay the same: only the candidate's seed varies."""
    return replace(question, seed=(question.seed + repeat * STRIDE) % 2**32)


def worst_of(repeats: Sequence[Trial]) -> Trial:
    return max(repeats, key=lambda trial: (BEST_FIRST.index(trial.verdict.status), trial.verdict.error or 0))
