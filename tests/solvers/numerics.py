"""Solvers that stop early, lose digits, or depend on what should not matter."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.svm import SVC

from solvers import algorithms as use
from solvers.registry import faulty


@faulty("not-converged")
def loose_tolerance(X, y, C):
    return SVC(C=C, kernel="linear", tol=0.3).fit(X, y)


@faulty("not-converged")
def iteration_limit_with_a_warning(X, y, C):
    return SVC(C=C, kernel="linear", max_iter=4).fit(X, y)


@faulty("not-converged")
def too_few_gradient_steps(X, y, C):
    return use.linear(X, y, C, use.projected_gradient, steps=20)[:2]


@faulty("not-converged")
def too_few_pairs(X, y, C):
    w, b, alpha = use.linear(X, y, C, steps=6)
    return {"w": w, "b": b, "alpha": alpha}


@faulty("not-converged", says="stops short")
def too_few_pairs_and_no_alpha(X, y, C):
    return use.linear(X, y, C, steps=5)[:2]


@faulty("single-precision", suite="all")
def kernel_cache_in_float32(X, y, C):
    K = (X @ X.T).astype(np.float32).astype(float)
    w = X.T @ (y * use.smo(K, y, np.full(len(y), C), steps=1000))
    return w, use.best_intercepts(X @ w, y, np.ones(len(y))).mean()


@faulty("single-precision", suite="all")
def data_in_float32(X, y, C):
    return use.linear(X.astype(np.float32).astype(float), y, C)[:2]


@faulty("absolute-threshold", suite="all")
def support_vectors_above_a_constant(X, y, C):
    _, b, alpha = use.linear(X, y, C)
    return (X - X.mean(axis=0)).T @ (np.where(alpha > 1e-5, alpha, 0) * y), b


@faulty("order-dependent")
def later_rows_count_for_less(X, y, C):
    return use.linear(X, y, C * 0.8 ** np.arange(len(y)))[:2]


@faulty("mutates-input")
def centered_in_place(X, y, C):
    mean = X.mean(axis=0)
    X -= mean
    w, b, _ = use.linear(X, y, C)
    return w, b - w @ mean


@faulty("batch-dependent")
def queries_centered_on_themselves(X, y, C):
    w, b, _ = use.linear(X - X.mean(axis=0), y, C)
    return {"decision_function": lambda Z: (Z - Z.mean(axis=0)) @ w + b}


@faulty("storage-dependent")
def buffer_read_in_c_order(X, y, C):
    return use.linear(X.ravel(order="K").reshape(X.shape), y, C)[:2]


@faulty("storage-dependent")
def w_of_the_type_of_x(X, y, C):
    w = np.zeros_like(X[0])
    w[:], b, _ = use.linear(X, y, C)
    return w, b


@faulty("storage-dependent", suite="all")
class RepeatedEntriesOverwritten(use.Estimator):
    def read(self, X):
        if not sparse.issparse(X):
            return X
        entries, result = X.tocoo(), np.zeros(X.shape)
        result[entries.row, entries.col] = entries.data
        return result


@faulty("label-coding")
class SignOfTheLabel(use.Estimator, BaseEstimator):
    def fit(self, X, y):
        return super().fit(X, np.where(y.astype(float) > 0, 1, -1))


@faulty("stateful")
class RowsPileUp(use.Estimator):
    seen = ()

    def solve(self, X, y):
        self.seen += ((X, y),)
        return super().solve(*map(np.concatenate, zip(*self.seen, strict=True)))


_last_mean = {}


@faulty("stateful")
def centered_on_the_last_data(X, y, C):
    mean = _last_mean.get(X.shape[1], X.mean(axis=0))
    _last_mean[X.shape[1]] = X.mean(axis=0)
    w, b, _ = use.linear(X - mean, y, C)
    return w, b - w @ X.mean(axis=0)
