"""Check an svm-oracle certificate: `python checker.py CERTIFICATE`. Needs the standard library only.

Let f = g + b, g(x) = w·φ(x), uᵢ = C × the weight of row i (C = 1 where a task has none) and U = Σuᵢ. Each
task has a primal P = ½‖w‖² + ... and a dual D = −½‖w(β)‖² + ..., where w(β) = Σβᵢφ(xᵢ) and αᵢ = |βᵢ| ≤ uᵢ:

    task          the rest of P                       the rest of D     the dual's other constraints
    c-svc         Σuᵢ (1 − yᵢf(xᵢ))₊                  Σαᵢ               βᵢ = αᵢyᵢ, Σβᵢ = 0
    nu-svc        Σuᵢ (ρ − yᵢf(xᵢ))₊ − νUρ            0                 βᵢ = αᵢyᵢ, Σβᵢ = 0, Σαᵢ = νU
    one-class     Σuᵢ (−f(xᵢ))₊ + νUb                 0                 βᵢ = αᵢ, Σαᵢ = νU
    epsilon-svr   Σuᵢ (±(yᵢ − f(xᵢ)) − ε)₊            Σyᵢβᵢ − εΣαᵢ      Σβᵢ = 0
    nu-svr        Σuᵢ (±(yᵢ − f(xᵢ)) − ε)₊ + νUε      Σyᵢβᵢ             Σβᵢ = 0, Σαᵢ ≤ νU

c-svc and epsilon-svr have variants. With no intercept, b = 0 and Σβᵢ is free. A penalized one frees Σβᵢ too,
adds ½(b/B)² to P and takes ½(BΣβᵢ)² from D. A squared loss lifts the bound on α and takes Σαᵢ²/4uᵢ from D.
C = ∞, for c-svc, allows no loss.

Two facts carry every proof: D(β) ≤ P* ≤ P(w, b), and ‖w − w*‖² ≤ 2(P(w, b) − P*). An exact proof has no gap.

Version 2 of the format is for linear models with an L1 term or a joint multiclass loss. Its primal and dual
stand with its proof, at `_check_linear`.

No float takes part in a decision. For speed, a list of numbers is held as integers over one denominator, its
unit: the integer k stands for k/unit. Each list names its unit, and `_in_unit` asserts that nothing is lost.

The file has four parts. An audit needs the first two, for the others cannot get a false claim accepted:

    1. The mathematics. Each `_require` is one step of a proof.
    2. Reading the document. Each `_expect` is one rule of the format.
    3. Limits on cost. An `_afford` function refuses work that is too large, and `_paced` lets it be stopped.
    4. Printing.
"""

import argparse
import json
import math
import re
import struct
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from fractions import Fraction
from functools import cached_property
from itertools import chain, compress, pairwise, repeat
from operator import add, itemgetter, mul, rshift
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

FORMAT, VERSIONS = "svm-oracle-certificate", [1, 2]

TASKS = {  # the parameters of each
    "c-svc": ["C"],
    "nu-svc": ["nu"],
    "one-class": ["nu"],
    "epsilon-svr": ["C", "epsilon"],
    "nu-svr": ["C", "nu"],
}
UNKNOWN = {"nu-svc": "rho", "nu-svr": "epsilon"}  # what these tasks solve for besides w and b

Interval = tuple[Fraction | None, Fraction | None]  # None is no bound
Item = TypeVar("Item")

RIDGE_SHARE = Fraction(1, 500)  # of a score's natural size, that a precomputed kernel's ridge may add to one
ROUNDING_BITS = 19  # rounding moves Kᵢⱼ by less than this many halvings of √(KᵢᵢKⱼⱼ), in float32 too

# These decide which true claims can be proved. Any other values would be as sound.
RBF_BITS = 384  # of a kernel value at most, besides those that large multipliers cost
BITS_BELOW_GAP = 256  # by which the unit of an enclosure's scores is finer than its radius squared
CHOLESKY_BITS = 230  # at least, in the largest entry of a matrix that is factored
PRIME = 10**18 + 9


class Refused(ValueError):
    """The document does not prove its claim."""


class Malformed(Refused):
    """The document is no certificate, or is past a limit."""


class Bits(NamedTuple):
    """How many bits of an RBF value are worked out, at a row with a multiplier and at one without."""

    support: int
    others: int


class Row(NamedTuple):
    columns: Sequence[int]
    values: tuple[int, ...]  # over row_unit


SPARE_BITS = Bits(12, 20), Bits(60, 160)  # tried in turn before RBF_BITS; they decide only the time


class Offset(NamedTuple):
    """The terms of P that hold one unknown c: share × νUc + Σuᵢ (level − side × (g(xᵢ) + c))₊."""

    name: str
    share: Fraction
    losses: list[tuple[int, int, int]]  # i, side (±1), and the level over y_unit


@dataclass(frozen=True)
class Problem:
    """The rows of positive weight, which `kept` marks among the document's. A precomputed row holds τ too."""

    task: str
    kept: list[bool]
    features: int
    rows: list[Row]
    row_unit: int
    y: Sequence[int]  # over y_unit
    epsilon: int  # over y_unit
    y_unit: int  # 1, except for regression
    weights: Sequence[int]  # over a unit that `price` has taken in
    budget: Fraction  # ν Σweights, so that νU = price × budget
    price: Fraction | None  # uᵢ = price × weights[i]; None is the hard margin
    loss: str
    intercept: str
    B: Fraction
    kernel: str
    parameters: dict[str, Fraction]
    l1: Fraction  # ρ in the penalty ρ‖w‖₁ + ½(1 − ρ)‖w‖²
    multiclass: str | None  # y then numbers the classes from 0

    @cached_property
    def offsets(self) -> list[Offset]:
        """The primal's losses, sorted by the unknown that they hold. Each unknown is optimal on its own."""
        rows, zero, half = list(enumerate(self.y)), Fraction(0), Fraction(1, 2)
        if self.task == "c-svc":
            return [Offset("b", zero, [(i, y, self.y_unit) for i, y in rows])]
        if self.task == "one-class":
            return [Offset("b", Fraction(1), [(i, 1, 0) for i, _ in rows])]
        if self.task == "nu-svc":
            positive, negative = ([(i, y, 0) for i, y in rows if y == side] for side in (1, -1))
            return [Offset("b - rho", half, positive), Offset("b + rho", -half, negative)]
        above, below = ([(i, side, side * y - self.epsilon) for i, y in rows] for side in (1, -1))
        if self.task == "nu-svr":
            return [Offset("b + epsilon", half, above), Offset("b - epsilon", -half, below)]
        return [Offset("b", zero, above + below)]


@dataclass(frozen=True)
class Point:
    """β and w(β). g(xᵢ) is within errors[i] of scores[i], and ‖w‖² is at most `norm_squared`."""

    beta: list[int]  # over alpha_unit
    alpha: list[int]  # over alpha_unit
    alpha_unit: int
    scores: list[int]  # over score_unit
    errors: list[int]  # over score_unit
    score_unit: int
    norm_squared: Fraction
    w: dict[int, int]  # over alpha_unit × row_unit; for the linear kernel only


class Piece(NamedTuple):
    """level − Σ sign × fₖ(xᵢ), over each output k and its sign."""

    level: int  # over y_unit
    signs: dict[int, int]
    alpha: int  # over alpha_unit


Term = tuple[int, list[Piece]]  # i, and the pieces of which its loss takes the largest, or 0


@dataclass(frozen=True)
class Claim:
    """What was proved. The optimal objective and every optimal offset, such as b, lie within their bounds.

    The status is the document's, or "bounded" for a true enclosure that is too wide to be called optimal.
    In version 2, `radius` bounds the distance in each weight, `bounds` are for each output's b, and `zeros`
    lists each output's weights that are 0 at every optimum.
    """

    problem: Problem
    status: str
    proof: str
    objective: tuple[Fraction, Fraction] | None = None
    bounds: Sequence[Interval] = ()
    radius: Fraction | None = Fraction(0)  # None is no bound
    zeros: Sequence[Sequence[int]] = ()

    def __repr__(self) -> str:
        return f"Claim(status={self.status!r}, proof={self.proof!r})"  # its numbers can be pages long


# 1. The mathematics: the three proofs


def verify(document: Any) -> Claim:
    """The claim of a certificate, once every part of it is proved. Raises Refused otherwise."""
    status, proof = _read_head(document)
    problem = _read_problem(document["problem"], document["version"])
    if document["version"] == 2:
        return _check_linear(problem, document["claim"], proof)
    check = (
        _check_overlap if status == "infeasible" else _check_exact if proof == "exact" else _check_enclosure
    )
    claim = check(problem, document["claim"])
    if problem.kernel == "precomputed":
        _require(_is_semidefinite([row.values for row in problem.rows]), "K + ridge I is not semidefinite")
    return claim


def _check_exact(problem: Problem, claim: Any) -> Claim:
    has_w = problem.kernel == "linear"
    texts, offsets, intervals = _read_claim(problem, claim, "interval", "norm_squared", *["w"] * has_w)
    objective, norm_squared = (fraction(claim[key], key) for key in ("objective", "norm_squared"))
    point = _point(problem, texts, [*offsets, *filter(None, chain(*intervals))])
    _check_ridge(problem, point)
    _require(not any(point.errors), "an RBF solution cannot be checked exactly")
    _require(_dual(problem, point) == objective, "the dual value of the multipliers is not the objective")
    ends = []
    for offset, c, (low, high) in zip(problem.offsets, offsets, intervals, strict=True):
        ends.append([c if end is None else end for end in (low, high)])
        _require(ends[-1][0] <= c <= ends[-1][1], f"{offset.name} is outside its interval")
        for rising, end in ((1, low), (-1, high)):  # a convex P that ends level never rises on the way there
            weight = sum(problem.weights[i] for i, side, _ in offset.losses if side == rising)
            is_level = weight == rising * offset.share * problem.budget
            _require(end is not None or is_level, f"the interval of {offset.name} has an end")
    for corner in set(zip(*ends, strict=True)):  # P is convex, so all between the ends is optimal as well
        _require(_primal(problem, point, corner) == objective, "an end of an interval misses the objective")
    _check_bounds(problem, point, offsets[0], intervals, Fraction(0))
    _require(norm_squared == point.norm_squared, "norm_squared is not that of w")
    for j, text in enumerate(_list(claim["w"], "w", problem.features) if has_w else []):
        numerator, denominator = _ratio(text, "w")
        is_right = numerator * point.alpha_unit * problem.row_unit == point.w.get(j, 0) * denominator
        _require(is_right, f"w[{j}] is not what the multipliers give")
    return Claim(problem, "optimal", "exact", (objective, objective), intervals)


def _check_enclosure(problem: Problem, claim: Any) -> Claim:
    """A proof with fewer bits is as good, for its larger errors count against it. A refusal needs all."""
    for spare in SPARE_BITS if problem.kernel == "rbf" else ():
        with suppress(Refused):
            return _check_bounded(problem, claim, spare)
    return _check_bounded(problem, claim, None)


def _check_bounded(problem: Problem, claim: Any, spare: Bits | None) -> Claim:
    texts, offsets, bounds = _read_claim(problem, claim, "bounds", "radius")
    low, high = (fraction(text, "objective") for text in _list(claim["objective"], "objective", 2))
    radius = fraction(claim["radius"], "radius")
    fine = radius**2 / 2**BITS_BELOW_GAP
    # A row without a multiplier need only be told from the margin. The others make up the gap, at a price.
    needed = _halvings(min(radius**2, high - low) / max(1, problem.price or 0))
    bits = spare and Bits(spare.support + needed, spare.others)
    point = _point(problem, texts, [*offsets, *filter(None, chain(*bounds)), fine], bits)
    dual, primal = _dual(problem, point), _primal(problem, point, offsets)
    _require(low <= dual, "the objective's lower bound is above the dual value")
    _require(high >= primal, "the objective's upper bound is below the primal value")
    _require(radius >= 0 and radius**2 >= 2 * (primal - dual), "the radius is too small for the duality gap")
    _check_bounds(problem, point, offsets[0], bounds, radius)
    _check_ridge(problem, point)
    status = "optimal" if _is_tight(problem, low, high, radius) else "bounded"
    return Claim(problem, status, "enclosure", (low, high), bounds, radius)


def _is_tight(problem: Problem, low: Fraction, high: Fraction, radius: Fraction) -> bool:
    """Whether an enclosure fixes the objective to an eighth or, where P* may be 0, g to a millionth."""
    if high - low <= max(abs(low), abs(high)) / 8:
        return True
    if problem.task == "c-svc":
        return False
    diagonal, kernel_unit = _diagonal(problem)
    return radius**2 * Fraction(max(diagonal), kernel_unit) <= (_natural_size(problem) / 10**6) ** 2


def _check_overlap(problem: Problem, claim: Any) -> Claim:
    """If Σλᵢyᵢφ(xᵢ) = 0 and bΣλᵢyᵢ = 0, then Σλᵢyᵢf(xᵢ) = 0 for every f, so some yᵢf(xᵢ) is below 1."""
    _keys(claim, "claim", "overlap")
    _require(problem.price is None, "only a hard margin can be infeasible")
    _require(
        not problem.parameters.get("ridge"), "an overlap must be one of the kernel itself, with no ridge"
    )
    point = _point(problem, claim["overlap"], [])
    sums = [sum(a for a, y in zip(point.alpha, problem.y, strict=True) if y == side) for side in (-1, 1)]
    totals = [sum(sums)] if problem.intercept == "none" else sums
    _require(all(total == point.alpha_unit for total in totals), "the overlap's weights do not sum to 1")
    _require(point.norm_squared == 0, "the overlap's combinations of the two classes differ")
    return Claim(problem, "infeasible", "exact")


# 1. The mathematics: the primal, the dual and the offsets


def _primal(problem: Problem, point: Point, offsets: Sequence[Fraction]) -> Fraction:
    """At least P at w(β) and these offsets, and equal to it where the scores have no error."""
    _require(offsets[0] == 0 or problem.intercept != "none", "b is not 0, in a problem with no intercept")
    penalty = (offsets[0] / problem.B) ** 2 if problem.intercept == "penalized" else 0
    value = (point.norm_squared + penalty) / 2
    power = 1 if problem.loss == "hinge" else 2
    for offset, c in zip(problem.offsets, offsets, strict=True):
        shortfalls = _shortfalls(problem, point, offset, c)
        losses = sum(problem.weights[i] * max(0, s + point.errors[i]) ** power for i, _, s in shortfalls)
        _require(losses == 0 or problem.price is not None, "a row violates the hard margin")
        value += (problem.price or 0) * (
            offset.share * problem.budget * c + Fraction(losses, point.score_unit**power)
        )
    return value


def _dual(problem: Problem, point: Point) -> Fraction:
    """At most D(β), once β is seen to be feasible, and equal to it at an exact optimum."""
    balance, mass = (Fraction(sum(each), point.alpha_unit) for each in (point.beta, point.alpha))
    is_balanced = balance == 0 or problem.intercept != "free" or problem.task == "one-class"
    _require(is_balanced, "the signed multipliers do not sum to 0")
    penalty = (problem.B * balance) ** 2 if problem.intercept == "penalized" else 0
    value = -(point.norm_squared + penalty) / 2
    budget = (problem.price or 0) * problem.budget
    if problem.task == "c-svc":
        value += mass
    elif problem.task in {"nu-svc", "one-class"}:
        _require(mass == budget, "the sum of alpha is not nu times that of the weights")
    else:
        _require(problem.task == "epsilon-svr" or mass <= budget, "the sum of alpha is above what nu allows")
        fit = Fraction(sum(map(mul, point.beta, problem.y)), point.alpha_unit)
        value += (fit - problem.epsilon * mass) / problem.y_unit
    if problem.price is None:
        return value
    top, bottom = (problem.price * point.alpha_unit).as_integer_ratio()  # αᵢ/uᵢ = a × bottom / (top × weight)
    pairs = list(zip(point.alpha, problem.weights, strict=True))
    if problem.loss == "hinge":
        _require(all(a * bottom <= top * weight for a, weight in pairs), "an alpha is above its bound")
        return value
    # αᵢ/uᵢ is rounded up to a whole unit. At the optimum it is twice the slack, and so is whole already.
    top, bottom = Fraction(top, bottom * point.score_unit).as_integer_ratio()
    squares = sum(a * _divide_up(a * bottom, top * weight) for a, weight in pairs)
    return value - Fraction(squares, 4 * point.alpha_unit * point.score_unit)


def _check_bounds(
    problem: Problem, point: Point, b: Fraction, bounds: list[Interval], radius: Fraction
) -> None:
    """No optimal offset is outside its bounds, if w* (with b*/B, if penalized) is within the radius."""
    drifts = _drifts(problem, point, radius)
    for offset, (low, high) in zip(problem.offsets, bounds, strict=True):
        for rising, end in ((1, low), (-1, high)):
            if end is None:
                continue
            if problem.intercept == "free":
                holds = _rises_past(problem, point, offset, end, rising, drifts)
            else:
                holds = rising * (b - end) >= (problem.B * radius if problem.intercept == "penalized" else 0)
            _require(holds, f"an optimal {offset.name} may lie outside its bounds")


def _rises_past(
    problem: Problem, point: Point, offset: Offset, end: Fraction, rising: int, drifts: list[int]
) -> bool:
    """Past its bound, an offset adds to the losses of the rising side and takes from those of the other.

    The first must win, even where every g*(xᵢ) is as far from g(xᵢ) as it can be, in favour of the second.
    """
    gains, savings = [], []
    for i, side, shortfall in _shortfalls(problem, point, offset, end):
        weight, worst = problem.weights[i], shortfall - side * rising * drifts[i]
        if side == rising and worst >= 0:
            gains.append(weight if problem.loss == "hinge" else weight * worst)
        elif side != rising and worst > 0:
            savings.append(weight if problem.loss == "hinge" else weight * worst)
    slope = sum(gains) - sum(savings) - rising * offset.share * problem.budget
    # One rising row is enough to break a hard margin, or to bend a squared loss that starts level.
    if problem.price is None:
        return bool(gains)
    return slope > 0 if problem.loss == "hinge" else slope >= 0 and bool(gains)


def _shortfalls(
    problem: Problem, point: Point, offset: Offset, c: Fraction
) -> Iterable[tuple[int, int, int]]:
    """i, side and level − side × (g(xᵢ) + c) for each loss, the last over score_unit."""
    shift, scale = _in_unit(c, point.score_unit), _divide_exactly(point.score_unit, problem.y_unit)
    losses = _paced(offset.losses)
    return ((i, side, level * scale - side * (point.scores[i] + shift)) for i, side, level in losses)


def _drifts(problem: Problem, point: Point, radius: Fraction) -> list[int]:
    """Bounds on |g*(xᵢ) − scoreᵢ|, over score_unit. By Cauchy-Schwarz, g moves by radius × √K(xᵢ, xᵢ)."""
    if radius == 0:
        return point.errors
    diagonal, kernel_unit = _diagonal(problem)
    top, bottom = ((radius * point.score_unit) ** 2 / kernel_unit).as_integer_ratio()
    return [
        e + _root_up(_divide_up(top * k, bottom)) for e, k in _paced(zip(point.errors, diagonal, strict=True))
    ]


def _natural_size(problem: Problem) -> Fraction:
    """Of a score: that of the targets or, where there are none, what one row at its bound adds."""
    targets = problem.y if problem.task not in {"nu-svc", "one-class"} else [0]
    spread = Fraction(max(targets) - min(targets), 2) if problem.intercept == "free" else 0
    if size := spread or max(map(abs, targets)):
        return Fraction(size, problem.y_unit)
    diagonal, kernel_unit = _diagonal(problem)
    median = Fraction(sorted(diagonal)[len(diagonal) // 2], kernel_unit)
    return (problem.price or 0) * min(problem.weights) * median


# 1. The mathematics: an L1 term, or a joint multiclass loss


def _check_linear(problem: Problem, claim: Any, proof: str) -> Claim:
    """P = Σₖ(ρ|vₖ| + ½(1 − ρ)vₖ²) + Σ u h(the largest of 0 and a term's pieces), where h may square.

    v holds the weights of every output, and b/B if that is penalized. Each piece, level − a·v, has an α ≥ 0.
    Let z = Σαa, which must be 0 at a free b. Then D = Σ α × level − Σₖ(|zₖ| − ρ)₊²/2(1 − ρ), and if ρ = 1 no
    |zₖ| may be above it. A term's α add up to at most u, or for a squared loss D loses α²/4u.
    """
    _keys(claim, "claim", "objective", "w", "b", "alpha", "zeros", "tolerance", "w_radius", "b_radius")
    low, high = (fraction(text, "objective") for text in _list(claim["objective"], "objective", 2))
    pair = _read_pair(problem, claim)
    _require(low <= pair.dual, "the objective's lower bound is above the dual value")
    _require(high >= pair.primal, "the objective's upper bound is below the primal value")
    _require(proof == "enclosure" or low == high, "an exact proof has a gap")
    tolerance = fraction(claim["tolerance"], "tolerance")
    of_w, of_b = (
        None if claim[key] is None else fraction(claim[key], key) for key in ("w_radius", "b_radius")
    )
    _check_radii(pair, tolerance, of_w, of_b)
    zeros = [_read_columns(each, problem.features) for each in _list(claim["zeros"], "zeros", len(pair.v))]
    _check_zeros(pair, zeros, is_unique=of_w == 0)
    intercepts = [Fraction(each[-1], pair.unit) * problem.B for each in pair.v]
    bounds = [(None, None) if of_b is None else (b - of_b, b + of_b) for b in intercepts]
    return Claim(
        problem, "optimal" if high - low <= high / 8 else "bounded", proof, (low, high), bounds, of_w, zeros
    )


@dataclass(frozen=True)
class Pair:
    """A primal point and a dual one. The problem's rows end in one more feature, B, whose weight is b/B."""

    problem: Problem
    v: list[list[int]]  # over unit; a list for each output
    unit: int
    terms: list[Term]
    alpha_unit: int
    price: Fraction

    @property
    def penalized(self) -> range:
        return range(self.problem.features + (self.problem.intercept == "penalized"))

    @cached_property
    def primal(self) -> Fraction:
        problem, power = self.problem, 1 if self.problem.loss == "hinge" else 2
        _require(problem.intercept != "none" or not any(each[-1] for each in self.v), "b is not 0")
        v = [each[column] for each in self.v for column in self.penalized]
        penalty = problem.l1 * sum(map(abs, v)) + (1 - problem.l1) * Fraction(_dot(v, v), 2 * self.unit)
        f, f_unit = [_dots(problem, dict(enumerate(each))) for each in self.v], self.unit * problem.row_unit
        losses = 0
        for i, pieces in _paced(self.terms):
            shortfalls = (
                piece.level * f_unit - problem.y_unit * sum(sign * f[k][i] for k, sign in piece.signs.items())
                for piece in pieces
            )
            losses += problem.weights[i] * max(0, *shortfalls) ** power
        return penalty / self.unit + self.price * Fraction(losses, (f_unit * problem.y_unit) ** power)

    @cached_property
    def rooms(self) -> list[list[Fraction]]:
        """ρ − |z|, for each output and penalized weight."""
        problem = self.problem
        beta: dict[tuple[int, int], int] = defaultdict(int)
        for i, pieces in _paced(self.terms):
            for piece in pieces:
                for k, sign in piece.signs.items():
                    beta[i, k] += sign * piece.alpha
        z = [[0] * len(each) for each in self.v]
        for (i, k), coefficient in _paced(compress(beta.items(), beta.values())):
            for column, value in zip(*problem.rows[i], strict=True):
                z[k][column] += coefficient * value
        _require(problem.intercept != "free" or not any(each[-1] for each in z), "the multipliers pull at b")
        unit = self.alpha_unit * problem.row_unit
        return [[problem.l1 - Fraction(abs(each[j]), unit) for j in _paced(self.penalized)] for each in z]

    @cached_property
    def dual(self) -> Fraction:
        problem, value = self.problem, Fraction(0)
        squares: dict[int, int] = defaultdict(int)  # Σα² for each weight
        for i, pieces in _paced(self.terms):
            _require(all(piece.alpha >= 0 for piece in pieces), "a multiplier is negative")
            _require(problem.loss != "hinge" or self.unspent(i, pieces) >= 0, "an alpha is above its bound")
            squares[problem.weights[i]] += pieces[0].alpha ** 2
        if problem.loss != "hinge":
            total = sum(Fraction(square, weight) for weight, square in _paced(squares.items()))
            value -= total / (4 * self.price * self.alpha_unit**2)
        excess = sum(room**2 for room in _paced(chain(*self.rooms)) if room < 0)
        _require(
            problem.l1 < 1 or not excess, "the multipliers pull at a weight harder than the penalty allows"
        )
        value -= excess / (2 * (1 - problem.l1)) if problem.l1 < 1 else 0
        gain = sum(piece.alpha * piece.level for _, pieces in self.terms for piece in pieces)
        return value + Fraction(gain, self.alpha_unit * problem.y_unit)

    def unspent(self, i: int, pieces: list[Piece]) -> int:
        """u − Σα, which is the multiplier of the piece 0, over alpha_unit."""
        return self.problem.weights[i] * self._whole_price - sum(piece.alpha for piece in pieces)

    @cached_property
    def _whole_price(self) -> int:
        return _in_unit(self.price, self.alpha_unit)


def _check_radii(pair: Pair, tolerance: Fraction, of_w: Fraction | None, of_b: Fraction | None) -> None:
    """P(v) − D is a sum of parts, none below 0, and is at most the gap both at v and at any optimal v*.

    Some of those parts hold a weight within the tolerance of v's: ½(1 − ρ)(v* − v)², and (ρ − |z|)|v|. Others
    hold rows R of `_held_rows` as close. The weights left loose then follow, if R'R is definite on them.
    """
    problem, gap = pair.problem, pair.primal - pair.dual
    _require(tolerance >= 0 and (tolerance > 0 or gap == 0), "the tolerance is too small for the duality gap")
    least = (
        2 * gap / tolerance if gap else Fraction(0)
    )  # a multiplier that holds its part to half the tolerance
    is_curved = problem.l1 < 1 and (1 - problem.l1) * tolerance**2 >= 2 * gap
    loose = [
        (k, column)
        for k, rooms in enumerate(pair.rooms)
        for column, room in enumerate(rooms)
        if not (is_curved or (room > 0 and room >= least))
    ]
    if problem.intercept == "free":  # with many classes only differences count, so v* is given v's last b
        loose += [(k, problem.features) for k in range(max(1, len(pair.v) - 1))]
    of_b = of_b and of_b / problem.B
    claimed = [each for each in (of_w, of_b) if each is not None]
    _require(min(claimed, default=0) >= 0, "a radius is negative")
    stated = [of_w, of_b if problem.intercept != "none" else None]
    _require(all(each is None or each >= tolerance for each in stated), "a radius is below the tolerance")
    radii = [each for _, j in loose if (each := stated[j == problem.features]) is not None]
    if not radii:
        return
    place, count = {entry: index for index, entry in enumerate(loose)}, 0
    _afford(len(loose) ** 3 // 6, PRIME, PRIME)
    gram = [[0] * len(loose) for _ in loose]  # over row_unit²
    for i, signs in _paced(_held_rows(pair, tolerance, least)):
        row = list(zip(*problem.rows[i], strict=True))
        entries = [(place[k, j], sign * x) for k, sign in signs.items() for j, x in row if (k, j) in place]
        count += 1
        for a, first in _paced(entries):
            for b, second in entries:
                gram[a][b] += first * second
    if tolerance == 0:
        _require(_is_regular(gram), "the solution is not proved unique")
        return
    # Each row moves by the tolerance, and through the held weights by at most its length times as much.
    widening = problem.row_unit + 2 * max(sum(map(abs, row.values)) for row in problem.rows)
    top, bottom = (count * (tolerance * widening / min(radii)) ** 2).as_integer_ratio()
    shift = _divide_up(top << 64, bottom)
    lowered = [[(each << 64) - shift * (a == b) for b, each in enumerate(row)] for a, row in enumerate(gram)]
    _require(count > 0 and _has_cholesky(lowered, lift=0), "a radius is too small for the duality gap")


def _held_rows(pair: Pair, tolerance: Fraction, least: Fraction) -> Iterator[tuple[int, dict[int, int]]]:
    """i and signs, for which Σ sign × fₖ(xᵢ) is within the tolerance of its value at every optimum.

    A hinge's part of the gap is Σα × (how far the piece is below the largest). A square's is
    u(piece − α/2u)² if the piece is above 0, and otherwise at least α²/4u.
    """
    problem, gap = pair.problem, pair.primal - pair.dual
    smallest = max(1, math.ceil(least * pair.alpha_unit))
    lightest = math.ceil(4 * gap / (pair.price * tolerance**2)) if gap else 0
    bar = math.ceil(4 * gap * pair.price * pair.alpha_unit**2)
    for i, pieces in pair.terms:
        if problem.loss != "hinge":
            if problem.weights[i] >= lightest and pieces[0].alpha ** 2 > bar * problem.weights[i]:
                yield i, pieces[0].signs
            continue
        held = [
            each.signs for each in [Piece(0, {}, pair.unspent(i, pieces)), *pieces] if each.alpha >= smallest
        ]
        for signs in held[1:]:
            yield i, {k: signs.get(k, 0) - held[0].get(k, 0) for k in signs | held[0]}


def _check_zeros(pair: Pair, zeros: list[tuple[int, ...]], *, is_unique: bool) -> None:
    """Where an optimal α has |z| < ρ, every optimal weight is 0. So is that of a feature which is always 0.

    Under a squared loss the optimal α has Σ(α* − α)²/4u ≤ gap, which bounds z* − z by Cauchy-Schwarz.
    """
    problem, gap = pair.problem, pair.primal - pair.dual
    squares = [0] * (problem.features + 1)
    for i, _ in _paced(pair.terms):
        for column, value in zip(*problem.rows[i], strict=True):
            squares[column] += problem.weights[i] * value**2
    reach = 4 * gap * pair.price / problem.row_unit**2
    for v, rooms, columns in zip(pair.v, pair.rooms, zeros, strict=True):
        for j in _paced(columns):
            is_slack = rooms[j] > 0 and (
                gap == 0 or (problem.loss != "hinge" and rooms[j] ** 2 > reach * squares[j])
            )
            _require(is_slack or not squares[j] or (is_unique and not v[j]), f"w[{j}] is not proved to be 0")


def _terms(problem: Problem, i: int, alpha: list[int]) -> list[list[Piece]]:
    """Those of row i, as each model states them."""
    y = problem.y[i]
    if problem.task == "epsilon-svr":
        return [
            [Piece(side * y - problem.epsilon, {0: side}, a)] for side, a in zip((1, -1), alpha, strict=True)
        ]
    if not problem.multiclass:
        return [[Piece(1, {0: y}, alpha[0])]]
    _require(alpha[y] == 0, "a row has a multiplier for its own class")
    rivals = [Piece(1, {y: 1, k: -1}, a) for k, a in enumerate(alpha) if k != y]
    return [rivals] if problem.multiclass == "crammer-singer" else [[each] for each in rivals]


def _is_regular(matrix: list[list[int]]) -> bool:
    """A determinant that is not 0 modulo a prime is not 0."""
    while matrix:
        pivot = next((row for row in matrix if row[0] % PRIME), None)
        if pivot is None:
            return False
        inverse = pow(pivot[0], -1, PRIME)
        head = [each * inverse % PRIME for each in pivot[1:]]
        rest = (row for row in _paced(matrix) if row is not pivot)
        matrix = [[(a - row[0] * h) % PRIME for a, h in zip(row[1:], head, strict=True)] for row in rest]
    return True


# 1. The mathematics: kernels


def _check_ridge(problem: Problem, point: Point) -> None:
    """K + τI stands in for K only if τ makes up for rounding alone, and barely shows in the scores."""
    if not (ridge := problem.parameters.get("ridge")):
        return
    shown = ridge * Fraction(max(point.alpha), point.alpha_unit)
    _require(shown <= RIDGE_SHARE * _natural_size(problem), "the ridge is large enough to decide the answer")
    tau, n = _in_unit(ridge, problem.row_unit), len(problem.rows)
    gram = [[k - tau * (i == j) for j, k in enumerate(row.values)] for i, row in enumerate(problem.rows)]
    used = [i for i, row in enumerate(gram) if any(row)]
    allowed = {i: n * gram[i][i] for i in used}  # what rounding can call for, times 2^ROUNDING_BITS
    _require(tau << ROUNDING_BITS <= 4 * max(allowed.values(), default=0), "rounding calls for no such ridge")
    if tau << ROUNDING_BITS > min(allowed.values()):  # one large row must not excuse the small ones
        raised = [[(gram[i][j] << ROUNDING_BITS) + allowed[i] * (i == j) for j in used] for i in used]
        _require(_is_semidefinite(raised), "K is further from semidefinite than rounding explains")


def _diagonal(problem: Problem) -> tuple[list[int], int]:
    """Each K(xᵢ, xᵢ), and their unit."""
    if problem.kernel == "rbf":
        return [1] * len(problem.rows), 1
    if problem.kernel == "precomputed":
        return [row.values[i] for i, row in enumerate(problem.rows)], problem.row_unit
    polynomial, unit = _polynomial(problem)
    return list(map(polynomial, _squared_lengths(problem.rows))), unit


def _point(problem: Problem, texts: Any, compared: list[Fraction], bits: Bits | None = None) -> Point:
    """Read the multipliers and evaluate w(β) at every row, in a unit that also holds y and `compared`."""
    beta, alpha_unit = _read_multipliers(problem, texts)
    alpha = list(map(abs, beta))
    w: dict[int, int] = defaultdict(int)
    errors = [0] * len(beta)
    if problem.kernel == "linear":
        for coefficient, row in _paced(compress(zip(beta, problem.rows, strict=True), alpha)):
            for column, value in zip(*row, strict=True):
                w[column] += coefficient * value
        sums, kernel_unit = _dots(problem, w), problem.row_unit**2
    elif problem.kernel == "precomputed":
        sums, kernel_unit = _dots(problem, dict(enumerate(beta))), problem.row_unit
    elif problem.kernel == "poly":
        sums, kernel_unit = _polynomial_sums(problem, _merged(problem, beta))
    else:
        sums, kernel_unit, errors = _rbf_sums(problem, _merged(problem, beta), alpha_unit, bits)
    sum_unit = kernel_unit * alpha_unit  # of each Σⱼ βⱼK(xᵢ, xⱼ), and of its error
    norm_squared = Fraction(_dot(beta, _paced(sums)) + _dot(alpha, errors), sum_unit * alpha_unit)
    score_unit = math.lcm(sum_unit, problem.y_unit, *(number.denominator for number in compared))
    _afford_scores(problem, score_unit, compared)
    finer = _divide_exactly(score_unit, sum_unit)
    scores, errors = ([each * finer for each in _paced(numbers)] for numbers in (sums, errors))
    return Point(beta, alpha, alpha_unit, scores, errors, score_unit, norm_squared, w)


def _merged(problem: Problem, beta: list[int]) -> dict[Row, int]:
    """The rows that have a multiplier, and their β. Identical rows merge, so that they can cancel exactly."""
    support: dict[Row, int] = defaultdict(int)
    for row, coefficient in compress(zip(problem.rows, beta, strict=True), beta):
        support[row] += coefficient
    return support


def _polynomial_sums(problem: Problem, support: dict[Row, int]) -> tuple[list[int], int]:
    """Σⱼ βⱼK(xᵢ, xⱼ) for each i, and the unit of K."""
    (kernel, unit), longest = _polynomial(problem), max(_squared_lengths(problem.rows))
    _afford_kernel(problem, support, longest, max(unit, kernel(longest)))
    sums = [0] * len(problem.rows)
    for row, coefficient in _paced(support.items(), "support vectors", len(support)):
        dots = _dots(problem, defaultdict(int, zip(*row, strict=True)))
        sums = [each + coefficient * kernel(dot) for each, dot in zip(sums, _paced(dots), strict=True)]
    return sums, unit


def _polynomial(problem: Problem) -> tuple[Callable[[int], int], int]:
    """x·z, over row_unit², ↦ (γ x·z + coef0)^degree, and its unit. With no parameters, the linear kernel."""
    slope = Fraction(problem.parameters.get("gamma", 1), problem.row_unit**2)
    coef0, degree = (
        Fraction(problem.parameters.get("coef0", 0)),
        problem.parameters.get("degree", Fraction(1)),
    )
    base_unit = math.lcm(slope.denominator, coef0.denominator)
    a, c, power = _in_unit(slope, base_unit), _in_unit(coef0, base_unit), _in_unit(degree, 1)
    return lambda dot: (a * dot + c) ** power, base_unit**power


def _dots(problem: Problem, vector: dict[int, int]) -> list[int]:
    """With each row, over row_unit times the vector's unit."""
    rows = _paced(problem.rows)
    return [sum(map(mul, values, map(vector.__getitem__, columns))) for columns, values in rows]


def _dot(first: Iterable[int], second: Iterable[int]) -> int:
    return sum(map(mul, first, second))


def _squared_lengths(rows: Iterable[Row]) -> list[int]:
    """Over the square of the rows' unit."""
    return [_dot(row.values, row.values) for row in _paced(rows)]


def _is_semidefinite(matrix: Sequence[Sequence[int]]) -> bool:
    _require(
        list(zip(*matrix, strict=True)) == list(map(tuple, matrix)), "the kernel matrix is not symmetric"
    )
    if _has_cholesky(matrix, lift=0):
        return True
    # Exact elimination is slow, so it is kept for a matrix that is singular or nearly so.
    return _has_cholesky(matrix, lift=8) and _eliminates(matrix)


def _has_cholesky(matrix: Sequence[Sequence[int]], lift: int) -> bool:
    """Whether the matrix, scaled, and its diagonal raised by lift × n × root, is LL' + R.

    Off its diagonal R holds remainders of divisions by an Lⱼⱼ, each below `root`. On it R is n × root or
    more. So R is diagonally dominant, and both terms are positive semidefinite. R takes up all
    that the divisions and the square roots round away.
    """
    largest = max(abs(row[i]) for i, row in enumerate(matrix))
    shift = max(0, CHOLESKY_BITS - largest.bit_length())
    root = math.isqrt(max(largest, 1) << shift) + 1
    dominance = len(matrix) * root
    _afford(len(matrix) ** 3 // 6, root, root)
    factor: list[list[int]] = []
    for i, row in enumerate(_paced(matrix, "factoring the kernel matrix", len(matrix))):
        new: list[int] = []
        for j, earlier in enumerate(_paced(factor)):
            new.append(((row[j] << shift) - sum(map(mul, new, earlier))) // earlier[j])
        pivot = (row[i] << shift) - sum(map(mul, new, new)) + (lift - 1) * dominance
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
            [_divide_exactly(pivot * a - r[0] * h, previous) for a, h in zip(r[1:], head, strict=True)]
            for r in _paced(rest)
        ]
        previous = pivot
    return True


# 1. The mathematics: the RBF kernel, exp(−γ‖x − z‖²)


def _rbf_sums(
    problem: Problem, support: dict[Row, int], alpha_unit: int, wanted: Bits | None
) -> tuple[list[int], int, list[int]]:
    """Σⱼ βⱼK(xᵢ, xⱼ) for each i, the unit of K, and a bound on the error of each sum."""
    mass = sum(map(abs, support.values()))
    cost = (mass // alpha_unit).bit_length()  # a score errs by mass times a value's error, and ‖w‖² by mass²
    precision = RBF_BITS + 2 * cost
    _afford_precision(precision)
    _afford_kernel(problem, support, max(_squared_lengths(problem.rows)), 1 << precision)
    most = precision + 1  # so that a value, with its bound, stays within 2^−precision of the truth
    bits = Bits(wanted.support + 2 * cost, wanted.others + cost) if wanted else Bits(most, most)
    unit = 1 << most + 32  # finer than that of any value
    others = [row for row in dict.fromkeys(problem.rows) if row not in support]
    sums, errors = {}, {}
    for rows, count in ((None, min(bits.support, most)), (others, min(bits.others, most))):
        found, own_unit = _exponential_sums(problem, support, rows, count)
        for row, each in zip(support if rows is None else rows, found, strict=True):
            sums[row], errors[row] = each * _divide_exactly(unit, own_unit), mass * (unit >> count)
    return [sums[row] for row in problem.rows], unit, [errors[row] for row in problem.rows]


def _exponential_sums(
    problem: Problem, support: dict[Row, int], others: list[Row] | None, bits: int
) -> tuple[list[int], int]:
    """Σⱼ βⱼK(x, xⱼ) at the other rows or else at the support, and the unit of K. K errs by under 2^−bits.

    A quarter of that is lost in each of three ways: here, and twice in `_exponential`. Here each entry loses
    its last bits, less than δ. That moves r = ‖x − z‖ by at most δ√m, where x and z have m entries between
    them, and exp(−γr²) by at most δ√(γm), for its slope is below √γ.
    """
    beta, rows = list(support.values()), [*support, *(others or [])]
    rate = problem.parameters["gamma"] / problem.row_unit**2
    entries = 2 * max([1, *(len(row.values) for row in rows)])
    cut = max(0, _halvings(rate * entries) // 2 - bits - 2)  # δ = 2^cut
    rows = [Row(columns, tuple([value >> cut for value in values])) for columns, values in _paced(rows)]
    lengths, count = _squared_lengths(rows), len(beta)
    if not (pairs := count * (count if others is None else len(others))):
        return [0] * len(others or []), 1
    exponential, unit, lane = _exponential(rate * 4**cut, 4 * max([1, *lengths]), bits + 2, pairs)
    sums, step = [0] * len(rows), _block_size(lane, entries)
    stage = f"kernel values to {bits} bits at the {'support vectors' if others is None else 'other rows'}"
    for start in _paced(range(0, count, step), stage, _divide_up(count, step)):
        block = slice(start, min(start + step, count))
        distances, own = _packed_distances(rows[block], lane), beta[block]
        for i in _paced(range(start, count) if others is None else range(count, len(rows))):
            values = exponential(distances(rows[i], lengths[i]), len(own))
            sums[i] += _dot(own, values)
            if others is None and i >= block.stop:  # K is symmetric, and later blocks start after this one
                sums[block] = map(add, sums[block], map(mul, values, repeat(beta[i])))
    return sums if others is None else sums[count:], unit


def _packed_distances(block: list[Row], lane: int) -> Callable[[Row, int], int]:
    """x and ‖x‖² ↦ Σⱼ ‖x − zⱼ‖² 2^(lane × j), over the rows zⱼ of the block.

    It is ‖x‖² − 2x·zⱼ + ‖zⱼ‖², with the sum over j taken first, so one product serves the whole block.
    """
    packed: dict[int, int] = defaultdict(int)
    for j, row in enumerate(_paced(block)):
        for column, value in zip(*row, strict=True):
            packed[column] += 2 * value << lane * j
    ones = sum(1 << lane * j for j in range(len(block)))
    lengths = sum(length << lane * j for j, length in enumerate(_squared_lengths(block)))
    return lambda x, length: length * ones - _dot(x.values, map(packed.get, x.columns, repeat(0))) + lengths


def _exponential(
    rate: Fraction, largest: int, bits: int, uses: int
) -> tuple[Callable[[int, int], list[int]], int, int]:
    """Packed distances D ≤ largest, and their count ↦ each exp(−rate × D). Also its unit, and the lane.

    The last bits of D are dropped, which moves rate × D, and so the value, by under 2^−bits. The rest of D is
    split into words, and the value is the product of a table's entry for each word. An entry is the product
    of a factor for each bit. Each factor is in [0, 1] and within one unit of the truth, and each product is
    cut by less than one more. So the error is below three units for each bit kept, which is 2^−bits again.
    """
    dropped = min(max(0, _halvings(rate) - bits), largest.bit_length() - 1)
    kept = largest.bit_length() - dropped
    precision = bits + (3 * kept).bit_length()
    context, one = _context(precision // 3 + 10, ROUND_HALF_EVEN), 1 << precision
    width = _word_width(uses, kept, precision)
    tables = [[one] for _ in range(0, kept, width)]
    for bit in _paced(range(kept)):
        top, bottom = (rate * 2 ** (dropped + bit)).as_integer_ratio()
        factor = 0  # below one unit; Decimal is never taken near its underflow
        if top <= precision * bottom:  # both of Decimal's results are correctly rounded
            factor = round(Fraction(context.exp(context.divide(-top, bottom))) * one)
        tables[bit // width] += [entry * factor >> precision for entry in tables[bit // width]]
    size = max(2, _divide_up(dropped + width * len(tables), 8))  # of a lane, in bytes
    word = (2**width - 1).to_bytes(size, "little")

    def exponential(packed: int, count: int) -> list[int]:
        lanes = count + 1  # with only one, itemgetter would give no tuple
        mask, layout = int.from_bytes(word * lanes, "little"), "<" + f"H{size - 2}x" * lanes
        values: Sequence[int] = ()
        for place, table in enumerate(tables):
            words = (packed >> dropped + width * place & mask).to_bytes(size * lanes, "little")
            entries = itemgetter(*struct.unpack(layout, words))(table)
            values = list(map(rshift, map(mul, values, entries), repeat(precision))) if place else entries
        return list(values[:count])

    return exponential, one, 8 * size


# 1. The mathematics: refusing and rounding


def _require(holds: bool, reason: str) -> None:
    if not holds:
        raise Refused(reason)


def _in_unit(number: Fraction, unit: int) -> int:
    """The integer that stands for the number. The unit was chosen so that there is one."""
    return _divide_exactly(number.numerator * unit, number.denominator)


def _divide_exactly(top: int, bottom: int) -> int:
    quotient, remainder = divmod(top, bottom)
    if remainder:  # not a plain assert, which `python -O` would drop
        raise AssertionError("a division that must be exact is not: this is a fault in the checker")
    return quotient


def _divide_up(top: int, bottom: int) -> int:
    return -(-top // bottom)


def _root_up(square: int) -> int:
    return math.isqrt(square - 1) + 1 if square > 0 else 0


def _halvings(number: Fraction) -> int:
    """The largest k with number × 2^k ≤ 1, for a number above 0 and up to 1. It is 0 for any other."""
    return (number.denominator // number.numerator).bit_length() - 1 if 0 < number <= 1 else 0


def _context(digits: int, rounding: str) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])


# 2. Reading the document


def load(path: str | Path) -> Any:
    """The document in a file of strict JSON, in which no key is repeated."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        _expect(len(members) == len(pairs), "a key is repeated")
        return members

    _afford_file(Path(path))
    try:  # NaN and Infinity get through here, but no field takes them
        text = Path(path).read_bytes()
        return json.loads(text, object_pairs_hook=unique, parse_float=_pace_floats(len(text)))
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it is not strict JSON: {error}") from None


def _read_head(document: Any) -> tuple[str, str]:
    """The status that is claimed, and the kind of proof."""
    _expect(type(document) is dict and document.get("format") == FORMAT, f"its format is not {FORMAT}")
    _choice(document.get("version"), "the version", VERSIONS)
    _keys(document, "the certificate", "format", "version", "problem", "status", "proof", "claim")
    status = _choice(document["status"], "status", ["optimal", "infeasible"])
    _expect(status == "optimal" or document["version"] == 1, "version 2 has no hard margin to be infeasible")
    proofs = ["exact", "enclosure"] if status == "optimal" else ["exact"]
    return status, _choice(document["proof"], "proof", proofs)


def _read_problem(given: Any, version: int) -> Problem:
    task = _choice(given.get("task") if type(given) is dict else None, "task", list(TASKS))
    scaling = ["intercept_scaling"] * (given.get("intercept") == "penalized")
    data = ["features", "X", "y", "weights"]
    variant, l1, multiclass = _read_variant(given) if version == 2 else ([], Fraction(0), None)
    _keys(given, "problem", "task", *TASKS[task], *variant, "loss", "intercept", *scaling, "kernel", *data)
    has_variants = "nu" not in given
    loss = _choice(given["loss"], "loss", ["hinge", *["squared_hinge"] * has_variants])
    intercept = _choice(given["intercept"], "intercept", ["free", *["penalized", "none"] * has_variants])
    B, nu = (_parameter(given.get(name, 1), name) for name in ("intercept_scaling", "nu"))
    _expect(nu <= 1, "nu must be at most 1")
    kernel, parameters = _read_kernel(given["kernel"])
    features, n = given["features"], len(_list(given["X"], "X"))
    _expect(type(features) is int and 0 < features < 2**63, "features must be a positive whole number")
    all_weights = _floats(given["weights"], "weights", n)
    _expect(
        min(all_weights, default=-1) >= 0 and any(all_weights), "weights must be 0 or more, and not all 0"
    )
    kept = [weight > 0 for weight in all_weights]
    (weights,), weight_unit = _as_integers([list(compress(all_weights, kept))])
    y, epsilon, y_unit = _read_labels(given, kept)
    is_hard = task == "c-svc" and given["C"] == "inf" and version == 1
    _expect(version == 1 or kernel == "linear", "version 2 is for the linear kernel")
    price = None if is_hard else _parameter(given.get("C", 1), "C") / weight_unit
    if kernel == "precomputed":
        _expect(features == n, "a precomputed kernel must be square")
        rows, unit = _read_gram(given["X"], kept, float(parameters["ridge"]))
    else:
        read = [_read_row(row, features) for row in _paced(given["X"], "reading the rows", n)]
        if version == 2:
            read = [((*columns, features), [*values, float(B)]) for columns, values in read]
        columns, values = zip(*compress(read, kept), strict=True)
        integers, unit = _as_integers(values)
        rows = list(map(Row, columns, integers))
    terms = weights, nu * sum(weights), price, loss, intercept, B
    return Problem(
        task, kept, features, rows, unit, y, epsilon, y_unit, *terms, kernel, parameters, l1, multiclass
    )


def _read_variant(given: Any) -> tuple[list[str], Fraction, str | None]:
    """The keys that version 2 adds to a problem, ρ, and the joint loss."""
    if "multiclass" in given:
        _choice(given["task"], "the task of a joint loss", ["c-svc"])
        losses = ["weston-watkins", *["crammer-singer"] * (given.get("loss") == "hinge")]
        return ["multiclass"], Fraction(0), _choice(given["multiclass"], "multiclass", losses)
    _choice(given["task"], "the task of an L1 term", ["c-svc", "epsilon-svr"])
    if _choice(given.get("penalty"), "penalty", ["l1", "elasticnet"]) == "l1":
        return ["penalty"], Fraction(1), None
    ratio = _parameter(given.get("l1_ratio"), "l1_ratio", zero=True)
    _expect(ratio <= 1, "l1_ratio must be at most 1")
    return ["penalty", "l1_ratio"], ratio, None


def _read_pair(problem: Problem, claim: Any) -> Pair:
    assert problem.price is not None
    outputs = max(problem.y) + 1 if problem.multiclass else 1
    w = [_list(each, "a row of w", problem.features) for each in _list(claim["w"], "w", outputs)]
    b = [(fraction(text, "b") / problem.B).as_integer_ratio() for text in _list(claim["b"], "b", outputs)]
    v, unit = _over_one_unit(
        problem, [[*(_ratio(t, "w") for t in _paced(row)), last] for row, last in zip(w, b, strict=True)], 1
    )
    width = 2 if problem.task == "epsilon-svr" else outputs
    given = _paced(_list(claim["alpha"], "alpha", len(problem.kept)))
    ratios = [[_ratio(text, "a multiplier") for text in _list(row, "a row of alpha", width)] for row in given]
    alpha, alpha_unit = _over_one_unit(problem, ratios, problem.price.denominator)
    left_out = (row for row, kept in zip(alpha, problem.kept, strict=True) if not kept)
    _require(not any(chain(*left_out)), "a row of weight 0 has a multiplier")
    rows = _paced(enumerate(compress(alpha, problem.kept)))
    terms = [(i, pieces) for i, row in rows for pieces in _terms(problem, i, row)]
    return Pair(problem, v, unit, terms, alpha_unit, problem.price)


def _over_one_unit(
    problem: Problem, rows: list[list[tuple[int, int]]], unit: int
) -> tuple[list[list[int]], int]:
    """The ratios as integers, over a multiple of the unit."""
    for denominator in _paced({bottom for _, bottom in chain(*rows)}):
        unit = math.lcm(unit, denominator)
        _afford_common_denominator(unit)
    _afford_multipliers(problem, unit, chain(*rows))
    _afford_numbers(sum(map(len, rows)), unit)
    return [
        [top and top * _divide_exactly(unit, bottom) for top, bottom in row] for row in _paced(rows)
    ], unit


def _read_labels(given: Any, kept: list[bool]) -> tuple[Sequence[int], int, int]:
    """y, ε where the problem has one, and their unit."""
    if given["task"].endswith("svr"):
        tube = float(_parameter(given.get("epsilon", 0), "epsilon", zero=True))
        (y, (epsilon,)), unit = _as_integers(
            [list(compress(_floats(given["y"], "y", len(kept)), kept)), [tube]]
        )
        return y, epsilon, unit
    classes = [1] if given["task"] == "one-class" else [-1, 1]
    if "multiclass" in given:
        classes = list(range(max(2, len(set(_floats(given["y"], "y", len(kept)))))))
    y = tuple(
        compress([_choice(label, "a label", classes) for label in _list(given["y"], "y", len(kept))], kept)
    )
    _expect(set(y) == set(classes), "each class needs a row of positive weight")
    return y, 0, 1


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
    columns = _read_columns(given["columns"], features)
    return columns, _floats(given["values"], "a row's values", len(columns))


def _read_columns(given: Any, features: int) -> tuple[int, ...]:
    columns = tuple(_list(given, "columns"))
    is_valid = set(map(type, columns)) <= {int} and all(a < b for a, b in pairwise((-1, *columns, features)))
    _expect(is_valid, "a row's columns must be whole, rising, at least 0 and below features")
    return columns


def _read_gram(given: list[Any], kept: list[bool], ridge: float) -> tuple[list[Row], int]:
    matrix = [list(compress(_floats(row, "a row of X", len(kept)), kept)) for row in _paced(given)]
    ((tau,), *rows), unit = _as_integers([[ridge], *compress(matrix, kept)])
    return [Row(range(len(r)), (*r[:i], r[i] + tau, *r[i + 1 :])) for i, r in enumerate(rows)], unit


def _read_claim(
    problem: Problem, claim: Any, kind: str, *others: str
) -> tuple[Any, list[Fraction], list[Interval]]:
    """The multipliers as text, the value of each offset, and the interval or the bounds of each."""
    key = "dual_coef" if problem.task.endswith("svr") else "alpha"
    unknown = UNKNOWN.get(problem.task)
    if unknown is None:
        _keys(claim, "claim", "objective", key, "b", f"b_{kind}", *others)
        return claim[key], [fraction(claim["b"], "b")], [_interval(claim[f"b_{kind}"])]
    _keys(claim, "claim", "objective", key, "b", unknown, f"offset_{kind}", *others)
    b, value = fraction(claim["b"], "b"), fraction(claim[unknown], unknown)
    offsets = [b - value, b + value] if unknown == "rho" else [b + value, b - value]
    return claim[key], offsets, list(map(_interval, _list(claim[f"offset_{kind}"], f"offset_{kind}", 2)))


def _read_multipliers(problem: Problem, given: Any) -> tuple[list[int], int]:
    """β, from α or, for regression, as it is given, and its unit."""
    texts = _list(given, "the multipliers", len(problem.kept))
    _expect(set(map(type, texts)) == {str}, 'each multiplier must be text such as "23/8"')
    ratios, unit = {text: _ratio(text, "a multiplier") for text in _paced(set(texts))}, 1
    for denominator in _paced({denominator for _, denominator in ratios.values()}):
        unit = math.lcm(unit, denominator)
        _afford_common_denominator(unit)
    _afford_multipliers(problem, unit, ratios.values())
    integers = {text: top * _divide_exactly(unit, bottom) for text, (top, bottom) in _paced(ratios.items())}
    left_out = (text for text, kept in zip(texts, problem.kept, strict=True) if not kept)
    _require(not any(map(integers.get, left_out)), "a row of weight 0 has a multiplier")
    multipliers = [integers[text] for text in compress(texts, problem.kept)]
    if problem.task.endswith("svr"):
        return multipliers, unit
    _require(min(multipliers) >= 0, "a multiplier is negative")
    return list(map(mul, multipliers, problem.y)), unit


def fraction(text: Any, name: str = "a number") -> Fraction:
    """The value of text such as "-3" or "23/8", however the interpreter limits int(text)."""
    return Fraction(*_ratio(text, name))


def _ratio(text: Any, name: str) -> tuple[int, int]:
    match = re.fullmatch("(-?)([0-9]+)(?:/([1-9][0-9]*))?", text) if type(text) is str else None
    if match is None:
        raise Malformed(f'{name} must be text such as "23/8"')
    sign, top, bottom = match.groups("1")
    _afford_digits(max(len(top), len(bottom)), name)
    return -_integer(top) if sign else _integer(top), _integer(bottom)


def _integer(digits: str) -> int:
    if len(digits) <= 640:  # the lowest limit that an interpreter can have
        return int(digits)
    half = len(digits) // 2
    return _integer(digits[:-half]) * int(10**half) + _integer(digits[-half:])


def _interval(given: Any) -> Interval:
    low, high = (None if end is None else fraction(end, "a bound") for end in _list(given, "an interval", 2))
    return low, high


def _parameter(given: Any, name: str, *, zero: bool = False) -> Fraction:
    (value,) = _floats([given], name, 1)
    _expect(value >= 0 if zero else value > 0, f"{name} must be {'0 or more' if zero else 'positive'}")
    return Fraction(value)


def _floats(given: Any, name: str, length: int) -> list[float]:
    """A JSON number stands for the float64 nearest to it."""
    _expect(set(map(type, _list(given, name, length))) <= {int, float}, f"{name} must be numeric")
    _expect(all(map(sys.float_info.max.__ge__, map(abs, given))), f"{name} must be finite")
    return list(map(float, given))


def _as_integers(lists: Sequence[list[float]]) -> tuple[list[tuple[int, ...]], int]:
    """Floats as integers, and their one unit: the largest of their denominators, which are powers of 2."""
    first, ratios = ((map(float.as_integer_ratio, floats) for floats in _paced(lists)) for _ in range(2))
    unit = max((bottom for each in first for _, bottom in each), default=1)
    bits = unit.bit_length()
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


def _expect(holds: bool, reason: str) -> None:
    if not holds:
        raise Malformed(reason)


# 3. Limits on cost

MOST_BYTES = 2**31
MOST_DIGITS = 200_000  # of a numerator, a denominator, or the common denominator of the multipliers
MOST_DEGREE = 50
MOST_PRECISION = 4096  # bits of an RBF kernel value
MOST_WORK = 10**12  # products of 64-bit words in one step: hours
MOST_BITS = 2 * 10**10  # in the scores of all rows


def _afford(count: int, factor: int, other: int) -> None:
    """Refuse before the work if `count` products of numbers as long as these two are too many."""
    work = count * (factor.bit_length() // 64 + 4) * (other.bit_length() // 64 + 4)
    _expect(work <= MOST_WORK, f"a step of the check would take over {MOST_WORK:.0e} operations")


def _afford_file(path: Path) -> None:
    _expect(path.stat().st_size <= MOST_BYTES, f"it is over {MOST_BYTES:,} bytes")


def _afford_digits(digits: int, name: str) -> None:
    _expect(digits <= MOST_DIGITS, f"{name} has over {MOST_DIGITS:,} digits")


def _afford_common_denominator(unit: int) -> None:
    _expect(unit.bit_length() <= MOST_DIGITS * 10 // 3, "the multipliers' common denominator is too long")


def _afford_numbers(count: int, unit: int) -> None:
    _expect(count * unit.bit_length() <= MOST_BITS, f"its numbers need over {MOST_BITS:.0e} bits")


def _afford_precision(bits: int) -> None:
    _expect(bits <= MOST_PRECISION, f"its multipliers need over {MOST_PRECISION} bits of precision")


def _afford_multipliers(problem: Problem, unit: int, ratios: Iterable[tuple[int, int]]) -> None:
    _afford_scores(problem, unit * max(1, *(abs(top) // bottom for top, bottom in ratios)))


def _afford_scores(problem: Problem, unit: int, values: Iterable[Fraction] = ()) -> None:
    """A number for each row, in this unit, and as large as 1 or any of the values."""
    size = unit * max([1, *(math.ceil(abs(value)) for value in values)])
    _expect(len(problem.rows) * size.bit_length() <= MOST_BITS, f"its scores need over {MOST_BITS:.0e} bits")
    _afford(len(problem.rows), size, size)


def _afford_kernel(problem: Problem, support: dict[Row, int], squared_length: int, value: int) -> None:
    """A kernel value for each row and support vector, given the largest row and value."""
    vectors, mass = sum(map(bool, support.values())), sum(map(abs, support.values()))
    entry = math.isqrt(squared_length)
    _afford(vectors * sum(len(row.values) for row in problem.rows), entry, entry)
    _afford(vectors * len(problem.rows), value, value * mass)
    _afford_scores(problem, value * mass)


def _word_width(uses: int, bits: int, precision: int) -> int:
    """Wider words need fewer products, but longer tables: these must pay off, and fit in memory."""
    widest = min(14, uses.bit_length() - 4, (2**31 // (bits * (precision + 300))).bit_length())
    return _divide_up(bits, _divide_up(bits, max(2, widest)))


def _block_size(lane: int, entries: int) -> int:
    """So many rows are packed together. However sparse they are, they then take at most 64 MB, or one row."""
    return max(1, min(256, math.isqrt(2**30 // (lane * entries))))


_tick: ContextVar[Callable[[str | None], object]] = ContextVar("tick", default=lambda _: None)


@contextmanager
def watched(tick: Callable[[str | None], object]) -> Iterator[None]:
    """Within the block, `tick` is called often, with a few words on the progress or None. It may raise."""
    token = _tick.set(tick)
    try:
        yield
    finally:
        _tick.reset(token)


def _paced(items: Iterable[Item], stage: str | None = None, count: int = 0) -> Iterator[Item]:
    """Just the items. Given their stage and count, it also reports each hundredth of them."""
    tick = _tick.get()
    for done, item in enumerate(items):
        tick(f"{stage}: {done / count:.0%}" if stage and done % (count // 100 + 1) == 0 else None)
        yield item


def _pace_floats(size: int) -> Callable[[str], float]:
    """The JSON parser cannot be stopped, except where it calls back. That is worth it in a large file."""

    def paced(text: str) -> float:
        _tick.get()(None)
        return float(text)

    return paced if size > 2**25 else float


# 4. Printing


def headline(claim: Claim) -> str:
    return "undecided" if claim.status == "bounded" else "verified"


def describe(document: Any, claim: Claim) -> str:
    """The problem and the claim of a document that `verify` has accepted."""
    given, kept = document["problem"], claim.problem.kept
    kernel = "".join(f", {key} = {value}" for key, value in given["kernel"].items() if key != "name")
    scaling = f" with scaling {given['intercept_scaling']}" if "intercept_scaling" in given else ""
    names = [*TASKS[given["task"]], "penalty", "l1_ratio", "multiclass", "loss", "intercept"]
    settings = ", ".join(f"{name} = {given[name]}" for name in names if name in given)
    positive = f" ({given['y'].count(1):,} positive)" if given["task"].endswith("svc") else ""
    positive = f" in {len(claim.bounds)} classes" if claim.problem.multiclass else positive
    lightest, heaviest = min(given["weights"]), max(given["weights"])
    lines = {
        "data": f"{len(kept):,} rows{positive}, {given['features']:,} features",
        "weights": f"all {lightest}" if lightest == heaviest else f"from {lightest} to {heaviest}",
        "model": f"{given['task']}, {settings}{scaling}",
        "kernel": given["kernel"]["name"] + kernel,
        "status": f"{claim.status} ({claim.proof})"
        + ": too wide to settle the problem" * (claim.status == "bounded"),
    }
    if claim.objective:
        lines["objective"] = _range(*claim.objective)
    if claim.objective and not claim.problem.multiclass:
        lines |= {
            each.name: _range(*ends) for each, ends in zip(claim.problem.offsets, claim.bounds, strict=True)
        }
    if document["version"] == 2:
        within = claim.radius and f"each weight to within {_decimal(claim.radius, ROUND_CEILING, 3)}"
        lines["w"] = "not proved unique" if claim.radius is None else str(within or "unique")
        lines["zeros"] = f"{sum(map(len, claim.zeros)):,} of the weights, in every optimal solution"
    elif claim.radius:
        lines["radius"] = f"the multipliers give w to within {_decimal(claim.radius, ROUND_CEILING, 3)}"
    return "\n".join(f"{name:<11} {text}" for name, text in lines.items())


def _range(low: Fraction | None, high: Fraction | None) -> str:
    below = "-inf" if low is None else _decimal(low, ROUND_FLOOR)
    above = "inf" if high is None else _decimal(high, ROUND_CEILING)
    if low is not None and low == high and below != above:
        return f"{_decimal(low, ROUND_HALF_EVEN)} (rounded)"
    return below if below == above else f"from {below} to {above}"


def _decimal(number: Fraction, rounding: str, digits: int = 17) -> str:
    return f"{_context(digits, rounding).divide(number.numerator, number.denominator):g}"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description="Check an svm-oracle certificate.")
    parser.add_argument("certificate")
    parser.add_argument("--time-limit", type=float, default=math.inf, metavar="SECONDS")
    given, start = parser.parse_args(arguments), time.monotonic()
    if not given.time_limit > 0:
        parser.error("--time-limit must be a positive number of seconds")

    def show(stage: str) -> None:
        if sys.stderr.isatty():
            print(f"{stage:<70}", end="\r", file=sys.stderr, flush=True)

    def tick(stage: str | None) -> None:
        if time.monotonic() - start > given.time_limit:
            raise TimeoutError
        if stage:
            show(stage)

    try:
        with watched(tick), ExitStack() as leaving:
            leaving.callback(show, "")
            document = load(given.certificate)
            claim = verify(document)
        print(f"{headline(claim)}\n{describe(document, claim)}")
    except TimeoutError:
        print(f"undecided: not checked within {given.time_limit:g} s. Allow more time.", file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 130
    except (Refused, OSError) as error:
        print(f"refused: {error}", file=sys.stderr)
        return 2 if isinstance(error, Malformed | OSError) else 1
    return 3 if claim.status == "bounded" else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
