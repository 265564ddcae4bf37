"""Which variable holds the multipliers, or w, and which b: told by their values alone."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Variable
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats

SAME = 1e-7  # relative: two numbers so close are one quantity, since a sample has no accidents
NEARLY = 1e-4  # the same, once a solver has dropped its tiny multipliers
MOST_STEPS = 200  # that are looked at
MOST_DESCENTS = 30
History = list[tuple[Event, Floats]]  # each write that changed a variable, and all of it afterwards


@dataclass(frozen=True)
class Arrangement:
    """One way to hold a solution in a vector."""

    size: int
    read: Callable[[Floats], Floats]  # gives the variables of the dual, or w
    is_dual: bool


@dataclass(frozen=True, eq=False)
class TracedIterate:
    """A variable, read as the solution that is being worked on."""

    sample: Sample
    variable: Variable
    history: History
    arrangement: Arrangement
    scores: Sequence[Floats]  # f, by each output of the answer
    scalars: Sequence[History]

    @cached_property
    def last(self) -> Floats:
        return self.arrangement.read(self.history[-1][1])

    def g(self, value: Floats) -> Floats:
        """At the queries."""
        sample, dual = self.sample, self.sample.dual
        return (
            sample.kernel[:, dual.rows] @ (dual.signs * value)
            if self.arrangement.is_dual
            else sample.points @ value
        )

    @cached_property
    def error(self) -> float:
        return self.sample.error(self.g(self.last), any_b=True)

    def b_of(self, f: Floats) -> float | None:
        """None unless these scores are its own."""
        g = self.g(self.last)
        return float(np.median(f - g)) if 0 < np.ptp(g) >= np.ptp(f - g) / NEARLY else None

    @cached_property
    def gives_the_answer(self) -> bool:
        return any(self.b_of(f) is not None for f in self.scores)

    def intercepts(self, held: Floats, time: int) -> set[float]:
        """What may be serving as b at that time, when the variable holds this."""
        recent = set()
        for history in self.holding_b:
            done = bisect(history, time, key=lambda write: write[0].time)
            recent |= {b.item() for _, b in history[max(0, done - 2) : done]}
        value, dual = self.arrangement.read(held), self.sample.dual
        own = (
            float(dual.constant) * (dual.signs @ value)
            if self.arrangement.is_dual
            else held.sum() - value.sum()
        )
        return recent if recent and not own else {float(own), *recent}

    @cached_property
    def reaches_a_bound(self) -> bool:
        """Nothing but a multiplier starts at 0, takes values in between, and is then exactly C."""
        if not (self.arrangement.is_dual and self.sample.problem.is_classification):
            return False
        values, upper = (
            np.array([self.arrangement.read(each) for _, each in self.history[:MOST_STEPS]]),
            self.sample.dual.upper,
        )
        is_between = (values > 0) & (values < upper)
        return bool(not values[0].any() and (values == upper).any() and is_between.any())

    @cached_property
    def descent(self) -> tuple[Event, float] | None:
        """A step of w down the gradient of the objective with k·C, and k. Two steps must agree on it."""
        if self.arrangement.is_dual or self.sample.dual.kind == "hard":
            return None
        ((site, _),) = Counter(event.site for event, _ in self.history).most_common(1)
        writes, factors = [write for write in self.history if write[0].site is site], list[float]()
        for (_, before), (event, after) in pairwise(writes[:MOST_DESCENTS]):
            found = list(self._factors(before, after, event.time))
            if agreed := [k for k in found for earlier in factors if abs(k - earlier) <= NEARLY * abs(k)]:
                return event, agreed[0]
            factors += found
        return None

    def _factors(self, before: Floats, after: Floats, time: int) -> Iterator[float]:
        """Each k for which the step is η(k·pull − w), with all rows or with one."""
        w, step = self.arrangement.read(before), self.arrangement.read(after) - self.arrangement.read(before)
        pulls = np.vstack([self.sample.pulls(w, b)[:, :-1] for b in self.intercepts(before, time)])
        if len(w) > 2 and np.isfinite([*w, *step, *pulls.ravel()]).all():  # in a plane, any step would fit
            bases = np.stack([pulls, np.broadcast_to(-w, pulls.shape)], axis=-1)
            weights = np.linalg.pinv(bases, SAME) @ step
            misses = np.abs((bases @ weights[..., None])[..., 0] - step).max(axis=1)
            is_plane = np.linalg.matrix_rank(bases, rtol=NEARLY) == 2
            fits = is_plane & (misses <= SAME * np.abs(step).max()) & (np.abs(weights) > SAME).all(axis=1)
            fits &= np.abs(weights[:, 1] - 1) > NEARLY  # as a variable that goes from row to row of X does
            yield from weights[fits, 0] / weights[fits, 1]

    @cached_property
    def holding_b(self) -> list[History]:
        """Of each variable that ends as the answer's b, or as its negative: what it stood for."""
        ends = [b for f in self.scores if (b := self.b_of(f))][:1]
        return [
            [(event, sign * value) for event, value in history]
            for history in self.scalars
            for sign in (1, -1)
            if any(abs(sign * history[-1][1] - b) <= NEARLY * abs(b) for b in ends)
        ]


def iterates_in(events: Sequence[Event], sample: Sample, answer: Answer | None) -> list[TracedIterate]:
    """At most one for the dual, and then one for w."""
    scores, arrangements = (
        list(sample.scores_in(answer).values()) if answer else [],
        list(_arrangements(sample)),
    )
    histories = _histories(events, {1, *(arrangement.size for arrangement in arrangements)})
    scalars = [history for (_, size), history in histories.items() if size == 1]
    found = [
        TracedIterate(sample, variable, history, arrangement, scores, scalars)
        for (variable, size), history in histories.items()
        for arrangement in arrangements
        if arrangement.size == size
    ]
    # Copies are made from the one that the solver works on, which changes most.
    found.sort(key=lambda each: (each.error > sample.tolerance, -len(each.history), each.history[-1][0].time))

    def first(is_dual: bool) -> list[TracedIterate]:
        own = [each for each in found if each.arrangement.is_dual == is_dual]
        stated = (each for each in own if each.error <= sample.tolerance or each.gives_the_answer)
        best = next(stated, None) or next(
            (each for each in own if each.reaches_a_bound or each.descent), None
        )
        return [best] if best else []

    return first(is_dual=True) + first(is_dual=False)


def _histories(events: Sequence[Event], sizes: set[int]) -> dict[tuple[Variable, int], History]:
    histories: dict[tuple[Variable, int], History] = defaultdict(list)
    for event in events:
        for variable, value in event.values.items():
            if value.size in sizes:
                history = histories[variable, value.size]
                if not history or history[-1][1].tobytes() != value.tobytes():
                    history.append((event, value.ravel()))
    return histories


def _arrangements(sample: Sample) -> Iterator[Arrangement]:
    problem, dual = sample.problem, sample.dual
    if problem.is_regression:  # a coefficient for each row, or both of its variables in either order
        yield Arrangement(problem.n, lambda beta: np.maximum(0, dual.signs * beta[dual.rows]), is_dual=True)
        yield Arrangement(len(dual.rows), lambda alpha: alpha, is_dual=True)
        yield Arrangement(len(dual.rows), lambda alpha: np.roll(alpha, len(alpha) // 2), is_dual=True)
    elif not problem.task_type.divides_by_rho:  # whose multipliers may be on either of two scales
        yield Arrangement(problem.n, lambda alpha: alpha[dual.rows], is_dual=True)
        yield Arrangement(problem.n, lambda beta: dual.signs * beta[dual.rows], is_dual=True)
    if problem.kernel_type.has_w:
        yield Arrangement(problem.d, lambda w: w, is_dual=False)
        yield Arrangement(problem.d + 1, lambda w: w[:-1], is_dual=False)
        yield Arrangement(problem.d + 1, lambda w: w[1:], is_dual=False)
