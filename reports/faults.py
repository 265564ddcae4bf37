"""The smallest input known for each fault. `runs` holds a solver's key, or a key and one setting."""

from dataclasses import dataclass

from svm_oracle import Problem
from svm_oracle.corpus.case import Case


@dataclass(frozen=True)
class Fault:
    title: str
    runs: tuple[str, ...]
    case: Case


def fault(id: str, title: str, runs: str, problem: Problem, note: str) -> Fault:
    return Fault(title, tuple(runs.split()), Case(id, "stress", ("fault",), note, problem))


FAULTS = (
    fault(
        "fault-float32-offset",
        "Kernel values in float32: two points far from the origin",
        "svc libsvm libsvm-java opencv",
        Problem([[10000], [10001]], [-1, 1], C=10),
        "The products are near 1e8, where float32 steps by 8, and the answer hangs on a difference of 1.",
    ),
    fault(
        "fault-float32-wide-rbf",
        "Kernel values in float32: a wide RBF kernel",
        "e1071 kernlab",
        Problem([[0], [1]], [-1, 1], C=1e9, kernel="rbf", gamma=1e-8),
        "In float32 every kernel value is 1. Scaling the features first does not help.",
    ),
    fault(
        "fault-rbf-cancellation",
        "RBF distances by cancellation",
        "svc libsvm libsvm-java intelex",
        Problem([[1e8], [1e8 + 1]], [-1, 1], C=10, kernel="rbf", gamma=1),
        "The squared distance is taken as x·x + z·z − 2x·z, which loses all of it at an offset of 1e8.",
    ),
    fault(
        "fault-zero-weight-support",
        "A row of weight 0 shifts the support indices",
        "svc",
        Problem([[5], [0], [2]], [1, -1, 1], sample_weight=[0, 1, 1]),
        "f is right, but support_ counts only the rows of positive weight, so it names the wrong rows.",
    ),
    fault(
        "fault-zero-weight-precomputed",
        "A row of weight 0, with a precomputed kernel",
        "svc intelex",
        Problem(
            [[9, 3, 6], [3, 1, 2], [6, 2, 4]], [1, -1, 1], 5, kernel="precomputed", sample_weight=[0, 1, 1]
        ),
        "The predictions are wrong. With the first row and column deleted, they are right.",
    ),
    fault(
        "fault-stops-after-one-pair",
        "It stops after one pair of rows",
        "intelex",
        Problem([[3], [0], [1]], [1, -1, -1]),
        "The answer is the optimum of the first two rows. The third lies inside its margin, with α = 0.",
    ),
    fault(
        "fault-index-error",
        "An IndexError far from the origin",
        "intelex",
        Problem([[1e9], [1e9 + 1]], [-1, 1], C=10),
        "fit returns with no warning, and reading coef_ then raises an IndexError.",
    ),
    fault(
        "fault-thousand-iterations",
        "It stops after 1,000 iterations, and does not say so",
        "opencv-default",
        Problem([[3], [4], [0]], [-1, 1, 1], C=1e4),
        "With a million iterations in setTermCriteria, the answer is right.",
    ),
    fault(
        "fault-loose-tolerance",
        "The default tolerance gives about one digit",
        "liblinear-default",
        Problem([[4], [3]], [-1, 1]),
        "The dual solvers stop at a violation of 0.1. With -e 1e-10, the answer is right.",
    ),
    fault(
        "fault-equal-gradients",
        "It stops when the violations are equal, not when they are small",
        "liblinear-hinge-default",
        Problem([[4], [0]], [-1, 1]),
        "Version 2.30 tests only the spread of the gradients, and both are near −1. Version 2.50 is right.",
    ),
    fault(
        "fault-absolute-tolerance",
        "A small objective is taken for convergence",
        "rehline-default",
        Problem([[4000], [3000]], [-1, 1], C=1e-6),
        "The objective is below the tolerance of 1e-4 from the start. w has the wrong sign, with no warning.",
    ),
    fault(
        "fault-stops-early",
        "It stops far from the optimum, at any tolerance",
        "cyanure",
        Problem([[4, 3], [2, 1]], [-1, 1], C=100),
        "The objective is 1.9 times the optimum. It advises float64, which is what it was given.",
    ),
    fault(
        "fault-one-feature",
        "A model of one feature cannot predict",
        "cyanure",
        Problem([[0], [2]], [-1, 1]),
        "coef_ is then a scalar, and decision_function raises a ValueError.",
    ),
    fault(
        "fault-label-zero",
        "The label 0 on the boundary",
        "cyanure",
        Problem([[1, 0], [0, 1]], [-1, 1]),
        "predict takes np.sign of the score, so a point on the boundary gets neither class.",
    ),
    fault(
        "fault-smo-ends-early",
        "SMO ends before the KKT conditions hold, at any tolerance",
        "weka",
        Problem([[0, 1], [2, 1], [3, 4]], [-1, 1, -1], C=2),
        "Weka's own command line prints the same wrong model. This is version 3.6.14, which Debian ships.",
    ),
    fault(
        "fault-upper-bound",
        "A wrong sign in SMO's upper bound",
        "ml-svm",
        Problem([[4], [4], [1]], [-1, 1, -1], C=5),
        "It clips at C + αⱼ + αᵢ in place of C + αⱼ − αᵢ. With that one sign changed, the answer is right.",
    ),
    fault(
        "fault-no-free-vector",
        "A wrong intercept where no support vector is free",
        "ml-svm",
        Problem([[2], [1], [0]], [-1, -1, 1]),
        "b comes from the last pair that was updated, and need not suit the other rows.",
    ),
    fault(
        "fault-small-c",
        "It does not train at a small C",
        "ml-svm",
        Problem([[0], [1]], [-1, 1], C=1e-4),
        "It skips every step below 0.001, so f stays 0.",
    ),
    fault(
        "fault-constant-feature",
        "A constant feature gives NaN",
        "ml-svm",
        Problem([[0, 1], [2, 1]], [-1, 1]),
        "Its min-max scaling divides 0 by 0, and every prediction is then −1.",
    ),
)
