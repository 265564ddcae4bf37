"""Certificates of version 2, derived on paper, and forgeries of them."""

from fractions import Fraction as F

import pytest

from proof.refused import L1, NEAR, NET, REPEATED, SHARP, SINGER, SQUARED, WATKINS, changed
from svm_oracle.proof import checker


@pytest.mark.parametrize("document", [L1, REPEATED, NEAR, SQUARED, SHARP, NET, SINGER, WATKINS])
def test_a_derived_certificate_is_verified(document):
    claim = checker.verify(document)
    assert claim.objective == tuple(map(F, document["claim"]["objective"]))
    assert claim.status == ("bounded" if document is SQUARED else "optimal")
    assert "zeros" in checker.describe(document, claim)


@pytest.mark.parametrize(
    ("document", "changes", "reason"),
    [
        (L1, {"objective": ["1/3", "1/3"]}, "upper bound is below"),
        (L1, {"objective": ["2/3", "2/3"]}, "lower bound is above"),
        (L1, {"objective": ["1/3", "1/2"]}, "exact proof has a gap"),
        (L1, {"alpha": [["1/2"], ["0"]]}, "pull at b"),
        (
            L1,
            {"w": [["1", "0"]], "alpha": [["1/2"], ["1/2"]], "objective": ["1", "1"]},
            "harder than the penalty",
        ),
        (L1, {"C": 0.125}, "above its bound"),
        (L1, {"zeros": [[0, 1]]}, r"w\[1\] is not proved"),
        (L1, {"intercept": "none", "b": ["1"]}, "b is not 0"),
        (
            L1,
            {"X": [[1, 2], [-1, -2], [0, 0]], "y": [1, -1, 1], "weights": [1, 1, 0], "alpha": [["1/4"]] * 3},
            "weight 0",
        ),
        (NET, {"alpha": [["3/2"], ["-1/2"]], "C": 2}, "negative"),
        (NET, {"l1_ratio": 0.25}, "lower bound is above"),
        (REPEATED, {"w_radius": "0"}, "not proved unique"),
        (REPEATED, {"zeros": [[0]]}, r"w\[0\] is not proved"),
        (REPEATED, {"tolerance": "1/100", "w_radius": "1/4"}, "radius is too small"),
        (NEAR, {"w_radius": "0", "b_radius": "0", "tolerance": "0"}, "tolerance is too small"),
        (NEAR, {"w_radius": "1/200"}, "below the tolerance"),
        (NEAR, {"w_radius": "1/200", "tolerance": "1/200"}, "radius is too small"),
        (NEAR, {"b_radius": "2/25"}, "radius is too small"),
        (NEAR, {"zeros": [[0]]}, r"w\[0\] is not proved"),
        (SQUARED, {"zeros": [[0]]}, r"w\[0\] is not proved"),
        (SQUARED, {"w_radius": "1/100", "tolerance": "1/100"}, "radius is too small"),
        (SQUARED, {"objective": ["2/5", "7/16"]}, "lower bound is above"),
        (SQUARED, {"b_radius": "-1"}, "negative"),
        (WATKINS, {"multiclass": "crammer-singer"}, "above its bound"),
        (SINGER, {"multiclass": "weston-watkins"}, "upper bound is below"),
        (SINGER, {"alpha": [["1/8"] * 3] * 3}, "its own class"),
        (WATKINS, {"intercept": "free"}, "not proved unique"),
    ],
)
def test_a_forgery_is_refused(document, changes, reason):
    with pytest.raises(checker.Refused, match=reason) as refusal:
        checker.verify(changed(document, **changes))
    assert not isinstance(refusal.value, checker.Malformed)


@pytest.mark.parametrize(
    ("document", "changes"),
    [
        (L1, {"version": 1}),
        (L1, {"penalty": "l2"}),
        (L1, {"C": "inf"}),
        (L1, {"status": "infeasible"}),
        (L1, {"kernel": {"name": "rbf", "gamma": 1}}),
        (L1, {"zeros": [[2]]}),
        (L1, {"zeros": [[0, 0]]}),
        (L1, {"w": ["0", "1/2"]}),
        (NET, {"l1_ratio": 1.5}),
        (SINGER, {"loss": "squared_hinge"}),
        (SINGER, {"y": [0, 1, 3]}),
        (SINGER, {"weights": [1, 1, 0]}),
    ],
)
def test_a_broken_format_is_refused(document, changes):
    with pytest.raises(checker.Malformed):
        checker.verify(changed(document, **changes))
