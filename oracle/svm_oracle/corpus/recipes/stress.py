"""The cases of `stress`. A ladder keeps its data and turns one knob, to show where a solver gives out."""

from math import inf
from random import Random

from svm_oracle.corpus.recipes.recipe import (
    inner_products,
    mapped,
    recipe,
    scaled,
    shifted,
    weighted,
    with_column,
    with_copies,
    with_row,
)
from svm_oracle.corpus.recipes.shapes import (
    FIVE_POINTS,
    FOUR_POINTS,
    XOR,
    clouds,
    cubic,
    disc,
    points,
    region,
    words,
)
from svm_oracle.problem.problem import Problem

OVERLAPPING = clouds(20, center=0)(Random("overlapping"))
SEPARATE = clouds(16, apart=6, center=0)(Random("separate"))
DISC = region(20, disc)(Random("disc"))


def _slit(bits: int, at: float, *, stagger: float = 0) -> Problem:
    """The classes are 2^-bits apart along the first feature, and otherwise of ordinary size."""
    edge = at + 2.0**-bits
    facing = [[edge, height] for height in sorted({at - stagger, at + stagger})]
    return points(positive=[*facing, [3, 1], [4, 0]], negative=[[at, at], [-1, -1], [-1, 2]])


# fmt: off
RECIPES = [
    # Offsets
    recipe("two-points-at-1e4",
           "Kernel values kept in float32: LIBSVM returns w = 10 for 2, with no warning.",
           "offset single-precision", Problem([[10000], [10001]], [-1, 1]), C=10),
    recipe("five-point-offset-1e4", "Kernel values kept in float32: LIBSVM returns w = (0, 2) for (−1/2, 1).",
           "offset single-precision", FIVE_POINTS, shifted(1e4)),
    *[recipe(f"offset-1e{power}", catches, f"offset {tags}", OVERLAPPING, shifted(10**power))
      for power, tags, catches in [
          (2, "", "Descent on (w, b) together, which an offset of 100 already slows to a crawl."),
          (3, "single-precision", "A float32 kernel, which keeps one digit of the differences between rows."),
          (5, "single-precision", "A float32 kernel, which keeps nothing of the differences between rows."),
          (7, "single-precision", "Rows stored in float32, which rounds them to whole numbers."),
      ]],
    recipe("offset-1e8", "Uncentred inner products, which lose the data even in float64.",
           "offset", SEPARATE, shifted(1e8)),
    recipe("two-points-at-1e9", "Features the size of Unix timestamps, on which LIBSVM does not stop.",
           "offset", Problem([[1e9], [1e9 + 1]], [-1, 1]), C=10),
    recipe("offset-300-c100",
           "Rounding in the kernel multiplied by large α, at an offset that is safe at C = 1.",
           "offset single-precision", OVERLAPPING, shifted(300), C=100),
    recipe("offset-3000-c0.1", "Rounding in the kernel when most α are at their bound.",
           "offset single-precision", OVERLAPPING, shifted(3000), C=0.1),
    recipe("offset-one-feature", "A column of years beside a standardized one.",
           "offset", OVERLAPPING, shifted(2020, 0)),
    recipe("offset-hard-1e6", "A hard margin called infeasible because b is a million times w.",
           "offset", SEPARATE, shifted(1e6), C=inf),
    recipe("rbf-offset-1e4", "‖x‖² − 2x·z + ‖z‖² in float32, for a kernel that an offset should not change.",
           "offset", DISC, shifted(1e4), kernel="rbf", gamma=0.5),
    recipe("rbf-offset-1e8", "‖x‖² − 2x·z + ‖z‖², which cancels even in float64.",
           "offset", DISC, shifted(1e8), kernel="rbf", gamma=0.5),

    # Scales
    # f(sX, C/s²) = f(X, C): these are one well-conditioned problem in other units.
    *[recipe(f"units-{name}", catches, f"scale {tags}", OVERLAPPING, scaled(float(name)), C=C)
      for name, C, tags, catches in [
          ("1e-8", 1e16, "", "Kernel values near 1e-16 treated as zero curvature."),
          ("1e-4", 1e8, "", "A ridge such as 1e-8 added to a kernel matrix of that size."),
          ("1e2", 1e-4, "", "A fixed learning rate, and cut-offs on α near 1e-4."),
          ("1e3", 1e-6, "absolute-threshold", "Support vectors chosen by α > 1e-5, which leaves none."),
          ("1e5", 1e-10, "absolute-threshold", "Support vectors chosen by α > 1e-8, which leaves none."),
          ("1e8", 1e-16, "absolute-threshold", "Steps in α skipped for being under machine epsilon."),
      ]],
    recipe("units-hard-1e4", "A cut-off on α, which has no C to be relative to in a hard margin.",
           "scale absolute-threshold", SEPARATE, scaled(1e4), C=inf),
    recipe("units-hard-1e-4", "A large constant standing in for C = ∞: here α is near 1e7.",
           "scale", SEPARATE, scaled(1e-4), C=inf),
    recipe("one-small-multiplier", "A cut-off on α that drops one support vector of three: it lies far away.",
           "scale absolute-threshold", points(positive=[[1, 0]], negative=[[-1, 1], [-1, -1e6]]), C=10),
    recipe("mixed-scales-1e2", "Slow convergence with one feature 100 times as wide as the other.",
           "scale ill-conditioned", OVERLAPPING, scaled(100, 1)),
    recipe("mixed-scales-1e6", "A narrow feature lost beside one a million times as wide.",
           "scale ill-conditioned", SEPARATE, scaled(1e3, 1e-3)),
    recipe("mixed-scales-1e16", "Normal equations, with features of size 1e8 and 1e-8 side by side.",
           "scale ill-conditioned", SEPARATE, scaled(1e-8, 1e8)),
    recipe("distant-row", "A tolerance relative to the largest row, which is irrelevant and 1e6 away.",
           "scale outlier", FIVE_POINTS, with_row(5, [-1e6, 1e6], 1)),
    recipe("distant-mislabelled-row", "Clipped gradients: one row 1,000 away on the wrong side turns w.",
           "scale outlier", SEPARATE, with_row(8, [1000, 700], 1), with_row(3, [1100, 600], -1)),

    # Values of C
    *[recipe(f"c-{name}", catches, f"extreme-c {tags}", clouds(20, positive=0.5, center=0), C=float(name))
      for name, tags, catches in [
          ("1e-3", "no-free-vector", "A stopping rule met at the start, since α = 0 is already close."),
          ("1e-5", "no-free-vector", "w = 0 or a flipped w, whose objective is within 0.1% of the optimum."),
          ("1e-12", "no-free-vector", "Division by C, and multipliers that all count as zero."),
          ("1e3", "", "An iteration limit: SMO's steps grow in number with C on overlapping classes."),
          ("1e5", "", "Large α that cancel in w and take five digits with them."),
      ]],
    recipe("c-1e-4-unbalanced", "A constant classifier with the wrong b: here f stays near −1.",
           "extreme-c unbalanced", clouds(20, positive=0.25), C=1e-4),
    recipe("c-1e12-separable", "A huge C reported as unbounded, though the answer is the hard margin's.",
           "extreme-c separable", SEPARATE, C=1e12),
    recipe("five-point-c1e6", "A relative tolerance under which ½‖w‖² vanishes beside the loss.",
           "extreme-c", FIVE_POINTS, C=1e6),

    # Margins
    recipe("thin-margin-6-bits", "Perceptron-like methods, whose steps grow as the square of 1/margin.",
           "thin-margin", _slit(6, at=1, stagger=1), C=inf),
    recipe("thin-margin-12-bits", "A float32 kernel, in whose last bit the squared gap is lost.",
           "thin-margin single-precision", _slit(12, at=1), C=inf),
    recipe("thin-margin-24-bits", "Separable data that interior-point solvers call infeasible.",
           "thin-margin", _slit(24, at=0), C=inf),
    recipe("thin-margin-40-bits", "Two rows taken for one, or a cap on α, which here passes 1e24.",
           "thin-margin", _slit(40, at=0), C=inf),
    recipe("thin-margin-soft", "A hard margin forced through a slit that C = 100 cannot pay for.",
           "thin-margin", _slit(12, at=1, stagger=1), C=100),
    recipe("five-point-hard", "A model returned for a hard margin that does not exist.",
           "not-separable", FIVE_POINTS, C=inf),
    recipe("xor-hard", "w = 0 and r = 0 passed off as a maximum margin.",
           "not-separable", XOR, C=inf),
    recipe("touching-hard", "Separability tested with ≥: the classes share one point.",
           "not-separable", FOUR_POINTS, with_copies(1, label_factor=-1), C=inf),
    recipe("barely-overlapping-hard", "A feasibility tolerance that hides an overlap of 2^-30.",
           "not-separable", points(positive=[1, 2], negative=[0, 1 + 2.0**-30]), C=inf),
    recipe("rbf-opposite-labels-hard", "The belief that an RBF kernel separates anything.",
           "not-separable", FOUR_POINTS, with_copies(1, label_factor=-1), kernel="rbf", gamma=0.5, C=inf),

    # Degenerate data
    recipe("xor-linear", "Division by ‖w‖ = 0; any b in [−1, 1] is right.",
           "zero-w no-free-vector", XOR),
    recipe("sandwich", "w = 0 with b = 1: the best line ignores its input.",
           "zero-w", Problem([[-1], [0], [1]], [1, -1, 1])),
    recipe("all-rows-equal", "A kernel matrix with no curvature along any pair of rows.",
           "zero-w duplicates", points(positive=[[2, 3]] * 2, negative=[[2, 3]] * 3)),
    recipe("all-zeros", "A step size or γ computed from X, which is all zeros.",
           "zero-w sparse", points(positive=[[0, 0]] * 3, negative=[[0, 0]])),
    recipe("all-on-the-margin", "Cycling in active-set methods: 20 rows tie on the margin in two dimensions.",
           "degenerate",
           points(positive=[[i, i + 2] for i in range(10)], negative=[[i, i] for i in range(10)])),
    recipe("decimal-ties", "Rows that tie in decimal and miss by one bit in binary.",
           "near-ties",
           points(positive=[[i / 10, (i + 3) / 10] for i in range(8)],
                  negative=[[(i + 1) / 10, i / 10] for i in range(8)]),
           C=100),
    recipe("nearly-equal-rows", "Division by a tiny η: rows 1e-9 apart have opposite labels.",
           "near-ties", FOUR_POINTS, with_row(4, [2 + 1e-9, 2], -1)),
    recipe("nearly-collinear", "A rank decision: two features differ by parts in 1e8.",
           "ill-conditioned", OVERLAPPING, with_column(lambda X: X[:, 0] + 1e-8 * X[:, 1] * X[:, 1])),
    recipe("one-in-two-hundred", "Random pairs that almost never include the single positive row.",
           "unbalanced", clouds(200, apart=5, positive=0.005), C=10),
    recipe("very-wide", "A d × d system, or lost trailing columns, with 300 sparse features.",
           "wide sparse", words(10, 300, density=0.03), with_column(lambda X: 0)),
    recipe("thousand-rows", "Shrinking, caches and iteration limits that small cases never reach.",
           "large", clouds(1000, 4)),

    # Weights
    recipe("five-point-zero-weight",
           "Support indices that count only the rows of positive weight, as in SVC.",
           "zero-weight", FIVE_POINTS, weighted(0, 1, 1, 1, 1)),
    recipe("precomputed-zero-weight", "Kernel columns shifted by a dropped row: SVC predicts −1 everywhere.",
           "zero-weight", FIVE_POINTS, inner_products, weighted(0, 1, 1, 1, 1)),
    recipe("zero-weight-outlier", "A weight of 0 read as 1, on a first row that would turn the boundary.",
           "zero-weight weights-ignored", FOUR_POINTS, with_row(0, [0, 5], -1), weighted(0, 1, 1, 1, 1), C=5),
    recipe("zero-weight-every-other", "Rows with α = C·0 counted as free when b is computed.",
           "zero-weight weights-ignored", clouds(24), weighted(0, 1, 0, 2)),
    recipe("zero-weight-hard", "0 × ∞: a row of weight 0 is all that keeps the classes from separating.",
           "zero-weight", FIVE_POINTS, weighted(1, 1, 0, 1, 1), C=inf),
    recipe("rbf-zero-weight", "Coefficients paired with the wrong rows after some are dropped.",
           "zero-weight weights-ignored", DISC, weighted(0, 1, 2), kernel="rbf", gamma=0.5),
    recipe("weights-twelve-decades", "One tolerance for bounds on α that run from 1e-9 to 1e3.",
           "scale", OVERLAPPING, weighted(1e-9, 1, 1e3, 1e-4)),
    recipe("weights-huge-c-tiny", "C or the weights clamped on their own, though their product is ordinary.",
           "scale extreme-c", OVERLAPPING, weighted(1e9, 2e9), C=1e-9),

    # Kernels
    recipe("rbf-gamma-1e-6", "A kernel matrix within 1e-5 of all ones, under a C that makes the rest count.",
           "ill-conditioned", OVERLAPPING, kernel="rbf", gamma=1e-6, C=1e6),
    recipe("rbf-gamma-1e3", "Underflow: the kernel matrix is the identity, and f = b between the rows.",
           "scale", DISC, kernel="rbf", gamma=1e3, C=10),
    recipe("rbf-c-1e4", "Interpolating mislabelled rows, with a nearly singular kernel matrix.",
           "extreme-c ill-conditioned", region(30, disc, flipped=3), kernel="rbf", gamma=0.2, C=1e4),
    recipe("poly-degree-8", "Kernel values that span six orders of magnitude.",
           "scale ill-conditioned", region(14, cubic, step=4), kernel="poly", degree=8, gamma=1, coef0=1),
    recipe("poly-unscaled", "A cubic kernel on raw features near 100, whose values pass 1e12.",
           "offset single-precision", FOUR_POINTS, shifted(100), kernel="poly", degree=3, gamma=1, coef0=1),
    recipe("poly-stalls", "A cubic kernel on raw features that overlap, where SMO all but stops moving.",
           "offset ill-conditioned", clouds(20, center=10, step=4), kernel="poly", degree=3, gamma=1,
           coef0=0),
    recipe("precomputed-rounded", "A strict test of definiteness: rounding leaves X Xᵀ slightly indefinite.",
           "rank-deficient", OVERLAPPING, inner_products),
    recipe("precomputed-plus-1e8", "A constant added to the kernel, which Σαy = 0 should cancel.",
           "offset single-precision", FIVE_POINTS, inner_products, mapped(lambda K: K + 1e8)),
]
# fmt: on
