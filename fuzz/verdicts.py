"""Grade answers whose true error is known: `python fuzz/verdicts.py [COUNT [FIRST SEED]]`.

No answer that is 3 times outside the level may pass, and no rounded optimum may fail. The true error comes
from an exact reference, or one of 30 digits, and from the definition in docs/error.md in 400-bit arithmetic.
Every fifth seed also gives a problem with an L1 term or a joint loss.
"""

import math
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from proofs import SECONDS, generated
from variant_verdicts import variant_outcomes

from svm_oracle import InputError, Problem, Reference, Undecided, check, solve
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.problem.arrays import dense

ctx.prec = 400
MOST_ROWS = 25  # the error at some of the rows is a lower bound on the error


def balls(numbers: Any) -> np.ndarray:
    return np.array([arb(fmpq(*each.as_integer_ratio())) for each in numbers], dtype=object)


@dataclass
class Truth:
    fine: Reference

    @property
    def problem(self) -> Problem:
        return self.fine.problem

    @cached_property
    def rows(self) -> np.ndarray:
        order = np.argsort(self.fine.scores().value)
        return np.unique(order[np.linspace(0, self.problem.n - 1, MOST_ROWS).astype(int)])

    @cached_property
    def kernel(self) -> np.ndarray:
        problem, X = self.problem, dense(self.problem.X)
        some, every = arb_mat(X[self.rows].tolist()), arb_mat(X.tolist())
        if problem.kernel == "precomputed":
            return np.array(some.tolist(), dtype=object)
        products = np.array((some * every.transpose()).tolist(), dtype=object)
        if problem.kernel == "rbf":
            squares = np.array([row @ row for row in np.array(every.tolist(), dtype=object)])
            distances = squares[self.rows, None] + squares - 2 * products
            return np.vectorize(lambda each: (-each * problem.gamma).exp(), otypes=[object])(distances)
        return (
            (products * problem.gamma + problem.coef0) ** problem.degree
            if problem.kernel == "poly"
            else products
        )

    @cached_property
    def optimal(self) -> np.ndarray:
        proved = self.fine.proved
        beta = balls(proved.alpha) * self.problem.directions - balls(proved.alpha_star or [0])
        b, scale = balls([proved.raw_b, proved.scale])
        return (self.kernel @ beta + b) / scale

    @cached_property
    def offsets(self) -> np.ndarray:
        is_rounded = np.ptp(self.problem.weights) or "nu" in self.problem.parameters
        return np.array(self.fine.shift_ranges(1e-9 if is_rounded else 0.0))

    @cached_property
    def units(self) -> np.ndarray:
        """At least those of docs/error.md: what makes the scale smaller for a few far rows is left out."""
        problem, f = self.problem, self.fine.scores().value
        variation = np.ptp(f) / 2 if np.ptp(f) > 1e-12 * max(np.abs(f).max(), abs(self.fine.b)) else math.inf
        if problem.is_regression:
            targets = problem.y[problem.weights > 0]
            unit, origin = np.ptp(targets) / 2 or abs(targets[0]) or 1, np.median(f)
            scale = min(unit, variation)
        elif problem.is_classification:
            f = f + np.clip(-(f.min() + f.max()) / 2, *self.offsets.mean(axis=0))
            unit, origin = 1, np.clip(0, f.min(), f.max())
            scale = min(1, np.abs(f).max(), 10 * variation)
        else:
            scale, origin = abs(self.fine.b), 0
            unit = (problem.weights.max() * float(np.abs(self.kernel).max())) or 1
            f = np.abs(f) + np.abs(self.offsets).max()
        return np.maximum(max(scale, unit) if self._is_flat else scale, np.abs(f - origin))[self.rows]

    @property
    def _is_flat(self) -> bool:
        """With room to spare."""
        X, beta = dense(self.problem.X), np.abs(self.fine.dual_coef)
        if self.problem.kernel == "precomputed":
            of_ridge = 2 * math.sqrt(self.fine.ridge * beta @ beta)
            return 1 / self.fine.margin <= 1e-7 * beta @ np.sqrt(np.abs(X.diagonal())) + of_ridge
        lengths = np.linalg.norm(X, axis=1) if self.problem.kernel != "rbf" else np.ones(len(X))
        if self.problem.kernel == "poly":
            lengths = (self.problem.gamma * lengths**2 + self.problem.coef0) ** (self.problem.degree / 2)
        return 1 / self.fine.margin <= 1e-14 * beta @ lengths

    def scores(self, answer: dict[str, Any]) -> np.ndarray:
        X = dense(self.problem.X)[self.rows]
        if "decision_function" in answer:
            return balls(answer["decision_function"](X))
        if "w" in answer:
            return np.array([balls(x) @ balls(answer["w"]) for x in X]) + answer["b"]
        return self.kernel @ balls(answer["alpha"] * self.problem.directions) + answer["b"]

    def least_error(self, answer: dict[str, Any]) -> float:
        """Under any optimal b. Where many ρ are optimal in ν-SVC, only a reversed f is known wrong."""
        shifts = self.offsets.mean(axis=0)
        if "predict" in answer:
            labels, f = answer["predict"](dense(self.problem.X)[self.rows]), self.optimal.astype(float)
            wrong = np.maximum(np.minimum(-labels * (f + shifts[0]), -labels * (f + shifts[1])), 0)
            return float((wrong / self.units).max())
        found = self.scores(answer)
        if self.problem.task == "nu-svc" and np.ptp(self.offsets) > 1e-13:
            found, f = found.astype(float), self.optimal.astype(float)
            is_reversed = found[f.argmax()] <= found[f.argmin()]
            return np.ptp(f) / 4 / max(self.units.max(), np.abs(found).max()) if is_reversed else 0.0
        gaps = found - self.optimal
        between_rows = (gaps[:, None] - gaps).astype(float) / (self.units[:, None] + self.units)
        past_the_ends = np.maximum((gaps - shifts[1]).astype(float), (shifts[0] - gaps).astype(float))
        return float(max(between_rows.max(), (past_the_ends / self.units).max()))


def stated(fine: Reference, factor: float, shift: float) -> Iterator[dict[str, Any]]:
    """factor × g* + b* + shift, in each way that an answer can state it."""
    b, problem = fine.b + shift, fine.problem

    def f(X: Any) -> Any:
        return factor * fine.scores(X, 1e-16).value + ((1 - factor) * fine.b + shift)

    yield {"decision_function": f}
    yield {"alpha": factor * fine.dual_coef * problem.directions, "b": b}
    if fine.w is not None:
        yield {"w": factor * fine.w, "b": b}
    if not problem.is_regression:
        yield {"predict": lambda X: np.where(f(X) > 0, 1, -1)}


def answers(
    truth: Truth, tolerance: float, draw: np.random.Generator
) -> Iterator[tuple[str, dict[str, Any]]]:
    def one(factor: float, shift: float) -> dict[str, Any]:
        ways = list(stated(truth.fine, factor, shift))
        return ways[draw.integers(len(ways))]

    low, high = truth.offsets.mean(axis=0)
    inner = truth.fine.b_shifts(inner=True)
    has_interval = truth.problem.task != "nu-svc" and inner[0] < inner[1]
    yield "optimum", one(1, 0.0)
    yield "optimum", one(1, inner[draw.integers(2)] if has_interval else 0.0)
    step = tolerance * draw.choice([3.3, 3.3, 10, 1000]) * draw.choice([-1, 1])
    yield "shifted", one(1, (high if step > 0 else low) + step * truth.units.min())
    yield "scaled", one(1 + 2 * step, 0.0)
    yield "negated or zero", one(draw.choice([-1, 0]), draw.uniform(low, high))
    own = one(1, 0.0)
    for name in own.keys() & {"w", "alpha"}:
        noise = 5 * step * np.abs(own[name]).max() * draw.normal(size=len(own[name]))
        yield "noisy", own | {name: own[name] + noise}


def outcomes(seed: int) -> Iterator[str]:
    (problem, proof), draw = generated(seed), np.random.default_rng([seed, 1])
    level = draw.choice(["loose", "standard", "standard", "strict", "precise"])
    try:
        graded = solve(problem, proof=proof, digits=proof and draw.choice([1, 3, 6]), time_limit=SECONDS)
        fine = graded if graded.exact else solve(problem, digits=30, time_limit=SECONDS)
        fine.scores()
    except (InputError, Undecided):
        yield "problems without a reference, or without an f"
        return
    truth, tolerance = Truth(fine), TOLERANCES[level]
    for kind, answer in answers(truth, tolerance, draw):
        if kind != "optimum" and not truth.least_error(answer) >= 3 * tolerance:
            continue
        verdict = check(graded, **answer, level=level, seed=seed, diagnose=False)
        if verdict.status == ("fail" if kind == "optimum" else "pass"):
            raise AssertionError(f"{kind} {list(answer)} at {level}: {verdict}\n{truth.least_error(answer)=}")
        yield f"{'rounded optima' if kind == 'optimum' else 'wrong answers'} at {level}: {verdict.status}"


def main(count: int = 20_000, first: int = 0) -> int:
    counts: Counter[str] = Counter()
    for seed in range(first, first + count):
        try:
            with np.errstate(all="ignore"):
                counts.update(outcomes(seed))
                counts.update(variant_outcomes(seed // 5) if seed % 5 == 0 else ())
        except Exception:
            counts["wrong verdicts"] += 1
            print(f"seed {seed}: {generated(seed)}\n{traceback.format_exc(limit=-2)}", flush=True)
    print(*(f"{number:7,} {name}" for name, number in sorted(counts.items())), sep="\n")
    return 1 if counts["wrong verdicts"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
