"""Experiments on what a solver minimizes, where its names do not say.

Where every row lies inside the margin, each α is C, so g = C Σ yᵢK(xᵢ, ·). That shows the C which a
parameter stands for, whatever the algorithm, and no optimum has to be known.
Nor does the solver have to get there. Descent from w = 0 has come to C(1 − r), and twice the run squares r.
"""

import math
import re
from dataclasses import replace
from functools import cache
from itertools import islice, product
from typing import Any, get_args

import numpy as np

from svm_oracle.candidates.finding.calls import CHOSEN
from svm_oracle.candidates.finding.names import ADDS_ONES
from svm_oracle.candidates.finding.readings import Reading
from svm_oracle.candidates.finding.state import parts_of
from svm_oracle.candidates.finding.trials import FitFailed, Toy, TrialFit, toys
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.declaration import Declaration, Parameter

LAWS = [
    Declaration(parameter=parameter, parameter_factor=factor)
    for parameter, factor in product(get_args(Parameter), (1, 0.5, 2))
]
CLOSE = 0.12  # of a logarithm. Two laws differ by a factor of 2 or more, which is 0.69
PARAMETERS = (4.0, 32.0, 0.5, 1 / 32)  # one of them puts all rows inside the margin, and converges quickly
ROWS, LENGTH = 10, 0.4
DIRECTION = np.array([0.8, 0.6])
INSIDE = 0.7  # the largest |f| at which a row counts as inside the margin


class Experiments:
    def __init__(self, reading: Reading, seconds: float | None, *, is_regression: bool) -> None:
        self._reading, self._seconds = reading, seconds
        self._target = 5.0 if is_regression else 1.0  # far outside any tube
        self._f, self._is_slow = reading.f or reading.named_g, False
        self._shown_C = cache(self._measured_C)

    def law(self) -> Declaration | None:
        """The one that holds as the parameter, the number of rows and their length each change."""
        rows = ROWS * self._reading.call.size
        limits = (self._as_it_stands, self._by_parameter, self._by_budget)
        for effort, parameter, limit in product((1, 10), PARAMETERS if self._f else (), limits):
            laws = LAWS
            for value, n in ((parameter, rows), (2 * parameter, rows), (parameter, 2 * rows)):
                # A run that stops short gives another C with another budget.
                C = limit(value, n, effort * n // rows) if laws else math.nan
                laws = [each for each in laws if _is_close(C, each.C_for(value, n))]
            if laws and self._has_plain_hinge(parameter, rows, effort):
                return laws[0]
        return LAWS[0] if self._bounds_multipliers() else None

    def weighs_the_penalty(self) -> bool:
        """Then a larger parameter gives a smaller w."""
        return bool(self._f) and 0 < self._as_it_stands(4.0, ROWS, 1) < 0.99999 * self._as_it_stands(
            0.5, ROWS, 1
        )

    def squares_the_hinge(self) -> bool:
        """Then each α is 2C(1 − yf), and not C. Here C is 1, and yf is α times `size`."""
        return bool(self._reading.f) and all(
            _is_close(self._shown_C(1.0, ROWS, math.sqrt(size / ROWS), 1), 2 / (1 + 2 * size))
            for size in (0.25, 1, 4)
        )

    def penalizes_b(self, law: Declaration) -> bool:
        """With more positive rows, a free b goes to the margin, and a penalized one stays at C Σ yᵢ."""
        reading, toy, C = self._reading, self._mirrored(9, 3, LENGTH), 0.03
        if not (reading.b_is_a_weight or re.search(ADDS_ONES, reading.call.entry.code.text)):
            return False  # a penalty on a b of its own is a fault, and is left to be found
        if (f := self._scores(toy, law.parameter_for(C, len(toy.y)), 10)) is None:
            return False
        b, penalized = (f[toy.y > 0].mean() + f[toy.y < 0].mean()) / 2, C * np.sign(toy.y).sum()
        return _is_close(b, penalized) or bool(reading.b_is_a_weight and b < 2 * penalized)

    def has_hard_margin(self) -> bool:
        """Such a solver keeps every row out of the margin, however close together the classes lie."""
        toy = toys(is_regression=False)[0]
        close = replace(toy, X=toy.X / 50)
        f = self._scores(close, 1.0, 1)
        # The width of the gap does not depend on b, which may be faulty or missing.
        return f is not None and bool(1.8 < f[close.y > 0].min() - f[close.y < 0].max() < 3)

    def _has_plain_hinge(self, parameter: float, n: int, effort: int) -> bool:
        """A squared hinge would give way as the rows near the margin."""
        C = self._as_it_stands(parameter, n, effort)
        return _is_close(self._shown_C(parameter, n, math.sqrt(INSIDE / (C * n)), effort), C)

    def _as_it_stands(self, parameter: float, n: int, effort: int) -> float:
        return self._shown_C(parameter, n, LENGTH, effort)

    def _by_parameter(self, parameter: float, n: int, effort: int) -> float:
        """Twice the λ halves the C, and squares the share of the way that is left, whatever the steps are."""
        return _limit(
            self._as_it_stands(parameter, n, effort), 2 * self._as_it_stands(2 * parameter, n, effort)
        )

    def _by_budget(self, parameter: float, n: int, effort: int) -> float:
        """Twice as many steps of one size square it too."""
        return _limit(*(self._as_it_stands(parameter, n, each * effort) for each in (1, 2)))

    def _measured_C(self, parameter: float, n: int, length: float, effort: int) -> float:
        """What is left of a random start cancels between the rows and their negatives."""
        shown = []
        for side in (1, -1) if "rand" in self._reading.call.entry.code.text else (1,):
            toy = self._mirrored(n // 2, n // 2, side * length)
            if (f := self._scores(toy, parameter, effort)) is None:
                return math.nan
            signs = np.sign(toy.y)
            if np.max(signs * f) > self._target + 1e-4:  # some rows have stopped pulling
                return math.nan
            shown.append(signs @ f / (signs @ self._last.kernel(toy.X, toy.X) @ signs))
        return float(np.mean(shown))

    def _bounds_multipliers(self) -> bool:
        """A dual solver may have no b where no row is on the margin, but its α show the bound."""
        easy = toys(is_regression=self._target > 1)[0]
        mixed = replace(easy, y=np.r_[-easy.y[:2], easy.y[2:]])  # some rows stay on the margin
        shown = (
            self._keeps(toy, bound) for bound in (0.011, 0.023, 0.13, 0.27, 1.1) for toy in (easy, mixed)
        )
        return len([*islice(filter(None, shown), 3)]) == 3

    def _keeps(self, toy: Toy, bound: float) -> bool:
        parts = parts_of(fit) if (fit := self._fit(toy, bound, 1)) else []
        vectors = (np.abs(each.numbers) for each in parts if each.numbers is not None and each.size > 3)
        return any(np.sum(np.isclose(each, bound, rtol=1e-3)) > 1 for each in vectors)

    def _mirrored(self, positives: int, negatives: int, length: float) -> Toy:
        """Each yᵢxᵢ is nearly the same, so it hardly matters which rows a stochastic solver draws."""
        signs = np.array([1.0, -1.0] * negatives + [1.0] * (positives - negatives))
        jitter = np.random.default_rng(0).uniform(-0.02, 0.02, (len(signs), 2))
        return Toy(length * signs[:, None] * (DIRECTION + jitter), self._target * signs)

    def _scores(self, toy: Toy, parameter: float, effort: int) -> Floats | None:
        return fit.numbers(self._f, toy.X) if (fit := self._fit(toy, parameter, effort)) else None

    def _fit(self, toy: Toy, parameter: float, effort: int) -> TrialFit | None:
        if self._is_slow:  # each further try would cost a time limit
            return None
        call = self._reading.call
        changes: dict[str, Any] = {call.variable: parameter, **call.budgets(effort)}
        for each in call.entry.arguments:
            value = call.settings.get(each.name)
            if isinstance(value, int | float) and each.role == "tolerance":
                changes[each.name] = value / effort**4
            elif isinstance(value, float) and each.role == "step" and effort >= 10:
                changes[each.name] = max(value, CHOSEN["step"])  # its own may suit a far larger C
        try:
            self._last = TrialFit(call, toy, self._seconds, **changes)
        except FitFailed as failure:
            self._is_slow = failure.is_slow
            return None
        return self._last


def _limit(once: float, twice: float) -> float:
    """C, from C(1 − r) and C(1 − r²)."""
    return once**2 / (2 * once - twice) if 0 < once < twice < 2 * once else math.nan


def _is_close(found: float, expected: float) -> bool:
    return found > 0 and abs(math.log(found / expected)) < CLOSE
