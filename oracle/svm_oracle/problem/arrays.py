"""Users' arrays as checked, read-only float64."""

from itertools import pairwise
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.problem.errors import InputError, require_memory

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  # Floats, or a canonical scipy.sparse.csr_array

# Far above real data, and low enough that squares and their sums stay finite.
LARGEST = 1e100
OUTLYING = 10  # times the upper quartile
DATA_ROUNDING = 2.0**-49  # what a few operations on the data, such as centering, may have cost


def as_matrix(X: Any, *, copy: bool = True) -> Matrix:
    """A private copy of X, unless none is needed: one row a point. Sparse input stays sparse."""
    is_ready = not copy and type(X) is np.ndarray and X.dtype == np.float64
    matrix = X if is_ready or sparse.issparse(X) else _as_floats(X, "X")
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(
            f"X must have one row a point and one column a feature, but its shape is {matrix.shape}. "
            "For a single feature, pass X.reshape(-1, 1)."
        )
    if sparse.issparse(matrix):
        _refuse_complex(matrix, "X")
        stored = X.tocoo().data if matrix.dtype.kind in "iu" else np.zeros(0)
        _refuse_rounded_integers(stored, stored.astype(np.float64), "X")
        matrix = sparse.csr_array(matrix.astype(np.float64))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    _require_finite(matrix, "X")
    return matrix


def as_vector(values: Any, name: str, length: int) -> Floats:
    vector = _as_floats(values, name)
    if vector.shape != (length,):
        raise InputError(f"{name} must hold {length} numbers, but its shape is {vector.shape}.")
    _require_finite(vector, name)
    return vector


def length(rows: Any) -> int:
    """A sparse matrix has no len, and a list no shape."""
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def taken(table: Any, rows: Indices) -> Any:
    """Rows of an array, a data frame, a sparse matrix or a list. A single value holds for every row."""
    if table is None or np.isscalar(table):
        return table
    if isinstance(table, list | tuple):
        return [table[row] for row in rows]
    return table.tocsr()[rows] if sparse.issparse(table) else getattr(table, "iloc", table)[rows]


def with_columns(X: Matrix, count: int) -> Matrix:
    """An svmlight file does not record columns of zeros at its end."""
    if X.shape[1] == count:
        return X
    if abs(X[:, count:]).sum():
        raise InputError(f"The model has {count:,} features, and the data has {X.shape[1]:,}.")
    resized = sparse.csr_array(X, copy=True)
    resized.resize((X.shape[0], count))
    return resized if sparse.issparse(X) else dense(resized)


def keys_of(X: Matrix) -> list[bytes]:
    """One for each row, whether it is dense or sparse."""
    rows = sparse.csr_array(X, dtype=float).sorted_indices()
    rows.indices = rows.indices.astype(np.int64)
    return row_keys(rows)


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())


def entries(matrix: Matrix) -> Floats:
    """The stored numbers, without a copy."""
    return np.asarray(matrix.data if sparse.issparse(matrix) else matrix)


def squared_lengths(matrix: Matrix) -> Floats:
    if sparse.issparse(matrix):
        return np.asarray(matrix.multiply(matrix).sum(axis=1))
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def squared_distances(left: Matrix, right: Matrix) -> Floats:
    """Dense rows are centered first, since an offset would cancel most digits."""
    if not (sparse.issparse(left) or sparse.issparse(right)) and len(right):
        left, right = left - right.mean(axis=0), right - right.mean(axis=0)
    return np.maximum(squared_lengths(left)[:, None] + squared_lengths(right) - 2 * dense(left @ right.T), 0)


def most_terms(matrix: Matrix) -> int:
    """The largest number of terms in a product of one row with a vector."""
    return int(np.diff(matrix.indptr).max() if sparse.issparse(matrix) else matrix.shape[1])


def scaled_rows(matrix: Matrix, factors: Floats) -> Matrix:
    if not sparse.issparse(matrix):
        return matrix * factors[:, None]
    values = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def beside(matrix: Matrix, columns: Floats) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_array(columns)], format="csr")
    return np.hstack([matrix, columns])


def sums_by(index: Indices, values: Floats, length: int = 0) -> Floats:
    return np.asarray(np.bincount(index, values, length), dtype=np.float64)


def is_usual(sizes: Floats, noise: Floats | float) -> Mask:
    """All but a few far ones, which must not set the scale for the rest. Noise has no say in it."""
    telling = sizes[sizes > noise]
    return sizes <= (OUTLYING * np.quantile(telling, 0.75, method="lower") if len(telling) else np.inf)


def row_keys(matrix: Matrix) -> list[bytes]:
    """Equal for equal rows, and only for them."""
    if not sparse.issparse(matrix):
        return [row.tobytes() for row in matrix + 0.0]  # which turns −0.0 into 0.0
    columns, values = matrix.indices, matrix.data
    return [columns[a:b].tobytes() + values[a:b].tobytes() for a, b in pairwise(matrix.indptr.tolist())]


def row_blocks(matrix: Matrix, count: int) -> list[slice]:
    """Slices of `count` rows of the matrix, each small enough to stay in the cache. There is at least one."""
    height = max(1, (2**21 if sparse.issparse(matrix) else 2**16) // max(1, most_terms(matrix)))
    return [slice(start, start + height) for start in range(0, max(1, count), height)]


def absolute_product(matrix: Matrix, vector: Floats) -> Floats:
    """|matrix| @ vector, with no copy of the whole matrix."""
    return np.concatenate([abs(matrix[rows]) @ vector for rows in row_blocks(matrix, matrix.shape[0])])


def _as_floats(values: Any, name: str) -> Floats:
    try:
        given = np.asarray(values)
        require_memory(2.5 * 8 * given.size, f"A problem with {given.size:,} numbers in {name}")
        _refuse_complex(given, name)
        floats = np.array(given, dtype=np.float64, order="C")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must hold real numbers only, in rows of one length ({error}). "
            "Encode text as numbers and fill in missing values."
        ) from None
    _refuse_rounded_integers(values, floats, name)
    floats.flags.writeable = False
    return floats


def _refuse_rounded_integers(values: Any, floats: Floats, name: str) -> None:
    """Above 2⁵³ float64 skips whole numbers, so rows that differ could become one."""
    is_float_array = isinstance(values, np.ndarray) and values.dtype.kind == "f"
    if is_float_array or not (is_large := np.abs(floats) >= 2.0**53).any():
        return
    # As objects, integers beside floats stay integers. A data frame must convert its own columns.
    given = np.asarray(values.astype(object) if hasattr(values, "astype") else values, dtype=object)
    for number, rounded in zip(given[is_large], floats[is_large].tolist(), strict=True):
        if isinstance(number, Integral) and int(number) != rounded:
            raise InputError(
                f"{name} holds the integer {number}, which float64 would round to {rounded:.0f}. Subtract a "
                f"common offset, or convert {name} to floats yourself if the rounding does no harm."
            )


def _refuse_complex(array: Any, name: str) -> None:
    if array.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. Give the real and imaginary parts as two features.")


def _require_finite(array: Matrix, name: str) -> None:
    stored = entries(array)
    if stored.min(initial=0) >= -LARGEST and stored.max(initial=0) <= LARGEST:
        return
    first = int(np.argmin(np.abs(stored) <= LARGEST))
    if sparse.issparse(array):
        place = [axis[first] for axis in array.tocoo().coords]
    else:
        place = list(np.unravel_index(first, array.shape))
    raise InputError(
        f"{name}[{', '.join(map(str, place))}] is {stored.flat[first]}. Every value must be finite and "
        f"at most {LARGEST:g} in size: drop the row, fill the value in or rescale."
    )
