"""What `converge` produces, and all that a view may use."""

from dataclasses import dataclass, field
from typing import Literal

from svm_oracle.display import Displayed
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.settings import SettingValue

Conclusion = Literal["converges", "levels-off", "cannot-tell"]
# "global": it draws from the generators of Python, NumPy or PyTorch, which the oracle seeds and it does not.
Randomness = Literal["none", "global", "own", "unknown"]


@dataclass(frozen=True, kw_only=True)
class Measurement:
    settings: dict[str, float]
    work: float  # the budget, or 1/√tolerance
    error: float
    seconds: float


@dataclass(frozen=True)
class Curve:
    """One case, from the least work to the most."""

    id: str
    problem: str
    conclusion: Conclusion
    message: str
    remedy: str = ""
    measurements: tuple[Measurement, ...] = ()


@dataclass(frozen=True, kw_only=True)
class LevelCost:
    """From these settings on, every case is within the level. The seconds are those of the slowest fit."""

    level: Level
    settings: dict[str, float]
    seconds: float
    is_extrapolated: bool


@dataclass(frozen=True, kw_only=True)
class Convergence(Displayed):
    candidate: str
    conclusion: Conclusion
    level: Level
    objective: str
    varied: str  # the setting by which work is measured
    is_tolerance: bool
    others: tuple[str, ...]  # its budgets and tolerances that were not varied
    rate: float | None  # the error goes as work^−rate, where it falls steadily
    costs: tuple[LevelCost, ...]
    diagnoses: tuple[Diagnosis, ...]  # of the answers at which it levels off
    randomness: Randomness
    worst: tuple[Measurement, ...] = field(repr=False)  # at each step, over the cases
    curves: tuple[Curve, ...] = field(repr=False)
    settings: dict[str, SettingValue]  # as they were passed
    worked_out: tuple[str, ...]
    seed: int
    seconds: float

    @property
    def passed(self) -> bool:
        return self.conclusion == "converges"

    def __bool__(self) -> bool:
        """So that `assert converge(...)` can fail."""
        return self.passed


def overall(conclusions: list[Conclusion]) -> Conclusion:
    """One case that levels off is enough. To converge, all must."""
    if "levels-off" in conclusions:
        return "levels-off"
    return "converges" if set(conclusions) == {"converges"} else "cannot-tell"
