"""NumPy's .npz, with arrays X and y. Nothing in it is unpickled."""

import io
import zipfile

import numpy as np

from svm_oracle.formats.data.dataset import Dataset, plain_labels
from svm_oracle.formats.source import MOST_BYTES, Source, quoted
from svm_oracle.problem.arrays import as_matrix
from svm_oracle.problem.errors import InputError

REMEDY = "Save a spreadsheet as CSV, or arrays with numpy.savez(FILE, X=X, y=y)."


def is_archive(source: Source) -> bool:
    return source.content.startswith((b"PK\x03\x04", b"\x93NUMPY"))


def read_archive(source: Source) -> Dataset:
    """Whatever their names, the one matrix is X and the one vector is y."""
    try:
        members = zipfile.ZipFile(io.BytesIO(source.content)).infolist()
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise ValueError(f"it holds over {MOST_BYTES:,} bytes")
        if not all(member.filename.endswith(".npy") for member in members):
            raise ValueError("it holds other things than arrays")
        arrays = {name: np.asarray(array) for name, array in np.load(io.BytesIO(source.content)).items()}
    except Exception as error:  # zipfile, zlib and NumPy each have their own
        raise InputError(f"it is not an .npz file of numbers and text ({error}). {REMEDY}") from None
    rows, labels = (
        [name for name in arrays if name.casefold() == usual]
        or [name for name, array in arrays.items() if array.ndim == ndim]
        for usual, ndim in (("x", 2), ("y", 1))
    )
    if len(rows) != 1 or len(labels) != 1:
        raise InputError(f"X and y are unclear among {', '.join(map(quoted, arrays))}. {REMEDY}")
    y = arrays[labels[0]]
    y = plain_labels(y.astype(float)) if y.dtype.kind == "f" else y
    how = f"npz, features in {quoted(rows[0])}, labels in {quoted(labels[0])}"
    return Dataset(as_matrix(arrays[rows[0]]), y, how)
