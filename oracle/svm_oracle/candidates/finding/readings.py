"""Which outputs a fit offers. Each is confirmed by the candidate's own predictions, never by the optimum."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from svm_oracle.candidates.finding.calls import ONES, Call
from svm_oracle.candidates.finding.code import Code
from svm_oracle.candidates.finding.names import PROGRESS, SURELY_PREDICTS, suggests
from svm_oracle.candidates.finding.predictors import Predictor, Unread, predictors_of
from svm_oracle.candidates.finding.state import (
    Leftover,
    Weights,
    dual_weights,
    intercepts,
    parts_of,
    primal_weights,
)
from svm_oracle.candidates.finding.trials import TrialFit
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.declaration import FeatureScaling

# Relative to the largest |f|. Solvers leave multipliers below 1e-5 or so out of their predictions.
AGREEMENT = 1e-4
IN_SPAN = 1e-6  # closer, since a kernel of nearly the right width spans nearly the same functions
BISECTIONS, CROSSINGS = 26, 8
NO_INTERCEPT = "0.0"


@dataclass(frozen=True, kw_only=True)
class Reading:
    call: Call
    outputs: dict[str, str] = field(default_factory=dict)  # the adapter's dict, with functions in terms of Q
    f: str = ""  # in Q. Empty where it gives labels alone
    named_g: str = ""  # w·x by the name of w, which nothing confirms. It can show a law, and is not graded
    witness: str = ""  # the predictor that confirmed the outputs
    shows_kernel: bool = False  # f is seen to be made of the kernel that was asked for
    understands: float = 0  # how many toys it gets right, from the first. ½ if it gets that one backwards
    predicts_zero_one: bool = False
    has_intercept: bool = True
    b_is_a_weight: bool = False
    scaling: FeatureScaling = "none"
    limit: str = ""  # what alone is graded, and why


class OneAnswer(Unread):
    def __init__(self, call: Call, predictor: Predictor) -> None:
        super().__init__(f"gave a model whose {predictor.name} says the same at every point")
        outputs = {"predict": f"np.where(flat({predictor.expression}) > 0, 1, -1)"}
        limit = f"{predictor.name}, which said the same at every point of an easy problem"
        self.reading = Reading(call=call, outputs=outputs, limit=limit)


@dataclass(frozen=True, eq=False)
class Evidence:
    """f at the points of a toy. From labels alone: its signs there, and points at which it is 0."""

    fit: TrialFit
    values: Floats
    boundary: Floats | None = None

    def misfit(self, g: str, offsets: Sequence[str]) -> list[float]:
        """Of g + b, for each b. An empty b stands for whichever constant fits."""
        points = self.fit.toy.points
        at = points if self.boundary is None else np.vstack([points, self.boundary])
        if (found := self.fit.numbers(g, at)) is None or not np.ptp(found):
            return [np.inf] * len(offsets)
        shifts = [self.fit.value(b) if b else np.mean(self.values - found[: len(points)]) for b in offsets]
        return [np.inf if shift is None else self._distance(found + shift) for shift in shifts]

    def spans(self) -> bool:
        """Whether some coefficients on the kernel give these predictions."""
        fit, kernel = self.fit, self.fit.call.kernel
        if self.boundary is not None:
            spread = np.linalg.svd(self.boundary - self.boundary.mean(axis=0), compute_uv=False)
            return kernel.has_w and bool(spread[-1] < AGREEMENT * spread[0])
        basis = np.insert(fit.kernel(fit.toy.points, fit.toy.X), 0, 1, axis=1)
        nearest = basis @ np.linalg.lstsq(basis, self.values, rcond=None)[0]
        return (kernel.has_w or kernel.is_radial) and self._distance(nearest) < IN_SPAN

    def _distance(self, f: Floats) -> float:
        size, at_points = np.abs(f).max(), f[: len(self.values)]
        if self.boundary is None:
            return float(np.abs(f - self.values).max() / size)
        wrong = at_points[(at_points > 0) != (self.values > 0)]
        return float(np.abs([*wrong, *f[len(self.values) :]]).max() / size)


def read(fits: Sequence[TrialFit], *, is_regression: bool) -> Reading:
    """Raises Unread."""
    first, parts = fits[0], parts_of(fits[0])
    used_the_kernel = bool(first.kernel_checks) and all(first.kernel_checks)
    primal = list(primal_weights(first, parts)) if first.call.kernel.has_w else []
    dual = list(dual_weights(first, parts, is_regression=is_regression))
    predictors = predictors_of(first, parts)
    if predictors:
        reading = _by_predictions(fits, predictors, [primal, dual], intercepts(parts), is_regression)
    else:
        reading = _by_names(fits, parts, primal, dual, is_regression)
    reading = replace(
        reading, shows_kernel=reading.shows_kernel or used_the_kernel, scaling=_scaling(first, parts)
    )
    reading = replace(reading, named_g=next((each.g for each in _named(primal, "w")), ""))
    if first.call.layout.rows in ONES and not reading.b_is_a_weight:
        raise Unread("has no weight for a column of ones")
    alpha = first.value(reading.outputs.get("alpha", "None"))
    # A dual that keeps Σαy = 0 is that of a free intercept, even if b is then forgotten.
    signs = 1 if is_regression else first.toy.y
    is_balanced = alpha is not None and abs(np.sum(alpha * signs)) < AGREEMENT * abs(alpha).sum()
    keeps_b = any(each.role == "b" and each.size == 1 and np.any(each.numbers) for each in parts)
    return replace(reading, has_intercept=reading.has_intercept or bool(is_balanced) or keeps_b)


def _scaling(fit: TrialFit, parts: list[Leftover]) -> FeatureScaling:
    """A solver that scales its features keeps their spreads, to scale the queries too."""
    X = fit.toy.X
    spreads: dict[FeatureScaling, list[Floats]] = {
        "z-score": [X.std(axis=0)],
        "z-score-sample": [X.std(axis=0, ddof=1)],
        "min-max": [np.ptp(X, axis=0), X.max(axis=0)],
    }
    kept = [each.numbers for each in parts if each.numbers is not None and each.numbers.size == X.shape[1]]
    return next(
        (kind for kind, own in spreads.items() if any(np.allclose(*pair) for pair in product(kept, own))),
        "none",
    )


def _by_predictions(
    fits: Sequence[TrialFit],
    predictors: list[Predictor],
    kinds: list[list[Weights]],
    offsets: list[str],
    is_regression: bool,
) -> Reading:
    first = fits[0]
    varied = [each for each in predictors if np.ptp(each.values)]
    labels = None if is_regression else next((each for each in varied if each.gives_labels), None)
    scores = next((each for each in varied if not each.gives_labels and _agrees(each, labels)), None)
    if not (witness := scores or labels):
        is_stuck = not (varied or is_regression) and suggests(SURELY_PREDICTS, predictors[0].name)
        error = OneAnswer(first.call, predictors[0])
        raise error if is_stuck else Unread(str(error))
    evidence = [found for fit in fits if (found := _evidence(fit, witness))]
    if not evidence:
        raise Unread(f"gave a model whose {witness.name} does not answer twice alike")
    outputs = {"decision_function": f"flat({scores.expression})"} if scores else {}
    if labels:
        signs = f"flat({labels.expression})"
        outputs["predict"] = f"2 * {signs} - 1" if labels.values.min() == 0 else signs
    reading = Reading(
        call=first.call,
        outputs=outputs,
        f=outputs.get("decision_function", ""),
        witness=witness.name,
        shows_kernel=all(each.spans() for each in evidence),
        understands=_understanding(fits, (labels or witness).expression, 0.9, is_regression),
        predicts_zero_one=bool(labels and labels.values.min() == 0),
    )
    for choices in kinds:
        if confirmed := _confirmed(evidence, choices, offsets):
            reading = _with(reading, *confirmed)
            # Signs leave the scale open, so the rest must give this very f.
            evidence = _known(fits, reading.f)
    return reading


def _agrees(scores: Predictor, labels: Predictor | None) -> bool:
    """Under its documented name, a function gives the scores even where they belie the labels."""
    if labels is None:
        return scores.values.min() < 0 or suggests("pred|decision|svr", scores.name)
    return scores.name == "decision_function" or np.array_equal(scores.values > 0, labels.values > 0)


def _evidence(fit: TrialFit, predictor: Predictor) -> Evidence | None:
    points = fit.toy.points
    if (values := fit.numbers(predictor.expression, points)) is None or not np.ptp(values):
        return None
    if not predictor.gives_labels:
        return Evidence(fit, values)
    if not 0 < np.sum(values > 0) < len(values):
        return None
    inside, outside = (np.resize(points[side][::-1], (CROSSINGS, 2)) for side in (values > 0, values <= 0))
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        if (found := fit.numbers(predictor.expression, middle)) is None:
            return None
        is_inside = found[:, None] > 0
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    return Evidence(fit, values, inside)


def _confirmed(
    evidence: list[Evidence], choices: Iterable[Weights], offsets: list[str]
) -> tuple[Weights, str] | None:
    """The weights and the b that give the predictions most closely, in every fit."""
    has_scores = all(each.boundary is None for each in evidence)
    best, least = None, AGREEMENT
    for weights in choices:
        if not evidence or (not has_scores and _counts_steps(weights)):
            continue
        signed = [sign + b for b in ([weights.b] if weights.b else offsets) for sign in ("", "-")]
        tried = signed if weights.b else [*signed, NO_INTERCEPT, *[""] * has_scores]
        misfits = np.max([each.misfit(weights.g, tried) for each in evidence], axis=0)
        for b, misfit in zip(tried, misfits, strict=True):
            # Of two that agree up to rounding, the first has the likelier name.
            if max(misfit, 1e-7) < least / 2 and (b or best is None):
                best, least = (weights, b), max(misfit, 1e-7)
    return best


def _counts_steps(weights: Weights) -> bool:
    """Kernel Pegasos keeps counts, whose common factor its signs do not need and do not show."""
    numbers = weights.part.numbers
    return weights.kind != "w" and numbers is not None and not np.any(numbers % 1) and abs(numbers).max() > 2


def _with(reading: Reading, weights: Weights, b: str) -> Reading:
    f = f"{weights.g} + {b}".replace("+ -", "- ") if b else weights.g
    outputs = {weights.kind: f if weights.kind == "decision_function" else weights.expression}
    if reading.f and weights.kind == "decision_function":
        outputs = {}
    return replace(
        reading,
        outputs=outputs | ({"b": b} if b else {}) | reading.outputs,
        f=reading.f or f,
        shows_kernel=True,
        has_intercept=reading.outputs.get("b", b) != NO_INTERCEPT,
        b_is_a_weight=reading.b_is_a_weight or bool(weights.b),
    )


def _by_names(
    fits: Sequence[TrialFit],
    parts: list[Leftover],
    primal: list[Weights],
    dual: list[Weights],
    is_regression: bool,
) -> Reading:
    """With no predictions to go by, the documented convention holds: f = g + b, and α is unsigned."""

    def accuracy(f: str) -> float:
        return float(min(np.nan_to_num([_accuracy(fit, f, is_regression) for fit in fits])))

    ws, alphas = _named(primal, "w"), _named([each for each in dual if each.kind == "alpha"], "alpha")
    if not (ws or alphas):
        raise Unread("left no predictor, and nothing that is named as w or alpha")
    if _has_rescaled_rows(fits[0]):
        raise Unread("trained on rescaled rows, and left no predictor that takes the rows as they are")
    b = _named_intercept(parts, fits[0].call.entry.code)
    if ws and (b or not alphas):  # w cannot stand without b, and α can
        # Where b sits in a vector is no fault that could hide, so the labels of the toys may tell it.
        weights = max(ws, key=lambda each: accuracy(f"{each.g} + {each.b or 0}"))
        if b and weights.b:
            raise Unread("left two numbers that may be b, and no predictor to tell which")
        b = b or weights.b or NO_INTERCEPT
    else:
        weights = alphas[0]
    call = fits[0].call
    reading = _with(Reading(call=call), weights, b)
    if b and accuracy(f"{weights.g} - {b}") > max(accuracy(reading.f), 0.9):
        raise Unread("has no predictor to tell whether f is w·x + b or w·x − b")
    if weights.kind == "w" and (alpha := _confirmed(_known(fits, reading.f), dual, [b])):
        reading = _with(reading, *alpha)
    has_other_kernels = call.entry.having("kernel") or any(
        suggests("^exp$|rbf|gauss|poly", name) for name in call.entry.code.names
    )
    is_linear = weights.kind == "w" or (call.kernel.has_w and not has_other_kernels)
    return replace(reading, shows_kernel=is_linear, understands=2 * (accuracy(reading.f) > 0.7))


def _has_rescaled_rows(fit: TrialFit) -> bool:
    """Among the variables of a script, whose w is then not that of our rows."""
    X, code = fit.toy.X, fit.call.entry.code
    names = sorted(code.names) if code.statements else []
    tables = (fit.value(f"np.array(vars(solver)[{name!r}], float)") for name in names)
    alike = (each for each in tables if np.shape(each) == X.shape and not np.allclose(each, X))
    return any(np.allclose(np.corrcoef(each[:, 0], X[:, 0]), 1) for each in alike)


def _named(choices: list[Weights], role: str) -> list[Weights]:
    """Those under such a name, or else what was returned first."""
    returned = [each for each in choices if each.part.expression in {"result", "result[0]"}]
    return [each for each in choices if each.part.role == role] or [
        each for each in returned if each.part.role not in {"X", "y", "b"}
    ]


def _named_intercept(parts: list[Leftover], code: Code) -> str:
    """Under such a name, or else the second of a pair."""
    single = [each for each in parts if each.size == 1]
    second = [each for each in single if each.expression == "result[1]" and not suggests(PROGRESS, each.name)]
    named = [each for each in single if each.role == "b"] or second
    return "-" * code.subtracts(named[0].name) + f"flat({named[0].expression})[0]" if named else ""


def _known(fits: Sequence[TrialFit], f: str) -> list[Evidence]:
    found = ((fit, fit.numbers(f, fit.toy.points)) for fit in fits)
    return [Evidence(fit, values) for fit, values in found if values is not None]


def _understanding(fits: Sequence[TrialFit], f: str, enough: float, is_regression: bool) -> float:
    first, second = (_accuracy(fit, f, is_regression) for fit in fits)
    is_backwards = first < 1 - enough and not is_regression
    return 1.0 + bool(second > enough) if first > enough else 0.5 * bool(is_backwards)


def _accuracy(fit: TrialFit, f: str, is_regression: bool) -> float:
    """At the rows of the toy. For a regression, the share of the variance that is explained."""
    y, at_rows = fit.toy.y, fit.numbers(f, fit.toy.X)
    if at_rows is None:
        return np.nan
    return float(
        1 - np.mean((at_rows - y) ** 2) / y.var() if is_regression else np.mean((at_rows > 0) == (y > 0))
    )
