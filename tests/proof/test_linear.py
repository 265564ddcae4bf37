"""Certificates of version 2, derived on paper, and forgeries of them."""

from fractions import Fraction as F

import pytest

from svm_oracle.proof import checker


def certificate(problem, claim, proof="exact"):
    stated = {"task": "c-svc", "loss": "hinge", "intercept": "none", "kernel": {"name": "linear"}}
    stated |= {"features": len(problem["X"][0]), "weights": [1] * len(problem["X"])}
    claim = {"b": ["0"], "zeros": [[]], "tolerance": "0", "w_radius": "0", "b_radius": "0"} | claim
    head = {"format": "svm-oracle-certificate", "version": 2, "status": "optimal", "proof": proof}
    return head | {"problem": stated | problem, "claim": claim}


def changed(document, **changes):
    parts = {key: dict(document[key]) for key in ("problem", "claim")}
    for key, value in changes.items():
        next((part for part in parts.values() if key in part), parts)[key] = value
    return document | parts


# w₁ + 2w₂ ≥ 1 is cheapest at (0, 1/2), and z = (1/2, 1).
L1 = certificate(
    {"penalty": "l1", "C": 5, "X": [[1, 2], [-1, -2]], "y": [1, -1], "intercept": "free"},
    {"objective": ["1/2", "1/2"], "w": [["0", "1/2"]], "alpha": [["1/4"], ["1/4"]], "zeros": [[0]]},
)
# With the feature repeated, any split of 1/2 is optimal.
REPEATED = changed(L1, X=[[2, 2], [-2, -2]], zeros=[[]], w_radius=None, b_radius=None)
# w₂ is 1/100 too large, so the gap is 1/100. The weight is held by the rows, whose α are 1/4.
NEAR = changed(L1, proof="enclosure", objective=["1/2", "51/100"], w=[["0", "51/100"]], zeros=[[]])
NEAR = changed(NEAR, tolerance="2/25", w_radius="1", b_radius="1")
# |w| + (1 − w₁ − 2w₂)² is least at w₂ = 3/8, with α = 1/2. Here α = 2/5, so D = 2/5 − 1/25.
SQUARED = certificate(
    {
        "penalty": "l1",
        "C": 1,
        "X": [[1, 2]],
        "y": [1],
        "task": "epsilon-svr",
        "epsilon": 0,
        "loss": "squared_hinge",
    },
    {
        "objective": ["9/25", "7/16"],
        "w": [["0", "3/8"]],
        "alpha": [["2/5", "0"]],
        "tolerance": "1",
        "w_radius": None,
    },
    "enclosure",
)
SHARP = changed(SQUARED, objective=["4370/10000", "7/16"], alpha=[["4995/10000", "0"]], zeros=[[0]])
# ½w + ¼w² + (1 − w)₊ is least at w = 1, where α = 1.
NET = certificate(
    {"penalty": "elasticnet", "l1_ratio": 0.5, "C": 1, "X": [[1], [-1]], "y": [1, -1]},
    {"objective": ["3/4", "3/4"], "w": [["1"]], "alpha": [["1/2"], ["1/2"]]},
)


def on_axes(multiclass, own, other, alpha, objective):
    """One row on each axis, as in tests/engine/test_piecewise.py."""

    def square(diagonal, rest):
        return [[diagonal if i == j else rest for j in range(3)] for i in range(3)]

    return certificate(
        {"multiclass": multiclass, "C": 0.25, "X": square(1, 0), "y": [0, 1, 2]},
        {
            "objective": [objective] * 2,
            "w": square(own, other),
            "b": ["0"] * 3,
            "alpha": square("0", alpha),
            "zeros": [[]] * 3,
        },
    )


SINGER = on_axes("crammer-singer", "1/4", "-1/8", "1/8", "39/64")
WATKINS = on_axes("weston-watkins", "1/2", "-1/4", "1/4", "15/16")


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
