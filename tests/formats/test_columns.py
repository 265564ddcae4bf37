"""Which columns are features and which holds the labels: read rightly, or asked."""

import numpy as np
import pytest

from svm_oracle import InputError
from svm_oracle.formats.data import read_data
from svm_oracle.formats.layout import Layout

ROWS = 60
GENERATOR = np.random.default_rng(0)
PORTS = GENERATOR.integers(0, 3, ROWS)
COLUMNS = {
    "real": GENERATOR.normal(size=ROWS),
    "other": GENERATOR.normal(size=ROWS),
    "age": GENERATOR.integers(20, 70, ROWS),
    "salary": GENERATOR.integers(20_000, 90_000, ROWS),
    "patient": 800_000 + GENERATOR.integers(0, 10**5, ROWS)[[0, *range(ROWS - 1)]],  # one comes twice
    "gappy": np.arange(ROWS) * 8 // 7 + 1,
    "restarting": np.arange(ROWS) % 20 * 8 // 7 + 1,
    "repeating": np.arange(ROWS) * 2 // 3,
    "sorted": 30 + np.arange(ROWS) // 4,
    "shuffled": 500 + GENERATOR.permutation(ROWS),
    "y": GENERATOR.integers(0, 2, ROWS),
    "flag": GENERATOR.integers(0, 2, ROWS),
    "kind": GENERATOR.choice(["B", "M"], ROWS),
    "port": PORTS,
    "q": (PORTS == 1).astype(int),
    "s": (PORTS == 2).astype(int),
}


@pytest.fixture
def read(tmp_path):
    def read(header, columns, task="c-svc", **layout):
        rows = zip(*(COLUMNS[name] for name in columns.split()), strict=True)
        (tmp_path / "data").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return read_data(tmp_path / "data", Layout(**layout), task=task)

    return read


def holds(data, features, labels):
    X = np.column_stack([COLUMNS[name] for name in features.split()])
    return np.array_equal(data.X, X) and np.array_equal(data.y, COLUMNS[labels])


@pytest.mark.parametrize(
    ("header", "columns", "position", "labels", "task"),
    [
        ("", "patient kind real other", 1, "kind", "c-svc"),
        ("User ID,a,b,Purchased", "patient real other y", 1, "y", "c-svc"),
        ("X,y,a,b", "gappy y real other", 1, "y", "c-svc"),
        ("", "restarting real other y", 1, "y", "c-svc"),
        ("", "repeating real other y", 1, "y", "c-svc"),
        ("a,record,b,label", "real shuffled other y", 2, "y", "c-svc"),
        ("a,b,patientid,label", "real other patient y", 3, "y", "c-svc"),
        ("a,storeId,b,label", "real port other y", 2, "y", "c-svc"),
        ("a,b,years,launch_id", "real other age patient", 4, "age", "epsilon-svr"),
        ("", "real other age gappy", 4, "age", "epsilon-svr"),
    ],
)
def test_an_identifier_is_asked_about_and_either_answer_is_taken(
    read, header, columns, position, labels, task
):
    with pytest.raises(
        InputError, match=f"--ignore-columns {position} if so, or else --keep-columns {position}"
    ):
        read(header, columns, task)
    assert holds(read(header, columns, task, ignore_columns=str(position)), "real other", labels)
    label = str(columns.split().index(labels) + 1)
    assert read(header, columns, task, keep_columns=str(position), label_column=label).X.shape == (ROWS, 3)


def test_leaving_out_another_column_does_not_clear_an_identifier(read):
    with pytest.raises(InputError, match="--ignore-columns 1,2 if so"):
        read("User ID,Gender,a,Purchased", "patient kind real y", ignore_columns="Gender")


def test_a_leading_index_can_be_kept(read):
    assert holds(read("index,a,label", "other real y", keep_columns="index"), "other real", "y")


@pytest.mark.parametrize(
    ("header", "columns", "task"),
    [
        ("Survived,a,Sex_male", "y real flag", "c-svc"),
        ("a,Survived,Sex_male", "real y flag", "c-svc"),
        ("a,Survived,Q,S", "real y q s", "c-svc"),
        ("", "real y q s", "c-svc"),
        ("Survived,a,Sex", "y real kind", "c-svc"),
        ("a,Survived,Sex,b", "real y kind other", "c-svc"),
        ("charges,a,smoker_yes", "other real flag", "epsilon-svr"),
    ],
)
def test_a_feature_does_not_become_the_labels(read, header, columns, task):
    with pytest.raises(InputError, match="Pass --label-column"):
        read(header, columns, task)


@pytest.mark.parametrize(
    ("header", "columns", "task"),
    [
        ("age,salary,smoker,outcome", "age salary flag y", "c-svc"),
        ("acid,smoker,class_label", "age flag y", "c-svc"),
        ("a,b,is_fraud", "real other y", "c-svc"),
        ("a,b,class_id", "real other port", "c-svc"),
        ("", "sorted real y", "c-svc"),
        ("", "flag real kind", "c-svc"),
        ("age,a,income", "age real salary", "epsilon-svr"),
    ],
)
def test_an_ordinary_table_raises_no_question(read, header, columns, task):
    assert holds(read(header, columns, task), *columns.rsplit(" ", 1))


def test_classes_that_differ_in_case_are_kept_on_request(tmp_path):
    (tmp_path / "data").write_text("1,2,hid\n3,4,hId\n5,6,hid\n")
    with pytest.raises(InputError, match="--exact-labels"):
        read_data(tmp_path / "data")
    assert read_data(tmp_path / "data", Layout(exact_labels=True)).y.tolist() == ["hid", "hId", "hid"]
