"""The kernel cases of `core`."""

from math import inf

import numpy as np

from svm_oracle.corpus.recipes.changes import (
    inner_products,
    mapped,
    precomputed,
    shifted,
    weighted,
    with_copies,
)
from svm_oracle.corpus.recipes.recipe import recipe
from svm_oracle.corpus.recipes.shapes import FIVE_POINTS, XOR, band, clouds, cubic, disc, quadrants, region

# fmt: off
RBF = [
    recipe("five-point-rbf", "An RBF kernel ignored or mistyped, on five points.",
           "wrong-kernel", FIVE_POINTS, kernel="rbf", gamma=0.5, C=2),
    recipe("rbf-disc", "γ taken for σ, or the distance left unsquared, at γ < 1.",
           "gamma-convention wrong-kernel c-rescaled", region(30, disc), kernel="rbf", gamma=0.3, C=2),
    recipe("rbf-quadrants", "γ taken for σ or σ², at γ > 1, which tells those conventions apart.",
           "gamma-convention wrong-kernel", region(24, quadrants), kernel="rbf", gamma=1.6, C=5),
    recipe("rbf-wide-kernel", "γ replaced by 1/d, where the true γ is far smaller.",
           "gamma-convention c-rescaled", clouds(26, 3), kernel="rbf", gamma=0.05, C=1.5),
    recipe("rbf-one-feature", "Distances that broadcast wrongly for a single feature.",
           "gamma-convention one-feature", region(16, band, d=1), kernel="rbf", gamma=2.5, C=0.7),
    recipe("rbf-unbalanced", "A wrong or missing b, which is all that f is far from the data.",
           "unbalanced no-intercept wrong-intercept", clouds(30, positive=0.2), kernel="rbf", gamma=0.8),
    recipe("rbf-repeated-rows", "A Cholesky factor of a kernel matrix that repeated rows make singular.",
           "duplicates repeats-matter", region(14, disc, flipped=1), with_copies(5), kernel="rbf", gamma=0.4),
    recipe("rbf-weighted", "Weights honoured by the linear code path only.",
           "weights-ignored weights-misapplied", region(20, cubic, flipped=2), weighted(0.5, 4, 2),
           kernel="rbf", gamma=0.6, C=0.5),
    recipe("rbf-hard", "A hard margin that only exists in feature space.",
           "gamma-convention", region(12, quadrants), kernel="rbf", gamma=0.9, C=inf),
]

POLYNOMIAL = [
    recipe("five-point-poly", "γ or coef0 dropped from a polynomial kernel, on five points.",
           "wrong-kernel", FIVE_POINTS, kernel="poly", degree=2, gamma=0.25, coef0=2, C=0.5),
    recipe("poly-xor", "The textbook XOR, which no linear fallback can solve: f = x₁x₂.",
           "tiny", XOR, kernel="poly", degree=2, gamma=1, coef0=1, C=inf),
    recipe("poly-disc", "(x·z + 1)² whatever γ and coef0 are.",
           "wrong-kernel gamma-convention c-rescaled", region(24, disc), shifted(0.5), kernel="poly",
           degree=2, gamma=0.3, coef0=2.5, C=0.5),
    recipe("poly-cubic", "γ applied outside the power, or a degree fixed at 2.",
           "wrong-kernel gamma-convention", region(22, cubic), kernel="poly", degree=3, gamma=0.2, coef0=0.5,
           C=3),
    recipe("poly-quartic", "A degree capped at 3, or a power by squaring that loses a step.",
           "wrong-kernel", region(20, disc), kernel="poly", degree=4, gamma=0.15, coef0=1),
    recipe("poly-homogeneous", "coef0 = 0 mistaken for a missing value and replaced by 1.",
           "wrong-kernel", region(18, quadrants, flipped=1), shifted(0.5), kernel="poly", degree=2, gamma=1.5,
           coef0=0, C=0.1),
    recipe("poly-degree-one", "A linear shortcut at degree 1 that forgets γ.",
           "gamma-convention", clouds(18), kernel="poly", degree=1, gamma=0.2, coef0=3, C=0.5),
]

PRECOMPUTED = [
    recipe("five-point-precomputed", "A kernel matrix treated as rows of features.",
           "wrong-kernel", FIVE_POINTS, inner_products),
    recipe("precomputed-intersection",
           "A kernel that is recomputed: this one, Σ min(xⱼ, zⱼ), is none built in.",
           "wrong-kernel c-rescaled", region(16, disc, step=8), shifted(2), precomputed(np.minimum), C=0.8),
    recipe("precomputed-unequal-diagonal", "K(x, x) assumed to be 1, as it is for RBF.",
           "wrong-kernel", clouds(14, 3, step=4), inner_products,
           mapped(lambda K: K + np.diag(np.arange(len(K)) % 3)), C=0.3),
    recipe("precomputed-weighted", "Weights that lose their rows when the kernel matrix is indexed.",
           "weights-ignored", clouds(15, step=4), inner_products, weighted(3, 0.5, 1), C=0.25),
]
# fmt: on

RECIPES = [*RBF, *POLYNOMIAL, *PRECOMPUTED]
