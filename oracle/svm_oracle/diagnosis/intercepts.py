"""Where g is right and b is not: which formula gave that b."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import NDArray

from svm_oracle.diagnosis.alteration import Explanation
from svm_oracle.diagnosis.budget import Exhausted
from svm_oracle.diagnosis.observation import AT_BOUND, Match, Observation, is_explained
from svm_oracle.diagnosis.scene import Finding, Scene, finding, named, typical
from svm_oracle.diagnosis.search import MAJORITY
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats

REMEDY = (
    "Take b from the rows with 0 < αᵢ < C·sᵢ only, at which f is known. If there are none, take the middle "
    "of the range that the KKT conditions leave."
)
NONE_FREE = "no support vector is free"


@dataclass(frozen=True, eq=False)
class Rows:
    """What a formula for b is made from."""

    g: Floats
    y: Floats
    alpha: Floats
    is_free: NDArray[np.bool]
    b: float
    scale: float

    @classmethod
    def of(cls, match: Match) -> "Rows":
        optimum = match.optimum
        g = optimum.expected.values[: optimum.problem.n] - optimum.b
        return cls(g, optimum.problem.targets, optimum.alpha, optimum.is_free, optimum.b, match.scale)

    @property
    def is_support(self) -> NDArray[np.bool]:
        return self.alpha > AT_BOUND * float(self.alpha.max())

    @property
    def wishes(self) -> Floats:
        """The b that would put each support vector on the margin."""
        return (self.y - self.g)[self.is_support]


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan


FORMULAS: dict[str, Callable[[Rows], float]] = {
    "0": lambda r: 0.0,
    "read off the first support vector, even one at its bound": lambda r: r.wishes[0],
    "read off the last support vector, even one at its bound": lambda r: r.wishes[-1],
    "the mean over all support vectors, those at their bound included": lambda r: r.wishes.mean(),
    "the median over all support vectors, those at their bound included": lambda r: median(r.wishes),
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
}


def wrong_intercept(
    scene: Scene, matches: Mapping[Observation, Match], plain: Explanation
) -> Iterator[Finding]:
    """`matches` are of the wrong answers, and `plain` is what was found on linear cases without weights."""
    yield from _not_a_number(scene, plain)
    off = {seen: match for seen, match in matches.items() if match.f_error > scene.tolerance}
    shifted = {seen: match for seen, match in off.items() if is_explained(1.5 * match.g_error, match.f_error)}
    telling = {
        seen: match for seen, match in shifted.items() if seen.freedom and seen.trial in scene.well_scaled
    }
    if not telling:
        return
    is_most = len(telling) >= MAJORITY * sum(bool(s.freedom) and s.trial in scene.well_scaled for s in off)
    is_clear = median(match.g_error / match.f_error for match in telling.values()) < 0.1
    if scene.is_altered or next(iter(telling)).is_labels:  # a little of b's error may be our own
        is_clear = is_clear and median(match.f_error for match in telling.values()) > 0.1
    cause = _cause(list(telling.values()))
    if not ((is_most and is_clear) or (cause and len(telling) >= 3)):
        return
    code, message, remedy = cause or (
        "wrong-intercept",
        "f is right up to a shift, but b is not optimal.",
        REMEDY,
    )
    if (
        code == "wrong-intercept"
        and len(telling) > 1
        and not any(m.optimum.is_free.any() for m in telling.values())
    ):
        message = f"When {NONE_FREE}, {message}"
    seen, worst = max(telling.items(), key=lambda pair: pair[1].f_error)
    low, high = (worst.optimum.b + shift for shift in worst.optimum.expected.shifts)
    required = f"{low:.4g}" if f"{low:.4g}" == f"{high:.4g}" else f"from {low:.4g} to {high:.4g}"
    evidence = (
        f"On {named(each.trial for each in shifted)}, moving b alone takes the error from "
        f"{typical(m.f_error for m in shifted.values())} to {typical(m.g_error for m in shifted.values())}.",
        f"On {named([seen.trial])}, b is {round(worst.b, 9):.4g} and must be {required}.",
    )
    yield finding(code, message, evidence, remedy, (each.trial for each in shifted))


def _cause(matches: list[Match]) -> tuple[str, str, str] | None:
    def fits(formula: Callable[[Rows], float], *, in_interval: bool = False) -> int:
        count = sum(_gives(match, formula(Rows.of(match)), in_interval=in_interval) for match in matches)
        return count if count >= 0.75 * len(matches) else 0

    if all(match.optimum.problem.intercept == "none" for match in matches) and not fits(FORMULAS["0"]):
        return (
            None
            if _is_as_stated(matches)
            else ("no-intercept", "It adds a b afterwards, which cannot mend w.", "")
        )
    if fits(lambda rows: -rows.b, in_interval=True):
        return (
            "intercept-sign",
            "f is right up to a shift, but b has the wrong sign.",
            "Use f = w·x + b: LIBSVM's ρ is −b.",
        )
    if fits(lambda rows: rows.b / rows.scale, in_interval=True):
        return "score-scale", "It rescales w, and leaves b as it was.", ""
    formulas = FORMULAS if matches[0].optimum.problem.is_classification else {"0": FORMULAS["0"]}
    counts = {words: fits(formula) for words, formula in formulas.items()}
    words = max(counts, key=counts.__getitem__)
    return (
        ("wrong-intercept", f"f is right up to a shift, but b is {words}.", REMEDY) if counts[words] else None
    )


def _is_as_stated(matches: list[Match]) -> bool:
    return all(match.optimum.is_proved for match in matches)


def _gives(match: Match, b: float, *, in_interval: bool) -> bool:
    room = max(map(abs, match.optimum.expected.shifts)) if in_interval else 0.0
    miss = abs(match.shift - match.optimum.expected.nearest_shift(match.shift))
    return bool(abs(match.b - b) - room <= min(miss / 5, 0.03 * max(1, abs(b))))


def _not_a_number(scene: Scene, plain: Explanation) -> Iterator[Finding]:
    """A mean over no rows."""
    empty = [trial for trial in scene.open if "NaN" in trial.outcome.message and trial.outcome.answer is None]
    telling = [trial for trial in empty if trial in scene.well_scaled][:12]
    without = [trial for trial in telling if _has_none_free(trial, plain)]
    is_b = len(without) > 1 or any(trial.outcome.message.startswith("b ") for trial in without)
    if is_b and len(without) >= 0.75 * len(telling):
        evidence = f"On {named(without)} every α is at a bound."
        yield finding("wrong-intercept", f"b is NaN when {NONE_FREE}.", evidence, REMEDY, empty)


def _has_none_free(trial: Trial, explanation: Explanation) -> bool:
    try:
        optimum = Observation.unanswered(trial).optimum(explanation) if trial.expected else None
    except Exhausted:
        return False
    return optimum is not None and not optimum.is_free.any()
