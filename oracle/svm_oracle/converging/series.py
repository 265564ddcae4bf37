"""One case, put to a solver again and again with more work."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from svm_oracle.converging.results import Conclusion, Curve, Measurement
from svm_oracle.converging.schedule import Schedule, spelled
from svm_oracle.converging.trend import (
    LEAST_STEPS,
    SHORT_SPAN,
    Snapshot,
    Trend,
    has_arrived,
    last_span,
    spread,
)
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.measure.error import finite
from svm_oracle.grading.posing import in_words
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial

MORE_TIME = "Raise --time-limit, give more values, or ask for a looser --level."
GRADE_IT = "`svm-oracle grade` judges its answers as they are."
# A message, and what to do where that decides nothing.
FINDINGS: dict[Trend, tuple[str, str]] = {
    "arrived": ("It reaches the optimum.", ""),
    "closing-in": ("It is within the level, and still closing in.", ""),
    "settled": ("Its answers have settled, away from the optimum.", ""),
    "settling": ("Its error hardly falls: it may be levelling off, or be very slow.", MORE_TIME),
    "improving": ("It is still improving. It is too early to say that it will go on.", MORE_TIME),
    "unmoved": ("Its answer never changes: the setting is unused, or something else stops it.", GRADE_IT),
    "wandering": ("Its answers wander, and come no closer.", "If its step size is constant, let it shrink."),
    "flat": ("It has stopped improving, too near the optimum to fail.", "Ask for a finer --level."),
    "unclear": ("It neither improves steadily nor has settled.", MORE_TIME),
}
ONLY_LABELS = "It gives only labels, which cannot show that f converges. Return scores, or w and b."
TOO_FEW = f"Too few steps: it takes {LEAST_STEPS} or more, over {SHORT_SPAN} times the work."
OUT_OF_TIME = ("timeout", "starved")


@dataclass(eq=False)
class Series:
    id: str
    question: Question
    examiner: Examiner
    schedule: Schedule
    snapshots: list[Snapshot] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    latest: Trial | None = None  # the last that gave a snapshot
    failure: str = ""  # why the last step gave none, unless it only ran out of time
    is_open: bool = True
    is_supported: bool = True

    def seconds_for(self, settings: Mapping[str, float]) -> float:
        """At the pace of the last step, unless that was the first, which may have had to compile."""
        work = self.schedule.work(settings)
        return sum(last.seconds * work / last.work for last in self.measurements[1:][-1:])

    def advance(self, settings: dict[str, float]) -> None:
        trial, work = self.ask(settings), self.schedule.work(settings)
        if snapshot := self.snapshot_of(trial, work):
            self.snapshots.append(snapshot)
            self.measurements.append(
                Measurement(settings=settings, work=work, error=snapshot.error, seconds=trial.outcome.seconds)
            )
            self.latest, self.failure, self.is_open = trial, "", not self._has_no_more_to_show()
            return
        ending = trial.outcome.ending
        why = ONLY_LABELS if trial.error else f"With {spelled(settings)}: {trial.verdict.message}"
        self.failure = "" if self.snapshots and ending in OUT_OF_TIME else why
        self.is_supported = ending != "unsupported" or bool(self.snapshots)
        # With less work than its own, a solver may have no support vector yet, and trip over that.
        is_early = self.schedule.is_below_its_own(work)
        self.is_open = (
            is_early and not trial.error and ending in ("answered", "raised", "crashed", "malformed")
        )

    def ask(self, settings: Mapping[str, float], seed_shift: int = 0) -> Trial:
        """The seed stays the same from step to step, so that a slow drift is not lost in noise."""
        seed = (self.question.seed + seed_shift) % 2**32
        return self.examiner.ask(replace(self.question, asking={"settings": settings, "seed": seed}), self.id)

    def snapshot_of(self, trial: Trial, work: float) -> Snapshot | None:
        if trial.scores is None or trial.error is None or self.question.expected is None:
            return None
        scores = finite(trial.scores / self.question.expected.units)
        fails = trial.error.least > trial.verdict.tolerance
        return Snapshot(work, scores, trial.error.value, trial.verdict.passed, fails)

    def curve(self, trend: Trend) -> Curve:
        """It may cost one more fit."""
        problem, measurements = in_words(self.question.posed.given), tuple(self.measurements)
        return Curve(self.id, problem, *self._concluded(trend), measurements)

    def _concluded(self, trend: Trend) -> tuple[Conclusion, str, str]:
        if self.failure:
            return "cannot-tell", self.failure, ""
        if trend in ("arrived", "closing-in"):
            return "converges", *FINDINGS[trend]
        if not (self.latest and last_span(self.snapshots, SHORT_SPAN)):
            return "cannot-tell", TOO_FEW, MORE_TIME
        if not (self.latest.verdict.passed or self.snapshots[-1].fails):  # as when its outputs disagree
            return "cannot-tell", self.latest.verdict.message, GRADE_IT
        if trend in ("settled", "flat") and (overruled := self._beyond(trend)):
            return overruled
        return "levels-off" if trend == "settled" else "cannot-tell", *FINDINGS[trend]

    def _beyond(self, trend: Trend) -> tuple[Conclusion, str, str] | None:
        """Another setting may be what stops it, or its step size may change late. None if it stays put."""
        last = self.measurements[-1].settings
        if (beyond := self.schedule.beyond(last)) == last:
            return None
        if not (snapshot := self.snapshot_of(self.ask(beyond), self.schedule.work(beyond))):
            return "cannot-tell", f"It seems to settle, but gave no answer with {spelled(beyond)}.", MORE_TIME
        before, words = self.snapshots[-1], spelled(beyond)
        if trend == "flat" and before.passes and snapshot.is_at_the_optimum:
            return "converges", f"It stops within the level, and reaches the optimum with {words}.", ""
        room = 2 * spread(last_span(self.snapshots, SHORT_SPAN))
        if snapshot.distance(before) <= room and snapshot.fails == before.fails:
            return None
        return "cannot-tell", f"It seemed to settle, but with {words} the error is {snapshot.error:.2g}.", ""

    def _has_no_more_to_show(self) -> bool:
        """It is at the optimum, and at the finest level or gaining no more."""
        earlier, last = self.snapshots[-1 - LEAST_STEPS :][0], self.snapshots[-1]
        is_stuck = 2 * last.error > earlier.error and not self.schedule.is_below_its_own(earlier.work)
        return has_arrived(self.snapshots) and (is_stuck or last.error <= min(TOLERANCES.values()))
