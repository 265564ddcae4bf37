"""Cyanure's LinearSVC, which minimizes λ/2 ‖w‖² plus half the mean squared hinge."""

from functools import partial

from cyanure.estimators import LinearSVC

import svm_oracle as so


@so.declare(loss="squared_hinge", parameter="1/nC", parameter_factor=0.5)
def default(X, y, lambda_1, **settings):
    return LinearSVC(lambda_1=lambda_1, n_threads=1, **settings).fit(X, y)


tight = partial(default, tol=1e-12, max_iter=10_000)
