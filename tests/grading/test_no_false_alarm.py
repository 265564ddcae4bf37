"""The optimum, rounded to float64, never fails: whatever the problem, and whichever outputs state it."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

import svm_oracle as so
from svm_oracle.corpus.strategies import awkward_problems, variants


@given(variants(awkward_problems()), st.sampled_from([0, 1]))
def test_the_rounded_optimum_never_fails(problem, end):
    try:
        ref = so.solve(problem)
    except so.Undecided as error:
        assume("added to its diagonal" not in str(error))  # a Gram matrix whose ridge would decide the answer
        raise
    assume(ref.status == "optimal")
    b = ref.b_interval[end] if ref.exact else ref.b

    def predict(X):
        return np.array(problem.classes)[(ref.decision_function(X) + (b - ref.b) > 0).astype(int)]

    for outputs in ({"w": ref.w, "b": b, "alpha": ref.alpha}, {"predict": predict}):
        verdict = so.check(ref, **outputs, level="strict")
        assert verdict.status != "fail", (verdict.diagnoses, verdict.error, list(outputs))


def test_alpha_is_evaluated_without_cancellation_in_an_rbf_kernel():
    problem = so.Problem([[0.1], [0.9], [1e9 + 0.3], [1e9]], [1, -1, 1, -1], kernel="rbf", gamma=0.7, C=100)
    ref = so.solve(problem)
    assert so.check(ref, alpha=ref.alpha, b=ref.b, level="strict")
