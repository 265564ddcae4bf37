"""The one dual form, to which every model reduces."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Dual:
    """min ½ β'(K + constant)β + ½ Σδα² − Σtβ over 0 ≤ α ≤ u, where β = signs × α and t = targets − signs × ε.

    Variable j belongs to the training row rows[j], and its price is unit × weights[j]. A "box" has u = price,
    a "squared" loss has δ = 1/(2 price), and "hard" has neither. The β of group k must sum to totals[k].
    With one multiplier λ for each group, the gradient is G = signs × (g + λ − t) + δα.
    """

    rows: Indices
    signs: Floats
    targets: Floats
    epsilon: float
    weights: Floats
    unit: Fraction
    kind: Literal["box", "squared", "hard"]
    totals: tuple[Fraction, ...]
    constant: Fraction
    is_divided_by_margin: bool  # f is (g + b)/ρ, where ρ is half the distance between the two λ

    @cached_property
    def groups(self) -> Indices:
        """Where there are two, group 0 holds the positive signs and group 1 the negative ones."""
        return ((self.signs < 0) & (len(self.totals) == 2)).astype(np.intp)

    @cached_property
    def prices(self) -> Floats:
        return float(self.unit) * self.weights

    @cached_property
    def upper(self) -> Floats:
        return self.prices if self.kind == "box" else np.broadcast_to(np.inf, self.rows.shape)

    @cached_property
    def delta(self) -> Floats:
        return 0.5 / self.prices if self.kind == "squared" else np.broadcast_to(0.0, self.rows.shape)

    def members(self, variables: Indices | slice = slice(None)) -> Floats:
        """A column for each group, with 1 for its variables."""
        return np.asarray(self.groups[variables, None] == np.arange(len(self.totals)), dtype=np.float64)


def dual_of(problem: Problem, rows: Indices | None = None) -> Dual:
    """Over these rows. By default those of weight 0 are left out: they take no part in the solution."""
    problem.require_no_variant("used in this way")
    rows = np.flatnonzero(problem.weights) if rows is None else rows
    if problem.is_regression:  # a row pushes f up through one variable, and down through another
        signs, rows = np.repeat([1.0, -1.0], len(rows)), np.tile(rows, 2)
        targets = problem.y[rows]
    else:
        signs = problem.directions[rows]
        targets = problem.task_type.margin * signs + 0.0
    has_price = "C" in problem.parameters and not problem.is_hard_margin
    unit = Fraction(problem.C) if has_price else Fraction(1)
    return Dual(
        rows,
        signs,
        targets,
        epsilon=problem.parameters.get("epsilon", 0.0),
        weights=problem.weights[rows],
        unit=unit,
        kind="hard" if problem.is_hard_margin else "box" if problem.loss == "hinge" else "squared",
        totals=tuple(unit * total for total in _totals(problem)),
        constant=Fraction(problem.intercept_scaling) ** 2 * (problem.intercept == "penalized"),
        is_divided_by_margin=problem.task_type.divides_by_rho,
    )


def _totals(problem: Problem) -> tuple[Fraction, ...]:
    task = problem.task_type
    if not task.has_nu:
        return (Fraction(0),) if problem.intercept == "free" else ()
    total_weight = _exact_sum(problem.weights)
    if task.is_classification:
        positive = _exact_sum(problem.weights[problem.signs > 0])
        _require_room(problem.nu, 2 * min(positive, total_weight - positive) / total_weight)
    elif not task.is_regression:  # which has two variables a row, and so always has room
        _require_room(problem.nu, Fraction(1))
    return tuple(Fraction(share) * Fraction(problem.nu) * total_weight for share in task.nu_shares)


def _require_room(nu: float, limit: Fraction) -> None:
    if nu > limit:
        raise InputError(
            f"nu = {nu:g} is infeasible: it can be at most twice the smaller class's share of the weight. "
            f"Choose nu below {float(limit):g}."
        )
    if nu == limit:
        raise InputError(
            f"At nu = {nu:g} a whole class is at its bound, so rho has no upper limit and no decision "
            "function is singled out. Choose a smaller nu."
        )


def _exact_sum(values: Floats) -> Fraction:
    distinct, counts = np.unique(values, return_counts=True)
    return sum(
        (Fraction(v) * c for v, c in zip(distinct.tolist(), counts.tolist(), strict=True)), Fraction(0)
    )
