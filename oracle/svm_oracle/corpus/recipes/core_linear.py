"""The linear cases of `core`. A fault's code among the tags is checked: see traits.py."""

from math import inf

from svm_oracle.corpus.recipes.changes import (
    mapped,
    rows,
    scaled,
    shifted,
    sorted_by_class,
    weighted,
    with_column,
    with_copies,
    with_row,
)
from svm_oracle.corpus.recipes.recipe import recipe
from svm_oracle.corpus.recipes.shapes import FIVE_POINTS, FOUR_POINTS, clouds, points, words

# fmt: off
BY_HAND = [
    recipe("five-point", "The tutorial example: its first point is on the margin with α = 0, which costs "
           "interior-point solvers half their digits.",
           "degenerate", FIVE_POINTS),
    recipe("five-point-c10", "A solver that keeps C = 1: at C = 10 the five points have another boundary.",
           "c-ignored", FIVE_POINTS, C=10),
    recipe("five-point-negative-first",
           "A sign taken from the first row's label: the five points, led by a negative one.",
           "flipped", FIVE_POINTS, rows(3, 2, 4, 1, 0)),
    recipe("two-points", "Crashes and endless loops when there is only one pair of rows to choose.",
           "tiny intercept-sign no-intercept", points(positive=[[3, 2]], negative=[[1, 1]])),
    recipe("two-points-bounded", "b = NaN from a mean over no free support vector, at the smallest size.",
           "tiny no-free-vector", points(positive=[1], negative=[-1]), C=0.25),
    recipe("three-points", "A pair update that cannot share one row's multiplier between two others.",
           "tiny", points(positive=[[1, 3]], negative=[[0, 0], [3, 1]]), C=2),
    recipe("square", "A singular KKT system, and tests that compare α: all four corners are on the margin.",
           "degenerate", points(positive=[[1, 1], [1, -1]], negative=[[-1, 1], [-1, -1]])),
    recipe("point-on-boundary", "0 as a predicted label, from sign(f): one row has f = 0 exactly.",
           "on-boundary", points(positive=[[3, 0], [3, 2], [2, 1], [5, 1]], negative=[[1, 0], [1, 2]])),
    recipe("row-at-origin", "Division by K(x, x), which is 0 for a support vector at the origin.",
           "zero-row", points(positive=[[2, 1], [1, 3], [3, 3]], negative=[[0, 0], [-1, -2], [-2, 1]])),
    recipe("one-positive", "Sampling or averaging within a class that has a single row.",
           "unbalanced",
           points(positive=[[3, 3]], negative=[[0, 1], [1, 0], [2, 1], [1, 2], [-1, 0], [0, -1]]), C=5),
]

HARD_MARGINS = [
    recipe("four-point-hard", "The five points without the one in the way: r² = 1/2, so f ≠ the distance.",
           "score-scale", FOUR_POINTS, C=inf),
    recipe("hard-wide-margin", "w scaled to length 1, where the true w is much shorter.",
           "score-scale", clouds(14, apart=10, center=0.5), C=inf),
    recipe("hard-narrow-margin", "A hidden cap on α, and any separating line taken for the widest.",
           "score-scale c-ignored", clouds(20, apart=4), scaled(0.5), C=inf),
    recipe("hard-off-center", "A hard margin whose b is regularized, dropped or negated.",
           "penalized-intercept no-intercept intercept-sign", clouds(16, apart=5, center=3), C=inf),
    recipe("hard-unbalanced", "The bisector of the class means taken for the maximum margin.",
           "unbalanced", clouds(30, 3, apart=5.5, positive=0.15), C=inf),
    recipe("hard-one-feature", "A search over directions that assumes two features.",
           "one-feature", points(positive=[-1, 0.5, 1], negative=[2.5, 3, 6]), C=inf),
    recipe("hard-wide", "Junk in w outside the span of the rows, which no training score shows.",
           "wide", clouds(6, 10, apart=3), C=inf),
]

INTERCEPTS = [
    recipe("bounded-first", "b read off the first support vector, which here is inside the margin.",
           "bounded-first wrong-intercept", clouds(20, center=2, positive=0.3)),
    recipe("mostly-bounded", "b averaged over all support vectors, when few of them are on the margin.",
           "wrong-intercept c-rescaled", clouds(40, apart=1.8, positive=0.3, center=1.5), C=0.2),
    recipe("few-positives", "b averaged over all rows or put midway between the classes, at 1 positive in 6.",
           "unbalanced wrong-intercept", clouds(48, apart=2.5, positive=0.17), C=2),
    recipe("few-negatives", "A formula for b that only suits a positive minority: here 5 in 6 are positive.",
           "unbalanced wrong-intercept", clouds(36, 3, apart=2.5, positive=0.83, center=-1.5), C=0.5),
    recipe("no-free-vector", "b = 0 or NaN when every multiplier is at a bound; 0 is far from b's interval.",
           "no-free-vector no-intercept", clouds(12, positive=0.5, center=4), C=0.05),
    recipe("no-free-vector-unbalanced",
           "A fallback for b that averages the support vectors, none being free.",
           "no-free-vector no-intercept unbalanced", clouds(15, apart=3, positive=0.27, center=-3), C=0.1),
    recipe("two-bounded-vectors", "b as a median over all support vectors, which most cases forgive.",
           "tiny no-free-vector", points(positive=[1, 1.5], negative=[-1]), C=0.2),
    recipe("large-positive-b", "b folded into w as a constant feature, where b is large and positive.",
           "positive-b penalized-intercept intercept-sign no-intercept", clouds(24, center=4)),
    recipe("large-negative-b", "b folded into w, or reported as ρ = −b, where b is large and negative.",
           "negative-b penalized-intercept intercept-sign no-intercept", clouds(18, 3, center=3), C=0.5),
    recipe("far-intercept", "A penalty on b so weak that only |b| near 8 shows it.",
           "penalized-intercept one-feature", clouds(16, 1, apart=2.5, center=8), C=0.5),
]

# n, C and nC all vary apart from each other, so that the form of a wrong factor on C can be told.
PRICES = [
    recipe(f"overlap-n{n}-c{C:g}", catches,
           f"c-rescaled {tags}", clouds(n, d, apart=apart), scaled(size), C=C)
    for n, d, C, apart, size, tags, catches in [
        (8, 2, 0.3, 2, 1, "squared-hinge", "A constant factor on C, with so few rows that 1/n is mild."),
        (10, 2, 4, 2, 0.5, "c-ignored", "C taken for λ = 1/C, which turns 4 into 1/4."),
        (12, 3, 1, 1.5, 1, "squared-hinge", "A mean loss at C = 1, where C and 1/C cannot be confused."),
        (16, 2, 20, 2.5, 0.25, "c-ignored", "α clipped at 1 instead of at a large C."),
        (25, 4, 0.1, 2, 1, "c-ignored squared-hinge", "Solvers that lose accuracy when most α sit at C."),
        (30, 2, 2, 2.5, 0.5, "penalized-intercept", "‖w‖² written without its ½, which halves C."),
        (50, 3, 0.02, 2.5, 1, "c-ignored", "A small C, under which w is near the gap between class means."),
        (64, 5, 0.25, 2, 0.5, "squared-hinge", "A loss averaged over batches, of a size that divides 64."),
        (100, 2, 0.05, 2, 1, "c-ignored", "A mean loss, which at n = 100 shrinks C a hundredfold."),
    ]
]

LOSSES = [
    recipe("far-outlier", "A squared hinge, which one far mislabelled point pulls much harder.",
           "squared-hinge large-slack", clouds(20, apart=4, center=0), with_row(9, [4, -3], 1)),
    recipe("label-noise", "Early stopping on a count of mistakes: the classes overlap heavily.",
           "squared-hinge", clouds(40, apart=1.2, center=0.5), C=0.5),
    recipe("separable-but-soft", "A hard margin used whenever the data allows one, though C is too small.",
           "separable c-ignored c-rescaled", clouds(14, apart=4), C=0.1),
    recipe("separable-large-c", "A step size or penalty that grows with C, though no bound is active.",
           "separable no-bounded-vector", clouds(20, apart=5), C=100),
]

ROWS = [
    recipe("positives-first", "Solvers that need the classes mixed: all positive rows come first.",
           "flipped c-rescaled", clouds(22), sorted_by_class(1), C=0.3),
    recipe("negatives-first", "The first label seen taken as positive: all negative rows come first.",
           "flipped c-rescaled", clouds(18, positive=0.6), sorted_by_class(-1), C=0.6),
    recipe("decisive-first-row", "A loop from 1, or a first row read as a header.",
           "dropped-rows first-row-matters", clouds(11, apart=3.5), C=3),
    recipe("decisive-last-row", "A loop that stops one short, or a last partial batch left out.",
           "dropped-rows last-row-matters", clouds(13, apart=3.5), C=3),
    recipe("decisive-both-ends", "A row lost at either end, where n is odd and the rows are in 3 dimensions.",
           "dropped-rows first-row-matters last-row-matters", clouds(9, 3, apart=2.5), C=1.5),
    recipe("repeated-rows", "Rows merged without their count, and SMO steps between equal rows.",
           "duplicates repeats-matter", clouds(12), with_copies(6), C=0.3),
    recipe("opposite-labels", "Division by η = 0, or a hang, on identical rows with opposite labels.",
           "duplicates", clouds(12, apart=3.5), with_copies(2, label_factor=-1)),
]

FEATURES = [
    recipe("unequal-spreads", "Features standardized behind the user's back: one is 8 times as wide.",
           "features-rescaled", clouds(24), scaled(4, 0.5), C=0.5),
    recipe("unequal-spreads-5d", "Min-max scaling against z-scores, on five features of five widths.",
           "features-rescaled c-rescaled", clouds(30, 5, center=0.5), scaled(0.25, 0.5, 1, 2, 4), C=0.2),
    recipe("small-features", "Thresholds that assume a w of ordinary length: here it is long.",
           "score-scale features-rescaled", clouds(20, apart=3), scaled(0.125), C=50),
    recipe("one-feature", "A single column squeezed into a vector.",
           "one-feature c-rescaled", clouds(15, 1), C=0.4),
    recipe("constant-feature", "Division by a spread of 0, and a constant column given part of b.",
           "rank-deficient", clouds(16), with_column(lambda X: 2)),
    recipe("collinear-features", "An inverse of X'X: the third feature is the sum of the others.",
           "rank-deficient", clouds(16, step=4), with_column(lambda X: X[:, 0] + X[:, 1]), C=0.5),
    recipe("more-features-than-rows", "X taken transposed, and a random start left in w, when d > n.",
           "wide c-rescaled", clouds(8, 20, center=0.25), C=0.04),
    recipe("as-many-features-as-rows", "A sum along the wrong axis, which raises no error when X is square.",
           "wide", clouds(6, 6), C=0.3),
    recipe("integer-grid", "Integer arithmetic on whole-number features, with many ties on the margin.",
           "integers degenerate", clouds(24, apart=3, step=1), shifted(1)),
    recipe("sparse-binary", "Sparse code paths: the features are 0 or 1, and mostly 0.",
           "sparse integers", words(24, 12, density=0.3), C=0.5),
    recipe("correlated-features", "Too few iterations: the features nearly coincide, so descent zigzags.",
           "ill-conditioned", clouds(40, apart=3, step=4), mapped(lambda X: X[:, :1] + X * [0, 0.25]),
           C=5),
]

WEIGHTS = [
    recipe("five-point-weighted", "Sample weights ignored, on an example small enough to follow by hand.",
           "weights-ignored", FIVE_POINTS, weighted(1, 3, 0.5, 2, 1.5)),
    recipe("weights-distinct", "Weights squared, normalized or put on the wrong rows: five sizes take turns.",
           "weights-ignored weights-misapplied", clouds(20), weighted(0.5, 3, 1.5, 6, 0.25), C=0.2),
    recipe("weights-whole", "Whole-number weights that do not act as repeated rows.",
           "weights-ignored weights-misapplied", clouds(14, 3), weighted(1, 4, 2, 3), C=0.1),
    recipe("weights-below-one", "Weights cast to integers, or rescaled to a mean of 1.",
           "weights-ignored weights-misapplied", clouds(18), weighted(0.1, 0.6, 0.3, 0.05), C=2),
    recipe("weights-all-equal", "Normalized weights: a weight of 4 on every row must act as 4C.",
           "weights-ignored", clouds(16), weighted(4), C=0.05),
    recipe("weights-by-class", "A class's weight given to the other class.",
           "weights-ignored weights-misapplied", clouds(24, positive=0.3), C=0.2,
           class_weight={1: 5, -1: 0.5}),
    recipe("weights-balanced", "Balanced class weights, whose sums agree only up to rounding.",
           "weights-ignored unbalanced", clouds(28, positive=0.25), C=0.3, class_weight="balanced"),
    recipe("weights-one-heavy-row", "α clipped at C instead of at C times the row's weight.",
           "weights-ignored", clouds(12), weighted(10, *[1] * 11), C=0.5),
]
# fmt: on

RECIPES = [*BY_HAND, *HARD_MARGINS, *INTERCEPTS, *PRICES, *LOSSES, *ROWS, *FEATURES, *WEIGHTS]
