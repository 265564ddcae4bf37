"""Put generated problems through the engine and the checker: `python fuzz/proofs.py [COUNT [FIRST SEED]]`.

A seed fixes a problem, so `python fuzz/proofs.py 1 SEED` replays a find.
"""

import faulthandler
import json
import math
import sys
import traceback
from collections import Counter
from contextlib import suppress
from fractions import Fraction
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


def generated(seed: int) -> tuple[Problem, Any]:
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
    rows = X @ X.T if kernel == "precomputed" else pick(X, X, sparse.csr_array(X))
    return Problem(rows, y, task=task, kernel=kernel, **keywords), pick(None, None, None, "enclosure")


def is_nu_too_large(problem: Problem) -> bool:
    """Then the dual is infeasible, or ρ is unbounded."""
    if problem.task != "nu-svc":
        return problem.task == "one-class" and problem.nu == 1
    sums = [sum(map(Fraction, problem.weights[problem.signs == sign])) for sign in (-1, 1)]
    return Fraction(problem.nu) * sum(sums) >= 2 * min(sums)


def outcome(seed: int) -> str:
    problem, proof = generated(seed)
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
    if ref.exact and seed % 4 == 0 and solve(problem, start=ref, proof=proof).claim() != ref.claim():
        raise AssertionError("a start changes the result")
    if ref.has_scores:
        hold_cheap_proofs_to(ref, seed)
    return ref.proof if ref.status == "optimal" else ref.status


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
    for seed in range(first, first + count):
        faulthandler.dump_traceback_later(3 * SECONDS, exit=True)
        try:
            outcomes[outcome(seed)] += 1
        except Exception:
            outcomes["wrong"] += 1
            print(f"seed {seed}: {generated(seed)}\n{traceback.format_exc(limit=-2)}", flush=True)
    print(", ".join(f"{number:,} {name}" for name, number in outcomes.most_common()))
    return 1 if outcomes["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
