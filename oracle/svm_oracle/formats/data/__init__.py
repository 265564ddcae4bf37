"""Data files, whatever their form. Every written number becomes the float64 nearest to its text."""

import os
from dataclasses import replace

import numpy as np

from svm_oracle.formats.data import typed
from svm_oracle.formats.data.cells import MISSING
from svm_oracle.formats.data.dataset import Dataset, plain_labels
from svm_oracle.formats.data.svmlight import is_svmlight, read_svmlight
from svm_oracle.formats.data.table import read_columns, read_table
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.source import quoted, reading
from svm_oracle.problem.arrays import LARGEST, Floats, as_matrix, dense
from svm_oracle.problem.clock import paced
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, TaskName, TaskType

FORMS = (
    "svmlight, CSV and other text tables, ARFF, .npy, .npz, .mat, Parquet, and Excel or OpenDocument sheets"
)
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_data(
    path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS, *, task: TaskName = DEFAULT_TASK
) -> Dataset:
    """Read a data file in any of the FORMS. The task tells what labels to look for."""
    with reading(path, layout.encoding, FORMS) as source:
        content, kind = source.content, TASKS[task]
        zipped = typed.zipped_names(content) if content.startswith(b"PK\x03\x04") else []
        if content.startswith(OLD_EXCEL) or {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & {*zipped}:
            return read_table(
                typed.sheet_lines(content, layout.sheet), replace(layout, delimiter=","), kind, "sheet"
            )
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            return read_columns(typed.parquet_columns(content), layout, kind, "Parquet")
        if content.startswith(b"MATLAB") and content[126:128] in (b"IM", b"MI"):
            return _read_arrays(typed.matlab_arrays(content), layout, kind, "MATLAB")
        if content.startswith(b"\x93NUMPY") or (zipped and all(name.endswith(".npy") for name in zipped)):
            return _read_arrays(typed.numpy_arrays(content), layout, kind, "npz" if zipped else "npy")
        lines = source.lines
        if typed.is_arff(lines):
            return read_columns(typed.arff_columns(lines), layout, kind, "ARFF")
        if is_svmlight(lines) and layout.delimiter is None:
            return _no_table(read_svmlight(lines), layout)
        return read_table(lines, layout, kind)


def _no_table(read: Dataset, layout: Layout) -> Dataset:
    if layout != Layout(encoding=layout.encoding):
        raise InputError(f"it is not a table ({read.how}). Leave out the options for reading tables.")
    return read


def _read_arrays(arrays: typed.Arrays, layout: Layout, task: TaskType, form: str) -> Dataset:
    """X and y by name, or else the one matrix and the one vector. A matrix alone is a table."""
    if len(arrays) == 1 and ((table := next(iter(arrays.values()))).ndim == 1 + (not table.dtype.names)):
        if task.has_y and "x" in map(str.casefold, arrays):
            raise InputError("it holds X and no y. Save the labels beside it, as y.")
        return read_columns(typed.columns_of(table), layout, task, form)
    rows, labels = ([name for name in arrays if name.casefold() == usual] for usual in "xy")
    if not (rows and labels):
        rows, labels = ([name for name, array in arrays.items() if array.ndim == ndim] for ndim in (2, 1))
    if len(rows) != 1 or len(labels) != 1:
        shapes = ", ".join(f"{quoted(name)} {array.shape}" for name, array in arrays.items()) or "nothing"
        raise InputError(f"X and y are unclear among {shapes}. Save a matrix named X and a vector named y.")
    how = f"{form}, features in {quoted(rows[0])}, labels in {quoted(labels[0])}"
    return _no_table(Dataset(as_matrix(arrays[rows[0]]), plain_labels(arrays[labels[0]]), how), layout)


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
