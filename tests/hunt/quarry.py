"""Solvers to hunt. Each is LIBSVM with one fault, and imports nothing of ours."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.svm import SVC


def right(X, y, C):
    svc = SVC(kernel="linear", C=C, tol=1e-6).fit(X, y)
    return svc.coef_[0], svc.intercept_[0]


def mean_loss(X, y, C):
    return right(X, y, C / len(y))


def b_from_every_support_vector(X, y, C):
    svc = SVC(kernel="linear", C=C).fit(X, y)
    return svc.coef_[0], np.mean((y - X @ svc.coef_[0])[svc.support_])


def first_seven_rows(X, y, C):
    return right(X[:7], y[:7], C) if len(set(y[:7])) == 2 else right(X, y, C)


def squared_weights(X, y, C, sample_weight):
    return SVC(kernel="linear", C=C).fit(X, y, sample_weight**2)


def doubled_gamma(X, y, C, gamma):
    svc = SVC(C=C, gamma=2 * gamma).fit(X, y)
    return {"alpha": np.bincount(svc.support_, np.abs(svc.dual_coef_[0]), len(y)), "b": svc.intercept_[0]}


def labels_without_b(X, y, C):
    w, _ = right(X, y, C)
    return {"predict": lambda Z: np.where(Z @ w > 0, 1, -1)}


class SignAsLabel:
    """No fault in a plain class."""

    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.coef_, self.intercept_ = right(X, y, self.C)

    def predict(self, X):
        return np.sign(X @ self.coef_ + self.intercept_)


class EstimatorWithSignAsLabel(SignAsLabel, BaseEstimator):
    pass


def never_refuses(X, y):
    return right(X, y, 1e3)


def raises_on_repeats(X, y, C):
    if len(np.unique(X, axis=0)) < len(X):
        raise ZeroDivisionError("eta is 0")
    return right(X, y, C)


class NegatedB:
    def __init__(self, C=1.0, tag="kept"):
        self.C, self.tag = C, tag

    def fit(self, X, y):
        self.coef_, b = right(X, y, self.C)
        self.intercept_ = -b


negated_b = NegatedB()
