"""Estimating the constants of an explanation: on each case alone, and then one law for all of them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis.alteration import Alteration, Explanation, Term, joined
from svm_oracle.diagnosis.least_squares import descend, on_a_line, size
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.grading.measure.error import finite
from svm_oracle.problem.arrays import Floats

AGREEMENT = 0.1  # in the logarithm of a constant
NO_FIT = 1e3
STEP = 0.003


def fitted_alone(base: Explanation, added: Sequence[Alteration], seen: Observation) -> list[Term]:
    """The terms whose factors suit this one case best."""

    def terms(logs: Floats) -> list[Term]:
        factors = iter(np.exp(logs).tolist())
        return [Term(each, constant=next(factors)) if each.forms else Term(each) for each in added]

    def residuals(logs: Floats) -> Floats:
        # g alone barely tells a penalty on b, or a factor on f, from another C.
        return _residuals(seen, joined(base, terms(logs)), with_b=len(grids) > 1 and "gamma" not in grids)

    at_rows = seen.found[: seen.problem.n]
    grids = {
        each.slot: np.log([*each.guesses, *each.hints(seen.problem, at_rows)]) for each in added if each.forms
    }
    if not grids:
        return terms(np.zeros(0))
    if len(grids) == 1:
        return terms(on_a_line(residuals, *grids.values(), steps=8, enough=1e-4))
    start = min(map(np.array, itertools.product(*grids.values())), key=lambda logs: size(residuals(logs)))
    return terms(descend(residuals, start, nudge=0.6, steps=6, enough=1e-4))


def laws(estimates: dict[Observation, list[Term]]) -> Iterator[tuple[Term, ...]]:
    """The forms and constants on which most of the single estimates agree, likeliest first."""
    columns = zip(*estimates.values(), strict=True)
    return itertools.product(*(_laws_of(dict(zip(estimates, column, strict=True))) for column in columns))


def refined(explanation: Explanation, panel: Sequence[Observation]) -> Explanation:
    """With every constant fitted to all these cases. One that fits badly counts for little."""
    is_fitted = [
        bool(term.alteration.forms) and term.alteration.applies(panel[0].problem) for term in explanation
    ]

    def moved(logs: Floats) -> Explanation:
        factors = iter(np.exp(logs).tolist())
        return tuple(
            replace(term, constant=term.constant * next(factors)) if fitted else term
            for term, fitted in zip(explanation, is_fitted, strict=True)
        )

    sizes = np.array([size(_residuals(seen, explanation)) for seen in panel])
    weights = 1 / np.maximum(sizes, np.median(sizes) + 1e-12)

    def residuals(logs: Floats) -> Floats:
        return np.concatenate(
            [w * _residuals(seen, moved(logs)) for w, seen in zip(weights, panel, strict=True)]
        )

    start, nudge = np.zeros(sum(is_fitted)), float(np.clip(10 * sizes.mean(), 0.01, 0.3))
    if (
        len(start) == 1 and panel[0].problem.task_type.divides_by_rho and sizes.max() > STEP
    ):  # f moves with ν in steps
        for reach in (AGREEMENT, AGREEMENT / 5):
            tried = start + np.linspace(-reach, reach, 11)[:, None]
            misses = np.array(
                [sum(size(_residuals(seen, moved(logs))) > STEP for seen in panel) for logs in tried]
            )
            start = np.median(tried[misses == misses.min()], axis=0)
    return moved(descend(residuals, start, nudge=nudge, steps=6, enough=0)) if len(start) else explanation


def _laws_of(estimates: dict[Observation, Term]) -> list[Term]:
    alteration = next(iter(estimates.values())).alteration
    if not alteration.forms:
        return [Term(alteration)]
    factors = np.array([term.constant for term in estimates.values()])
    # An estimate that never left its starting guess most likely lies where the optimum does not move.
    votes = np.where(np.isclose(factors[:, None], alteration.guesses).any(axis=1), 0.2, 1.0)
    ranked: list[tuple[float, Term]] = []
    tried: list[Floats] = []
    for form in alteration.forms:
        shapes = np.array([form.shape(seen.trial.posed) for seen in estimates])
        if not (np.isfinite(shapes) & (shapes > 0)).all() or (form.code and not np.ptp(shapes)):
            continue  # a form with a code of its own claims more than cases that are all alike can show
        if len(shapes) > 1 and any(np.allclose(shapes / shapes[0], each) for each in tried):
            continue  # these cases cannot tell it from a simpler form
        tried.append(shapes / shapes[0])
        logs = np.log(factors / shapes)
        agrees = np.abs(logs[:, None] - logs) < AGREEMENT
        most = agrees[np.argmax(agrees @ votes)]
        log = float(np.median(logs[most]))
        ranked.append((most @ votes + (abs(log) < 0.002) / 2, Term(alteration, form, math.exp(log))))
    return [term for _, term in sorted(ranked, key=lambda pair: -pair[0])[: min(3, len(estimates))]]


def _residuals(seen: Observation, explanation: Explanation, *, with_b: bool = False) -> Floats:
    if (match := seen.match(explanation)) is None:
        return np.full(len(seen.found), NO_FIT)
    in_b = (abs(match.b) - abs(match.optimum.b)) / max(1, abs(match.b)) if with_b else 0.0
    return np.clip(finite(match.residuals + in_b), -NO_FIT, NO_FIT)
