import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import svm_oracle as so
from svm_oracle.corpus.case import Case
from svm_oracle.corpus.document import from_document, to_document, to_text
from svm_oracle.corpus.load import corpus_root, find_case, load_cases, read_case
from svm_oracle.corpus.strategies import awkward_problems, variants
from svm_oracle.grading.posing import content_hash

MINE = {
    "format": "svm-oracle-case",
    "version": 1,
    "id": "mine",
    "problem": {"C": 2, "y": [-1, 1], "X": [[0], [1]]},
}


def folder_with(tmp_path, document=MINE, name="mine.json", encoding="utf-8"):
    (tmp_path / name).write_text(json.dumps(document), encoding=encoding)
    return [tmp_path]


@given(variants(awkward_problems(), losses=["hinge"], intercepts=["free"]))
def test_a_case_reads_back_bit_for_bit(problem):
    text = to_text(to_document(Case("any", "stress", ("tag",), 'α and "quotes".', problem)))
    assert content_hash(from_document(json.loads(text)).problem) == content_hash(problem)


def test_a_checkout_reads_its_own_cases_and_not_an_installed_copy(request):
    if request.config.rootpath / "oracle" not in Path(so.__file__).parents:
        pytest.skip("not an editable install")
    assert corpus_root() == request.config.rootpath / "cases"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_cases_join_their_suite(tmp_path, encoding):
    folders = folder_with(tmp_path, encoding=encoding)
    (tmp_path / "._mine.json").write_bytes(b"\0\5\26\7")  # as macOS leaves in an archive
    assert load_cases("core", folders)[-1].id == "mine"
    assert "mine" not in {case.id for case in load_cases("stress", folders)}
    assert find_case("mine", folders).problem.C == 2


def test_a_suffix_may_be_in_capitals_and_a_lone_file_may_have_any_name(tmp_path):
    assert find_case("mine", folder_with(tmp_path, name="mine.JSON")).id == "mine"
    assert read_case((tmp_path / "mine.JSON").rename(tmp_path / "copy.json")).id == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a case"),
        ({"version": 2}, "upgrade svm-oracle"),
        ({"id": "../mine"}, "An id must be"),
        ({"id": "other"}, "Name the file other.json"),
        ({"suite": "mine"}, "$.suite"),
        ({"sute": "stress"}, "unknown field `sute`"),
        ({"tags": "one"}, "$.tags"),
        ({"problem": MINE["problem"] | {"y": [0, 1]}}, "-1 and 1"),
        ({"problem": MINE["problem"] | {"C": 0}}, "C must be a positive number"),
        ({"problem": MINE["problem"] | {"weights": [1, 2]}}, "unknown field `weights`"),
        ({"problem": MINE["problem"] | {"nu": 0.5}}, "task c-svc has no nu"),
        ({"problem": MINE["problem"] | {"task": "nu-svr"}}, 'needs "nu"'),
        ({"multiclass": {"scheme": "ovo"}}, "`sides` - at `$.multiclass`. Correct it"),
        ({"problem": MINE["problem"] | {"gamma": 2}}, "linear kernel has no gamma"),
        ({"problem": MINE["problem"] | {"kernel": "rbf"}}, 'needs "gamma"'),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, change, message):
    with pytest.raises(so.InputError, match=rf"mine\.json.*{re.escape(message)}"):
        load_cases("core", folder_with(tmp_path, MINE | change))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner, max_size=1),
    max_leaves=4,
)


@pytest.mark.parametrize("key", ["X", "y", "C", "kernel", "gamma", "degree", "coef0", "sample_weight"])
@given(junk=JUNK)
def test_junk_is_refused_or_stored_faithfully(key, junk):
    problem = MINE["problem"] | {"kernel": "poly", "gamma": 1, "degree": 2, "coef0": 1, key: junk}
    try:
        case = from_document(MINE | {"problem": problem})
    except so.InputError:
        return
    assert content_hash(from_document(to_document(case)).problem) == content_hash(case.problem)


def test_a_built_in_id_cannot_be_shadowed(tmp_path):
    with pytest.raises(so.InputError, match="Two cases have the id 'five-point'"):
        load_cases("core", folder_with(tmp_path, MINE | {"id": "five-point"}, "five-point.json"))


def test_a_mistyped_id_gets_a_hint():
    with pytest.raises(so.InputError, match="Did you mean five-point"):
        find_case("five-pont")


def test_only_the_textbook_problem_is_stored():
    case = find_case("five-point")
    with pytest.raises(so.InputError, match="textbook"):
        to_document(replace(case, problem=replace(case.problem, loss="squared_hinge")))
