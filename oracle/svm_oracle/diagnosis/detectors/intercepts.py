"""Where g is right and b is not: which formula gave that b."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations.alteration import Explanation
from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.diagnosis.facts import Cause, Facts, cause, guess, named, typical
from svm_oracle.diagnosis.observation import Match, Matches, Observation
from svm_oracle.diagnosis.thresholds import is_explained
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.kkt import AT_BOUND, Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Budget, Exhausted

NONE_FREE = "no support vector is free"
MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class InterceptInputs:
    """What a formula for b is made from."""

    problem: Problem
    g: Floats
    alpha: Floats
    is_free: Mask
    b: float  # the optimal one
    scale: float

    @classmethod
    def of(cls, seen: Observation, match: Match) -> "InterceptInputs":
        optimum = match.optimum
        g = optimum.expected.values[: optimum.problem.n] - optimum.b
        return cls(seen.problem, g, optimum.alpha, optimum.is_free, optimum.b, match.scale)

    @property
    def y(self) -> Floats:
        """Where the margin is: 0 with one class."""
        return self.problem.directions * self.problem.is_classification

    @property
    def beta(self) -> Floats:
        return self.alpha * self.problem.directions

    def exchanged_midpoint(self) -> float:
        """Each row at a bound limits b on one side. This takes the loosest limits for the tightest."""
        is_floor, limits = self.is_support == (self.problem.directions < 0), self.y - self.g
        if self.is_free.any() or is_floor.all() or not is_floor.any():
            return self.b
        return float(limits[is_floor].min() + limits[~is_floor].max()) / 2

    @property
    def is_support(self) -> Mask:
        return self.alpha > AT_BOUND * float(self.alpha.max())

    @property
    def margin_bs(self) -> Floats:
        """The b that would put each support vector on the margin."""
        return (self.y - self.g)[self.is_support]


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan


FORMULAS: dict[str, Callable[[InterceptInputs], float]] = {
    "0": lambda r: 0.0,
    "read off the first support vector, even one at its bound": lambda r: r.margin_bs[0],
    "read off the last support vector, even one at its bound": lambda r: r.margin_bs[-1],
    "the mean over all support vectors, those at their bound included": lambda r: _mean(r.margin_bs),
    "the median over all support vectors, those at their bound included": lambda r: median(r.margin_bs),
    "read off the row with the largest α": lambda r: (r.y - r.g)[
        np.argmax(r.alpha > 0.999999 * r.alpha.max())
    ],
    "the mean of y − g over all rows": lambda r: _mean(r.y - r.g),
    "the median of y − g over all rows": lambda r: median(r.y - r.g),
    "computed from the signs of the scores": lambda r: _mean((r.y - np.sign(r.g))[r.is_support]),
    "computed from the signs of the free scores": lambda r: _mean((r.y - np.sign(r.g))[r.is_free]),
    "the first support vector's label less its sign": lambda r: (r.y - np.sign(r.g))[r.is_support][0],
    "midway between the extreme scores of the classes": lambda r: (
        -(r.g[r.y > 0].min() + r.g[r.y < 0].max()) / 2
    ),
    "midway between the mean scores of the classes": lambda r: (
        -(r.g[r.y > 0].mean() + r.g[r.y < 0].mean()) / 2
    ),
    "that of centered features, not moved back": lambda r: r.b + r.g.mean(),
    "the sum over the free support vectors, not their mean": lambda r: r.b * r.is_free.sum(),
    "Σy − mean(g) over the support vectors: only g is averaged": lambda r: (
        r.y[r.is_support].sum() - _mean(r.g[r.is_support])
    ),
    "Σy − mean(g) over all rows: only g is averaged": lambda r: r.y.sum() - r.g.mean(),
    "the mean of yᵢ − αᵢyᵢKᵢᵢ, which lacks the sum over the other rows": lambda r: _mean(
        (r.y - r.beta * r.problem.kernel_values(r.problem.X).diagonal())[r.is_support]
    ),
    "computed from w = Σαᵢyᵢxᵢ, as if the kernel were linear": lambda r: _mean(
        (r.y - r.problem.X @ (r.problem.X.T @ r.beta))[r.is_support]
    ),
    "the midpoint of its limits, with min and max exchanged": InterceptInputs.exchanged_midpoint,
}


def _formulas(problem: Problem) -> dict[str, Callable[[InterceptInputs], float]]:
    """Most need two classes, and few enough rows for a kernel matrix."""
    words = list(FORMULAS)
    if not problem.is_classification or problem.n > MOST_ROWS:
        words = words[:1] if problem.is_regression else [words[0], words[-1]]
    return {each: FORMULAS[each] for each in words}


def own_formula(facts: Facts) -> Iterator[Cause]:
    """Where g is wrong too, b may still follow exactly from the solver's own g by a formula that is wrong."""
    if facts.faults - {
        catalogue.UNKNOWN,
        catalogue.STALLED,
        catalogue.NOT_CONVERGED,
        catalogue.INFEASIBLE_DUAL,
    }:
        return
    own = {t: each for t in facts.wrong if t in facts.well_scaled and (each := _own_inputs(t))}
    if len(own) < thresholds.MANY_CASES:
        return
    for words, formula in _formulas(next(iter(own)).posed.problem).items():
        with suppress(IndexError, ValueError):  # it needs an α that was not given
            shown = [
                t for t in own if abs(formula(replace(own[t], b=np.nan)) - own[t].b) < thresholds.REPEATED
            ]
            if len(shown) >= thresholds.LARGE_MAJORITY * len(own):
                evidence = f"On {named(shown)} that gives its b from its own g, which is not optimal either."
                message = f"Perhaps b has a fault of its own: it is {words}."
                yield guess(catalogue.WRONG_INTERCEPT, message, evidence, shown)
                return


def _own_inputs(trial: Trial) -> InterceptInputs | None:
    """With the solver's b in place of the optimal one."""
    problem, answer = trial.posed.problem, trial.outcome.answer
    if answer is None or answer.b is None or trial.scores is None or problem.intercept != "free":
        return None
    alpha = np.zeros(problem.n) if answer.alpha is None else answer.alpha
    g, is_free = trial.scores[: problem.n] - answer.b, Multipliers(problem, alpha).is_free_row
    may_be_right = abs(_mean((problem.targets - g)[is_free]) - answer.b) < thresholds.USUAL_NOISE
    return (
        InterceptInputs(problem, g, alpha, is_free, answer.b, 1.0) if np.ptp(g) and not may_be_right else None
    )


def wrong_intercept(
    facts: Facts, matches: Matches, plain: Explanation, *, is_altered: bool
) -> Iterator[Cause]:
    """`matches` are of the wrong answers, and `plain` is what was found on linear cases without weights."""
    yield from _not_a_number(facts, plain)
    off = {seen: match for seen, match in matches.items() if match.f_error > facts.tolerance}
    shifted = {seen: match for seen, match in off.items() if is_explained(1.5 * match.g_error, match.f_error)}
    informative = [seen for seen in off if seen.freedom and seen.trial in facts.well_scaled]
    if not (telling := {seen: shifted[seen] for seen in informative if seen in shifted}):
        return
    is_most = len(telling) >= thresholds.MAJORITY * len(informative)
    is_clear = median(match.g_error / match.f_error for match in telling.values()) < thresholds.CLEAR_SHIFT
    if is_altered or next(iter(telling)).is_labels:  # a little of b's error may be our own
        is_clear = is_clear and median(match.f_error for match in telling.values()) > thresholds.FAR
    known = _formula_behind(telling)
    if not ((is_most and is_clear) or (known and len(telling) >= thresholds.FEW_CASES)):
        return
    fault, message = known or (catalogue.WRONG_INTERCEPT, "f is right up to a shift, but b is not optimal.")
    is_none_free = len(telling) > 1 and not any(match.optimum.is_free.any() for match in telling.values())
    if fault is catalogue.WRONG_INTERCEPT and is_none_free:
        message = f"When {NONE_FREE}, {message}"
    seen, worst = max(telling.items(), key=lambda pair: pair[1].f_error)
    low, high = (worst.optimum.b + shift for shift in worst.optimum.expected.shifts)
    required = f"{low:.4g}" if f"{low:.4g}" == f"{high:.4g}" else f"from {low:.4g} to {high:.4g}"
    evidence = (
        f"On {named(each.trial for each in shifted)}, moving b alone takes the error from "
        f"{typical(m.f_error for m in shifted.values())} to {typical(m.g_error for m in shifted.values())}.",
        f"On {named([seen.trial])}, b is {round(worst.b, 9):.4g} and must be {required}.",
    )
    yield cause(fault, message, evidence, (each.trial for each in shifted))


def _formula_behind(telling: Matches) -> tuple[Fault, str] | None:
    inputs = {match: InterceptInputs.of(seen, match) for seen, match in telling.items()}
    matches = list(inputs)

    def fits(formula: Callable[[InterceptInputs], float], *, in_interval: bool = False) -> int:
        count = sum(_gives(match, formula(inputs[match]), in_interval=in_interval) for match in matches)
        return count if count >= thresholds.LARGE_MAJORITY * len(matches) else 0

    if all(match.optimum.problem.intercept == "none" for match in matches) and not fits(FORMULAS["0"]):
        is_as_stated = all(match.optimum.is_proved for match in matches)
        message = "It adds a b afterwards, which cannot mend w."
        return None if is_as_stated else (catalogue.NO_INTERCEPT, message)
    if fits(lambda rows: -rows.b, in_interval=True):
        return catalogue.INTERCEPT_SIGN, "f is right up to a shift, but b has the wrong sign."
    if fits(lambda rows: rows.b / rows.scale, in_interval=True):
        return catalogue.SCORE_SCALE, "It rescales w, and leaves b as it was."
    formulas = _formulas(max((seen.problem for seen in telling), key=lambda problem: problem.n))
    counts = {words: fits(formula) for words, formula in formulas.items()}
    words = max(counts, key=counts.__getitem__)
    exact = sum(_is_exactly(match, formulas[words](inputs[match])) for match in matches)
    enough = 1 if words == "0" else thresholds.FEW_CASES  # on one case, many formulas agree
    is_sure = len(matches) >= enough and exact >= thresholds.MAJORITY * len(matches)
    message = f"f is right up to a shift, but b is {'' if is_sure else 'not optimal. Perhaps it is '}{words}."
    return (catalogue.WRONG_INTERCEPT, message) if counts[words] and (is_sure or words != "0") else None


def _gives(match: Match, b: float, *, in_interval: bool) -> bool:
    room = max(map(abs, match.optimum.expected.shifts)) if in_interval else 0.0
    miss = abs(match.shift - match.optimum.expected.nearest_shift(match.shift))
    return bool(abs(match.b - b) - room <= min(miss / 5, 0.03 * max(1, abs(b))))


def _is_exactly(match: Match, b: float) -> bool:
    """To rounding, and to what the error of its g leaves of any b that is computed from it."""
    doubt = thresholds.UNCHANGED + 10 * match.g_error * max(1, np.ptp(match.found))
    return match.is_labels or bool(abs(match.b - b) <= doubt)  # labels place b no closer than `_gives` asks


def _not_a_number(facts: Facts, plain: Explanation) -> Iterator[Cause]:
    """A mean over no rows."""
    empty = [trial for trial in facts.open if trial.outcome.nan_in]
    telling = [trial for trial in empty if trial in facts.well_scaled][:12]
    without = [trial for trial in telling if _has_none_free(trial, plain)]
    is_b = len(without) > 1 or any(trial.outcome.nan_in == "b" for trial in without)
    if is_b and len(without) >= thresholds.LARGE_MAJORITY * len(telling):
        evidence = f"On {named(without)} every α is at a bound."
        yield cause(catalogue.WRONG_INTERCEPT, f"b is NaN when {NONE_FREE}.", evidence, empty)


def _has_none_free(trial: Trial, explanation: Explanation) -> bool:
    if trial.expected is None:
        return False
    unanswered = Observation(trial, trial.expected, trial.expected.values, np.inf, Budget(10))
    with suppress(Exhausted):
        return (optimum := unanswered.optimum(explanation)) is not None and not optimum.is_free.any()
    return False
