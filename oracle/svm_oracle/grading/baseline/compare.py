"""Which differences between two runs are the solver's doing, and which are noise, or our own."""

import math
from dataclasses import asdict, dataclass
from statistics import quantiles
from typing import get_args

from msgspec import structs

from svm_oracle.corpus.case import Selection
from svm_oracle.grading.baseline.changes import KINDS, Change, Comparison, Kind, Regression
from svm_oracle.grading.baseline.file import Baseline, Entry
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import FAILURES
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

# All in digits. docs/ci.md has the measurements behind them.
ROUNDING = 12.0  # more than this differ from machine to machine
EDGE_ABOVE, EDGE_BELOW = 1.0, 0.5  # around the level, where rounding can turn a pass into a failure
LOSS_ALONE, LOSS_OF_A_FAILURE, LOSS_TOGETHER = 1.5, 1.0, 0.5
CHANCE = 1e-4  # that so many cases lose digits together, and so few gain, by luck
MOVE = 3.0  # times the error. Two answers with that error lie at most twice as far apart


def compare(old: Baseline, new: Baseline, file: str) -> Comparison:
    """Raises InputError where the two answer different questions."""
    require_same_way(old, file, new.suite, new, new.declaration)
    before, after = ({case.id: case for case in each.cases} for each in (old, new))
    pairs = [
        (before[id], now) for id, now in after.items() if id in before and before[id].content == now.content
    ]
    if not pairs:
        raise InputError(
            f"{file} has no case in common with this run. Write it again with --update-baseline."
        )
    pairs = [(was, _as_coarse_as(was, now)) for was, now in pairs]
    rules = Rules.of(old, new, pairs)
    kinds: dict[str, Kind | None] = {id: "changed case" if id in before else "new case" for id in after}
    kinds |= {was.id: rules.kind(was, now) for was, now in pairs}
    if not is_part(new.suite, old):
        kinds |= {id: _absence(was, old) for id, was in before.items() if id not in after}
    changes = [
        Change(id=id, kind=kind, before=str(before.get(id, "")), after=str(after.get(id, "")))
        for id, kind in kinds.items()
        if kind
    ]
    changes.sort(key=lambda change: (KINDS.index(change.kind), change.id))
    return Comparison(file=file, compared=len(pairs), changes=tuple(changes))


def is_part(suite: str, whole: Baseline) -> bool:
    """A look at a few cases of a suite says nothing of the others."""
    return suite == "selected" != whole.suite


def require_same_way(
    old: Baseline, file: str, suite: str, settings: Baseline | RunOptions, declaration: Declaration
) -> None:
    was = vars(old) | asdict(old.declaration)
    now = {name: getattr(settings, name) for name in ("level", "seed", "repeats")} | asdict(declaration)
    now["suite"] = old.suite if is_part(suite, old) else suite
    if differences := [f"{name} {was[name]!r}, not {now[name]!r}" for name in now if was[name] != now[name]]:
        raise InputError(
            f"{file} was graded with {'; '.join(differences)}. Grade in the same way. If it is the "
            "baseline of a gate, you can also pass --update-baseline or --no-baseline."
        )


def has_moved(was: Entry, now: Entry, usual: float = ROUNDING) -> bool:
    """Whether the answer itself changed by more than its old error explains, however it is graded now."""
    if was.digits is None:
        return False
    if now.digits is None:
        return now.status != "undecided"
    explained = MOVE * 10 ** -min(was.digits, usual)
    if not (was.fingerprint and now.fingerprint):
        return (now.least_error or 0) > explained
    distance = max(abs(old - new) for old, new in zip(was.fingerprint, now.fingerprint, strict=False))
    return distance > explained * max(map(abs, was.fingerprint))


def _as_coarse_as(was: Entry, now: Entry) -> Entry:
    """Version 1 wrote 0 digits for any error above 1."""
    return (
        structs.replace(now, digits=0.0)
        if not was.fingerprint and was.digits == 0 > (now.digits or 0)
        else now
    )


def _absence(was: Entry, old: Baseline) -> Kind | None:
    """A whole suite holds every built-in case that there still is."""
    if old.suite in get_args(Selection) and not was.own:
        return "retired case"
    return "retired case" if was.status == "unsupported" else "no longer graded"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Taken alone, a case is worse only if its best repeat now is worse than its worst one then."""

    required: float
    usual_before: float
    usual_after: float
    is_general_loss: bool
    is_general_gain: bool
    causes: frozenset[str]
    excused: frozenset[str]  # the cases that another version graded, and whose answers have not moved

    @classmethod
    def of(cls, old: Baseline, new: Baseline, pairs: list[tuple[Entry, Entry]]) -> "Rules":
        usual, is_same_version = _usual(old), old.graded_by == new.graded_by
        excused = frozenset(
            was.id for was, now in pairs if not (is_same_version or has_moved(was, now, usual))
        )
        losses = sum(_is_lower(was, now) for was, now in pairs if was.id not in excused)
        gains = sum(_is_lower(now, was) for was, now in pairs)
        return cls(
            required=-math.log10(TOLERANCES[old.level]),
            usual_before=usual,
            usual_after=_usual(new),
            is_general_loss=_is_lopsided(losses, gains),
            is_general_gain=_is_lopsided(gains, losses),
            causes=frozenset(code for case in old.cases for code in case.causes),
            excused=excused,
        )

    def kind(self, was: Entry, now: Entry) -> Kind | None:
        kind = self._at_face_value(was, now)
        return "regraded" if was.id in self.excused and kind in get_args(Regression) else kind

    def _at_face_value(self, was: Entry, now: Entry) -> Kind | None:
        if was.status in FAILURES and now.status in FAILURES:
            if self._is_worse_failure(was, now):
                return "worse failure"
        elif was.status != now.status:
            return self._of_status(was, now)
        if _is_real(was, now, self.usual_before, is_general=self.is_general_loss):
            return "lost digits"
        if _is_real(now, was, self.usual_after, is_general=self.is_general_gain):
            return "gained digits"
        return None

    def _is_worse_failure(self, was: Entry, now: Entry) -> bool:
        if _best(now) is None:
            return _is_lower(was, now)
        return _fall(was.digits, _best(now), self.required) >= LOSS_OF_A_FAILURE

    def _of_status(self, was: Entry, now: Entry) -> Kind:
        if any(each.slow and each.status == "unsupported" for each in (was, now)):  # a large case, left out
            return "borderline"
        if now.status == "unsupported":
            return "no longer graded"
        if was.status == "unsupported":
            return "new failure" if now.status in FAILURES else "newly graded"
        both_ways = (was, now, self.usual_before), (now, was, self.usual_after)
        if any(self._is_borderline(*way) for way in both_ways):
            if self.is_general_loss and was.status == "pass" and _is_lower(was, now):
                return "new failure"
            return "borderline"
        if now.status == "pass":
            return "fixed"
        if now.status == "undecided":
            return "no longer graded"
        return "known cause" if self._has_known_cause(now) else "new failure"

    def _is_borderline(self, better: Entry, worse: Entry, usual: float) -> bool:
        if worse.sometimes_passes or (better.slow and worse.status == "timeout"):
            return True
        if worse.status == "undecided" and worse.slow and worse.digits is None:  # the machine was too busy
            return True
        high, low = better.digits, _best(worse)
        if high is None or low is None:
            return False
        if "undecided" in {better.status, worse.status} and abs(high - low) <= EDGE_BELOW:
            return True
        had_little_room = better.status == "pass" and min(high, usual) < self.required + EDGE_ABOVE
        return had_little_room and self.required - EDGE_BELOW <= low < self.required

    def _has_known_cause(self, now: Entry) -> bool:
        """An invariance is tried on a few cases only, and which ones depends on the others in the run."""
        from svm_oracle.grading.invariances.twins import INVARIANCES

        known = self.causes & {each.code for each in INVARIANCES}
        return (now.digits or 0) >= self.required and not known.isdisjoint(now.causes)


def _best(case: Entry) -> float | None:
    return case.digits if case.best_digits is None else case.best_digits


def _fall(high: float | None, low: float | None, ceiling: float = ROUNDING) -> float:
    return 0.0 if high is None or low is None else round(min(high, ceiling) - low, 1)


def _is_lower(high: Entry, low: Entry) -> bool:
    """Worst repeat against worst repeat: for an unchanged solver, either is as likely to be the lower."""
    if high.digits is not None and low.digits is None and low.status in FAILURES:
        return not (high.slow and low.status == "timeout")  # no answer is below any, even one of 0 digits
    return _fall(high.digits, low.digits) >= LOSS_TOGETHER


def _is_real(high: Entry, low: Entry, usual: float, *, is_general: bool) -> bool:
    return _fall(high.digits, _best(low), usual) >= LOSS_ALONE or (is_general and _is_lower(high, low))


def _usual(run: Baseline) -> float:
    """The lower quartile. An iterative solver that lands on the very optimum of one case was lucky."""
    digits = [case.digits for case in run.cases if case.status == "pass" and case.digits is not None]
    return min(ROUNDING, quantiles(digits, method="inclusive")[0]) if len(digits) > 1 else ROUNDING


def _is_lopsided(many: int, few: int) -> bool:
    """The sign test."""
    return bool(sum(math.comb(many + few, k) for k in range(few + 1)) / 2 ** (many + few) < CHANCE)
