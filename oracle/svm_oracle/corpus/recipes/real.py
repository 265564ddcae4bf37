"""The cases of `real`: the data sets that ship inside scikit-learn."""

import math
from math import inf
from typing import Any

import numpy as np
from sklearn import datasets

from svm_oracle.corpus.recipes.recipe import mapped, precomputed, recipe, rows, scaled
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem

_UCI = "UCI Machine Learning Repository, by way of scikit-learn"
FISHER = f"Iris: R. A. Fisher (1936). {_UCI}."
FORINA = f"Wine: M. Forina et al., PARVUS, Genoa. {_UCI}."
WOLBERG = f"Breast Cancer Wisconsin (Diagnostic): W. H. Wolberg, W. N. Street and O. L. Mangasarian. {_UCI}."
ALPAYDIN = f"Optical Recognition of Handwritten Digits: E. Alpaydin and C. Kaynak. {_UCI}."
EFRON = "Diabetes: B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004), by way of scikit-learn."


def _classes(data: Any, negative: list[int], positive: list[int]) -> Problem:
    kept = np.isin(data.target, negative + positive)
    return Problem(data.data[kept], np.where(np.isin(data.target[kept], positive), 1, -1))


def _z_scores(X: Floats) -> Floats:
    """To three decimals, which keeps the files small."""
    centered = X - [math.fsum(column) / len(X) for column in X.T]
    spreads = [math.sqrt(math.fsum(column * column) / len(X)) for column in centered.T]
    return np.round(centered / spreads, 3) + 0.0


standardized = mapped(_z_scores)
_iris, _wine, _digits = datasets.load_iris(), datasets.load_wine(), datasets.load_digits()
_diabetes = datasets.load_diabetes(scaled=False)
_diabetes.data = _diabetes.data.round(4)  # scikit-learn 1.7 has 4.803999999999999 for 4.804

SETOSA = _classes(_iris, [0], [1])
VIRGINICA = _classes(_iris, [1], [2])
CANCER = _classes(datasets.load_breast_cancer(), [0], [1])
DIABETES = Problem(_diabetes.data, np.where(_diabetes.target > np.median(_diabetes.target), 1, -1))
PROGRESSION = Problem(_diabetes.data, _diabetes.target, task="epsilon-svr")
IRIS = _iris.data, _iris.target

# fmt: off
RECIPES = [
    recipe("iris-versicolor-virginica", "Overlapping classes at one decimal, with ties and a repeated row.",
           "iris", VIRGINICA, credit=FISHER),
    recipe("iris-setosa-c1e4",
           "Grading by the objective: at C = 1e4 three right digits leave it far too large.",
           "iris separable", SETOSA, C=1e4, credit=FISHER),
    recipe("iris-setosa-sepals-hard", "The tutorials' two-feature plot, whose hard margin is narrow.",
           "iris", SETOSA, mapped(lambda X: X[:, :2]), C=inf, credit=FISHER),
    recipe("iris-petals", "Many identical rows, some with opposite labels.",
           "iris duplicates", VIRGINICA, mapped(lambda X: X[:, 2:]), C=10, credit=FISHER),
    recipe("iris-versicolor-virginica-hard", "Real classes that look separable and are not.",
           "iris not-separable", VIRGINICA, C=inf, credit=FISHER),
    recipe("iris-versicolor-rest-rbf", "A class between two others, at scikit-learn's default γ.",
           "iris", _classes(_iris, [0, 2], [1]), kernel="rbf", gamma=0.064, credit=FISHER),
    recipe("iris-poly", "A cubic kernel on uncentred measurements.",
           "iris", VIRGINICA, kernel="poly", degree=3, gamma=0.25, coef0=1, C=0.1, credit=FISHER),
    recipe("wine-raw", "Raw chemistry: proline is thousands of times as wide as the narrowest feature.",
           "wine scale", _classes(_wine, [0], [1]), credit=FORINA),
    recipe("wine-standardized", "The usual pipeline: z-scores, then one cultivar against the rest.",
           "wine", _classes(_wine, [0, 2], [1]), standardized, C=0.1, credit=FORINA),
    recipe("wine-hard", "A hard margin with about as many support vectors as features.",
           "wine", _classes(_wine, [1], [2]), standardized, C=inf, credit=FORINA),
    recipe("wine-rbf-balanced", "Balanced class weights together with a kernel.",
           "wine", _classes(_wine, [0, 1], [2]), standardized, kernel="rbf", gamma=0.05, C=0.5,
           class_weight="balanced", credit=FORINA),
    recipe("breast-cancer-raw", "Unscaled features, on which SVC stops well short of the optimum.",
           "breast-cancer scale", CANCER, credit=WOLBERG),
    recipe("breast-cancer-standardized", "Thirty strongly correlated features.",
           "breast-cancer", CANCER, standardized, credit=WOLBERG),
    recipe("breast-cancer-rbf", "The commonest first model: z-scores and an RBF kernel with γ = 1/d.",
           "breast-cancer", CANCER, standardized, rows(*range(200)), kernel="rbf", gamma=1 / 30,
           credit=WOLBERG),
    recipe("digits-3-8", "Raw pixel counts, with columns that are always 0.",
           "digits integers sparse", _classes(_digits, [3], [8]), C=0.01, credit=ALPAYDIN),
    recipe("digits-1-7-wide", "More pixels than images, under a hard margin.",
           "digits wide", _classes(_digits, [1], [7]), rows(*range(40)), C=inf, credit=ALPAYDIN),
    recipe("digits-9-rest", "One digit against nine, as one-versus-rest poses it.",
           "digits unbalanced", _classes(_digits, list(range(9)), [9]), rows(*range(250)), scaled(1 / 16),
           credit=ALPAYDIN),
    recipe("digits-even-odd-rbf", "A kernel model in which most rows are free support vectors.",
           "digits", _classes(_digits, [0, 2, 4, 6, 8], [1, 3, 5, 7, 9]), rows(*range(120)), kernel="rbf",
           gamma=0.001, C=10, credit=ALPAYDIN),
    recipe("digits-4-9-poly", "The classic quadratic kernel on pixels.",
           "digits", _classes(_digits, [4], [9]), rows(*range(80)), scaled(1 / 16), kernel="poly", degree=2,
           gamma=0.125, coef0=1, credit=ALPAYDIN),
    recipe("digits-5-6-intersection", "A histogram kernel that can only be given precomputed.",
           "digits", _classes(_digits, [5], [6]), rows(*range(50)), precomputed(np.minimum), C=0.01,
           credit=ALPAYDIN),
    recipe("diabetes-standardized",
           "A weak signal, progression above the median: most rows are support vectors.",
           "diabetes", DIABETES, standardized, credit=EFRON),
    recipe("diabetes-raw", "Clinical units, far from the origin, with heavy overlap.",
           "diabetes scale", DIABETES, rows(*range(150)), C=0.1, credit=EFRON),
]
# fmt: on
