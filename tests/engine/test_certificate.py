"""What the engine writes, the checker must accept, and a naive judge must find true."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from proof.derived import EXACT
from proof.judge import Judge
from svm_oracle import Problem, solve
from svm_oracle.proof.checker import verify

VARIANTS = [
    {"task": task, "loss": loss, "intercept": intercept, "intercept_scaling": 1.5, "C": 0.7}
    for task in ("c-svc", "epsilon-svr")
    for loss, intercept in itertools.product(["hinge", "squared_hinge"], ["free", "penalized", "none"])
]
VARIANTS += [{"C": math.inf, "intercept": intercept} for intercept in ("free", "penalized", "none")]
VARIANTS += [{"task": task, "nu": 0.4, "C": 3} for task in ("nu-svc", "nu-svr", "one-class")]
KERNELS = [("rbf", None), *itertools.product(["linear", "poly", "precomputed"], ["exact", "enclosure"])]


def written(problem, proof=None):
    return json.loads(json.dumps(solve(problem, proof=proof).certificate(), allow_nan=False))


@pytest.mark.parametrize(("kernel", "proof"), KERNELS)
@pytest.mark.parametrize("variant", range(len(VARIANTS)))
def test_every_variant_is_verified(variant, kernel, proof):
    generator, keywords = np.random.default_rng(variant), VARIANTS[variant]
    X = generator.normal(size=(6, 2)).round(1)
    y = generator.normal(size=6) if keywords.get("task", "").endswith("svr") else [1, 0] * 3
    gram = X @ X.T + np.eye(6) * (keywords["C"] == math.inf)  # or only the ridge would separate the classes
    rows = gram if kernel == "precomputed" else sparse.csr_array(X) if variant % 2 else X
    problem = Problem(rows, y, kernel=kernel, coef0=1, sample_weight=[1, 2, 0, 0.3, 1, 1], **keywords)
    document = written(problem, proof)
    assert verify(document).status == document["status"]
    assert kernel == "precomputed" or Judge(document).holds()  # the judge's minors take too long


@pytest.mark.parametrize("name", [name for name in EXACT if name not in {"precomputed", "nu-svc at nu = 1"}])
def test_the_engine_proves_what_was_derived(name):
    stated, derived = EXACT[name]["problem"], EXACT[name]["claim"]
    keywords = {key: value for key, value in stated.items() if key not in {"X", "features", "weights"}}
    keywords |= stated["kernel"] | {"kernel": stated["kernel"]["name"], "C": float(stated.get("C", 1))}
    del keywords["name"]
    X = np.array(Judge(EXACT[name]).X, float)
    claim = written(Problem(X, sample_weight=stated["weights"], **keywords), "exact")["claim"]
    assert claim == derived


def test_a_solution_with_over_4300_digits():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(24, 24)) * 2.0 ** generator.integers(-330, 1, size=(24, 24))
    document = written(Problem(X + np.eye(24), [0, 1] * 12, C=100), "exact")
    assert len(document["claim"]["b"].partition("/")[2]) > 4300
    low, high = verify(document).objective
    assert low == high > Fraction(0)
