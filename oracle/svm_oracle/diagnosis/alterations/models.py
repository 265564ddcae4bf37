"""Alterations of what regression and the ν models add: ε, ν and the targets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.alterations.alteration import Alteration, Law, Rival, RivalChange, stating, times
from svm_oracle.grading.posing import Posed
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem

PASS_ON = "Pass {} on to the solver."
SPREADS: dict[str, Callable[[Floats], tuple[float, float]]] = {
    "z-scores": lambda y: (y.mean(), y.std()),
    "z-scores by the sample variance": lambda y: (y.mean(), y.std(ddof=1)),
    "the range [0, 1]": lambda y: (y.min(), np.ptp(y)),
    "the range [−1, 1]": lambda y: (y.min() + np.ptp(y) / 2, np.ptp(y) / 2),
}


def _has(*names: str) -> Callable[[Problem], bool]:
    return lambda problem: all(name in problem.parameters for name in names)


def _ignored(name: str, symbol: str) -> Law:
    return Law(
        f"{symbol} = {{k}}, whatever {name} it is given",
        lambda posed: 1 / (getattr(posed.problem, name) or 1),
        fault=catalogue.PARAMETER_IGNORED,
        remedy=PASS_ON.format(name),
    )


def _tube_factors(problem: Problem, scores: Floats) -> list[float]:
    """The rows on the edge of the tube show its width: they miss their targets by the same amount."""
    misses = np.sort(np.abs(scores - problem.y))
    if len(misses) < 2 or not problem.epsilon:
        return []
    factor = float(misses[1 + np.argmin(np.diff(misses))] / problem.epsilon)
    return [factor] if 1e-3 < factor < 1e3 else []


def _parameters() -> Iterator[Alteration]:
    yield Alteration(
        catalogue.EPSILON_RESCALED,
        "epsilon",
        "is optimal for {law}",
        times("epsilon"),
        _has("epsilon"),
        laws=(Law("{k}·ε"), _ignored("epsilon", "ε")),
        guesses=(0.1, 0.4, 2.5),
        hints=_tube_factors,
        is_common=True,
    )
    for name, symbol, usual in (("epsilon", "ε", 0.0), ("epsilon", "ε", 0.1), ("nu", "ν", 0.5)):
        words = f"is optimal for {symbol} = {usual:g}, whatever {name} it is given"
        fixed, remedy = stating(**{name: usual}), PASS_ON.format(name)
        yield Alteration(catalogue.PARAMETER_IGNORED, name, words, fixed, _has(name), remedy=remedy)
    yield Alteration(
        catalogue.NU_NORMALIZED,
        "nu",
        "is optimal for {law}",
        times("nu"),
        _has("nu"),
        laws=(
            Law("{k}·ν"),
            _ignored("nu", "ν"),
            Law("{times}(1 − ν)", lambda posed: 1 / posed.problem.nu - 1),
            Law("{times}ν/n: it takes ν for a number of rows", lambda posed: 1 / posed.problem.n),
            Law("{times}ν·n/Σs: it counts rows, not weights", lambda posed: 1 / posed.problem.weights.mean()),
        ),
        guesses=(0.05, *np.geomspace(0.25, 2.4, 14).tolist()),
    )
    yield Alteration(
        catalogue.NU_NORMALIZED,
        "nu",
        "bounds the multipliers by 1 in place of C, and so is optimal for C = 1 and C·ν",
        lambda rival, _: rival.stating(C=1.0, nu=min(1.0, rival.problem.C * rival.problem.nu)),
        _has("C", "nu"),
    )
    for name, symbol in (("epsilon", "ε"), ("nu", "ν")):
        words, remedy = f"takes C for {symbol}, and {symbol} for C", f"Pass C and {name} by keyword."
        fault = catalogue.PARAMETERS_EXCHANGED
        yield Alteration(fault, name, words, _exchanged(name), _has("C", name), remedy=remedy)
        words = f"takes {symbol} for C, and uses {{law}} as {symbol}"
        slipped = Alteration(fault, name, words, _slipped(name), _has("C", name), remedy=remedy)
        yield replace(slipped, laws=(Law("{k}"),), guesses=(0.02, 0.1, 0.5))


def _exchanged(name: str) -> RivalChange:
    return lambda rival, _: rival.stating(**{"C": getattr(rival.problem, name), name: rival.problem.C})


def _slipped(name: str) -> RivalChange:
    return lambda rival, value: rival.stating(**{"C": getattr(rival.problem, name), name: value})


def _targets() -> Iterator[Alteration]:
    for (scale, spread), back in product(SPREADS.items(), (True, False)):
        words = f"rescales the targets to {scale}, and {'scales' if back else 'does not scale'} f back"
        change = _rescaled(spread, back=back)
        yield Alteration(catalogue.TARGETS_RESCALED, "targets", words, change, lambda p: p.is_regression)


def _rescaled(spread: Callable[[Floats], tuple[float, float]], *, back: bool) -> RivalChange:
    def change(rival: Rival, _: float) -> Rival:
        problem = rival.problem
        center, size = spread(problem.y)
        if not back:
            return rival.stating(y=(problem.y - center) / size)
        C = problem.C * (size if problem.loss == "hinge" else 1)
        return rival.stating(C=C, epsilon=problem.epsilon * size)

    return change


def _rho(posed: Posed) -> float:
    return posed.reference.rho or 1


def _normalizations() -> Iterator[Alteration]:
    """Textbooks scale the multipliers, and with them f, in other ways than LIBSVM."""
    scaled = Alteration(
        catalogue.NU_NORMALIZED, "scale", "returns {law}", guesses=(0.03, 0.4, 3, 20), rescale=lambda k, _: k
    )
    yield replace(
        scaled,
        applies=lambda problem: problem.task_type.nu_finds == "threshold",
        laws=(
            Law(
                "{times}f/(ν·Σs): its multipliers add up to 1",
                lambda p: 1 / (p.problem.nu * p.problem.weights.sum()),
            ),
            Law("{times}f/ρ", lambda p: 1 / _rho(p)),
        ),
        remedy="Scale the multipliers to add up to ν·Σsᵢ, as LIBSVM does.",
    )
    yield replace(
        scaled,
        applies=lambda problem: problem.task_type.divides_by_rho,
        laws=(
            Law("{times}ρ·f: it does not divide by ρ", _rho),
            Law("{times}ρ·f/Σs: it does not divide by ρ", lambda p: _rho(p) / p.problem.weights.sum()),
        ),
        remedy="Divide w and b by ρ, so that the margin is at f = ±1.",
    )


ALTERATIONS = (*_parameters(), *_targets(), *_normalizations())
