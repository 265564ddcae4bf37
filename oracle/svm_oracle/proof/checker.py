"""Check an svm-oracle certificate: `python checker.py CERTIFICATE`. Needs the standard library only.

With uᵢ = C × the weight of row i, f = g + b and g(x) = w·φ(x), the problem and its dual are

    P(w, b) = ½‖w‖² + Σ uᵢ loss(max(0, 1 − yᵢf(xᵢ)))      [+ ½(b/B)², for a penalized intercept]
    D(α)    = Σαᵢ − ½‖w(α)‖²,  w(α) = Σαᵢyᵢφ(xᵢ)          [− ½(B Σαᵢyᵢ)²] [− Σαᵢ²/4uᵢ, for the squared hinge]

over α ≥ 0, with α ≤ u for the hinge and Σαᵢyᵢ = 0 for a free intercept. C = ∞ allows no loss. Two facts
carry every proof: D(α) ≤ P* ≤ P(w, b), and ‖w − w*‖² ≤ 2(P(w, b) − P*). An exact proof is one with no gap.

No float takes part in a decision. A list of numbers is held as integers that count one `unit`-th each.
"""

import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from fractions import Fraction
from functools import cache
from itertools import compress, pairwise
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

FORMAT, VERSION = "svm-oracle-certificate", 1

MOST_BYTES = 2**31
MOST_DIGITS = 200_000  # of a numerator, a denominator, or the common denominator of the multipliers
MOST_DEGREE = 50
MOST_PRECISION = 4096  # bits of an RBF kernel value
MOST_WORK = 10**12  # products of 64-bit words in one step: hours
MOST_BITS = 2 * 10**10  # in the scores of all rows


class Refused(ValueError):
    """The document does not prove its claim."""


class Malformed(Refused):
    """The document is no certificate, or is past a limit."""


class Row(NamedTuple):
    columns: Sequence[int]
    values: tuple[int, ...]


@dataclass(frozen=True)
class Problem:
    """The rows of positive weight, which `kept` marks among the document's. A precomputed row holds τ too."""

    kept: list[bool]
    features: int
    rows: list[Row]
    row_unit: int
    y: list[int]
    weights: list[int]
    price: Fraction | None  # uᵢ = price × weights[i]; None is the hard margin
    loss: str
    intercept: str
    B: Fraction
    kernel: str
    parameters: dict[str, Fraction]


@dataclass(frozen=True)
class Point:
    """α and w(α). g(xᵢ) is within `error` of scores[i], and ‖w‖² is at most `norm_squared`."""

    alpha: list[int]
    alpha_unit: int
    scores: list[int]
    error: int
    unit: int
    norm_squared: Fraction
    w: dict[int, int]  # for the linear kernel, in units of alpha_unit × row_unit


@dataclass(frozen=True)
class Claim:
    """What was proved. The optimal objective and every optimal b lie within their bounds."""

    problem: Problem
    status: str
    proof: str
    objective: tuple[Fraction, Fraction] | None = None
    b_bounds: tuple[Fraction, Fraction] | None = None
    radius: Fraction = Fraction(0)


# The three proofs


def verify(document: Any) -> Claim:
    """The claim of a certificate, once every part of it is proved. Raises Refused otherwise."""
    _expect(type(document) is dict and document.get("format") == FORMAT, f"its format is not {FORMAT}")
    _choice(document.get("version"), "the version", [VERSION])
    _keys(document, "the certificate", "format", "version", "problem", "status", "proof", "claim")
    status = _choice(document["status"], "status", ["optimal", "infeasible"])
    proof = _choice(document["proof"], "proof", ["exact", "enclosure"] if status == "optimal" else ["exact"])
    problem = _read_problem(document["problem"])
    check = (
        _check_overlap if status == "infeasible" else _check_exact if proof == "exact" else _check_enclosure
    )
    claim = check(problem, document["claim"])
    if problem.kernel == "precomputed":
        _require(_is_semidefinite([row.values for row in problem.rows]), "K + ridge I is not semidefinite")
    return claim


def _check_exact(problem: Problem, claim: Any) -> Claim:
    has_w = problem.kernel == "linear"
    _keys(claim, "claim", "alpha", "b", "b_interval", "objective", "norm_squared", *["w"] * has_w)
    b, objective, norm_squared = (fraction(claim[key], key) for key in ("b", "objective", "norm_squared"))
    low, high = _pair(claim["b_interval"], "b_interval")
    point = _point(problem, claim["alpha"], [low, high])
    _require(point.error == 0, "an RBF solution cannot be checked exactly")
    _require(_dual(problem, point) == objective, "the dual value of alpha is not the objective")
    for end in {low, high}:  # P is convex, so all between the ends is optimal as well
        _require(_primal(problem, point, end) == objective, "an end of b_interval misses the objective")
    _require(low <= b <= high, "b is outside b_interval")
    _check_b_bounds(problem, point, b, (low, high), Fraction(0))
    _require(norm_squared == point.norm_squared, "norm_squared is not that of w")
    for j, text in enumerate(_list(claim["w"], "w", problem.features) if has_w else []):
        numerator, denominator = _ratio(text, "w")
        is_right = numerator * point.alpha_unit * problem.row_unit == point.w.get(j, 0) * denominator
        _require(is_right, f"w[{j}] is not the sum of alpha y x")
    return Claim(problem, "optimal", "exact", (objective, objective), (low, high))


def _check_enclosure(problem: Problem, claim: Any) -> Claim:
    _keys(claim, "claim", "alpha", "b", "b_bounds", "objective", "radius")
    b, radius = fraction(claim["b"], "b"), fraction(claim["radius"], "radius")
    objective, b_bounds = _pair(claim["objective"], "objective"), _pair(claim["b_bounds"], "b_bounds")
    point = _point(problem, claim["alpha"], [b, *b_bounds, radius**2 / 2**256])  # a unit far below the gap
    dual, primal = _dual(problem, point), _primal(problem, point, b)
    _require(objective[0] <= dual, "the objective's lower bound is above the dual value")
    _require(objective[1] >= primal, "the objective's upper bound is below the primal value")
    _require(radius >= 0 and radius**2 >= 2 * (primal - dual), "the radius is too small for the duality gap")
    _check_b_bounds(problem, point, b, b_bounds, radius)
    return Claim(problem, "optimal", "enclosure", objective, b_bounds, radius)


def _check_overlap(problem: Problem, claim: Any) -> Claim:
    """If Σλᵢyᵢφ(xᵢ) = 0 and bΣλᵢyᵢ = 0, then Σλᵢyᵢf(xᵢ) = 0 for every f, so some yᵢf(xᵢ) is below 1."""
    _keys(claim, "claim", "overlap")
    _require(problem.price is None, "only a hard margin can be infeasible")
    point = _point(problem, claim["overlap"], [])
    sums = [sum(a for a, y in zip(point.alpha, problem.y, strict=True) if y == side) for side in (-1, 1)]
    totals = [sum(sums)] if problem.intercept == "none" else sums
    _require(all(total == point.alpha_unit for total in totals), "the overlap's weights do not sum to 1")
    _require(point.norm_squared == 0, "the overlap's combinations of the two classes differ")
    return Claim(problem, "infeasible", "exact")


# The primal, the dual and the intercept


def _primal(problem: Problem, point: Point, b: Fraction) -> Fraction:
    """At least P(w(α), b), and equal to it where the scores have no error."""
    _require(b == 0 or problem.intercept != "none", "b is not 0, in a problem with no intercept")
    penalty = (b / problem.B) ** 2 if problem.intercept == "penalized" else 0
    regularizer = (point.norm_squared + penalty) / 2
    slacks = [max(0, shortfall + point.error) for shortfall in _shortfalls(problem, point, b)]
    if problem.price is None:
        _require(not any(slacks), "a row violates the hard margin")
        return regularizer
    power = 1 if problem.loss == "hinge" else 2
    losses = sum(weight * slack**power for weight, slack in zip(problem.weights, slacks, strict=True))
    return regularizer + problem.price * Fraction(losses, point.unit**power)


def _dual(problem: Problem, point: Point) -> Fraction:
    """At most D(α), once α is seen to be feasible, and equal to it at an exact optimum."""
    balance = Fraction(sum(map(mul, point.alpha, problem.y)), point.alpha_unit)
    _require(balance == 0 or problem.intercept != "free", "the sum of alpha y is not 0")
    penalty = (problem.B * balance) ** 2 if problem.intercept == "penalized" else 0
    value = Fraction(sum(point.alpha), point.alpha_unit) - (point.norm_squared + penalty) / 2
    if problem.price is None:
        return value
    top, bottom = (problem.price * point.alpha_unit).as_integer_ratio()  # αᵢ/uᵢ = a × bottom / (top × weight)
    pairs = list(zip(point.alpha, problem.weights, strict=True))
    if problem.loss == "hinge":
        _require(
            all(a * bottom <= top * weight for a, weight in pairs), "an alpha is above C times its weight"
        )
        return value
    # αᵢ/uᵢ is rounded up to a whole unit. At the optimum it is twice the slack, and so is whole already.
    top, bottom = Fraction(top, bottom * point.unit).as_integer_ratio()
    squares = sum(a * _divide_up(a * bottom, top * weight) for a, weight in pairs)
    return value - Fraction(squares, 4 * point.alpha_unit * point.unit)


def _check_b_bounds(
    problem: Problem, point: Point, b: Fraction, bounds: tuple[Fraction, Fraction], radius: Fraction
) -> None:
    """No optimal b is outside the bounds, given that w* (with b*/B, if penalized) is within the radius."""
    reason = "an optimal b may lie outside the bounds on b"
    if problem.intercept != "free":
        reach = problem.B * radius if problem.intercept == "penalized" else 0
        _require(bounds[0] <= b - reach and b + reach <= bounds[1], reason)
        return
    # Past its bound, b adds to the loss of one class and takes from that of the other. The first must win,
    # even where every g*(xᵢ) is as far from g(xᵢ) as it can be, on the side that favours such a b.
    drifts = _drifts(problem, point, radius)
    for rising, end in zip((1, -1), bounds, strict=True):
        gains, savings = [], []
        rows = zip(_shortfalls(problem, point, end), drifts, problem.y, problem.weights, strict=True)
        for shortfall, drift, y, weight in rows:
            if y == rising and shortfall - drift >= 0:
                gains.append(weight if problem.loss == "hinge" else weight * (shortfall - drift))
            elif y != rising and shortfall + drift > 0:
                savings.append(weight if problem.loss == "hinge" else weight * (shortfall + drift))
        slope = sum(gains) - sum(savings)
        # One rising row is enough to break a hard margin, or to bend a squared hinge that starts level.
        wins = problem.price is None or (slope > 0 if problem.loss == "hinge" else slope >= 0)
        _require(bool(gains) and wins, reason)


def _shortfalls(problem: Problem, point: Point, b: Fraction) -> Iterable[int]:
    """1 − yᵢf(xᵢ) for each row. The point's unit was chosen so that b is whole."""
    shift = int(b * point.unit)
    return (point.unit - y * (score + shift) for y, score in zip(problem.y, point.scores, strict=True))


def _drifts(problem: Problem, point: Point, radius: Fraction) -> list[int]:
    """Bounds on the distance from each score to g*(xᵢ): by Cauchy-Schwarz, radius × √K(xᵢ, xᵢ) will do."""
    if radius == 0 or problem.kernel == "rbf":
        return [point.error + math.ceil(radius * point.unit)] * len(problem.rows)
    if problem.kernel == "precomputed":
        diagonal, unit = [row.values[i] for i, row in enumerate(problem.rows)], problem.row_unit
    else:
        polynomial, unit = _polynomial(problem)
        diagonal = list(map(polynomial, _squared_lengths(problem)))
    top, bottom = ((radius * point.unit) ** 2 / unit).as_integer_ratio()
    return [math.isqrt(_divide_up(top * k, bottom) - 1) + 1 if k > 0 else 0 for k in diagonal]


# Kernels


def _point(problem: Problem, texts: Any, must_be_whole: list[Fraction]) -> Point:
    """Read the multipliers and evaluate w(α) at every row."""
    alpha, alpha_unit = _read_multipliers(problem, texts)
    coefficients = list(map(mul, alpha, problem.y))
    w: dict[int, int] = defaultdict(int)
    error = 0
    if problem.kernel == "linear":
        for coefficient, row in compress(zip(coefficients, problem.rows, strict=True), alpha):
            for column, value in zip(*row, strict=True):
                w[column] += coefficient * value
        scores, unit = _dots(problem, w), problem.row_unit**2
    elif problem.kernel == "precomputed":
        scores, unit = _dots(problem, dict(enumerate(coefficients))), problem.row_unit
    else:
        scores, unit, error = _kernel_scores(problem, coefficients, alpha_unit)
    unit *= alpha_unit
    norm_squared = Fraction(sum(map(mul, coefficients, scores)) + sum(alpha) * error, unit * alpha_unit)
    finer = math.lcm(unit, *(number.denominator for number in must_be_whole)) // unit
    _afford_scores(problem, unit * finer * max([1, *(math.ceil(abs(number)) for number in must_be_whole)]))
    return Point(alpha, alpha_unit, [s * finer for s in scores], error * finer, unit * finer, norm_squared, w)


def _kernel_scores(problem: Problem, coefficients: list[int], alpha_unit: int) -> tuple[list[int], int, int]:
    """Σⱼ coefficientⱼ K(xᵢ, xⱼ) for each i, its unit, and a bound on its error."""
    support: dict[Row, int] = defaultdict(int)  # identical rows merge, so that they can cancel with no error
    for row, coefficient in zip(problem.rows, coefficients, strict=True):
        support[row] += coefficient
    support = {row: coefficient for row, coefficient in support.items() if coefficient}
    mass, lengths = sum(map(abs, support.values())), _squared_lengths(problem)
    if problem.kernel == "rbf":
        precision = 384 + 2 * (mass // alpha_unit).bit_length()  # ‖w‖² errs by mass² times a value's error
        kernel, unit, error = _exponential(problem, 4 * max(lengths), precision)
    else:
        (kernel, unit), error = _polynomial(problem), 0
    largest = max(unit, kernel(max(lengths)))
    _afford(len(support) * sum(len(row.values) for row in problem.rows), *[math.isqrt(max(lengths))] * 2)
    _afford(len(support) * len(lengths), largest, largest * mass)
    _afford_scores(problem, largest * mass)
    scores = [0] * len(lengths)
    for row, coefficient in support.items():
        arguments = _dots(problem, defaultdict(int, zip(*row, strict=True)))
        if problem.kernel == "rbf":
            own = sum(map(mul, row.values, row.values))
            arguments = [own + length - 2 * dot for length, dot in zip(lengths, arguments, strict=True)]
        scores = [score + coefficient * kernel(x) for score, x in zip(scores, arguments, strict=True)]
    return scores, unit, error * mass


def _polynomial(problem: Problem) -> tuple[Callable[[int], int], int]:
    """x·z ↦ (γ x·z + coef0)^degree, and the unit of its values. With no parameters, the linear kernel."""
    slope = Fraction(problem.parameters.get("gamma", 1), problem.row_unit**2)
    offset, degree = Fraction(problem.parameters.get("coef0", 0)), int(problem.parameters.get("degree", 1))
    unit = math.lcm(slope.denominator, offset.denominator)
    whole_slope, whole_offset = int(slope * unit), int(offset * unit)
    return lambda dot: (whole_slope * dot + whole_offset) ** degree, unit**degree


def _exponential(problem: Problem, largest: int, precision: int) -> tuple[Callable[[int], int], int, int]:
    """‖x − z‖² ↦ exp(−γ‖x − z‖²) up to `largest`, the unit of its values, and a bound on their error.

    A value is a product of one factor for each byte of the distance. Each factor is in [0, 1] and within
    one unit of the truth, and each product is cut by less than one more.
    """
    _expect(precision <= MOST_PRECISION, f"its multipliers need over {MOST_PRECISION} bits of precision")
    rate, size = problem.parameters["gamma"] / problem.row_unit**2, largest.bit_length() // 8 + 1
    context, one = _context(precision // 3 + 10, ROUND_HALF_EVEN), 1 << precision

    @cache
    def factor(place: int, byte: int) -> int:
        top, bottom = (rate * (byte << 8 * place)).as_integer_ratio()
        if top > precision * bottom:  # below one unit; Decimal is never taken near its underflow
            return 0
        return round(Fraction(context.exp(context.divide(-top, bottom))) * one)  # both are correctly rounded

    def exponential(distance: int) -> int:
        value = one
        for place, byte in enumerate(distance.to_bytes(size, "little")):
            if byte:
                value = value * factor(place, byte) >> precision
        return value

    return exponential, one, 2 * size


def _dots(problem: Problem, vector: dict[int, int]) -> list[int]:
    return [sum(map(mul, values, map(vector.__getitem__, columns))) for columns, values in problem.rows]


def _squared_lengths(problem: Problem) -> list[int]:
    return [sum(map(mul, row.values, row.values)) for row in problem.rows]


def _is_semidefinite(matrix: Sequence[Sequence[int]]) -> bool:
    _require(
        list(zip(*matrix, strict=True)) == list(map(tuple, matrix)), "the kernel matrix is not symmetric"
    )
    if _has_cholesky(matrix, lift=0):
        return True
    # Exact elimination is slow, so it is kept for a matrix that is singular or within a hair of it.
    return _has_cholesky(matrix, lift=8) and _eliminates(matrix)


def _has_cholesky(matrix: Sequence[Sequence[int]], lift: int) -> bool:
    """Whether the matrix, scaled, and its diagonal raised by `lift` hairs, is LL' + R with R dominant.

    Off its diagonal R holds remainders of divisions by an Lⱼⱼ, each below `root`. On it R is n × root or
    more. So R is diagonally dominant, and both terms are positive semidefinite.
    """
    largest = max(abs(row[i]) for i, row in enumerate(matrix))
    shift = max(0, 230 - largest.bit_length())
    root = math.isqrt(max(largest, 1) << shift) + 1
    hair = len(matrix) * root
    _afford(len(matrix) ** 3 // 6, root, root)
    factor: list[list[int]] = []
    for i, row in enumerate(matrix):
        new: list[int] = []
        for j, earlier in enumerate(factor):
            new.append(((row[j] << shift) - sum(map(mul, new, earlier))) // earlier[j])
        pivot = (row[i] << shift) - sum(map(mul, new, new)) + (lift - 1) * hair
        if pivot <= 0:
            return False
        factor.append([*new, math.isqrt(pivot)])
    return True


def _eliminates(matrix: Sequence[Sequence[int]]) -> bool:
    """Bareiss's exact elimination: each pivot must be positive, or 0 in a row of zeros."""
    previous = 1
    while matrix:
        (pivot, *head), *rest = matrix
        if pivot < 0 or (pivot == 0 and any(head)):
            return False
        if pivot == 0:
            matrix = [row[1:] for row in rest]
            continue
        _afford(len(matrix) ** 3, pivot, pivot)
        matrix = [
            [(pivot * a - r[0] * h) // previous for a, h in zip(r[1:], head, strict=True)] for r in rest
        ]
        previous = pivot
    return True


# Reading the document


def load(path: str | Path) -> Any:
    """The document in a file of strict JSON, in which no key is repeated."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        _expect(len(members) == len(pairs), "a key is repeated")
        return members

    _expect(Path(path).stat().st_size <= MOST_BYTES, f"it is over {MOST_BYTES:,} bytes")
    try:  # NaN and Infinity get through here, but no field takes them
        return json.loads(Path(path).read_bytes(), object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it is not strict JSON: {error}") from None


def _read_problem(given: Any) -> Problem:
    scaling = ["intercept_scaling"] * (type(given) is dict and given.get("intercept") == "penalized")
    _keys(
        given,
        "problem",
        "task",
        "C",
        "loss",
        "intercept",
        *scaling,
        "kernel",
        "features",
        "X",
        "y",
        "weights",
    )
    _choice(given["task"], "task", ["c-svc"])
    loss = _choice(given["loss"], "loss", ["hinge", "squared_hinge"])
    intercept = _choice(given["intercept"], "intercept", ["free", "penalized", "none"])
    B = _parameter(given["intercept_scaling"], "intercept_scaling") if scaling else Fraction(1)
    kernel, parameters = _read_kernel(given["kernel"])
    features, n = given["features"], len(_list(given["X"], "X"))
    _expect(type(features) is int and 0 < features < 2**63, "features must be a positive whole number")
    labels = [_choice(label, "a label", [-1, 1]) for label in _list(given["y"], "y", n)]
    all_weights = _floats(given["weights"], "weights", n)
    _expect(min(all_weights, default=0) >= 0, "a weight is negative")
    kept = [weight > 0 for weight in all_weights]
    y = list(compress(labels, kept))
    _expect(set(y) == {-1, 1}, "both classes need a row of positive weight")
    (weights,), weight_unit = _whole([list(compress(all_weights, kept))])
    price = None if given["C"] == "inf" else _parameter(given["C"], "C") / weight_unit
    if kernel == "precomputed":
        _expect(features == n, "a precomputed kernel must be square")
        rows, unit = _read_gram(given["X"], kept, float(parameters["ridge"]))
    else:
        columns, values = zip(*compress([_read_row(row, features) for row in given["X"]], kept), strict=True)
        whole, unit = _whole(values)
        rows = list(map(Row, columns, whole))
    return Problem(
        kept, features, rows, unit, y, list(weights), price, loss, intercept, B, kernel, parameters
    )


def _read_kernel(given: Any) -> tuple[str, dict[str, Fraction]]:
    takes = {"linear": [], "poly": ["gamma", "degree", "coef0"], "rbf": ["gamma"], "precomputed": ["ridge"]}
    name = _choice(given.get("name") if type(given) is dict else None, "the kernel's name", list(takes))
    _keys(given, "kernel", "name", *takes[name])
    degree = given.get("degree", 1)
    _expect(type(degree) is int and 1 <= degree <= MOST_DEGREE, f"degree must be whole, 1 to {MOST_DEGREE}")
    return name, {key: _parameter(given[key], key, zero=key in {"coef0", "ridge"}) for key in takes[name]}


def _read_row(given: Any, features: int) -> tuple[Sequence[int], list[float]]:
    if type(given) is list:
        return range(features), _floats(given, "a row of X", features)
    _keys(given, "a row of X", "columns", "values")
    columns = tuple(_list(given["columns"], "columns"))
    is_valid = set(map(type, columns)) <= {int} and all(a < b for a, b in pairwise((-1, *columns, features)))
    _expect(is_valid, "a row's columns must be whole, rising, at least 0 and below features")
    return columns, _floats(given["values"], "a row's values", len(columns))


def _read_gram(given: list[Any], kept: list[bool], ridge: float) -> tuple[list[Row], int]:
    matrix = [list(compress(_floats(row, "a row of X", len(kept)), kept)) for row in given]
    ((tau,), *whole), unit = _whole([[ridge], *compress(matrix, kept)])
    return [Row(range(len(r)), (*r[:i], r[i] + tau, *r[i + 1 :])) for i, r in enumerate(whole)], unit


def _read_multipliers(problem: Problem, given: Any) -> tuple[list[int], int]:
    texts = _list(given, "the multipliers", len(problem.kept))
    _expect(set(map(type, texts)) == {str}, 'each multiplier must be text such as "23/8"')
    ratios, unit = {text: _ratio(text, "a multiplier") for text in set(texts)}, 1
    for denominator in {denominator for _, denominator in ratios.values()}:
        unit = math.lcm(unit, denominator)
        _expect(unit.bit_length() <= MOST_DIGITS * 10 // 3, "the multipliers' common denominator is too long")
    _afford_scores(problem, unit * max(1, *(abs(top) // bottom for top, bottom in ratios.values())))
    whole = {text: top * (unit // bottom) for text, (top, bottom) in ratios.items()}
    _require(min(whole.values()) >= 0, "a multiplier is negative")
    left_out = (text for text, kept in zip(texts, problem.kept, strict=True) if not kept)
    _require(not any(map(whole.get, left_out)), "a row of weight 0 has a multiplier")
    return [whole[text] for text in compress(texts, problem.kept)], unit


def fraction(text: Any, name: str = "a number") -> Fraction:
    """The value of text such as "-3" or "23/8", however the interpreter limits int(text)."""
    return Fraction(*_ratio(text, name))


def _ratio(text: Any, name: str) -> tuple[int, int]:
    match = re.fullmatch("(-?)([0-9]+)(?:/([1-9][0-9]*))?", text) if type(text) is str else None
    if match is None:
        raise Malformed(f'{name} must be text such as "23/8"')
    sign, top, bottom = match.groups("1")
    _expect(max(len(top), len(bottom)) <= MOST_DIGITS, f"{name} has over {MOST_DIGITS:,} digits")
    return -_integer(top) if sign else _integer(top), _integer(bottom)


def _integer(digits: str) -> int:
    if len(digits) <= 640:  # the lowest limit that an interpreter can have
        return int(digits)
    half = len(digits) // 2
    return _integer(digits[:-half]) * int(10**half) + _integer(digits[-half:])


def _pair(given: Any, name: str) -> tuple[Fraction, Fraction]:
    low, high = _list(given, name, 2)
    return fraction(low, name), fraction(high, name)


def _parameter(given: Any, name: str, *, zero: bool = False) -> Fraction:
    (value,) = _floats([given], name, 1)
    _expect(value >= 0 if zero else value > 0, f"{name} must be {'0 or more' if zero else 'positive'}")
    return Fraction(value)


def _floats(given: Any, name: str, length: int) -> list[float]:
    """A JSON number stands for the float64 nearest to it."""
    _expect(set(map(type, _list(given, name, length))) <= {int, float}, f"{name} must be numeric")
    _expect(all(map(sys.float_info.max.__ge__, map(abs, given))), f"{name} must be finite")
    return list(map(float, given))


def _whole(lists: Sequence[list[float]]) -> tuple[list[tuple[int, ...]], int]:
    """Floats as integers, and their one unit: the largest of their denominators, which are powers of 2."""
    unit = max((bottom for floats in lists for _, bottom in map(float.as_integer_ratio, floats)), default=1)
    bits, ratios = unit.bit_length(), (map(float.as_integer_ratio, floats) for floats in lists)
    return [tuple([top << bits - bottom.bit_length() for top, bottom in each]) for each in ratios], unit


def _keys(given: Any, name: str, *keys: str) -> None:
    if type(given) is not dict or given.keys() != set(keys):
        raise Malformed(f"{name} must be an object with just the keys {', '.join(keys)}")


def _list(given: Any, name: str, length: int | None = None) -> list[Any]:
    if type(given) is not list or length not in (None, len(given)):
        raise Malformed(f"{name} must be a list" + ("" if length is None else f" of length {length}"))
    return given


def _choice(given: Any, name: str, choices: list[Any]) -> Any:
    if type(given) is not type(choices[0]) or given not in choices:
        raise Malformed(f"{name} must be {' or '.join(map(str, choices))}")
    return given


def _afford(count: int, factor: int, other: int) -> None:
    """Refuse before the work if `count` products of numbers as long as these two are too many."""
    work = count * (factor.bit_length() // 64 + 4) * (other.bit_length() // 64 + 4)
    _expect(work <= MOST_WORK, f"a step of the check would take over {MOST_WORK:.0e} operations")


def _afford_scores(problem: Problem, size: int) -> None:
    _expect(len(problem.rows) * size.bit_length() <= MOST_BITS, f"its scores need over {MOST_BITS:.0e} bits")
    _afford(len(problem.rows), size, size)


def _expect(holds: bool, reason: str) -> None:
    if not holds:
        raise Malformed(reason)


def _require(holds: bool, reason: str) -> None:
    if not holds:
        raise Refused(reason)


def _divide_up(top: int, bottom: int) -> int:
    return -(-top // bottom)


def _context(digits: int, rounding: str) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])


# Saying what was proved


def describe(document: Any, claim: Claim) -> str:
    """The problem and the claim of a document that `verify` has accepted."""
    given, kept = document["problem"], claim.problem.kept
    kernel = "".join(f", {key} = {value}" for key, value in given["kernel"].items() if key != "name")
    scaling = f" with scaling {given['intercept_scaling']}" if "intercept_scaling" in given else ""
    lightest, heaviest = min(given["weights"]), max(given["weights"])
    lines = {
        "data": f"{len(kept):,} rows ({given['y'].count(1):,} positive), {given['features']:,} features",
        "weights": f"all {lightest}" if lightest == heaviest else f"from {lightest} to {heaviest}",
        "model": f"C = {given['C']}, loss {given['loss']}, intercept {given['intercept']}{scaling}",
        "kernel": given["kernel"]["name"] + kernel,
        "status": f"{claim.status} ({claim.proof})",
    }
    if claim.objective and claim.b_bounds:
        lines |= {"objective": _range(*claim.objective), "b": _range(*claim.b_bounds)}
    if claim.radius:
        lines["radius"] = f"the optimal w is within {_decimal(claim.radius, ROUND_CEILING, 3)} of w(alpha)"
    return "\n".join(f"{name:<10} {text}" for name, text in lines.items())


def _range(low: Fraction, high: Fraction) -> str:
    below, above = _decimal(low, ROUND_FLOOR), _decimal(high, ROUND_CEILING)
    return below if below == above else f"from {below} to {above}"


def _decimal(number: Fraction, rounding: str, digits: int = 17) -> str:
    return f"{_context(digits, rounding).divide(number.numerator, number.denominator):g}"


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: python checker.py CERTIFICATE", file=sys.stderr)
        return 2
    try:
        document = load(arguments[0])
        print(f"verified\n{describe(document, verify(document))}")
    except (Refused, OSError) as error:
        print(f"refused: {error}", file=sys.stderr)
        return 2 if isinstance(error, Malformed | OSError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
