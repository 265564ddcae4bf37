"""Answers whose true error is known, for an L1 term or a joint loss. verdicts.py runs them.

The truth is an exact optimum, with objectives and scores worked out here in Fractions.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from proofs import SECONDS, generated

from svm_oracle import Problem, Undecided, check, solve
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.problem.arrays import dense

exactly = np.frompyfunc(Fraction, 1, 1)


@dataclass
class Truth:
    problem: Problem
    w: np.ndarray  # a row for each output
    b: np.ndarray

    @cached_property
    def X(self) -> np.ndarray:
        return exactly(dense(self.problem.X))

    def graded_scores(self, w: np.ndarray, b: np.ndarray) -> np.ndarray:
        f = self.X @ exactly(w).T + exactly(b)
        pairs = combinations(range(len(b)), 2)
        return np.column_stack([f[:, k] - f[:, j] for j, k in pairs]) if len(b) > 1 else f

    def loss(self, b: np.ndarray) -> Fraction:
        problem, f = self.problem, self.X @ self.w.T + b
        if problem.is_joint:
            own = problem.class_indices[:, None]
            terms = (own != np.arange(len(b))) + f - np.take_along_axis(f, own, axis=1)
        elif problem.is_regression:
            terms = abs(f - exactly(problem.y[:, None])) - Fraction(problem.epsilon)
        else:
            terms = 1 - exactly(problem.signs[:, None]) * f
        terms = np.maximum(terms, 0) ** (1 if problem.loss == "hinge" else 2)
        by_row = terms.max(axis=1) if problem.multiclass == "crammer-singer" else terms.sum(axis=1)
        return exactly(problem.weights) @ by_row

    def with_other_b(self, draw: np.random.Generator) -> "Truth":
        """A walk that takes every step which leaves the objective as it is."""
        b, least = self.b, self.loss(self.b)
        for size in range(12) if self.problem.intercept == "free" else ():
            step = b + exactly(draw.integers(-1, 2, len(b)) / 2**size)
            b = step if self.loss(step) == least else b
        # A shift that all classes share changes nothing, but would round their differences away.
        return replace(self, b=b - (b - self.b).min() * (len(b) > 1))

    def least_error(self, w: np.ndarray, b: np.ndarray, is_b_unique: bool) -> float:
        """Where w is unique. The units are at least those of docs/error.md."""
        problem, optimal = self.problem, self.graded_scores(self.w, self.b)
        gaps, f = self.graded_scores(w, b) - optimal, optimal.astype(float)
        targets = problem.y[problem.weights > 0]
        unit = (np.ptp(targets) / 2 or abs(targets[0]) or 1) if problem.is_regression else 1
        origin = np.median(f) if problem.is_regression else np.clip(0, f.min(axis=0), f.max(axis=0))
        half_range = np.ptp(f, axis=0).max() / 2
        is_flat = half_range <= 1e-9 * max(np.abs(f).max(), np.abs(self.b).max(), unit)
        scale = unit if is_flat else min(unit, half_range * (1 if problem.is_regression else 10))
        units = np.maximum(scale, np.abs(f - origin))
        between_rows = (gaps[:, None] - gaps).astype(float) / (units[:, None] + units)
        return float(max(between_rows.max(), is_b_unique * (np.abs(gaps).astype(float) / units).max()))


def with_twin(truth: Truth, share: float) -> Truth:
    """Under L1, a repeated column may take any share of its weight."""
    X, j = dense(truth.problem.X), np.abs(truth.w[0]).argmax()
    w = np.hstack([truth.w, truth.w[:, [j]] * Fraction(share)])
    w[0, j] -= w[0, -1]
    return Truth(replace(truth.problem, X=np.hstack([X, X[:, [j]]])), w, truth.b)


def variant_outcomes(seed: int) -> Iterator[str]:
    (problem, proof), draw = generated(seed, True), np.random.default_rng([seed, 1])
    level = draw.choice(["loose", "standard", "standard", "strict", "precise"])
    try:
        fine = solve(problem, proof="exact", time_limit=SECONDS) if problem.n <= 100 else None
        graded = fine and (solve(problem, proof=proof, time_limit=SECONDS) if proof else problem)
    except Undecided:
        fine = None
    if fine is None:
        yield "variants without an exact reference"
        return
    truth = Truth(problem, np.array(fine.exact.w, ndmin=2), np.array(fine.exact.b, ndmin=1))
    tolerance = TOLERANCES[level]

    def judged(kind: str, to: Any, w: np.ndarray, b: np.ndarray, forbidden: str) -> str:
        answer = {"w": w, "b": b} if problem.is_joint else {"w": w[0], "b": b[0]}
        verdict = check(to, **answer, level=level, seed=seed, diagnose=False)
        if verdict.status == forbidden or verdict.least_error > 1.001 * verdict.error + 1e-15:
            raise AssertionError(f"{kind} at {level}: {verdict}")
        return f"variants: {kind} at {level}: {verdict.status}"

    other = truth.with_other_b(draw)
    has_twin = problem.l1_share == 1 and truth.w.any()
    twin = with_twin(other, draw.choice([0, 1, draw.random()]))
    optima = [("rounded optima", graded, truth)]
    optima += [("other optima", graded, other)] * bool(np.any(other.b != truth.b))
    optima += [("other optima", twin.problem, twin)] * bool(has_twin)
    for kind, to, each in optima:
        yield judged(kind, to, each.w.astype(float), each.b.astype(float), "fail")

    w, b = other.w.astype(float), other.b.astype(float)
    step = tolerance * draw.choice([3.3, 10, 1000]) * draw.choice([-1, 1])
    noise = 5 * step * draw.normal(size=w.shape) * (np.abs(w).max() or 1)
    shifted = b + 2 * step * (np.arange(len(b)) == 0)
    for wrong in (w * (1 + 2 * step), b), (w * draw.choice([-1, 0]), b), (w + noise, b), (w, shifted):
        # A repeated column leaves the optimal f as it is at the rows, so the bound holds with one too.
        if fine.is_w_unique and truth.least_error(*wrong, fine.b_radius == 0) >= 3 * tolerance:
            yield judged("wrong answers", graded, *wrong, "pass")
            if has_twin:
                padded = np.hstack([wrong[0], np.zeros((1, 1))])
                yield judged("wrong answers with a repeated column", twin.problem, padded, wrong[1], "pass")
