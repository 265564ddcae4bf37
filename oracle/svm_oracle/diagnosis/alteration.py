"""The vocabulary of explanations: ways in which a solver may depart from the problem that it was given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from svm_oracle.grading.posing import Posed
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.problem import Problem

Declares = Callable[[Declaration, float], Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Rival:
    """A problem that the candidate may really solve, and the points at which it then evaluates f."""

    problem: Problem
    points: Matrix

    def stating(self, **changes: Any) -> "Rival":
        return Rival(replace(self.problem, **changes), self.points)


@dataclass(frozen=True, eq=False)
class Form:
    """How a fitted factor varies from case to case: it is a constant times `shape`."""

    words: str  # {k} stands for the constant, and {times} for it as a factor, left out where it is 1
    shape: Callable[[Posed], float] = lambda _: 1.0
    declares: Declares | None = None
    code: str = ""  # where this form has a code of its own
    remedy: str = ""


@dataclass(frozen=True, eq=False)
class Alteration:
    """One departure. With `forms` it takes a factor, which is fitted from a start among `guesses`."""

    code: str
    slot: str  # what it alters: an explanation alters each thing once
    words: str  # follows "Your solver"; {form} stands for the words of the fitted form
    remedy: str
    change: Callable[[Rival, float], Rival] = lambda rival, _: rival
    applies: Callable[[Problem], bool] = lambda _: True
    declares: Declares | None = None  # the declaration under which it is no fault
    forms: tuple[Form, ...] = ()
    guesses: tuple[float, ...] = ()
    hints: Callable[[Problem, Floats], Iterable[float]] = lambda *_: ()  # more guesses, from f at the rows
    rescale: Callable[[float, float], float] | None = None  # (factor, ‖w‖) ↦ what f is multiplied by
    is_common: bool = False  # and so tried together with others


@dataclass(frozen=True)
class Term:
    """An alteration with its constant."""

    alteration: Alteration
    form: Form = field(default=Form(""))
    constant: float = 1.0

    @property
    def code(self) -> str:
        return self.form.code or self.alteration.code

    def factor(self, posed: Posed) -> float:
        return self.constant * self.form.shape(posed)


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


def joined(explanation: Explanation, terms: Iterable[Term]) -> Explanation:
    """A new term takes the place of an old one in its slot."""
    by_slot = {term.alteration.slot: term for term in (*explanation, *terms)}
    return tuple(by_slot[slot] for slot in SLOTS if slot in by_slot)


def complexity(explanation: Explanation) -> float:
    return sum(1.5 if term.alteration.forms else 1 for term in explanation)


def is_weighted(problem: Problem) -> bool:
    return bool((problem.weights != 1).any())
