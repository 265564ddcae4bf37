"""skglm's LinearSVC. The objective that it documents has no intercept, whatever `fit_intercept` says."""

from functools import partial

import numpy as np
from scipy import sparse
from skglm import LinearSVC

import svm_oracle as so


@so.declare(intercept="none")
def default(X, y, C, **settings):
    return LinearSVC(C=C, **settings).fit(X, y)


tight = partial(default, tol=1e-10)

# It compiles anew for each layout of X. That is done here, outside the time limit.
for X in (np.eye(2), np.eye(2, 1), sparse.csr_matrix(np.eye(2))):
    default(X, np.array([1.0, -1]), 1.0)
