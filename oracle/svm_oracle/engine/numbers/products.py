"""Exact matrix products at the speed of BLAS.

Both factors are cut into digits of 16 bits, held as floats. A product of two digits is below 2³², so a sum of
2²⁰ of them is exact in float64, in any order. Only the results become Python integers.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.engine.numbers.rationals import Integers, Rationals, total
from svm_oracle.problem.arrays import Floats, Matrix, dense, entries, scaled_rows
from svm_oracle.problem.clock import tick

BITS = 16
_MOST_TERMS = 2**20
_TILE = 2**17  # entries that are cut up at a time, so that they stay in the cache
_FEW = 600  # multiplications that Python's own integers do sooner


def product(left: Matrix, right: Matrix | Rationals) -> Rationals:
    """left @ right, where right is a float matrix or a vector of floats or rationals."""
    rows, inner = left.shape
    shape = right.top.shape if isinstance(right, Rationals) else right.shape
    columns = math.prod(shape[1:])
    if rows * inner * columns <= _FEW:
        first = Rationals.of(dense(left))
        second = right if isinstance(right, Rationals) else Rationals.of(dense(right))
        return Rationals(first.top @ second.top, first.bottom * second.bottom)
    size = max(1, entries(left).size)
    span = min(_MOST_TERMS, max(_TILE * inner // size, 64 * columns, 2048))
    if inner > span:
        return total(product(left[:, i : i + span], right[i : i + span]) for i in range(0, inner, span))
    factors, unit = _right_digits(right)
    width = columns * (len(factors) if len(shape) == 2 else factors[0].shape[1])
    height = max(16, min(4 * _TILE // width, _TILE * rows // size))
    tiles = [left] if rows <= height else (left[i : i + height] for i in range(0, rows, height))
    return Rationals.joined([_multiply(tile, factors, len(shape) == 2) for tile in tiles]) * unit


def dot(left: Floats, right: Floats) -> Fraction:
    return product(left[None, :], right).at(0)


def weighted_gram(matrix: Matrix, weights: Floats) -> Rationals:
    """matrix' diag(weights) matrix."""
    (planes, unit), (factors, weight_unit) = digits(matrix), digits(weights)
    return total(
        (
            product(matrix.T, scaled_rows(plane, factor)) * (unit * weight_unit * 2 ** (BITS * (i + j)))
            for i, plane in enumerate(planes)
            for j, factor in enumerate(factors)
        ),
    )


def digits(matrix: Matrix) -> tuple[list[Matrix], Fraction]:
    """Whole-numbered planes, the lowest first, such that matrix = unit × Σ planes[k] × 2^(16k)."""
    rest = entries(matrix)
    largest = max(rest.max(initial=0), -rest.min(initial=0))
    place = BITS * math.ceil(math.frexp(largest)[1] / BITS)
    planes: list[Floats] = []
    while not planes or rest.any():
        place -= BITS
        planes.append(np.trunc(_times_power_of_two(rest, -place)))
        rest = rest - _times_power_of_two(planes[-1], place)
    if sparse.issparse(matrix):
        planes = [type(matrix)((plane, matrix.indices, matrix.indptr), matrix.shape) for plane in planes]
    return planes[::-1], Fraction(2) ** place


def _times_power_of_two(values: Floats, power: int) -> Floats:
    return values * 2.0**power if abs(power) < 1000 else np.ldexp(values, power)


def _right_digits(right: Matrix | Rationals) -> tuple[list[Matrix], Fraction]:
    """A matrix gives its planes. A vector gives one matrix, with a column for each digit."""
    if not isinstance(right, Rationals):
        planes, unit = digits(right)
        return (planes if right.ndim == 2 else [np.array(planes).T]), unit
    count = max(map(int.bit_length, right.top)) // BITS + 1
    raw = b"".join([abs(top).to_bytes(2 * count, "little") for top in right.top])
    magnitudes = np.frombuffer(raw, "<u2").reshape(len(right), count)
    return [magnitudes * right.signs()[:, None]], Fraction(1, right.bottom)


def _multiply(left: Matrix, factors: list[Matrix], is_matrix: bool) -> Rationals:
    tick()
    planes, unit = digits(left)
    width = factors[0].shape[1]
    shape = (width, len(planes) + len(factors) - 1) if is_matrix else (len(planes) + width - 1,)
    sums = np.zeros((left.shape[0], *shape), dtype=np.int64)
    for i, plane in enumerate(planes):
        for j, factor in enumerate(factors):
            sums[..., i + j if is_matrix else slice(i, i + width)] += dense(plane @ factor).astype(np.int64)
    return Rationals(_assemble(sums)) * unit


def _assemble(sums: NDArray[np.int64]) -> Integers:
    """Σ sums[..., k] × 2^(16k). Once the carries are passed on, the digits are its two's complement."""
    shape, carry = sums.shape[:-1], np.zeros(sums.shape[:-1], dtype=np.int64)
    places = np.empty((*shape, sums.shape[-1] + 4), dtype="<u2")
    for k in range(sums.shape[-1]):
        carry += sums[..., k]
        places[..., k] = carry  # which keeps the lowest 16 bits
        carry >>= BITS
    places[..., -4:] = carry.astype("<i8")[..., None].view("<u2")
    rows = places.view(f"V{2 * places.shape[-1]}").ravel().tolist()
    return np.array([int.from_bytes(raw, "little", signed=True) for raw in rows], dtype=object).reshape(shape)
