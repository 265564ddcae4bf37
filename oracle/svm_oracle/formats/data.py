"""Data files, whatever their form. Every number becomes the float64 nearest to its text."""

import os

import numpy as np

from svm_oracle.formats.archive import is_archive, read_archive
from svm_oracle.formats.dataset import Dataset
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.source import lines_of, quoted, reading
from svm_oracle.formats.svmlight import is_svmlight, read_svmlight
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.errors import InputError


def read_data(
    path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS, *, are_targets: bool = False
) -> Dataset:
    """Read an svmlight file, a table or an .npz. With `are_targets`, the labels are not classes."""
    with reading(path) as content:
        if is_archive(content):
            read = read_archive(content)
        elif is_svmlight(lines := lines_of(content, layout.encoding)) and layout.delimiter is None:
            read = read_svmlight(lines)
        else:
            from svm_oracle.formats.table import read_table

            return read_table(lines, layout, are_targets=are_targets)
        if layout not in {AS_THE_FILE_SAYS, Layout(encoding=layout.encoding)}:
            raise InputError(f"it is not a table ({read.how}). Leave out the options for reading tables.")
        return read


def read_weights(path: str | os.PathLike[str], layout: Layout = AS_THE_FILE_SAYS) -> Floats:
    """One number on each line, below an optional name. The decimal mark is a point, unless told."""
    with reading(path) as content:
        weights: list[float] = []
        cells = [(number, line.strip(' \t"')) for number, line in enumerate(lines_of(content), 1)]
        cells = [(number, cell) for number, cell in cells if cell and not cell.startswith("#")]
        for number, cell in cells:
            try:
                weights.append(float(cell.replace(",", ".") if layout.decimal == "comma" else cell))
            except ValueError:
                if number != cells[0][0] or not cell[0].isalpha():
                    raise InputError(
                        f"line {number}: {quoted(cell)} is not a number. Give one weight on each line, "
                        "with a decimal point or with --decimal comma."
                    ) from None
        return np.array(weights)
