"""The vocabulary of explanations: ways in which a solver may depart from the problem that it was given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.grading.posing import Posed
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.problem import Problem

RivalChange = Callable[["Rival", float], "Rival"]
Declares = Callable[[Declaration, float], Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Rival:
    """A problem that the candidate may really solve, and the points at which it then evaluates f."""

    problem: Problem
    points: Matrix

    def stating(self, **changes: Any) -> "Rival":
        return Rival(replace(self.problem, **changes), self.points)


@dataclass(frozen=True, eq=False)
class Law:
    """How a fitted factor varies from case to case: it is a constant times `shape`."""

    words: str  # {k} stands for the constant, and {times} for it as a factor, left out where it is 1
    shape: Callable[[Posed], float] = lambda _: 1.0
    declares: Declares | None = None
    fault: Fault | None = None  # where this law is a fault of its own
    remedy: str = ""


@dataclass(frozen=True, eq=False)
class Alteration:
    """One departure. With `laws` it takes a factor, which is fitted from a start among `guesses`."""

    fault: Fault
    slot: str  # what it alters: an explanation alters each thing once
    words: str  # follows "Your solver"; {law} stands for the words of the fitted law
    change: RivalChange = lambda rival, _: rival
    applies: Callable[[Problem], bool] = lambda _: True
    declares: Declares | None = None  # the declaration under which it is no fault
    laws: tuple[Law, ...] = ()
    guesses: tuple[float, ...] = ()
    hints: Callable[[Problem, Floats], Iterable[float]] = lambda *_: ()  # more guesses, from f at the rows
    rescale: Callable[[float, float], float] | None = None  # (factor, ‖w‖) ↦ what f is multiplied by
    is_common: bool = False  # and so tried together with others
    remedy: str = ""  # where it is not the fault's usual one


@dataclass(frozen=True)
class Term:
    """An alteration with its constant."""

    alteration: Alteration
    law: Law = Law("")
    constant: float = 1.0

    @property
    def fault(self) -> Fault:
        return self.law.fault or self.alteration.fault

    def factor(self, posed: Posed) -> float:
        return self.constant * self.law.shape(posed)


Explanation = tuple[Term, ...]
# The order in which alterations act: a kernel sees rescaled features, and C multiplies altered weights.
SLOTS = (
    "weights",
    "rows",
    "features",
    "gamma",
    "kernel",
    "loss",
    "intercept",
    "targets",
    "epsilon",
    "nu",
    "C",
    "scale",
)


def stating(**changes: Any) -> RivalChange:
    return lambda rival, _: rival.stating(**changes)


def times(name: str) -> RivalChange:
    return lambda rival, factor: rival.stating(**{name: getattr(rival.problem, name) * factor})


def joined(explanation: Explanation, terms: Iterable[Term]) -> Explanation:
    """A new term takes the place of an old one in its slot."""
    by_slot = {term.alteration.slot: term for term in (*explanation, *terms)}
    return tuple(by_slot[slot] for slot in SLOTS if slot in by_slot)


def complexity(explanation: Explanation) -> float:
    return sum(1.5 if term.alteration.laws else 1 for term in explanation)
