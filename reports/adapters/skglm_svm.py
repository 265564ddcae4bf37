"""skglm's LinearSVC. The objective that it documents has no intercept, whatever `fit_intercept` says."""

from functools import partial

import numpy as np
from skglm import LinearSVC

import svm_oracle as so


@so.declare(intercept="none")
def default(X, y, C, **settings):
    return LinearSVC(C=C, **settings).fit(X, y)


tight = partial(default, tol=1e-10, max_iter=500)
default(np.array([[1.0, 2], [-1, 0]]), np.array([1.0, -1]), 1.0)  # it compiles now, outside the time limit
