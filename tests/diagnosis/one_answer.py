"""How often the diagnosis of one answer names a wrong cause: `python one_answer.py FIRST_SEED COUNT`."""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

import svm_oracle as so


def drawn(random):
    n, d = random.integers(6, 60), random.choice([1, 2, 4], p=[0.4, 0.4, 0.2])
    y = random.permutation(np.where(np.arange(n) < max(2, n * random.uniform(0.25, 0.5)), 1, -1))
    X = random.standard_normal((n, d)) + random.uniform(0.3, 1.2) * y[:, None] + random.uniform(-2, 2, d)
    weights = random.uniform(0.2, 3, n) if random.random() < 0.2 else None
    return so.Problem(X * random.uniform(0.5, 2, d), y, 10 ** random.uniform(-2, 1), sample_weight=weights)


def factor(random):
    return random.uniform(1.5, 8) ** random.choice([-1, 1])


def optimum(problem, random, **changes):
    ref = so.solve(replace(problem, **changes))
    return {"w": ref.w, "b": ref.b, "alpha": ref.alpha if random.random() < 0.5 else None}


def misread(problem, of_w, of_b, shift=0):
    ref = so.solve(problem)
    return {"w": of_w * ref.w, "b": of_b * ref.b + shift}


def on_z_scores(problem, random):
    center, spread = problem.X.mean(axis=0), problem.X.std(axis=0)
    ref = so.solve(replace(problem, X=(problem.X - center) / spread))
    return {"w": ref.w / spread, "b": ref.b - ref.w / spread @ center}


def few_subgradient_steps(problem, random):
    X, signs, prices = problem.X, problem.signs, problem.C * problem.weights
    w, b = np.zeros(problem.d), 0.0
    for step in range(1, random.integers(20, 300)):
        pulls = prices * signs * (signs * (X @ w + b) < 1)
        rate = 1 / (1 + prices.sum()) / np.sqrt(step)
        w, b = w + rate * (pulls @ X - w), b + rate * pulls.sum()
    return {"w": w, "b": b}


FAULTS = {
    "c-rescaled": lambda p, r: optimum(p, r, C=p.C * factor(r)),
    "squared-hinge": lambda p, r: optimum(p, r, loss="squared_hinge"),
    "penalized-intercept": lambda p, r: optimum(p, r, intercept="penalized"),
    "no-intercept": lambda p, r: optimum(p, r, intercept="none"),
    "weights-ignored": lambda p, r: optimum(p, r, sample_weight=None),
    "dropped-rows": lambda p, r: optimum(p, r, sample_weight=p.weights * (np.arange(p.n) > 0)),
    "features-rescaled": on_z_scores,
    "flipped": lambda p, r: misread(p, -1, -1),
    "intercept-sign": lambda p, r: misread(p, 1, -1),
    "wrong-intercept": lambda p, r: misread(p, 1, 1, r.standard_normal()),
    "score-scale": lambda p, r: misread(p, *[factor(r)] * 2),
    "not-converged": few_subgradient_steps,
    "unknown": lambda p, r: {"w": r.standard_normal(p.d), "b": r.standard_normal()},
}


def trial(seed):
    """The number of features, the fault, and the verdict. The fault is drawn on until it shows."""
    random, code = np.random.default_rng(seed), list(FAULTS)[seed % len(FAULTS)]
    while True:
        problem = drawn(random)
        if not (verdict := so.check(problem, **FAULTS[code](problem, random))):
            return problem.d, code, verdict


def outcome(code, verdict):
    named = {each.code for each in verdict.diagnoses} - {"unknown"}
    return "wrong" if named - {code} else "right" if named else "unknown"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    counts = Counter()
    for seed in range(first, first + count):
        d, code, verdict = trial(seed)
        counts[int(d), outcome(code, verdict)] += 1
        if outcome(code, verdict) == "wrong":
            print(seed, d, code, [each.code for each in verdict.diagnoses])
    print(*sorted(counts.items()), sep="\n")
