"""Put generated problems through the engine and the checker: `python fuzz/proofs.py [COUNT [FIRST SEED]]`.

A seed fixes two problems, of which one has an L1 term or a joint loss.
`python fuzz/proofs.py 1 SEED` replays a find.
"""

import faulthandler
import json
import math
import sys
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy import sparse

from svm_oracle import InputError, Problem, Reference, Undecided, solve
from svm_oracle.engine.solve import prove_digits
from svm_oracle.problem.clock import OutOfTime, watching
from svm_oracle.proof.checker import verify

SECONDS = 30  # for one solve; three times as long is a hang

DISTORTIONS = {
    "plain": lambda X, y, draw: X,
    "one decimal": lambda X, y, draw: X.round(1),
    "grid": lambda X, y, draw: X.round(),
    "repeated rows": lambda X, y, draw: X[draw.integers(len(X) // 2 + 1, size=len(X))],
    "collinear": lambda X, y, draw: np.hstack([X, 3 * X[:, :1], np.ones((len(X), 1))]),
    "all alike": lambda X, y, draw: X * 0 + draw.integers(2),
    "mostly zero": lambda X, y, draw: X * (draw.random(X.shape) < 0.3),
    "separable": lambda X, y, draw: X + 3 * y[:, None],
    "thin margin": lambda X, y, draw: np.column_stack([y * 2.0 ** -draw.integers(10, 41), X]),
    "offset": lambda X, y, draw: X + 10.0 ** draw.integers(3, 10),
    "feature scales": lambda X, y, draw: X * 10.0 ** draw.integers(-8, 9, size=X.shape[1]),
}


def generated(seed: int, is_variant: bool = False) -> tuple[Problem, Any]:
    """A problem, and the kind of proof to ask for."""
    draw = np.random.default_rng(seed)

    def pick(*choices: Any) -> Any:
        return choices[draw.integers(len(choices))]

    n, d = pick(2, 3, 4, 6, 9, 14, 25), pick(1, 2, 2, 3, 5, 12)
    has_many_rows = seed % 50 == 49  # which the engine guesses in other ways
    n = pick(300, 900, 2500) if has_many_rows else n
    signs = np.append([1, -1], draw.choice([1, -1], n - 2))
    X = DISTORTIONS[pick(*DISTORTIONS)](draw.normal(size=(n, d)), signs, draw)
    task = pick("c-svc", "c-svc", "c-svc", "nu-svc", "epsilon-svr", "nu-svr", "one-class")
    kernel = pick("linear", "linear", "linear", "poly", "rbf", "precomputed")
    kernel = "linear" if n > 300 else kernel  # the checker's time grows with n² for the others
    weights = pick(np.ones(n), np.ones(n), draw.integers(3, size=n), 10 ** draw.uniform(-3, 3, n))
    keywords: dict[str, Any] = {
        "C": pick(1, 0.1, 10, 10.0 ** draw.integers(-12, 13), math.inf if task == "c-svc" else 3),
        "nu": pick(0.5, 0.1, 0.01, 1, draw.random()),
        "epsilon": pick(0, 0.1, 0.5, 5),
        "gamma": pick("scale", "auto", 10 ** draw.uniform(-3, 2)),
        "degree": pick(1, 2, 3),
        "coef0": pick(0, 1, 0.3),
        "sample_weight": np.append(np.maximum(weights[:2], 1e-3), weights[2:]),
    }
    if task in {"c-svc", "epsilon-svr"}:
        keywords["loss"] = pick("hinge", "hinge", "squared_hinge")
        keywords["intercept"] = pick("free", "free", "penalized", "none")
        keywords["intercept_scaling"] = pick(1, 0.1, 30)
    y = pick(signs, draw.normal(size=n).round(1), X[:, 0]) if task.endswith("svr") else signs
    if is_variant:
        return generated_variant(X, y, task, keywords, pick), pick(None, None, None, "enclosure")
    rows = X @ X.T if kernel == "precomputed" else pick(X, X, sparse.csr_array(X))
    return Problem(rows, y, task=task, kernel=kernel, **keywords), pick(None, None, None, "enclosure")


def generated_variant(X: Any, y: Any, task: str, keywords: dict[str, Any], pick: Any) -> Problem:
    """With an L1 term, or with a joint loss and up to six classes."""
    task, C = "epsilon-svr" if task.endswith("svr") else "c-svc", min(keywords["C"], 1e4)
    variants = [{"penalty": "l1"}, {"penalty": "elasticnet", "l1_ratio": pick(0.5, 0.15, 0.999, 0, 1)}]
    joint = [{"multiclass": "weston-watkins"}, {"multiclass": "crammer-singer", "loss": "hinge"}]
    stated = keywords | {"loss": pick("hinge", "squared_hinge")} | pick(*variants, *joint * (task == "c-svc"))
    if "multiclass" in stated:
        labels = 2 * y + np.arange(len(y)) % pick(1, 2, 3) * (y > -pick(0, 2))
        y = np.where(keywords["sample_weight"] > 0, labels, labels[0])
    return Problem(pick(X, X, sparse.csr_array(X)), y, task=task, **stated | {"C": C})


def is_nu_too_large(problem: Problem) -> bool:
    """Then the dual is infeasible, or ρ is unbounded."""
    if problem.task != "nu-svc":
        return problem.task == "one-class" and problem.nu == 1
    sums = [sum(map(Fraction, problem.weights[problem.signs == sign])) for sign in (-1, 1)]
    return Fraction(problem.nu) * sum(sums) >= 2 * min(sums)


def outcome(seed: int, is_variant: bool) -> str:
    problem, proof = generated(seed, is_variant)
    try:
        ref = solve(problem, proof=proof, time_limit=SECONDS)
    except InputError:
        if is_nu_too_large(problem):
            return "refused"
        raise
    except Undecided as error:
        if "Please report" in str(error):
            raise
        print(f"seed {seed}: {problem}: undecided: {error}", flush=True)
        return "undecided"
    claim = verify(json.loads(json.dumps(ref.certificate(), allow_nan=False)))
    if claim.status != ref.status:
        raise AssertionError(f"the checker calls the proof {claim.status}")
    if claim.objective and not float(claim.objective[0]) <= ref.objective <= float(claim.objective[1]):
        raise AssertionError(f"the objective {ref.objective} is not the one that was proved")
    if problem.variant:
        hold_other_proofs_to(ref, seed)
        return f"{ref.proof} (variant)"
    if ref.exact and seed % 4 == 0 and solve(problem, start=ref, proof=proof).claim() != ref.claim():
        raise AssertionError("a start changes the result")
    if ref.has_scores:
        hold_cheap_proofs_to(ref, seed)
    return ref.proof if ref.status == "optimal" else ref.status


def hold_other_proofs_to(ref: Any, seed: int) -> None:
    """Another order of the rows and features leads to another optimal solution, where there are several.

    Each proof must cover the other's. With no L1 term, an elastic net must also agree with the dual backend.
    """
    problem, draw = ref.problem, np.random.default_rng(seed)
    rows, columns = draw.permutation(problem.n), draw.permutation(problem.d)
    X, weights = problem.X[rows][:, columns], problem.weights[rows]
    with suppress(Undecided):
        twin = replace(problem, X=X, y=problem.y[rows], sample_weight=weights)
        other: Any = solve(twin, proof="enclosure", digits=draw.integers(2, 9), time_limit=SECONDS)
        verify(json.loads(json.dumps(other.certificate())))
        (low, high), (least, most) = ref.objective_bounds, other.objective_bounds
        apart = np.abs(ref.w[..., columns] - other.w) - 1e-15 * np.abs(other.w)
        if low > most or high < least or apart.max() > ref.w_radius + other.w_radius:
            raise AssertionError("two proofs of one problem contradict each other")
        if ref.exact and ref.w[..., columns][other.zeros].any():
            raise AssertionError("a weight that is proved to be 0 is not")
    if problem.l1_ratio == 0 and ref.exact and problem.n <= 25:
        plain = solve(replace(problem, penalty="l2", l1_ratio=None), proof="exact").exact
        if plain is None or (plain.objective, plain.w) != (ref.exact.objective, ref.exact.w):
            raise AssertionError("the two backends disagree")


def hold_cheap_proofs_to(ref: Reference, seed: int) -> None:
    """Small problems are solved exactly at once, unless that is switched off, as it is here."""
    problem, draw = ref.problem, np.random.default_rng(seed)
    queries = problem.X[:25] / 2 + problem.X[draw.integers(problem.n, size=min(problem.n, 25))] / 2
    start = ref.dual_coef * problem.directions
    with patch("svm_oracle.engine.proofs.effort.FEW_ROWS", 0), watching(SECONDS, None), suppress(OutOfTime):
        cheap = prove_digits(problem, draw.integers(2, 9), start if seed % 2 else None)
        for each in (cheap, cheap.refined(11)):
            verify(json.loads(json.dumps(each.certificate(), allow_nan=False)))
            (low, high), (least, most) = each.proved.found.objective, ref.proved.found.objective
            if low > most or high < least:
                raise AssertionError("a cheap proof misses the objective")
            for X in (None, queries):
                g, optimal = (proof.proved.found.g for proof in (each, ref))
                rows = np.arange(problem.n if X is None else X.shape[0])
                apart = np.abs((g.exact(rows, X) - optimal.exact(rows, X)).floats())
                allowed = each.proved.found.drift(X) + ref.proved.found.drift(X) + g.error + optimal.error
                if (apart > allowed).any():
                    raise AssertionError("a cheap proof misses the optimal scores")


def main(count: int = 20_000, first: int = 0) -> int:
    outcomes: Counter[str] = Counter()
    for seed, is_variant in product(range(first, first + count), (False, True)):
        faulthandler.dump_traceback_later(3 * SECONDS, exit=True)
        try:
            outcomes[outcome(seed, is_variant)] += 1
        except Exception:
            outcomes["wrong"] += 1
            print(f"seed {seed}: {generated(seed, is_variant)}\n{traceback.format_exc(limit=-2)}", flush=True)
    print(", ".join(f"{number:,} {name}" for name, number in outcomes.most_common()))
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
