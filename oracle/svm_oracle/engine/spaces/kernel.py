"""What the kernels other than the linear one share: functions are held as their coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.rationals import Rationals, total
from svm_oracle.engine.spaces.space import Space
from svm_oracle.engine.spaces.tiles import HEIGHT, WIDTH, Tiles, over_strips, slices
from svm_oracle.problem.arrays import Floats, Indices, Matrix, sums_by
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import require_memory, require_memory_for_gram

_RUN = 32  # terms that are summed at once: a sum's rounding grows with their number
_MOST_KEPT, _EXACT_BLOCK = 10**6, 30_000  # exact values, of a few hundred bytes and microseconds each
_MOST_TRAVEL = 4  # times ‖β‖₁


class _Tracked(NamedTuple):
    beta: Floats  # for each training row
    scores: Bounds
    travel: float  # ‖·‖₁ of all the changes that were added up, with which the radius grows


class KernelSpace(Space, ABC):
    precision = 0.0  # how far an exact kernel value may be from the truth
    has_negative_values = True

    def __init__(self, X: Matrix) -> None:
        self.X = X
        self._known: tuple[Indices, Indices, Rationals] | None = None
        self._tracked: _Tracked | None = None

    def queries(self, X: Matrix | None) -> Matrix:
        """X, or the training rows, in the form that `tiles` takes."""
        return self.X if X is None else X

    def tiles(self, queries: Matrix, columns: Indices, *, bounded: bool) -> Tiles:
        """Kernel values, within `value_errors` if bounded. By default the queries hold them."""
        for block in slices(queries.shape[0], HEIGHT):
            yield block, queries[block].take(columns, axis=1)

    @abstractmethod
    def value_errors(self, X: Matrix | None, columns: Indices, sizes: Floats, masses: Floats) -> Floats:
        """Bounds on Σⱼ sizesⱼ × the error of Kᵢⱼ. masses[k] is Σⱼ |Kᵢⱼ| sizesⱼ spreadⱼᵏ, for k = 0, 1."""

    @abstractmethod
    def exact_values(self, rows: Indices, columns: Indices, X: Matrix | None) -> Rationals: ...

    def spread(self, columns: Indices) -> Floats:
        return np.zeros(len(columns))

    def function(self, rows: Indices, coefficients: Floats | Rationals, unit: Fraction) -> "KernelFunction":
        exact = coefficients if isinstance(coefficients, Rationals) else Rationals.of(coefficients)
        return KernelFunction((_Term(self, rows, exact * unit),))

    def gram(self, rows: Indices, columns: Indices, *, bounded: bool = False) -> Floats:
        require_memory_for_gram(len(rows), len(columns))
        queries, gram = self.queries(None)[rows], np.empty((len(rows), len(columns)))
        is_symmetric = len(rows) > WIDTH and np.array_equal(rows, columns)

        def fill(strip: slice) -> None:
            first = strip.start if is_symmetric else 0
            for block, values in self.tiles(queries[first:], columns[strip], bounded=bounded):
                gram[first:][block, strip] = values
                if is_symmetric:
                    gram[strip, first:][:, block] = values.T

        list(over_strips(fill, *gram.shape))
        return gram

    def bounded_gram(self, rows: Indices) -> tuple[Floats, Floats]:
        # Gershgorin's discs, scaled by the diagonal. An entry and its mirror image have nearly one bound.
        gram, sizes = self.gram(rows, rows, bounded=True), 1 / np.sqrt(self.diagonal()[rows])
        masses = np.array([sizes, sizes * self.spread(rows)]) @ np.abs(gram).T
        return gram, 2 * self.value_errors(self.X[rows], rows, sizes, masses) / sizes + TINY

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        queries = self.queries(X)

        def share(strip: slice) -> Floats:
            tiles = self.tiles(queries, rows[strip], bounded=False)
            return np.concatenate([values @ coefficients[strip] for _, values in tiles])

        return sum(over_strips(share, queries.shape[0], len(rows)), np.zeros(queries.shape[0]))

    def bounded_apply(self, rows: Indices, coefficients: Floats, X: Matrix | None) -> Bounds:
        """Like `apply`, for coefficients that were rounded once."""
        if X is None and self._tracked and len(np.unique(rows)) == len(rows):
            beta = sums_by(rows, coefficients, self.X.shape[0])
            if updated := self._updated(beta):
                return updated.scores
        return self._summed(rows, coefficients, X)

    def track(self, rows: Indices, coefficients: Floats) -> Floats:
        """`apply` for distinct rows. The bounds are kept, so a later β pays only for where it differs."""
        beta = sums_by(rows, coefficients, self.X.shape[0])
        self._tracked = self._updated(beta) or _Tracked(
            beta, self._summed(rows, coefficients, None), float(np.abs(beta).sum())
        )
        return self._tracked.scores.value

    def _updated(self, beta: Floats) -> _Tracked | None:
        """From the tracked β₀, unless a new sum would be as quick, or far sharper.

        The bounds must hold for β + e, with any |e| ≤ u|β| ≤ u|β₀| + u|β − β₀|. Those of β₀ allow for the
        first part of e. The second is one more rounding of the change, and `_summed` allows for two.
        """
        if self._tracked is None:
            return None
        change = beta - self._tracked.beta
        moved, travel = np.flatnonzero(change), self._tracked.travel + float(np.abs(change).sum())
        if len(moved) >= np.count_nonzero(beta) or not travel <= _MOST_TRAVEL * np.abs(beta).sum():
            return None
        scores = self._tracked.scores.plus(self._summed(moved, change[moved], None))
        return _Tracked(beta, scores, travel)

    def _summed(self, rows: Indices, coefficients: Floats, X: Matrix | None) -> Bounds:
        """A term is rounded up to twice in its coefficient, then in its run, then among its strip's runs."""
        queries, sizes = self.queries(X), np.abs(coefficients) + TINY
        count, runs = queries.shape[0], -(-min(len(rows), WIDTH) // _RUN)
        # Each run of a strip has a column of its own, whose zeros add no error. The last two give the masses.
        factors, places = np.zeros((len(rows), runs + 2)), np.arange(len(rows))
        factors[places, places % WIDTH // _RUN] = coefficients
        factors[:, runs], factors[:, runs + 1] = sizes, sizes * self.spread(rows)

        def share(strip: slice) -> tuple[Floats, Floats]:
            sums = np.empty((count, runs + 2))
            for block, values in self.tiles(queries, rows[strip], bounded=True):
                np.matmul(values, factors[strip], out=sums[block])
                if self.has_negative_values:
                    sums[block, runs:] = np.abs(values, out=values) @ factors[strip, runs:]
            return sums[:, :runs] @ np.ones(runs), sums[:, runs:].T

        scores, partials, masses = *np.zeros((2, count)), np.zeros((2, count))
        for more_scores, more_masses in over_strips(share, count, len(rows)):
            scores += more_scores
            partials += np.abs(scores)
            masses += more_masses
        summing = ROUNDING * ((2 + min(len(rows), _RUN) + runs - 1) * masses[0] + partials)
        return Bounds(scores, summing + self.value_errors(X, rows, sizes, masses) + TINY * (1 + sizes.sum()))

    def exact_gram(self, rows: Indices, columns: Indices) -> Rationals:
        """Values are costly and are asked for again and again, so one growing block of them is kept."""
        if not len(rows) * len(columns):
            return Rationals(np.zeros((len(rows), len(columns)), dtype=object))
        if self._known is None or not self._can_keep(rows, columns):
            require_memory(400 * len(rows) * len(columns), "The exact kernel matrix")
            self._known = rows[:1], columns[:1], self.exact_values(rows[:1], columns[:1], None)
        old_rows, old_columns, block = self._known
        new_rows, new_columns = np.setdiff1d(rows, old_rows), np.setdiff1d(columns, old_columns)
        all_rows, all_columns = np.append(old_rows, new_rows), np.append(old_columns, new_columns)
        if len(new_columns):
            more = Rationals.joined(list(self._exact_blocks(old_rows, new_columns, None)))
            block = Rationals.joined([block, more], axis=1)
        if len(new_rows):
            block = Rationals.joined([block, *self._exact_blocks(new_rows, all_columns, None)])
        self._known = all_rows, all_columns, block
        return block[np.ix_(_places(rows, all_rows), _places(columns, all_columns))]

    def exact_apply(self, rows: Indices, columns: Indices, beta: Rationals, X: Matrix | None) -> Rationals:
        """Where the values are too many to keep, one block of rows is held at a time."""
        is_kept = not len(rows) * len(columns) or (X is None and self._can_keep(rows, columns))
        blocks = [self.exact_gram(rows, columns)] if is_kept else self._exact_blocks(rows, columns, X)
        return Rationals.joined(
            [Rationals(each.top @ beta.top, each.bottom * beta.bottom) for each in blocks]
        )

    def _can_keep(self, rows: Indices, columns: Indices) -> bool:
        old_rows, old_columns = self._known[:2] if self._known else (rows, columns)
        return len(np.union1d(rows, old_rows)) * len(np.union1d(columns, old_columns)) <= _MOST_KEPT

    def _exact_blocks(self, rows: Indices, columns: Indices, X: Matrix | None) -> Iterator[Rationals]:
        for block in slices(len(rows), max(8, _EXACT_BLOCK // len(columns))):
            tick(cost=3e-6 * len(rows[block]) * len(columns))
            yield self.exact_values(rows[block], columns, X)


@dataclass(frozen=True, eq=False)
class _Term:
    space: KernelSpace
    rows: Indices
    coefficients: Rationals

    @cached_property
    def floats(self) -> Floats:
        return self.coefficients.floats()

    @cached_property
    def mass(self) -> float:
        return Bounds.above(float(np.abs(self.floats).sum())) + TINY

    @cached_property
    def training_bounds(self) -> Bounds:
        return self.space.bounded_apply(self.rows, self.floats, None)

    def bounds(self, X: Matrix | None) -> Bounds:
        return self.training_bounds if X is None else self.space.bounded_apply(self.rows, self.floats, X)

    def exact(self, rows: Indices, X: Matrix | None) -> Rationals:
        return self.space.exact_apply(rows, self.rows, self.coefficients, X)


@dataclass(frozen=True, eq=False)
class KernelFunction:
    """A sum of terms, kept apart so that each keeps its own denominator and its scores."""

    terms: tuple[_Term, ...]

    @property
    def error(self) -> float:
        return sum(term.mass * term.space.precision for term in self.terms)

    def plus(self, other: "KernelFunction") -> "KernelFunction":
        return KernelFunction(self.terms + other.terms)

    def bounds(self, X: Matrix | None = None) -> Bounds:
        value, radius = reduce(Bounds.plus, (term.bounds(X) for term in self.terms))
        return Bounds(value, radius + 2 * self.error)  # so that they hold the exact values too

    def exact(self, rows: Indices, X: Matrix | None = None) -> Rationals:
        return total(term.exact(rows, X) for term in self.terms)

    def norm_squared(self, precise: bool = True) -> tuple[Fraction, float]:
        return self._precise_norm_squared if precise else self._quick_norm_squared

    @cached_property
    def _precise_norm_squared(self) -> tuple[Fraction, float]:
        # K is symmetric, so each cross term is taken from the side with the shorter coefficients.
        pairs = ((a, b) for i, b in enumerate(self.terms) for a in self.terms[: i + 1])
        value = sum((b.coefficients @ a.exact(b.rows, None)) * (1 if a is b else 2) for a, b in pairs)
        return Fraction(value), self.error * sum(term.mass for term in self.terms)

    @cached_property
    def _quick_norm_squared(self) -> tuple[Fraction, float]:
        scores, radius = self.bounds()
        value = sum(term.coefficients @ Rationals.of(scores[term.rows]) for term in self.terms)
        error = sum(float(np.abs(term.floats) @ radius[term.rows]) for term in self.terms)
        return Fraction(value), Bounds.above(error) + TINY


def _places(wanted: Indices, among: Indices) -> Indices:
    order = np.argsort(among)
    return order[np.searchsorted(among, wanted, sorter=order)]
