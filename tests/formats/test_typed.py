"""The same table, as each library saves it, is the same data."""

import io
import pickle
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from svm_oracle.formats.data import read_data
from svm_oracle.formats.layout import Layout
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError

X = np.array([[0.1, 2], [1 / 3, 2.5], [2.5, -1e-7], [3, 1], [3.25, 3]])
Y = np.array([1, 1, 0, 0, 1])
FRAME = pd.DataFrame({"width": X[:, 0], "height": X[:, 1], "ripe": Y})
ROWS = "\n".join(f"{a!r}, {b!r}, {label}" for (a, b), label in zip(X.tolist(), Y, strict=True))
ARFF = "% 1, 2, 3\n@RELATION fruit\n\n@ATTRIBUTE 'the width' REAL\n"
ARFF += "@attribute h numeric\n@attribute ripe {0,1}\n@DATA\n% 4\n"


def sheets(file, **frames):
    with pd.ExcelWriter(file, engine="openpyxl") as book:
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name, startrow=2, startcol=1)
            book.sheets[name]["A1"] = "Trial\nseven" if len(frame) else None


SAVERS = {
    "npy": lambda file: np.save(file, FRAME.to_numpy()),
    "records": lambda file: np.save(file, FRAME.to_records(index=False)),
    "mat": lambda file: savemat(
        file, {"X": X, "y": Y[:, None], "Xval": X[:2], "C": 1.0}, do_compression=True
    ),
    "sparse mat": lambda file: savemat(file, {"fea": sparse.csc_array(X), "gnd": Y}),
    "mat table": lambda file: savemat(file, {"data": FRAME.to_numpy()}),
    "arff": lambda file: file.write((ARFF + ROWS).replace("\n", "\r\n").encode("utf-8-sig")),
    "parquet": lambda file: FRAME.set_axis([9, 4, 7, 1, 3]).astype({"ripe": bool}).to_parquet(file),
    "embeddings": lambda file: pd.DataFrame({"label": pd.Categorical(map(str, Y)), "e": list(X)}).to_parquet(
        file
    ),
    "excel": lambda file: sheets(file, empty=pd.DataFrame(), data=FRAME),
}


def saved(tmp_path, save):
    save(content := io.BytesIO())
    (path := tmp_path / "data").write_bytes(content.getvalue())
    return path


@pytest.mark.parametrize("form", SAVERS)
def test_each_form_gives_the_same_rows(tmp_path, form):
    read = read_data(saved(tmp_path, SAVERS[form]))
    assert (dense(read.X).tolist(), read.y.tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize("form", SAVERS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, form):
    path = saved(tmp_path, SAVERS[form])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError):
        read_data(path)


def test_single_precision_is_taken_as_it_is(tmp_path):
    read = read_data(saved(tmp_path, FRAME.astype(np.float32).to_parquet))
    assert np.array_equal(read.X, X.astype(np.float32))


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.pkl", pickle.dumps(X))


@pytest.mark.parametrize(
    ("save", "words"),
    [
        (
            FRAME.assign(height=[1, 2, None, 4, 5]).to_parquet,
            r"row 3, column 2 \('height'\): the value is missing",
        ),
        (FRAME.assign(ripe=["a", None, "b", "a", "b"]).to_parquet, "row 2, column 3"),
        (FRAME.assign(height=2**53 + 1).to_parquet, "cannot hold the integer"),
        (FRAME.assign(height=pd.Timestamp(0), label=Y).to_parquet, "--ignore-columns 2"),
        (lambda file: file.write(f"{ARFF}{ROWS}\n1, 2, ?".encode()), "row 6, column 3"),
        (lambda file: file.write(f"{ARFF}{{0 1, 2 1}}".encode()), "dense ARFF"),
        (lambda file: sheets(file, train=FRAME, test=FRAME), "'train', 'test'.*--sheet"),
        (lambda file: savemat(file, {"X": X}), "no y"),
        (lambda file: savemat(file, {"X": X, "Xval": X[::-1], "yval": Y}), "X and y are unclear"),
        (lambda file: file.write(f"{ARFF}{ROWS}, {{5}}".encode()), "has a weight"),
        (lambda file: np.save(file, np.array([{}, {}])), "numbers and text"),
        (lambda file: pickle.dump(X, file), "forms that are read are svmlight, CSV"),
        (zipped, "forms that are read are svmlight, CSV"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, save, words):
    with pytest.raises(InputError, match=words):
        read_data(saved(tmp_path, save))


def test_a_sheet_is_chosen_by_name(tmp_path):
    path = saved(tmp_path, lambda file: sheets(file, train=FRAME, test=FRAME[:4]))
    assert read_data(path, Layout(sheet="Test")).y.tolist() == Y[:4].tolist()


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = saved(tmp_path, FRAME.to_parquet)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"svm-oracle\[tables\]"):
        read_data(path)
