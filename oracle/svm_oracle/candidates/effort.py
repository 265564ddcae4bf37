"""The settings that buy a solver more work, found by their names. Importable without NumPy."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from svm_oracle.candidates.finding.names import role_of, suggests

BUDGETS, TOLERANCES = {"budget", "passes"}, {"tolerance", "epsilon"}
# Such as sv_threshold and print_every_iter, which are named like an effort and buy no work.
NO_EFFORT = r"(^|_)svs?(_|$)|support|alpha|multiplier|every|interval|print|verbos|log_|decay|warm"
USUAL_BUDGET, USUAL_TOLERANCE = 100, 1e-3
LEAST_TOLERANCE = 1e-12  # below it, a stopping test in floats may never pass


@dataclass(frozen=True)
class Effort:
    """A budget such as max_iter, or a tolerance such as tol."""

    name: str
    value: float
    is_tolerance: bool

    def times(self, factor: float) -> float:
        """The value for `factor` times the work. A first-order method's gap falls as 1/work² at best."""
        if self.is_tolerance:
            return max(self.value / factor**2, min(self.value, LEAST_TOLERANCE))
        return type(self.value)(max(1, round(self.value * factor)))

    def work(self, value: float) -> float:
        """What this value of it buys, on the scale of `times`."""
        return math.pow(value, -0.5) if self.is_tolerance else float(value)


def efforts_in(settings: Mapping[str, Any], *, is_regression: bool = False) -> tuple[Effort, ...]:
    """Budgets first. A value such as max_iter=-1 or tol=None sets no limit, so there is none to raise."""
    # An epsilon is the tube in regression, and in a solver that can be switched to it.
    has_tube = is_regression or "task" in settings or "loss" in settings
    roles = BUDGETS | TOLERANCES - ({"epsilon"} if has_tube else set())
    found = [
        Effort(name, int(value) if isinstance(value, Integral) else float(value), role_of(name) in TOLERANCES)
        for name, value in settings.items()
        if role_of(name) in roles and not suggests(NO_EFFORT, name) and _is_limit(value)
    ]
    return tuple(sorted(found, key=lambda effort: effort.is_tolerance))


def effort_named(name: str) -> Effort | None:
    """With a usual value, for a setting that has none to start from."""
    found = efforts_in({name: USUAL_TOLERANCE if role_of(name) in TOLERANCES else USUAL_BUDGET})
    return found[0] if found else None


def raised(efforts: Iterable[Effort], factor: float) -> dict[str, float]:
    """The settings for `factor` times the work. All move together, since any one may be what stops it."""
    return {effort.name: effort.times(factor) for effort in efforts}


def _is_limit(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf
