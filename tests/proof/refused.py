"""Certificates that a checker must not call verified, for cases/refused/. Each is worked out on paper.

`python tests/proof/refused.py` writes the files again.
"""

import csv
import io
import json
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from svm_oracle.formats.output import write_text
from svm_oracle.proof.checker import FORMAT

Members: TypeAlias = dict[str, Any]

UNPROVED, MALFORMED, TOO_WIDE = 1, 2, 3  # the exit codes of the checker


class Refusal(NamedTuple):
    id: str
    catches: str
    certificate: Members | str  # text, where no dict can hold the fault


def write_refused(folder: Path) -> None:
    """Write ID.json for each, and index.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = csv.writer(index := io.StringIO(), lineterminator="\n")
    rows.writerow(["file", "exit_code", "catches"])
    for exit_code, refusals in REFUSALS.items():
        for id, catches, certificate in refusals:
            text = certificate if isinstance(certificate, str) else json.dumps(certificate)
            write_text(folder / f"{id}.json", f"{text}\n")
            rows.writerow([f"{id}.json", exit_code, catches])
    write_text(folder / "index.csv", index.getvalue())


def _problem(X: list[Any], y: list[int], **changes: Any) -> Members:
    rows = [row if isinstance(row, list) else [row] for row in X]
    model = {"task": "c-svc", "loss": "hinge", "intercept": "free", "kernel": {"name": "linear"}}
    return model | {"features": len(rows[0]), "X": rows, "y": y, "weights": [1] * len(y)} | changes


def _matrix(K: list[Any], y: list[int], ridge: float, C: float | str) -> Members:
    return _problem(K, y, C=C, intercept="none", kernel={"name": "precomputed", "ridge": ridge})


def _certificate(problem: Members, status: str, proof: str, claim: Members) -> Members:
    head = {"format": FORMAT, "version": 1, "status": status, "proof": proof}
    return head | {"problem": problem, "claim": claim}


def _exact(problem: Members, alpha: str, objective: str, *, w: str = "", **changes: Any) -> Members:
    claim = {"alpha": alpha.split(), "objective": objective, "b": "0", "b_interval": ["0", "0"]}
    linear = {"w": [w], "norm_squared": str(Fraction(w) ** 2)} if w else {}
    return _certificate(problem, "optimal", "exact", claim | linear | changes)


def _enclosure(problem: Members, alpha: str, low: str, high: str, radius: str, **changes: Any) -> Members:
    claim = {"alpha": alpha.split(), "objective": [low, high], "radius": radius}
    return _certificate(problem, "optimal", "enclosure", claim | {"b": "0", "b_bounds": [None] * 2} | changes)


def _overlap(problem: Members, weights: str) -> Members:
    return _certificate(problem, "infeasible", "exact", {"overlap": weights.split()})


def _claiming(**changes: Any) -> Members:
    return _GOOD | {"claim": _GOOD["claim"] | changes}


def _stating(**changes: Any) -> Members:
    return _GOOD | {"problem": _PAIR | changes}


# The optimum has α = 1/4, w = 1/2 and P* = 3/8, at any b within ±1/2.
_PAIR = _problem([1, -1], [1, -1], C=0.25)
_GOOD = _exact(_PAIR, "1/4 1/4", "3/8", w="1/2", b_interval=["-1/2", "1/2"])
# At α = 1/8, D = 7/32 and P = 13/32, so the radius must be √(3/8) = 0.61 or more.
_HALF_WAY = "1/8 1/8"
_HARD_PAIR = _PAIR | {"C": "inf"}

REFUSALS = {
    UNPROVED: [
        Refusal(
            "primal-only",
            "Takes the primal value for the optimum, and never evaluates the dual.",
            _exact(_PAIR, _HALF_WAY, "13/32", w="1/4", b_interval=["-3/4", "3/4"]),
        ),
        Refusal(
            "dual-only",
            "Takes the dual value for the optimum, and never evaluates the primal.",
            _exact(_PAIR, _HALF_WAY, "7/32", w="1/4", b_interval=["-3/4", "3/4"]),
        ),
        Refusal(
            "decimal-c",
            "Reads 0.1 as a tenth, and not as the nearest float64.",
            _exact(_PAIR | {"C": 0.1}, "1/10 1/10", "9/50", w="1/5", b_interval=["-4/5", "4/5"]),
        ),
        Refusal("b-outside-interval", "Tests the ends of the interval, but not b.", _claiming(b="1")),
        Refusal("endless-interval", "Skips an end that is null.", _claiming(b_interval=[None, "1/2"])),
        Refusal("wide-interval", "Tests b, but not the ends.", _claiming(b_interval=["-1", "1/2"])),
        Refusal("narrow-interval", "Never looks past the ends.", _claiming(b_interval=["0", "0"])),
        Refusal("wrong-norm", "Takes norm_squared on trust.", _claiming(norm_squared="1/2")),
        Refusal("wrong-w", "Takes w on trust.", _claiming(w=["-1/2"])),
        Refusal(
            "nearly-right-w",
            "Compares in floats, or with a tolerance.",
            _claiming(w=[str(Fraction(1, 2) + Fraction(1, 10**40))]),
        ),
        Refusal(
            "exact-rbf",
            "Lets exp(-4000) underflow to 0, and calls the result exact.",
            _exact(_PAIR | {"C": 10, "kernel": {"name": "rbf", "gamma": 1000}}, "1 1", "1", norm_squared="2"),
        ),
        Refusal(
            "high-lower-bound",
            "Does not hold the objective's lower bound against the dual.",
            _enclosure(_PAIR, _HALF_WAY, "2/5", "13/32", "1"),
        ),
        Refusal(
            "low-upper-bound",
            "Does not hold the objective's upper bound against the primal.",
            _enclosure(_PAIR, _HALF_WAY, "7/32", "1/4", "1"),
        ),
        Refusal(
            "small-radius",
            "Takes the root of the gap for the radius, and not that of twice the gap.",
            _enclosure(_PAIR, _HALF_WAY, "7/32", "13/32", "1/2"),
        ),
        Refusal(
            "negative-radius",
            "Tests only the square of the radius.",
            _enclosure(_PAIR, "1/4 1/4", "3/8", "3/8", "-1"),
        ),
        Refusal(  # w = 9/8, but w* = 1 and b* = −2
            "bounds-for-the-given-w",
            "Bounds the b that is best for the given w, and forgets that the optimal w differs.",
            _enclosure(
                _problem([1, 3], [-1, 1], C=10),
                *("9/16 9/16", "63/128", "81/128", "3/5"),
                b="-9/4",
                b_bounds=["-19/8", "-17/8"],
            ),
        ),
        Refusal(
            "bounds-without-scaling",
            "Bounds a penalized b by the radius, and not by B times the radius.",
            _enclosure(
                _PAIR | {"intercept": "penalized", "intercept_scaling": 2},
                *(_HALF_WAY, "7/32", "13/32", "1"),
                b_bounds=["-1", "1"],
            ),
        ),
        Refusal(
            "b-without-intercept",
            "Allows a b in a problem that has none.",
            _exact(_PAIR | {"intercept": "none"}, "1/4 1/4", "3/8", w="1/2", b="1/2", b_interval=["1/2"] * 2),
        ),
        Refusal(
            "hard-margin-violated",
            "Drops the losses of a hard margin, and never tests that they are 0.",
            _exact(_HARD_PAIR, "0 0", "0", w="0"),
        ),
        Refusal(  # optimal with no intercept; with one, P* = 2/9
            "unbalanced",
            "Does not require the signed multipliers to sum to 0.",
            _enclosure(_problem([2, -1], [1, -1], C=0.5), "0 1/2", "3/8", "3/8", "0"),
        ),
        Refusal(
            "above-weighted-bound",
            "Bounds alpha by C without the row's weight, or not at all.",
            _exact(_PAIR | {"C": 1, "weights": [0.25, 0.25]}, "1/2 1/2", "1/2", w="1"),
        ),
        Refusal(  # P* = 1/4
            "squared-loss-dual",
            "Leaves the squared loss's term out of the dual.",
            _enclosure(_PAIR | {"loss": "squared_hinge"}, "1/2 1/2", "1/2", "1/2", "1"),
        ),
        Refusal(  # P* = −1/2
            "below-nu",
            "Lets the sum of alpha fall short of what nu requires.",
            _enclosure(_problem([1, 3], [1, 1], task="one-class", nu=0.5), "0 0", "0", "0", "0"),
        ),
        Refusal(  # the line through both points; P* = 3/2
            "above-nu",
            "Lets the sum of alpha in nu-svr exceed what nu allows.",
            _certificate(
                _problem([0, 2], [0, 4], task="nu-svr", C=1, nu=0.5),
                *("optimal", "enclosure"),
                {"dual_coef": ["-1", "1"], "objective": ["2", "2"], "radius": "0"}
                | {"b": "0", "epsilon": "0", "offset_bounds": [[None, None]] * 2},
            ),
        ),
        Refusal(
            "multiplier-without-weight",
            "Drops a row of weight 0 without looking at its multiplier.",
            _exact(
                _problem([1, -1, 5], [1, -1, -1], C=0.25, weights=[1, 1, 0]),
                *("1/4 1/4 1", "3/8"),
                w="1/2",
                b_interval=["-1/2", "1/2"],
            ),
        ),
        Refusal(
            "negative-multiplier",
            "Allows a negative multiplier, so that separable classes seem to overlap.",
            _overlap(_problem([0, 1, 2], [-1, 1, 1], C="inf"), "1 2 -1"),
        ),
        Refusal(
            "infeasible-soft-margin",
            "Calls a problem infeasible although its C is finite.",
            _overlap(_problem([1, 1], [1, -1], C=1), "1 1"),
        ),
        Refusal("empty-overlap", "Does not require an overlap to sum to 1.", _overlap(_HARD_PAIR, "0 0")),
        Refusal("no-overlap", "Does not compare the means of the classes.", _overlap(_HARD_PAIR, "1 1")),
        Refusal(
            "overlap-by-ridge",
            "Accepts an overlap that only the ridge makes.",
            _overlap(_matrix([[0, 1], [1, 0]], [1, -1], 1, "inf"), "1/2 1/2"),
        ),
        Refusal(
            "indefinite-kernel",
            "Takes a stationary point for an optimum, although the kernel is indefinite.",
            _exact(_matrix([[0, -1], [-1, 0]], [1, -1], 0, 5), "1 1", "1", norm_squared="2"),
        ),
        Refusal(
            "asymmetric-kernel",
            "Factors one triangle of the kernel, and never compares it with the other.",
            _exact(_matrix([[1, 1], [0, 1]], [1, -1], 0, 5), "2 1", "3/2", norm_squared="3"),
        ),
        Refusal(  # α = 1/τ
            "ridge-decides",
            "Lets a tiny ridge separate equal rows of opposite labels.",
            _exact(
                _matrix([[1, 1], [1, 1]], [1, -1], 2.0**-30, "inf"),
                *(f"{2**30} {2**30}", f"{2**30}"),
                norm_squared=f"{2**31}",
            ),
        ),
        Refusal(  # both α are C, so ‖w‖² = 4C² and P = 2C − 2C²
            "ridge-beyond-rounding",
            "Allows a ridge as large as the kernel's own values.",
            _exact(
                _matrix([[1, 0], [0, 1]], [1, -1], 1, 2.0**-10),
                *("1/1024 1/1024", f"1023/{2**19}"),
                norm_squared=f"1/{2**18}",
            ),
        ),
        Refusal(  # an eigenvalue of K is −2
            "ridge-hides-indefinite",
            "Lets one large row excuse a ridge that makes the small rows semidefinite.",
            _enclosure(
                _matrix([[2**24, 0, 0], [0, 1, 3], [0, 3, 1]], [1, 1, -1], 4, 1), "0 0 0", "0", "3", "3"
            ),
        ),
    ],
    MALFORMED: [
        Refusal("other-format", "Does not read the format.", _GOOD | {"format": "other"}),
        Refusal("other-version", "Does not read the version.", _GOOD | {"version": 0}),
        Refusal(
            "repeated-key",
            "Keeps the last value of a repeated key, where a reader sees the first.",
            json.dumps(_GOOD).replace('"C"', '"C": 100, "C"'),
        ),
        Refusal("unknown-key", "Ignores a claim that it does not know.", _claiming(margin="9")),
        Refusal("extra-multiplier", "Stops at the shorter of two lists.", _claiming(alpha=["1/4"] * 3)),
        Refusal("float-multiplier", "Allows floats in a claim.", _claiming(alpha=[0.25, 0.25])),
        Refusal("zero-denominator", "Cross-multiplies, so that 0/0 equals anything.", _claiming(w=["0/0"])),
        Refusal("text-in-data", "Converts text to numbers.", _stating(X=[["1"], ["-1"]])),
        Refusal(
            "beyond-float64",
            "Allows a number that float64 cannot hold.",
            _stating(X=[[10**400], [-1]]),
        ),
        Refusal("fractional-features", "Truncates the number of features.", _stating(features=1.5)),
        Refusal(
            "repeated-column",
            "Allows a sparse row to give one column twice.",
            _stating(X=[{"columns": [0, 0], "values": [0, 1]}, [-1]]),
        ),
        Refusal("label-zero", "Takes any label that is not 1 for -1.", _stating(y=[1, 0])),
        Refusal("one-label", "Allows a classification with one class.", _stating(X=[[1], [1]], y=[1, 1])),
        Refusal("negative-weight", "Allows a loss to count as a gain.", _stating(weights=[1, -1])),
        Refusal(
            "negative-coef0",
            "Allows a polynomial kernel that is not semidefinite.",
            _exact(
                _PAIR | {"kernel": {"name": "poly", "gamma": 1, "degree": 1, "coef0": -1}},
                *("1/4 1/4", "3/8"),
                norm_squared="1/4",
                b_interval=["-1/2", "1/2"],
            ),
        ),
        Refusal(
            "fractional-degree",
            "Truncates the degree.",
            _enclosure(
                _PAIR | {"kernel": {"name": "poly", "gamma": 1, "degree": 1.5, "coef0": 0}},
                *("1/4 1/4", "3/8", "3/8", "0"),
            ),
        ),
        Refusal(
            "oblong-kernel",
            "Allows a precomputed kernel that is not square.",
            _exact(_matrix([[1, 0, 0], [0, 1, 0]], [1, -1], 0, 5), "1 1", "1", norm_squared="2"),
        ),
        Refusal(
            "nu-above-one",
            "Allows a nu for which the problem is unbounded.",
            _enclosure(_problem([0], [1], task="one-class", nu=2), "2", "0", "0", "0"),
        ),
    ],
    TOO_WIDE: [
        Refusal(
            "wide-enclosure",
            "Calls any true enclosure optimal, even that of alpha = 0.",
            _enclosure(_PAIR, "0 0", "0", "1/2", "1"),
        ),
    ],
}


def _linear(problem: Members, claim: Members, proof: str = "exact") -> Members:
    """Of version 2."""
    stated: Members = {"task": "c-svc", "loss": "hinge", "intercept": "none", "kernel": {"name": "linear"}}
    stated |= {"features": len(problem["X"][0]), "weights": [1] * len(problem["X"])}
    claim = {"b": ["0"], "zeros": [[]], "tolerance": "0", "w_radius": "0", "b_radius": "0"} | claim
    head = {"format": "svm-oracle-certificate", "version": 2, "status": "optimal", "proof": proof}
    return head | {"problem": stated | problem, "claim": claim}


def changed(document: Members, **changes: Any) -> Members:
    parts = {key: dict(document[key]) for key in ("problem", "claim")}
    for key, value in changes.items():
        next((part for part in parts.values() if key in part), parts)[key] = value
    return document | parts


# w₁ + 2w₂ ≥ 1 is cheapest at (0, 1/2), and z = (1/2, 1).
L1 = _linear(
    {"penalty": "l1", "C": 5, "X": [[1, 2], [-1, -2]], "y": [1, -1], "intercept": "free"},
    {"objective": ["1/2", "1/2"], "w": [["0", "1/2"]], "alpha": [["1/4"], ["1/4"]], "zeros": [[0]]},
)
# With the feature repeated, any split of 1/2 is optimal.
REPEATED = changed(L1, X=[[2, 2], [-2, -2]], zeros=[[]], w_radius=None, b_radius=None)
# w₂ is 1/100 too large, so the gap is 1/100. The weight is held by the rows, whose α are 1/4.
NEAR = changed(L1, proof="enclosure", objective=["1/2", "51/100"], w=[["0", "51/100"]], zeros=[[]])
NEAR = changed(NEAR, tolerance="2/25", w_radius="1", b_radius="1")
# |w| + (1 − w₁ − 2w₂)² is least at w₂ = 3/8, with α = 1/2. Here α = 2/5, so D = 2/5 − 1/25.
SQUARED = _linear(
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
NET = _linear(
    {"penalty": "elasticnet", "l1_ratio": 0.5, "C": 1, "X": [[1], [-1]], "y": [1, -1]},
    {"objective": ["3/4", "3/4"], "w": [["1"]], "alpha": [["1/2"], ["1/2"]]},
)


def on_axes(multiclass: str, own: str, other: str, alpha: str, objective: str) -> Members:
    """One row on each axis, as in tests/engine/test_piecewise.py."""

    def square(diagonal: Any, rest: Any) -> list[list[Any]]:
        return [[diagonal if i == j else rest for j in range(3)] for i in range(3)]

    return _linear(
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


_WIDE = {"proof": "enclosure", "objective": ["1/2", "100"], "tolerance": "1"}
_UNUSED_ROW = {"X": [[1], [-1], [0]], "y": [1, -1, 1], "weights": [1, 1, 0], "alpha": [["1/2"]] * 3}
REFUSALS[UNPROVED] += [
    Refusal(f"linear-{id}", f"In version 2, {catches}.", document)
    for id, catches, document in [
        ("low-objective", "does not evaluate the primal", changed(L1, objective=["1/3", "1/3"])),
        ("high-objective", "does not evaluate the dual", changed(L1, objective=["2/3", "2/3"])),
        ("exact-gap", "calls a proof with a gap exact", changed(L1, objective=["1/3", "1/2"])),
        ("absent-b", "allows a b where there is none", changed(REPEATED, intercept="none", b=["1"], **_WIDE)),
        ("unbalanced", "lets the multipliers pull at a free b", changed(REPEATED, alpha=[["1/2"], ["0"]])),
        ("negative-multiplier", "allows a negative alpha", changed(NET, alpha=[["3/2"], ["-1/2"]], C=2)),
        ("above-bound", "does not bound alpha", changed(REPEATED, C=0.125)),
        (
            "strong-pull",
            "does not bound z under L1",
            changed(REPEATED, w=[["1", "0"]], alpha=[["1/2"]] * 2, objective=["1", "1"]),
        ),
        (
            "negative-tolerance",
            "allows a negative tolerance",
            changed(NEAR, tolerance="-1", w_radius=None, b_radius=None),
        ),
        ("negative-radius", "allows a negative radius", changed(SQUARED, b_radius="-1")),
        (
            "below-tolerance",
            "allows a radius below the tolerance",
            changed(NET, w=[["11/10"]], w_radius="1/100", **_WIDE),
        ),
        ("not-unique", "takes an optimal w for the only one", changed(REPEATED, w_radius="0")),
        (
            "small-radius",
            "does not bound the loose weights",
            changed(REPEATED, tolerance="1/100", w_radius="1/4"),
        ),
        ("false-zero", "takes a zero of one solution for one of all", changed(REPEATED, zeros=[[0]])),
        ("own-class", "allows a multiplier for a row's own class", changed(SINGER, alpha=[["1/8"] * 3] * 3)),
        ("weightless-row", "allows a multiplier at a row of weight 0", changed(NET, **_UNUSED_ROW)),
    ]
]
REFUSALS[MALFORMED] += [
    Refusal("linear-infeasible", "In version 2, does not read the status.", changed(L1, status="infeasible")),
    Refusal(
        "linear-kernel",
        "In version 2, does not read the kernel.",
        changed(L1, kernel={"name": "rbf", "gamma": 1}),
    ),
    Refusal("linear-ratio-above-one", "Allows an l1_ratio that is not convex.", changed(NET, l1_ratio=1.5)),
]

if __name__ == "__main__":
    write_refused(Path(__file__).parents[2] / "cases" / "refused")
