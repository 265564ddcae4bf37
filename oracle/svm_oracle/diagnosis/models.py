"""Alterations of what regression and the ν models add: ε, ν and the targets."""

from collections.abc import Callable, Iterator

import numpy as np

from svm_oracle.diagnosis.alteration import Alteration, Form, Rival
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem

Change = Callable[[Rival, float], Rival]
PASS_ON = "Pass {} on to the solver."
SHARE = "Make the multipliers add up to ν·Σsᵢ, each at most sᵢ; in ν-SVR both are times C."
SPREADS: dict[str, Callable[[Floats], tuple[float, float]]] = {
    "z-scores": lambda y: (y.mean(), y.std()),
    "z-scores by the sample variance": lambda y: (y.mean(), y.std(ddof=1)),
    "the range [0, 1]": lambda y: (y.min(), np.ptp(y)),
    "the range [−1, 1]": lambda y: (y.min() + np.ptp(y) / 2, np.ptp(y) / 2),
}


def _has(*names: str) -> Callable[[Problem], bool]:
    return lambda problem: all(name in problem.parameters for name in names)


def _times(name: str) -> Change:
    return lambda rival, factor: rival.stating(**{name: getattr(rival.problem, name) * factor})


def _fixed(name: str, value: float) -> Change:
    return lambda rival, _: rival.stating(**{name: value})


def _ignored(name: str, symbol: str) -> Form:
    return Form(
        f"{symbol} = {{k}}, whatever {name} it is given",
        lambda posed: 1 / (getattr(posed.problem, name) or 1),
        code="parameter-ignored",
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
        "epsilon-rescaled",
        "epsilon",
        "is optimal for {form}",
        "ε is the half-width of the tube: the loss is max(0, |f − y| − ε).",
        _times("epsilon"),
        _has("epsilon"),
        forms=(Form("{k}·ε"), _ignored("epsilon", "ε")),
        guesses=(0.1, 0.4, 2.5),
        hints=_tube_factors,
        is_common=True,
    )
    for name, symbol, usual in (("epsilon", "ε", 0.0), ("epsilon", "ε", 0.1), ("nu", "ν", 0.5)):
        words = f"is optimal for {symbol} = {usual:g}, whatever {name} it is given"
        yield Alteration(
            "parameter-ignored", name, words, PASS_ON.format(name), _fixed(name, usual), _has(name)
        )
    yield Alteration(
        "nu-normalized",
        "nu",
        "is optimal for {form}",
        SHARE,
        _times("nu"),
        _has("nu"),
        forms=(
            Form("{k}·ν"),
            _ignored("nu", "ν"),
            Form("{times}(1 − ν)", lambda posed: 1 / posed.problem.nu - 1),
            Form("{times}ν/n: it takes ν for a number of rows", lambda posed: 1 / posed.problem.n),
            Form(
                "{times}ν·n/Σs: it counts rows, not weights", lambda posed: 1 / posed.problem.weights.mean()
            ),
        ),
        guesses=(0.05, *np.geomspace(0.25, 2.4, 14).tolist()),  # many, since f moves with ν in steps
    )
    yield Alteration(
        "nu-normalized",
        "nu",
        "bounds the multipliers by 1 in place of C, and so is optimal for C = 1 and C·ν",
        SHARE,
        lambda rival, _: rival.stating(C=1.0, nu=min(1.0, rival.problem.C * rival.problem.nu)),
        _has("C", "nu"),
    )
    for name, symbol in (("epsilon", "ε"), ("nu", "ν")):
        yield Alteration(
            "parameters-exchanged",
            name,
            f"takes C for {symbol}, and {symbol} for C",
            f"Pass C and {name} by keyword.",
            _exchanged(name),
            _has("C", name),
        )


def _exchanged(name: str) -> Change:
    return lambda rival, _: rival.stating(**{"C": getattr(rival.problem, name), name: rival.problem.C})


def _targets() -> Iterator[Alteration]:
    remedy = "Fit the targets as they are given: C and ε are in their units."
    for words, spread in SPREADS.items():
        for back in (True, False):
            yield Alteration(
                "targets-rescaled",
                "targets",
                f"rescales the targets to {words}, and {'scales' if back else 'does not scale'} f back",
                remedy,
                _rescaled(spread, back=back),
                lambda problem: problem.is_regression,
            )


def _rescaled(spread: Callable[[Floats], tuple[float, float]], *, back: bool) -> Change:
    def change(rival: Rival, _: float) -> Rival:
        problem = rival.problem
        center, size = spread(problem.y)
        if not back:
            return rival.stating(y=(problem.y - center) / size)
        return rival.stating(
            C=problem.C * (size if problem.loss == "hinge" else 1), epsilon=problem.epsilon * size
        )

    return change


def _normalizations() -> Iterator[Alteration]:
    """Textbooks scale the multipliers, and with them f, in other ways than LIBSVM."""
    for task, forms, remedy in (
        (
            "one-class",
            (
                Form(
                    "{times}f/(ν·Σs): its multipliers add up to 1",
                    lambda p: 1 / (p.problem.nu * p.problem.weights.sum()),
                ),
                Form("{times}f/ρ", lambda p: 1 / (p.reference.rho or 1)),
            ),
            "Scale the multipliers to add up to ν·Σsᵢ, as LIBSVM does.",
        ),
        (
            "nu-svc",
            (
                Form("{times}ρ·f: it does not divide by ρ", lambda p: p.reference.rho or 1),
                Form(
                    "{times}ρ·f/Σs: it does not divide by ρ",
                    lambda p: (p.reference.rho or 1) / p.problem.weights.sum(),
                ),
            ),
            "Divide w and b by ρ, so that the margin is at f = ±1.",
        ),
    ):
        yield Alteration(
            "nu-normalized",
            "scale",
            "returns {form}",
            remedy,
            applies=_is_task(task),
            forms=forms,
            guesses=(0.03, 0.4, 3, 20),
            rescale=lambda factor, _: factor,
        )


def _is_task(task: str) -> Callable[[Problem], bool]:
    return lambda problem: problem.task == task


ALTERATIONS = (*_parameters(), *_targets(), *_normalizations())
