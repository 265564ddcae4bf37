"""Which variable holds the multipliers, or w: told by its values alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.diagnosis.tracing.recording import Event
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.source import Variable
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats

SAME = 1e-7  # relative: two numbers so close are one quantity, since a sample has no accidents
Reader = Callable[[Floats], Floats]
History = list[tuple[Event, Floats]]


@dataclass(frozen=True, eq=False)
class Iterate:
    """A variable that is shown to hold the variables of the dual, or w."""

    sample: Sample
    variable: Variable
    history: History  # each write that changed it, as the candidate holds it
    read: Reader  # from that to the dual's variables, or to w
    is_dual: bool

    @property
    def name(self) -> str:
        return self.variable[1]

    @property
    def symbol(self) -> str:
        return "α" if self.is_dual else "w"

    @cached_property
    def last(self) -> Floats:
        return self.read(self.history[-1][1])

    def g(self, value: Floats) -> Floats:
        """At the queries."""
        sample = self.sample
        return (
            sample.kernel[:, sample.dual.rows] @ (sample.dual.signs * value)
            if self.is_dual
            else sample.points @ value
        )

    @cached_property
    def is_optimal(self) -> bool:
        return self.sample.error(self.g(self.last), any_b=True) <= self.sample.tolerance

    def gives(self, f: Floats) -> bool:
        """Whether these scores are its own, but for b."""
        g = self.g(self.last)
        return bool(np.ptp(g) > 0 and np.ptp(f - g) <= 1e3 * SAME * np.ptp(g))

    def intercepts_in(self, answer: Answer | None) -> list[float]:
        """The b of each output that is its own."""
        stated = self.sample.scores_in(answer).values() if answer else ()
        return [float(np.median(f - self.g(self.last))) for f in stated if self.gives(f)]

    @cached_property
    def reaches_a_bound(self) -> bool:
        """Nothing but a multiplier goes from 0 to exactly C."""
        first, *later = (self.read(value) for _, value in self.history[:200])
        upper = self.sample.dual.upper
        return (
            self.is_dual
            and not first.any()
            and any((each == upper).any() and each.min() == 0 for each in later)
        )


def iterates_in(events: Sequence[Event], sample: Sample, answer: Answer | None) -> list[Iterate]:
    """At most one for the dual, and then one for w."""
    scores = list(sample.scores_in(answer).values()) if answer else []
    found = []
    for variable, history in _histories(events, {size for size, _, _ in _readers(sample)}).items():
        for size, read, is_dual in _readers(sample):
            if history[-1][1].size == size:
                each = Iterate(sample, variable, history, read, is_dual)
                is_stated = each.is_optimal or any(map(each.gives, scores))
                if is_stated or each.reaches_a_bound:
                    # Copies are made from the one that the solver works on, which changes most.
                    found.append(((each.is_optimal, len(history), is_stated, -history[-1][0].time), each))
    ranked = [each for _, each in sorted(found, key=lambda pair: pair[0], reverse=True)]
    return [best for kind in (True, False) for best in [each for each in ranked if each.is_dual == kind][:1]]


def _histories(events: Sequence[Event], sizes: set[int]) -> dict[Variable, History]:
    histories: dict[Variable, History] = defaultdict(list)
    for event in events:
        for variable, value in event.values.items():
            if value.size in sizes:
                history = histories[variable]
                if history and history[-1][1].size != value.size:  # the name is put to another use
                    continue
                if not history or history[-1][1].tobytes() != value.tobytes():
                    history.append((event, value.ravel()))
    return histories


def _readers(sample: Sample) -> Iterator[tuple[int, Reader, bool]]:
    """Each way to hold a solution: its length, how to read it, and whether it is of the dual."""
    problem, dual = sample.problem, sample.dual
    if problem.is_regression:  # a coefficient for each row, or both of its variables in either order
        yield problem.n, lambda beta: np.maximum(0, dual.signs * beta[dual.rows]), True
        yield len(dual.rows), lambda alpha: alpha, True
        yield len(dual.rows), lambda alpha: np.roll(alpha, len(alpha) // 2), True
    else:
        yield problem.n, lambda alpha: alpha[dual.rows], True
        yield problem.n, lambda beta: dual.signs * beta[dual.rows], True
    if problem.kernel_type.has_w:
        yield problem.d, lambda w: w, False
        yield problem.d + 1, lambda w: w[:-1], False
        yield problem.d + 1, lambda w: w[1:], False
