"""What the engine needs of a feature space."""

from abc import abstractmethod
from fractions import Fraction
from typing import Protocol, Self

from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.problem.arrays import Floats, Indices, Matrix


class Function(Protocol):
    """g = Σβᵢ K(xᵢ, ·). Where X is None, it is evaluated at the training rows."""

    @property
    def error(self) -> float:
        """How far `exact` may be from the truth: 0 but for RBF, whose values are rounded to many bits."""

    def plus(self, other: Self) -> Self: ...

    def bounds(self, X: Matrix | None = None) -> Bounds: ...

    def exact(self, rows: Indices, X: Matrix | None = None) -> Rationals: ...

    def norm_squared(self, precise: bool = True) -> tuple[Fraction, float]:
        """‖w‖², and a bound on its error."""


class Space(Protocol):
    X: Matrix
    ridge: float = 0.0  # what was added to the diagonal of a precomputed kernel
    spare: float = 0.0  # a part of that, which no eigenvalue is below
    features: Floats | None = None  # that give the kernel but for rounding, where a guess may use them
    value_length: int  # an exact kernel value has about so many times the bits of an entry of X
    separates_distinct_rows: bool = False  # whatever their labels

    def without_ridge(self) -> "Space":
        """This space, unless a slower proof shows that it needs no ridge."""
        return self

    def function(self, rows: Indices, coefficients: Floats | Rationals, unit: Fraction) -> Function:
        """With β = unit × coefficients."""

    @abstractmethod
    def diagonal(self, X: Matrix | None = None) -> Floats:
        """Upper bounds on K(x, x)."""

    def gram(self, rows: Indices, columns: Indices) -> Floats:
        """Kernel values to float accuracy, with no promise."""

    def bounded_gram(self, rows: Indices) -> tuple[Floats, Floats]:
        """K on these rows, and errors: either triangle, mirrored, is off by a matrix within ±diag(errors)."""

    def apply(self, rows: Indices, coefficients: Floats, X: Matrix | None = None) -> Floats:
        """g to float accuracy, with no promise."""

    def exact_gram(self, rows: Indices, columns: Indices) -> Rationals: ...
