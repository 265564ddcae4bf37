import json
import subprocess
import sys
from fractions import Fraction

import pytest

import svm_oracle as so
from proof.derived import ALL, FIVE
from svm_oracle.corpus.load import corpus_root
from svm_oracle.proof import checker
from svm_oracle.verifying import verify

REFUSED = corpus_root() / "refused"


def test_a_path_a_document_and_a_reference_prove_the_same(tmp_path):
    (path := tmp_path / "proof.json").write_text(json.dumps(ALL["five points"]))
    for given in (path, str(path), ALL["five points"], so.solve(so.Problem(*FIVE, C=1))):
        claim = verify(given)
        assert (claim.status, claim.proof, claim.objective) == ("optimal", "exact", (Fraction(23, 8),) * 2)
    assert verify(ALL["a midpoint"]).status == "infeasible"


@pytest.mark.parametrize(
    ("given", "error", "said"),
    [
        (REFUSED / "wide-enclosure.json", so.Undecided, "too wide"),
        (REFUSED / "wrong-w.json", checker.Refused, "not what the multipliers give"),
        (REFUSED / "repeated-key.json", so.InputError, "repeated-key.json cannot be checked"),
        (REFUSED / "absent.json", so.InputError, "There is no file"),
        (REFUSED, so.InputError, "cannot be checked"),
        ({}, so.InputError, "The document cannot be checked"),
        (so.Problem(*FIVE), so.InputError, "pass solve"),
    ],
    ids=range(7),
)
def test_anything_short_of_a_proof_raises(given, error, said):
    with pytest.raises(error, match=said):
        verify(given)


def test_a_path_needs_no_numpy():
    code = "import sys; from svm_oracle.verifying import verify; print(verify(sys.argv[1]), *sys.modules)"
    path = corpus_root() / "core/certificates/five-point.json"
    said = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert "optimal" in said
    assert "numpy" not in said.split()


def test_a_unit_that_is_too_coarse_stops_the_check(monkeypatch):
    point = checker._point
    monkeypatch.setattr(checker, "_point", lambda problem, texts, *_: point(problem, texts, []))
    with pytest.raises(AssertionError, match="must be exact"):
        verify(ALL["five points, enclosed"])
