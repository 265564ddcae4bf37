"""Solvers that find the right multipliers, and make the wrong model of them."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from solvers import algorithms as use
from solvers.registry import faulty


@faulty("batch-dependent", says="its place among the other queries")
def support_vectors_taken_from_the_queries(X, y, C, gamma):
    model = SVC(C=C, gamma=gamma, tol=1e-7).fit(X, y)

    def decision_function(Z):
        return rbf_kernel(Z, Z[model.support_], gamma=gamma) @ model.dual_coef_[0] + model.intercept_[0]

    return {"decision_function": decision_function}


@faulty("wrong-intercept", says="first support vector")
def b_from_the_first_support_vector(X, y, C):
    w, _, alpha = use.linear(X, y, C, use.quadratic_program)
    return w, (y - X @ w)[alpha > 1e-5 * alpha.max()][0]


@faulty("wrong-intercept", says="mean over all support vectors")
def b_from_every_support_vector(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    K = use.gram(X, X, kernel, gamma, degree, coef0)
    alpha = use.smo(K, y, np.full(len(y), C), tolerance=1e-3)
    return {"alpha": alpha, "b": np.mean((y - K @ (alpha * y))[alpha > 0])}


@faulty("wrong-intercept", says="extreme scores")
def b_as_for_a_hard_margin(X, y, C):
    w, _, _ = use.linear(X, y, C, use.projected_gradient)
    b = -((X @ w)[y > 0].min() + (X @ w)[y < 0].max()) / 2
    return {"decision_function": lambda Z: Z @ w + b}


@faulty("wrong-intercept", says="is free, f is right up to a shift, but b is 0")
def b_zero_without_free_vectors(X, y, C):
    w, b, alpha = use.linear(X, y, C)
    return w, b if np.any((alpha > 1e-9 * C) & (alpha < (1 - 1e-9) * C)) else 0.0


@faulty("wrong-intercept", says="NaN")
def b_a_mean_of_nothing(X, y, C):
    w, _, alpha = use.linear(X, y, C)
    return w, np.mean((y - X @ w)[(alpha > 1e-9 * C) & (alpha < (1 - 1e-9) * C)])


@faulty("wrong-intercept c-rescaled", says="all rows", constants={"c-rescaled": 0.6})
def b_from_all_rows_at_a_share_of_c(X, y, C):
    w = SVC(C=0.6 * C, kernel="linear").fit(X, y).coef_[0]
    return w, np.mean(y - X @ w)


@faulty("intercept-sign")
def rho_taken_for_b(X, y, C):
    model = SVC(C=C, kernel="linear").fit(X, y)
    return model.coef_[0], -model.intercept_[0]


@faulty("intercept-sign squared-hinge")
def rho_of_the_squared_hinge(X, y, C):
    w, b = use.newton_squared_hinge(X, y, np.full(len(y), C))
    return w, -b


@faulty("flipped")
def smaller_label_positive(X, y, C, kernel="linear", gamma=1.0):
    return {"decision_function": SVC(C=C, kernel=kernel, gamma=gamma).fit(X, -y).decision_function}


@faulty("flipped", says="first row")
def first_label_positive(X, y, C):
    return use.linear(X, y * y[0], C)[:2]


@faulty("flipped")
def labels_exchanged_in_predict(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return {"predict": lambda Z: np.where(Z @ w + b > 0, -1, 1)}


@faulty("flipped c-rescaled", says="C/n")
def flipped_mean_loss(X, y, C):
    return use.linear(X, -y, C / len(y), use.quadratic_program)[:2]


@faulty("score-scale", says="‖w‖")
def distance_for_score(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


@faulty("score-scale", constants={"score-scale": 2.5})
def scores_stretched(X, y, C):
    model = SVC(C=C, kernel="linear").fit(X, y)
    return {"decision_function": lambda Z: 2.5 * model.decision_function(Z)}


@faulty("inconsistent-outputs")
def zero_as_a_label(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return {"w": w, "b": b, "predict": lambda Z: np.sign(np.round(Z @ w + b))}  # 0 off the boundary too


@faulty("inconsistent-outputs")
def scores_without_b(X, y, C):
    w, b, _ = use.linear(X, y, C, use.quadratic_program)
    return {"w": w, "b": b, "decision_function": lambda Z: Z @ w}


@faulty("infeasible-dual")
def repeated_rows_share_no_multiplier(X, y, C):
    _, first, counts = np.unique(np.column_stack([X, y]), axis=0, return_index=True, return_counts=True)
    alpha = np.zeros(len(y))
    w, b, alpha[first] = use.linear(X[first], y[first], C * counts)
    return {"w": w, "b": b, "alpha": alpha}


@faulty("infeasible-dual")
def pairs_clipped_one_by_one(X, y, C):
    K, alpha = X @ X.T, np.zeros(len(y))
    for i, j in np.random.randint(len(y), size=(200, 2)):
        errors = K[[i, j]] @ (alpha * y) - y[[i, j]]
        step = (errors[1] - errors[0]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-9)
        alpha[[i, j]] = np.clip(alpha[[i, j]] + step * y[[i, j]] * [1, -1], 0, C)
    return {"alpha": alpha, "b": use.best_intercepts(K @ (alpha * y), y, np.ones(len(y))).mean()}


@faulty("score-scale", says="a function of it")
def probabilities_for_scores(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return {"decision_function": lambda Z: (1 + np.tanh(Z @ w + b)) / 2}
