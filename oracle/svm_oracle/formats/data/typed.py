"""Files that hold numbers as numbers, each read by its own library. None is ever unpickled."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svm_oracle.formats.source import MOST_BYTES, quoted
from svm_oracle.isolation import isolated
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.clock import OutOfTime, tick
from svm_oracle.problem.errors import InputError, Undecided

Arrays = dict[str, Any]
NamedColumns = list[tuple[str, NDArray[Any]]]


@contextmanager
def _as(form: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OutOfTime):
        raise
    except ImportError:
        raise InputError(f"reading {form} takes an extra. Run: pip install 'svm-oracle[tables]'") from None
    except Exception as error:  # each library has error classes of its own
        raise InputError(f"it cannot be read as {form} ({error}). {remedy}") from None


class _PacedBytes(io.BytesIO):
    def read(self, size: int | None = -1, /) -> bytes:
        tick()
        return super().read(size)


def zipped_names(content: bytes) -> list[str]:
    with _as("a zip archive", "Check that it is whole."):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    _require_room(sum(member.file_size for member in members))
    return [member.filename for member in members]


def _require_room(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds over {MOST_BYTES:,} bytes. Use a part of it.")


def numpy_arrays(content: bytes) -> Arrays:
    with _as("arrays of numbers and text", "Save them with numpy.savez(FILE, X=X, y=y)."):
        loaded = np.load(_PacedBytes(content), allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded.items())


def matlab_arrays(content: bytes) -> Arrays:
    """MATLAB has no vectors, only matrices of one row or column. Single numbers and structs are left out."""
    from scipy.io import loadmat

    with _as("a MATLAB file", "Save it with save(FILE, 'X', 'y', '-v7')."):
        try:  # on a damaged file, SciPy's reader can end the process
            variables = isolated(partial(loadmat, io.BytesIO(content)))
        except Undecided:
            tick()  # which raises again if it was the time that ran out
            raise ValueError("it is damaged") from None
    matrices = {
        name: each
        for name, each in variables.items()
        if getattr(each, "ndim", 0) == 2 and each.dtype.kind in "biuf" and max(each.shape) > 1
    }
    return {
        name: dense(each).ravel() if 1 in each.shape and name.casefold() != "x" else each
        for name, each in matrices.items()
    }


def columns_of(table: Any) -> NamedColumns:
    """Of a matrix, or of an array of records."""
    if table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    return [("", column) for column in (table.toarray() if sparse.issparse(table) else table).T]


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and not line.startswith("%")), "")
    return re.match(r"@relation\b", first, re.IGNORECASE) is not None


def arff_columns(lines: list[str]) -> NamedColumns:
    from scipy.io.arff import loadarff

    with _as("dense ARFF with numeric and nominal attributes", "Save it as CSV or in the svmlight format."):
        # SciPy keeps the spaces around a nominal value, and passes over the weight of a row.
        tidy = [re.sub(r"\s*,\s*", ",", line.strip()) for line in lines]
        if any(line.endswith("}") and line[0] not in "@%" for line in tidy):
            raise ValueError("a row is sparse, or has a weight")
        records, _ = loadarff(io.StringIO("\n".join(tidy)))
    return columns_of(records)


def parquet_columns(content: bytes) -> NamedColumns:
    """A column of lists, as of embeddings, stands for as many columns as each list is long."""
    with _as("Parquet", "Check that it is whole, and that the lists in a column have one length."):
        import pyarrow
        from pyarrow import parquet

        file = parquet.ParquetFile(io.BytesIO(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _require_room(
            sum(8 * group.column(j).num_values for group in groups for j in range(group.num_columns))
        )
        table = file.read()
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        columns: NamedColumns = []
        for name, column in zip(table.column_names, table.columns, strict=True):
            tick()
            plain = (
                column.cast(column.type.value_type) if pyarrow.types.is_dictionary(column.type) else column
            )
            values = plain.to_numpy()
            if pyarrow.types.is_nested(plain.type):
                columns += [(f"{name}[{j}]", each) for j, each in enumerate(np.stack(values).T)]
            elif name not in index:
                columns.append((name, values))
    return columns


def sheet_lines(content: bytes, name: str | None) -> list[str]:
    """As CSV, since a sheet is typed by hand and has titles and gaps as a text table does."""
    with _as("a spreadsheet", "Check that it is whole and has no password, or save it as CSV."):
        from python_calamine import CalamineWorkbook

        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {each: book.get_sheet_by_name(each) for each in book.sheet_names}
        filled = [each for each, sheet in sheets.items() if sheet.height]
        chosen = filled if name is None else [each for each in filled if each.casefold() == name.casefold()]
        if len(chosen) != 1:
            listed = ", ".join(map(quoted, filled)) or "none"
            raise InputError(
                f"its sheets with cells are: {listed}. Name the one with the data, with --sheet."
            )
        text = io.StringIO()
        rows = sheets[chosen[0]].to_python(skip_empty_area=False)
        csv.writer(text, lineterminator="\n").writerows(map(_written, row) for row in rows)
    return text.getvalue().split("\n")


def _written(cell: Any) -> str:
    """A break inside a cell would shift the numbers of the rows below."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
