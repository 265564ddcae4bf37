"""Data files, whatever their form. Every number becomes the float64 nearest to its text."""

import io
import os
import zipfile
from dataclasses import replace

import numpy as np

from svm_oracle.formats.data.dataset import Dataset, plain_labels
from svm_oracle.formats.data.svmlight import is_svmlight, read_svmlight
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.source import MOST_BYTES, quoted, reading
from svm_oracle.problem.arrays import LARGEST, Floats, as_matrix, dense
from svm_oracle.problem.clock import OutOfTime, paced, tick
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, TaskName


def read_data(
    path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS, *, task: TaskName = DEFAULT_TASK
) -> Dataset:
    """Read an svmlight file, a table or an .npz. The task tells what labels to look for."""
    with reading(path, layout.encoding) as source:
        if source.content.startswith((b"PK\x03\x04", b"\x93NUMPY")):
            read = _read_archive(source.content)
        elif is_svmlight(source.lines) and layout.delimiter is None:
            read = read_svmlight(source.lines)
        else:
            from svm_oracle.formats.data.table import read_table

            return read_table(source.lines, layout, TASKS[task])
        if layout != Layout(encoding=layout.encoding):
            raise InputError(f"it is not a table ({read.how}). Leave out the options for reading tables.")
        return read


class _PacedBytes(io.BytesIO):
    def read(self, size: int | None = -1, /) -> bytes:
        tick()
        return super().read(size)


def _read_archive(content: bytes) -> Dataset:
    """An .npz, never unpickled. Whatever their names, the one matrix is X and the one vector is y."""
    remedy = "Save a spreadsheet as CSV, or arrays with numpy.savez(FILE, X=X, y=y)."
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise ValueError(f"it holds over {MOST_BYTES:,} bytes")
        if not all(member.filename.endswith(".npy") for member in members):
            raise ValueError("it holds other things than arrays")
        arrays = {name: np.asarray(array) for name, array in np.load(_PacedBytes(content)).items()}
    except OutOfTime:
        raise
    except Exception as error:  # zipfile, zlib and NumPy each have their own
        raise InputError(f"it is not an .npz file of numbers and text ({error}). {remedy}") from None
    rows, labels = (
        [name for name in arrays if name.casefold() == usual]
        or [name for name, array in arrays.items() if array.ndim == ndim]
        for usual, ndim in (("x", 2), ("y", 1))
    )
    if len(rows) != 1 or len(labels) != 1:
        raise InputError(f"X and y are unclear among {', '.join(map(quoted, arrays))}. {remedy}")
    how = f"npz, features in {quoted(rows[0])}, labels in {quoted(labels[0])}"
    return Dataset(as_matrix(arrays[rows[0]]), plain_labels(arrays[labels[0]]), how)


def as_kernel_matrix(read: Dataset) -> Dataset:
    """LIBSVM starts each row with 0:N, the column of that row's point. It reads no other points' columns."""
    rows = read.X.shape[0]
    if read.first_index == 0 and rows != read.X.shape[1]:
        if not np.array_equal(dense(read.X[:, [0]])[:, 0], np.arange(1, rows + 1)):
            raise InputError(
                "The rows of a precomputed kernel must start with 0:1, 0:2 and so on. Sort them so."
            )
        read = replace(read, X=read.X[:, 1 : rows + 1], first_index=1)
    if rows != read.X.shape[1]:
        raise InputError(
            f"A precomputed kernel must be square, but the data was read as {read.description}. "
            "Give K(x, z) for every pair of training rows."
        )
    return read


def read_weights(
    path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS, *, rows: int | None = None
) -> Floats:
    """One number on each line, below any titles and a name. The decimal mark is a point, unless told."""
    from svm_oracle.formats.data.cells import MISSING

    with reading(path, layout.encoding) as source:
        weights: dict[int, float] = {}  # by line
        cells = [(number, line.rstrip(",; ").strip(' \t"')) for number, line in enumerate(source.lines, 1)]
        cells = [(number, cell) for number, cell in cells if cell and not cell.startswith("# ")]
        for number, cell in paced(cells):
            try:
                weights[number] = float(cell.replace(",", ".") if layout.decimal == "comma" else cell)
            except ValueError:
                if not weights and cell[0].isalpha() and cell.casefold() not in MISSING:
                    continue
                raise InputError(
                    f"line {number}: {quoted(cell)} is not a number. Give one weight on each line, "
                    "with a decimal point or with --decimal comma."
                ) from None
            if not 0 <= weights[number] <= LARGEST:
                raise InputError(
                    f"line {number}: {quoted(cell)} is no weight. Give a number from 0 to {LARGEST:g}."
                )
        if not any(weights.values()):
            raise InputError("it holds no weight above 0. Give one weight on each line.")
        if rows not in {None, len(weights)}:
            raise InputError(
                f"lines {min(weights)} to {max(weights)} hold {len(weights):,} weights, but the data has "
                f"{rows:,} rows. Give one weight for each row."
            )
        return np.array(list(weights.values()))
