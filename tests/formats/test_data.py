import bz2
import gzip
import io
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from svm_oracle import InputError
from svm_oracle.formats import source
from svm_oracle.formats.data import read_data, read_weights
from svm_oracle.formats.layout import Layout
from svm_oracle.problem.arrays import dense

X, Y = [[1.5, 0], [0, 0], [-2.25, 300]], [1, -1, 1]
SVMLIGHT = "1 1:1.5\n-1\n1 1:-2.25 2:300\n"
CSV = "1.5,0,1\n0,0,-1\n-2.25,300,1\n"


@pytest.fixture
def read(tmp_path):
    def read(content, reader=read_data, **layout):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(path, Layout(**layout))

    return read


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


FORMS = {
    "svmlight": SVMLIGHT,
    "plus, CRLF, no last newline": "+1 1:1.5 \r\n-1 \r\n+1 1:-2.25 2:3e2",
    "comments, blanks, qid": "# a: b\n\n1 qid:3 1:1.5 # c\n-1 qid:3\n\n1\tqid:4\t1:-2.25  2:300\n",
    "zero-based, unsorted": "1 0:1.5\n-1\n1 1:300 0:-2.25\n",
    "gzip": gzip.compress(SVMLIGHT.encode(), mtime=0),
    "bzip2": bz2.compress(CSV.encode()),
    "csv": CSV,
    "tsv": CSV.replace(",", "\t"),
    "aligned": "  1.5     0   1\n  0       0  -1\n -2.25  300   1\n",
    "header and BOM": "\ufeffa,b,c\n" + CSV,
    "label named": "a,Class,b\n1.5,1,0\n0,-1,0\n-2.25,1,300\n",
    "x and y": "x,y,kind\n" + CSV,
    "spreadsheet": "Trial 7;;\n;;\na;b;c\n1,5;0;1\n;;\n0;0;-1\n-2,25;300;1\n;;\n",
    "quoted decimal commas": '"1,5",0,1\n0,0,-1\n"-2,25",300,1\n',
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "pandas index": ",a,b,c\n0,1.5,0,1\n1,0,0,-1\n2,-2.25,300,1\n",
    "R row names": '"a" "b" "c"\n"1" 1.5 0 1\n"2" 0 0 -1\n"3" -2.25 300 1\n',
    "savetxt": "# a b c\n" + CSV.replace(",", " "),
    "a row commented out": "# 7 8 1\n" + CSV.replace(",", " "),
    "saved twice by pandas": ",Unnamed: 0,a,b,c\n0,0,1.5,0,1\n1,1,0,0,-1\n2,2,-2.25,300,1\n",
    "npz": npz(X=X, y=Y, weights=[1, 2, 3]),
    "npz with other names": npz(target=np.array(Y, float), data=X),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(read, form):
    data = read(FORMS[form])
    assert (dense(data.X).tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("a,b,c\n1.5,1,0\n0,-1,0\n-2.25,1,300\n", {"label_column": "b"}),
        ("1.5,1,0\n0,-1,0\n-2.25,1,300\n", {"label_column": "-2"}),
        ("0,1,2\n" + CSV, {"header": True}),
        ("who,a,b,c\nu,1.5,0,1\nv,0,0,-1\nw,-2.25,300,1\n", {"ignore_columns": "who"}),
        (CSV.replace(",", "!"), {"delimiter": "!"}),
        ("1,500\t0\t1\n0\t0\t-1\n-2,250\t300\t1\n", {"decimal": "comma"}),
        (("Größe,b,c\n" + CSV).encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_options_settle_what_the_file_does_not(read, content, layout):
    data = read(content, **layout)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize("labels", [["no way", "yes", "maybe"], [0.25, -1.5, 7.0], [3, 1, 2]])
def test_any_labels_come_through(read, labels):
    data = read("".join(f"{a}, {b}, {label}\n" for (a, b), label in zip(X, labels, strict=True)))
    assert (data.X.tolist(), data.y.tolist()) == (X, labels)


def test_labels_are_first_where_the_last_column_does_not_look_like_classes(read):
    assert read("1 7 0.5\n-1 8 2\n1 9 3\n").y.tolist() == [1, -1, 1]


def test_targets_are_last_even_where_the_first_column_looks_like_classes(tmp_path):
    (tmp_path / "data").write_text("0,1.5,0.25\n1,2.5,0.75\n0,3.5,0.5\n")
    assert read_data(tmp_path / "data", task="epsilon-svr").y.tolist() == [0.25, 0.75, 0.5]


def test_a_one_class_table_needs_no_labels(tmp_path):
    (tmp_path / "data").write_text("1.5,0.25\n2.5,0.75\n")
    assert read_data(tmp_path / "data", task="one-class").X.shape == (2, 2)
    (tmp_path / "data").write_text(CSV)
    with pytest.raises(InputError, match="may hold labels"):
        read_data(tmp_path / "data", task="one-class")
    assert read_data(tmp_path / "data", Layout(label_column="none"), task="one-class").X.shape == (3, 3)


def test_it_says_how_it_read_the_file(read):
    assert read(FORMS["spreadsheet"]).description == (
        "3 rows, 2 features (semicolon-separated, decimal commas, data from line 4, labels in column 3 ('c'))"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b,c\n", "no numbers"),
        ("1\n2\n3\n", "column of labels"),
        ("a,b,c\n1,2,1\n\n3,,0\n", r"line 4, column 2 \('b'\): the value is missing"),
        ("1,2,1\n3,4\n5,6,0\n", "line 2, column 3: the value is missing"),
        ("a,b,c,d\n" + CSV, "line 2, column 4: the value is missing"),
        ("1,2,x\n3,4,NA\n5,6,y\n", "line 2, column 3: the value is missing"),
        ("1,2,yes\n3,4,no\n5,6,Yes\n", "line 3, column 3: 'Yes' was written 'yes'"),
        ("1,2,1\n3,4,0,9\n5,6,0\n", "line 2 has 4 cells"),
        ("1,2,1\n3,1e999,0\n", "line 2, column 2: '1e999' is not a finite"),
        ("1,oops,1\n3,4,0\n", "line 1, column 2: 'oops'"),
        ("a,b,label\n1,red,1\n3,blue,0\n", "line 2, column 2 .*'red' is not a number.*--ignore-columns 2"),
        ("0,2.5,1\n1,3.5,0\n1,4.5,1\n", "could be in column 1 or in column 3"),
        ("0,1,2\n" + CSV, "--header or --no-header"),
        ("0,1,2\n0.5,3,1\n1.5,4,2\n", "--header or --no-header"),
        ("0,1\n" + "0.5,2.5\n" * 10, "--header or --no-header"),
        ("400,410,kind\n1,2,yes\n3,4,no\n5,6,no\n", "--header or --no-header"),
        ("a,b,c\n,,yes\n1,2,yes\n3,4,no\n", "line 2, column 1 .*missing"),
        ("NA,NA,yes\n1,2,yes\n3,4,no\n", "line 1, column 1: the value is missing"),
        ('"1,500",2,1\n"2,250",3,0\n', "decimals or thousands"),
        ("1,5;2.5;1\n2,5;3;0\n3,5;3;0\n", "line 1, column 2: '2.5'"),
        ("Größe,b,c\n1,2,1".encode("cp1252"), "--encoding"),
        (CSV.encode("utf-16-le"), "NUL byte.*--encoding"),
        ("1 1:1\n\n-1 1:x\n", "line 3 .*'x'"),
        ("1 1:1\n-1 2 3:1\n", "line 2 .*INDEX:VALUE"),
        ("1 1:1\n-1 1:1 1:2\n", "line 2 .*repeated"),
        ("1 1:nan\n-1 1:1\n", "line 1 .*NaN"),
        ("1,2 1:1\n", "line 1 .*'1,2'"),
        ("1 1:1\n-1 99999999999:1\n", "line 2 .*index"),
        (f"{2**53},1\n{2**53 + 1},-1\n", "line 2, column 1: float64 cannot hold"),
        (f"0,5;{2**53}\n1,5;-{2**53 + 1},0\n", "line 2, column 2: float64 cannot hold"),
        (f"1 1:{2**53}\n-1 1:{2**53 + 1}\n", "line 2: float64 cannot hold"),
        (f"{2**53} 1:1\n{2**53 + 1} 1:2\n", "line 2: float64 cannot hold"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "cannot be read"),
        (npz(X=np.array([{}], object), y=[1]), "cannot be read as arrays"),
        (npz(a=X, b=X, y=Y), "unclear"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=f"data: .*{message}"):
        read(content)


@pytest.mark.parametrize("start", [0, 1])
def test_row_numbers_are_no_feature_unless_the_user_says_so(read, start):
    table = "No.,a,label\n" + "".join(f"{start + 7 * row % 10},0.5,{row % 2}\n" for row in range(10))
    with pytest.raises(InputError, match=r"column 1 \('No.'\) may only number the rows"):
        read(table)
    assert [read(table, ignore_columns=given).X.shape[1] for given in ("1", "none")] == [1, 2]


def test_options_that_do_not_fit_the_file_are_refused(read):
    with pytest.raises(InputError, match="not a table"):
        read(SVMLIGHT, label_column="1")
    with pytest.raises(InputError, match=r"no column '4'.*from 1 to 3"):
        read(CSV, label_column="4")


def test_a_file_that_expands_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="over 1,000 bytes"):
        read(gzip.compress(CSV.encode() * 1000))


@pytest.mark.parametrize("form", ["1 1:{}\n-1\n", "{},1\n0.5,-1\n"])
def test_numbers_are_correctly_rounded(read, form):
    for text in [
        "9007199254740993.0000000001",
        "0.1000000000000000124900090270330111",
        "2.2250738585072011e-308",
    ]:
        assert dense(read(form.format(text)).X)[0, 0] == float(Fraction(text))


@given(arrays(float, (4, 3), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_floats_survive_a_round_trip(tmp_path_factory, X):
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    np.savetxt(path, np.column_stack([X, [1, 0, 1, 0]]), delimiter=",", header="a,b,c,label")
    assert np.array_equal(read_data(path).X, X)


def test_weights(read):
    assert read("\ufeffweight\r\n1\r\n\r\n0.5\r\n", read_weights).tolist() == [1, 0.5]
    assert read("Survey of 2024, by row\n\nweight\n1\n0.5\n", read_weights).tolist() == [1, 0.5]
    with pytest.raises(InputError, match="line 2: 'NA'"):
        read("weight\nNA\n1\n", read_weights)
    assert read("weight,\n1,\n0.5,\n,\n", read_weights).tolist() == [1, 0.5]
    assert read("1\n0,5\n", read_weights, decimal="comma").tolist() == [1, 0.5]
    with pytest.raises(InputError, match="line 2: '0,5'"):
        read("1\n0,5\n", read_weights)
    with pytest.raises(InputError, match="line 2: '#DIV/0!'"):
        read("1\n#DIV/0!\n", read_weights)
    assert read("Größe\n2\n".encode("cp1252"), read_weights, encoding="cp1252").tolist() == [2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("w\n1\n-2\n3\n", "line 3: '-2' is no weight"),
        ("1\nnan\n3\n", "line 2: 'nan' is no weight"),
        ("1\n2\n1e999\n", "line 3: '1e999' is no weight"),
        ("w\n1\n2\n", "lines 2 to 3 hold 2 weights, but the data has 3 rows"),
        ("0\n0\n0\n", "it holds no weight above 0"),
        ("", "it holds no weight above 0"),
    ],
)
def test_bad_weights_are_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=f"data: {message}"):
        read(content, partial(read_weights, rows=3))


def test_long_integers_are_taken_where_they_are_exact_or_left_out(read):
    assert read(f"id,a,label\n{2**53 + 1},{2**60},1\n{2**53},1e23,0\n").X.tolist() == [[2**60], [1e23]]
    assert dense(read(f"1 qid:{2**53 + 1} 1:{2**60} # {2**53 + 1}\n").X).tolist() == [[2**60]]


@pytest.mark.parametrize("name", ["heart_scale", "w1a", "mushrooms.gz", "svmguide1", "australian"])
def test_svmlight_agrees_with_scikit_learn(data_dir, name):
    data, (X, y) = read_data(data_dir / name), load_svmlight_file(data_dir / name)
    assert (data.X != sparse.csr_array(X)).nnz == 0
    assert np.array_equal(data.y, y)


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("colon-cancer.txt.gz", (62, 2000), 2),
        ("banknote.csv", (1372, 4), 2),
        ("spambase.csv.gz", (4601, 57), 2),
        ("winequality-red.csv", (1599, 11), 6),
        ("abalone.csv", (4177, 8), 3),
    ],
)
def test_real_tables(data_dir, name, shape, classes):
    data = read_data(data_dir / name)
    assert (data.X.shape, len(set(data.y))) == (shape, classes)
