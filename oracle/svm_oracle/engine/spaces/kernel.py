"""What the kernels other than the linear one share: functions are held as their coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.rationals import Rationals, total
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Matrix
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import require_memory, require_memory_for_gram

_TILE_WIDTH, _TILE_HEIGHT = 32, 768  # a sum's rounding grows with the width, and a tile must fit the cache


class KernelSpace(Space, ABC):
    precision = 0.0  # how far an exact kernel value may be from the truth

    def __init__(self, X: Matrix) -> None:
        self.X = X
        self._known: tuple[Indices, Indices, Rationals] | None = None

    def queries(self, X: Matrix | None) -> Matrix:
        """X, or the training rows, in the form that `values` takes."""
        return self.X if X is None else X

    @abstractmethod
    def values(self, queries: Matrix, columns: Indices) -> Floats: ...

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

    def gram(self, rows: Indices, columns: Indices) -> Floats:
        require_memory_for_gram(len(rows), len(columns))
        queries, gram = self.queries(None)[rows], np.empty((len(rows), len(columns)))
        for block in _blocks(len(rows), max(1, _TILE_WIDTH * _TILE_HEIGHT // max(1, len(columns)))):
            gram[block] = self.values(queries[block], columns)
        return gram

    def bounded_gram(self, rows: Indices) -> tuple[Floats, Floats]:
        # Gershgorin's discs, scaled by the diagonal. An entry and its mirror image have nearly one bound.
        gram, sizes = self.gram(rows, rows), 1 / np.sqrt(self.diagonal()[rows])
        masses = np.array([sizes, sizes * self.spread(rows)]) @ np.abs(gram).T
        return gram, 2 * self.value_errors(self.X[rows], rows, sizes, masses) / sizes + TINY

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        queries = self.queries(X)
        scores = np.zeros(queries.shape[0])
        for block, part, values in self._tiles(queries, rows):
            scores[block] += values @ coefficients[part]
        return scores

    def bounded_apply(self, rows: Indices, coefficients: Floats, X: Matrix | None) -> Bounds:
        """Like `apply`, for coefficients that were rounded once."""
        queries, sizes = self.queries(X), np.abs(coefficients) + TINY
        factors = np.array([sizes, sizes * self.spread(rows)])
        scores, partials, masses = *np.zeros((2, queries.shape[0])), np.zeros((2, queries.shape[0]))
        for block, part, values in self._tiles(queries, rows):
            scores[block] += values @ coefficients[part]
            partials[block] += np.abs(scores[block])
            masses[:, block] += factors[:, part] @ np.abs(values, out=values).T
        summing = ROUNDING * ((min(len(rows), _TILE_WIDTH) + 1) * masses[0] + partials)
        return Bounds(scores, summing + self.value_errors(X, rows, sizes, masses) + TINY * (1 + sizes.sum()))

    def exact_gram(self, rows: Indices, columns: Indices) -> Rationals:
        """Values are costly and are asked for again and again, so one growing block of them is kept."""
        if not len(rows) * len(columns):
            return Rationals(np.zeros((len(rows), len(columns)), dtype=object))
        if self._known is None:
            self._known = rows[:1], columns[:1], self.exact_values(rows[:1], columns[:1], None)
        old_rows, old_columns, block = self._known
        new_rows, new_columns = np.setdiff1d(rows, old_rows), np.setdiff1d(columns, old_columns)
        all_rows, all_columns = np.append(old_rows, new_rows), np.append(old_columns, new_columns)
        require_memory(400 * len(all_rows) * len(all_columns), "The exact kernel matrix")
        if len(new_columns):
            block = Rationals.joined([block, self.exact_values(old_rows, new_columns, None)], axis=1)
        if len(new_rows):
            more = (self.exact_values(new_rows[b], all_columns, None) for b in _blocks(len(new_rows), 64))
            block = Rationals.joined([block, *more])
        self._known = all_rows, all_columns, block
        return block[np.ix_(_places(rows, all_rows), _places(columns, all_columns))]

    def _tiles(self, queries: Matrix, rows: Indices) -> Iterator[tuple[slice, slice, Floats]]:
        for block in _blocks(queries.shape[0], _TILE_HEIGHT):
            tick()
            tile = queries[block]
            for part in _blocks(len(rows), _TILE_WIDTH):
                yield block, part, self.values(tile, rows[part])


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
        if X is None or not len(self.rows):
            values = self.space.exact_gram(rows, self.rows)
        else:
            values = self.space.exact_values(rows, self.rows, X)
        return Rationals(values.top @ self.coefficients.top, values.bottom * self.coefficients.bottom)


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
        if precise:
            # K is symmetric, so each cross term is taken from the side with the shorter coefficients.
            pairs = ((a, b) for i, b in enumerate(self.terms) for a in self.terms[: i + 1])
            value = sum((b.coefficients @ a.exact(b.rows, None)) * (1 if a is b else 2) for a, b in pairs)
            return Fraction(value), self.error * sum(term.mass for term in self.terms)
        scores, radius = self.bounds()
        value = sum(term.coefficients @ Rationals.of(scores[term.rows]) for term in self.terms)
        error = sum(float(np.abs(term.floats) @ radius[term.rows]) for term in self.terms)
        return Fraction(value), Bounds.above(error) + TINY


def _blocks(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _places(wanted: Indices, among: Indices) -> Indices:
    order = np.argsort(among)
    return order[np.searchsorted(among, wanted, sorter=order)]
