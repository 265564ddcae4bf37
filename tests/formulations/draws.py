"""The choices that the property tests draw: data, kernels, weights, storage and tasks."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from formulations.independent import explicit_features
from svm_oracle.corpus.strategies import awkward_problems, well_scaled_problems

DEGENERATE = ("repeated-rows", "opposite-labels", "one-decimal", "collinear-features", "wide", "zero-w")
DATA = well_scaled_problems() | awkward_problems(*DEGENERATE)
STORAGE = st.sampled_from([np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
PROBES = 4
# Rounding a weight or ν can shrink an interval of optimal b to a point, by a difference that no solver sees.
WEIGHT_SLACK = 1e-9


def kernel_parameters(draw, kernel):
    parameters = {"kernel": kernel}
    if kernel in {"poly", "rbf"}:
        parameters["gamma"] = draw(st.sampled_from([0.05, 0.1] if kernel == "poly" else [0.1, 0.5, 2.0]))
    if kernel == "poly":
        parameters |= {"degree": draw(st.integers(1, 3)), "coef0": draw(st.sampled_from([1.0, 0.0, 0.5]))}
    return parameters


def sample_weights(draw, rows):
    """The first two rows keep some weight, and in every data strategy they are of opposite classes."""
    positive = [1.0, 2.0, 0.5, 0.3]
    each = [st.sampled_from(positive if row < 2 else [*positive, 0.0]) for row in range(rows)]
    return draw(st.none() | st.tuples(*each).map(np.array))


def inputs(draw, X, parameters):
    """What the engine trains on, what it is asked about, and the features of the latter."""
    points = np.vstack([X, np.random.default_rng(0).uniform(-5, 5, (PROBES, X.shape[1]))])
    if parameters["kernel"] == "precomputed":
        gram = points @ points.T + 1
        return gram[: len(X), : len(X)], gram[:, : len(X)], explicit_features(gram, "precomputed")
    store = draw(STORAGE)
    return store(X), store(points), explicit_features(points, **parameters)


def targets(draw, rows):
    return np.array(draw(st.lists(st.integers(-30, 30), min_size=rows, max_size=rows))) / 10


def task_arguments(draw, task, data, weights):
    """y, and the parameters of the task. A ν for two classes is a share of the largest feasible one."""
    nu = draw(st.sampled_from([0.5, 0.25, 0.1, 0.9]))
    s = np.ones(data.n) if weights is None else weights
    match task:
        case "nu-svc":
            smaller = min(s[data.signs > 0].sum(), s[data.signs < 0].sum())
            return data.signs, {"nu": nu * 2 * smaller / s.sum()}
        case "one-class":
            return None, {"nu": nu}
        case "nu-svr":
            return targets(draw, data.n), {"C": data.C, "nu": draw(st.sampled_from([nu, nu, 1.0]))}
    return targets(draw, data.n), {
        "C": data.C,
        "epsilon": draw(st.sampled_from([0.1, 1.0, 0.0, 5.0])),
        "loss": draw(st.sampled_from(["hinge", "squared_hinge"])),
        "intercept": draw(st.sampled_from(["free", "penalized", "none"])),
        "intercept_scaling": draw(st.sampled_from([1.0, 3.0])),
    }
