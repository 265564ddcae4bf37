"""Large cases look for faults that only size brings out. Being slow is not one of them.

So each is asked after the smaller ones, and only where those show that the solver can afford it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from svm_oracle.candidates.effort import Effort, raised
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.problem import Problem

# A large case may be expected to take this many seconds, or this share of the fits so far if that is more.
LEAST_ALLOWANCE, SHARE_OF_THE_RUN = 1.0, 0.25
SPARE = 10  # how much more time or work a fit gets before its size is ruled out as the cause
TOO_SLOW = "Left out for its size: the solver would take too long. Name it alone with --case to grade it."
TOO_EARLY = "Left out for its size, until the solver passes most of the smaller cases."
OUT_OF_WORK = (
    "Left out for its size: it needs more iterations, or a finer tolerance, than the solver is set to."
)


@dataclass(frozen=True)
class Experience:
    """How the solver did on the smaller cases with the same kernel."""

    rows: int  # of the large case
    trials: Sequence[Trial]

    @classmethod
    def before(cls, problem: Problem, earlier: Sequence[Trial]) -> "Experience | None":
        """None where the case was named alone, or its kernel is declined: it is then graded as any other."""
        alike = [trial for trial in earlier if trial.posed.given.kernel == problem.kernel]
        taken = [trial for trial in alike if trial.outcome.ending != "unsupported"]
        return cls(problem.n, taken) if taken else None

    def reason_not_to_ask(self, time_limit: float) -> str | None:
        if 2 * sum(trial.verdict.passed for trial in self.trials) <= len(self.trials):
            return TOO_EARLY
        seconds = [trial.outcome.seconds for trial in self.trials]
        # What the quickest fit takes is overhead, and the rest grows as the kernel matrix does.
        # Other load slows some fits, so the best of the largest counts.
        overhead = min(seconds)
        forecast = overhead + min(
            (trial.outcome.seconds - overhead) * self._growth(trial) ** 2
            for trial in self.trials
            if self._growth(trial) < 2 * self._growth(self._largest)
        )
        allowance = min(max(LEAST_ALLOWANCE, SHARE_OF_THE_RUN * sum(seconds)), time_limit / 2)
        return TOO_SLOW if forecast > allowance else None

    def excuse(
        self, trial: Trial, efforts: Sequence[Effort], ask: Callable[[dict[str, Any]], Trial]
    ) -> str | None:
        """Why the size alone may account for its failure. `ask` puts the case again, under other settings."""
        if trial.verdict.status == "timeout":  # cubic growth, as of a dense factorization, is no hang
            honest = SPARE * self._largest.outcome.seconds * self._growth(self._largest) ** 3
            return TOO_SLOW if trial.outcome.seconds < honest else None
        if trial.verdict.status != "fail":
            return None
        if trial.verdict.converged is False:
            return OUT_OF_WORK
        is_mended = efforts and ask(raised(efforts, SPARE)).verdict.status in {"pass", "timeout"}
        return OUT_OF_WORK if is_mended else None

    @property
    def _largest(self) -> Trial:
        return min(self.trials, key=self._growth)

    def _growth(self, trial: Trial) -> float:
        return self.rows / trial.posed.given.n
