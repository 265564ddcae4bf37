"""Certificates worked out on paper, one for each variant of each task."""

from decimal import Context
from fractions import Fraction


def problem(X, y, task="c-svc", **changes):
    rows = [row if isinstance(row, list | dict) else [row] for row in X]
    return {
        "task": task,
        "loss": "hinge",
        "intercept": "free",
        "kernel": {"name": "linear"},
        "features": len(rows[0]),
        "X": rows,
        "y": y,
        "weights": [1] * len(y),
    } | changes


def document(stated, claim, status="optimal", proof="exact"):
    head = {"format": "svm-oracle-certificate", "version": 1, "status": status, "proof": proof}
    return head | {"problem": stated, "claim": claim}


def exact(stated, objective, multipliers, b, *, w=None, norm_squared=None, interval=None, **more):
    claim = {"objective": objective, "b": b, **more}
    claim["dual_coef" if stated["task"].endswith("svr") else "alpha"] = multipliers.split()
    claim["norm_squared"] = norm_squared or str(sum(Fraction(each) ** 2 for each in w.split()))
    if w:
        claim["w"] = w.split()
    if "offset_interval" not in more:
        claim["b_interval"] = interval or [b, b]
    return document(stated, claim)


def rbf_pair():
    """Two points with K = 1/e between them: α and the objective are 1/(1 − 1/e), and b is 0."""
    optimum = 1 / (1 - Fraction(Context(prec=60).exp(-1)))
    alpha = optimum.limit_denominator(10**20)
    claim = {
        "alpha": [str(alpha)] * 2,
        "objective": [str(alpha - Fraction(1, 10**36)), str(alpha + Fraction(1, 10**36))],
        "radius": f"1/{10**18}",
        "b": "0",
        "b_bounds": [f"-1/{10**17}", f"1/{10**17}"],
    }
    return document(
        problem([0, 1], [-1, 1], C=10, kernel={"name": "rbf", "gamma": 1}), claim, proof="enclosure"
    )


FIVE = [[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1]
RIDGE = 2.0**-30
MIRRORED = [1, -1], [1, -1]
PAIR = [0, 2], [-1, 1]
LINE = [0, 2], [0, 4]
SPARSE = [
    {"columns": [], "values": []},
    {"columns": [1], "values": [2]},
    {"columns": [0, 1], "values": [1, 5]},
]
POLY = {"name": "poly", "gamma": 1, "degree": 2, "coef0": 1}

EXACT = {
    "five points": exact(problem(*FIVE, C=1), "23/8", "0 1 1 3/4 3/4", "-1/2", w="-1/2 1"),
    "an interval of b": exact(
        problem(*MIRRORED, C=0.25), "3/8", "1/4 1/4", "0", w="1/2", interval=["-1/2", "1/2"]
    ),
    "hard margin, sparse": exact(problem(SPARSE, [-1, 1, 1], C="inf"), "1/2", "1/2 1/2 0", "-1", w="0 1"),
    # ½w² + ½(1 − w)² is least at w = 1/2, and α = 2Cξ.
    "squared hinge": exact(problem(*MIRRORED, C=0.25, loss="squared_hinge"), "1/4", "1/4 1/4", "0", w="1/2"),
    "no intercept": exact(problem([2, -1], [1, -1], C=0.5, intercept="none"), "3/8", "0 1/2", "0", w="1/2"),
    # Both points are on the margin; w = 2α₂ and b = B²(α₂ − α₁).
    "penalized": exact(
        problem(*PAIR, C=10, intercept="penalized", intercept_scaling=2), "5/8", "3/4 1/2", "-1", w="1"
    ),
    # The heavier point is free, and so fixes b.
    "weights": exact(
        problem([1, -1, 5], [1, -1, -1], C=0.25, weights=[2, 1, 0]), "3/8", "1/4 1/4 0", "1/2", w="1/2"
    ),
    # For two points at a squared distance s in feature space, α and the objective are 2/s.
    "poly": exact(problem([0, 1], [-1, 1], C=1, kernel=POLY), "2/3", "2/3 2/3", "-1", norm_squared="4/3"),
    "precomputed": exact(
        problem(
            [[1.5 - RIDGE, 1], [1, 4 - RIDGE]], [-1, 1], C=1, kernel={"name": "precomputed", "ridge": RIDGE}
        ),
        *("4/7", "4/7 4/7", "-5/7"),
        norm_squared="8/7",
    ),
    # The flattest line within 1 of (0, 0) and (2, 4).
    "epsilon-svr": exact(problem(*LINE, "epsilon-svr", C=10, epsilon=1), "1/2", "-1/2 1/2", "1", w="1"),
    "a tube that holds all": exact(
        problem(*LINE, "epsilon-svr", C=1, epsilon=2.5), "0", "0 0", "2", w="0", interval=["3/2", "5/2"]
    ),
    # ½w² + ½(2 − w)².
    "squared svr, no intercept": exact(
        problem([1], [3], "epsilon-svr", C=0.5, epsilon=1, loss="squared_hinge", intercept="none"),
        *("1", "1", "0"),
        w="1",
    ),
    # ½w² + ½b² with w + b = −2.
    "penalized svr": exact(
        problem([1], [-3], "epsilon-svr", C=10, epsilon=1, intercept="penalized", intercept_scaling=1),
        *("1", "-1", "-1"),
        w="-1",
    ),
    # With no slack, ε = 2 − w, so P = ½w² + (2 − w).
    "nu-svr": exact(
        problem(*LINE, "nu-svr", C=1, nu=0.5),
        *("3/2", "-1/2 1/2", "1"),
        w="1",
        epsilon="1",
        offset_interval=[["2", "2"], ["0", "0"]],
    ),
    "nu-svr at nu = 1": exact(
        problem(*LINE, "nu-svr", C=0.5, nu=1),
        *("3/2", "-1/2 1/2", "1"),
        w="1",
        epsilon="0",
        offset_interval=[["0", "2"], ["0", "2"]],
    ),
    # The two equalities leave one α. A free point has yf = ρ, and one at its bound yf ≤ ρ.
    "nu-svc": exact(
        problem(*PAIR, "nu-svc", nu=0.5),
        *("-1/2", "1/2 1/2", "-1"),
        w="1",
        rho="1",
        offset_interval=[["-2", "-2"], ["0", "0"]],
    ),
    "nu-svc at nu = 1": exact(
        problem(*PAIR, "nu-svc", nu=1),
        *("-2", "1 1", "-2"),
        w="2",
        rho="2",
        offset_interval=[[None, "-4"], ["0", None]],
    ),
    "one-class": exact(
        problem([1, 3], [1, 1], "one-class", nu=0.5), "-1/2", "1 0", "-2", w="1", interval=["-3", "-1"]
    ),
}


def loosened(given):
    """An exact certificate as an enclosure with a little room."""
    claim, room = dict(given["claim"]), Fraction(1, 10**6)

    def widened(low, high):
        return [low and str(Fraction(low) - room), high and str(Fraction(high) + room)]

    claim["objective"] = widened(claim["objective"], claim["objective"])
    claim["radius"] = str(room / 100)
    if "b_interval" in claim:
        claim["b_bounds"] = widened(*claim.pop("b_interval"))
    else:
        claim["offset_bounds"] = [widened(*ends) for ends in claim.pop("offset_interval")]
    claim = {key: value for key, value in claim.items() if key not in {"w", "norm_squared"}}
    return given | {"proof": "enclosure", "claim": claim}


ENCLOSURES = {f"{name}, enclosed": loosened(given) for name, given in EXACT.items()} | {"rbf": rbf_pair()}
OVERLAPS = {
    name: document(stated, {"overlap": weights.split()}, status="infeasible")
    for name, stated, weights in [
        ("a midpoint", problem(*FIVE, C="inf"), "0 1/2 1 0 1/2"),
        ("through the origin", problem([1, 2], [1, -1], C="inf", intercept="none"), "2/3 1/3"),
        ("twins", problem([1, 1, 2], [1, -1, 1], C="inf", kernel={"name": "rbf", "gamma": 1}), "1 1 0"),
    ]
}
ALL = EXACT | ENCLOSURES | OVERLAPS
