"""Data files, whatever their form. Every number becomes the float64 nearest to its text."""

import os
from dataclasses import replace

import numpy as np

from svm_oracle.formats.archive import is_archive, read_archive
from svm_oracle.formats.dataset import Dataset
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.source import lines_of, quoted, reading
from svm_oracle.formats.svmlight import is_svmlight, read_svmlight
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.names import Task


def read_data(
    path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS, *, task: Task = "c-svc"
) -> Dataset:
    """Read an svmlight file, a table or an .npz. The task tells what labels to look for."""
    with reading(path) as content:
        if is_archive(content):
            read = read_archive(content)
        elif is_svmlight(lines := lines_of(content, layout.encoding)) and layout.delimiter is None:
            read = read_svmlight(lines)
        else:
            from svm_oracle.formats.table import read_table

            return read_table(lines, layout, task)
        if layout not in {AS_THE_FILE_SAYS, Layout(encoding=layout.encoding)}:
            raise InputError(f"it is not a table ({read.how}). Leave out the options for reading tables.")
        return read


def without_serial_numbers(read: Dataset) -> Dataset:
    """LIBSVM starts each row of a precomputed kernel with 0:N, where N is the column of that row's point."""
    if read.first_index != 0 or read.X.shape[0] == read.X.shape[1]:
        return read
    serials = dense(read.X[:, [0]])[:, 0]
    if not np.array_equal(serials, np.arange(1, len(serials) + 1)):
        raise InputError("The rows of a precomputed kernel must start with 0:1, 0:2 and so on. Sort them so.")
    return replace(read, X=read.X[:, 1:], first_index=1)


def read_weights(path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS) -> Floats:
    """One number on each line, below any titles and a name. The decimal mark is a point, unless told."""
    from svm_oracle.formats.cells import MISSING

    with reading(path) as content:
        weights: list[float] = []
        lines = lines_of(content, layout.encoding)
        cells = [(number, line.strip(' \t"')) for number, line in enumerate(lines, 1)]
        cells = [(number, cell) for number, cell in cells if cell and not cell.startswith("# ")]
        for number, cell in cells:
            try:
                weights.append(float(cell.replace(",", ".") if layout.decimal == "comma" else cell))
            except ValueError:
                if weights or not cell[0].isalpha() or cell.casefold() in MISSING:
                    raise InputError(
                        f"line {number}: {quoted(cell)} is not a number. Give one weight on each line, "
                        "with a decimal point or with --decimal comma."
                    ) from None
        return np.array(weights)
