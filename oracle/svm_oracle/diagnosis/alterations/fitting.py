"""Estimating the constants of an explanation: on each case alone, and then one law for all of them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.alterations.alteration import Alteration, Explanation, Term, joined
from svm_oracle.diagnosis.alterations.least_squares import descend, on_a_line, size
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.grading.measure.error import finite
from svm_oracle.problem.arrays import Floats

NO_FIT = 1e3
STEP = 0.003


def fitted_alone(base: Explanation, added: Sequence[Alteration], seen: Observation) -> list[Term]:
    """The terms whose factors suit this one case best."""

    def terms(logs: Floats) -> list[Term]:
        factors = iter(np.exp(logs).tolist())
        return [Term(each, constant=next(factors)) if each.laws else Term(each) for each in added]

    def residuals(logs: Floats) -> Floats:
        # g alone barely tells a penalty on b, or a factor on f, from another C.
        return _residuals(seen, joined(base, terms(logs)), with_b=len(grids) > 1 and "gamma" not in grids)

    at_rows = seen.found[: seen.problem.n]
    grids = {
        each.slot: np.log([*each.guesses, *each.hints(seen.problem, at_rows)]) for each in added if each.laws
    }
    if not grids:
        return terms(np.zeros(0))
    if len(grids) == 1:
        return terms(on_a_line(residuals, *grids.values(), steps=8, enough=1e-4))
    start = min(map(np.array, itertools.product(*grids.values())), key=lambda logs: size(residuals(logs)))
    return terms(descend(residuals, start, nudge=0.6, steps=6, enough=1e-4))


def agreed_laws(estimates: dict[Observation, list[Term]]) -> Iterator[tuple[Term, ...]]:
    """The laws and constants on which most of the single estimates agree, likeliest first."""
    columns = zip(*estimates.values(), strict=True)
    return itertools.product(*(_laws_of(dict(zip(estimates, column, strict=True))) for column in columns))


def refined(explanation: Explanation, panel: Sequence[Observation]) -> Explanation:
    """With every constant fitted to all these cases. One that fits badly counts for little."""
    problem = panel[0].problem
    is_fitted = [bool(term.alteration.laws) and term.alteration.applies(problem) for term in explanation]

    def moved(logs: Floats) -> Explanation:
        factors = iter(np.exp(logs).tolist())
        return tuple(
            replace(term, constant=term.constant * next(factors)) if fitted else term
            for term, fitted in zip(explanation, is_fitted, strict=True)
        )

    sizes = np.array([size(_residuals(seen, explanation)) for seen in panel])
    weights = 1 / np.maximum(sizes, np.median(sizes) + 1e-12)

    def residuals(logs: Floats) -> Floats:
        tried = moved(logs)
        return np.concatenate([w * _residuals(seen, tried) for w, seen in zip(weights, panel, strict=True)])

    def missed(logs: Floats) -> int:
        return sum(size(_residuals(seen, moved(logs))) > STEP for seen in panel)

    start, nudge = np.zeros(sum(is_fitted)), float(np.clip(10 * sizes.mean(), 0.01, 0.3))
    moves_in_steps = problem.task_type.divides_by_rho  # f does, with ν
    if len(start) == 1 and moves_in_steps and sizes.max() > STEP:
        for reach in (thresholds.SAME_CONSTANT, thresholds.SAME_CONSTANT / 5):
            tried = start + np.linspace(-reach, reach, 11)[:, None]
            misses = np.array([missed(logs) for logs in tried])
            start = np.median(tried[misses == misses.min()], axis=0)
    return moved(descend(residuals, start, nudge=nudge, steps=6, enough=0)) if len(start) else explanation


def _laws_of(estimates: dict[Observation, Term]) -> list[Term]:
    alteration = next(iter(estimates.values())).alteration
    if not alteration.laws:
        return [Term(alteration)]
    factors = np.array([term.constant for term in estimates.values()])
    # An estimate that never left its starting guess most likely lies where the optimum does not move.
    votes = np.where(np.isclose(factors[:, None], alteration.guesses).any(axis=1), 0.2, 1.0)
    ranked: list[tuple[float, Term]] = []
    tried: list[Floats] = []
    for law in alteration.laws:
        shapes = np.array([law.shape(seen.trial.posed) for seen in estimates])
        if not (np.isfinite(shapes) & (shapes > 0)).all() or (law.fault and not np.ptp(shapes)):
            continue  # a law with a fault of its own claims more than cases that are all alike can show
        if len(shapes) > 1 and any(np.allclose(shapes / shapes[0], each) for each in tried):
            continue  # these cases cannot tell it from a simpler law
        tried.append(shapes / shapes[0])
        logs = np.log(factors / shapes)
        agrees = np.abs(logs[:, None] - logs) < thresholds.SAME_CONSTANT
        most = agrees[np.argmax(agrees @ votes)]
        log = float(np.median(logs[most]))
        ranked.append((most @ votes + (abs(log) < 0.002) / 2, Term(alteration, law, math.exp(log))))
    return [term for _, term in sorted(ranked, key=lambda pair: -pair[0])[: min(3, len(estimates))]]


def _residuals(seen: Observation, explanation: Explanation, *, with_b: bool = False) -> Floats:
    if (match := seen.match(explanation)) is None:
        return np.full(len(seen.found), NO_FIT)
    in_b = (abs(match.b) - abs(match.optimum.b)) / max(1, abs(match.b)) if with_b else 0.0
    return np.clip(finite(match.residuals + in_b), -NO_FIT, NO_FIT)
