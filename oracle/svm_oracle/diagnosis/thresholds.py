"""How much evidence it takes to name a cause. An error is in the units of a verdict, where the margin is 1.

Those with a reason beside them follow from it. The rest are empirical, and calibrated together: every solver
in tests/solvers must get its own codes and no other, and `tests/diagnosis/one_answer.py 10000 390` must give
no more wrong codes than docs/diagnosis.md states. Run both after changing one.
"""

import math

# Sizes of an error.
USUAL_NOISE = 0.01  # the standard level: what a correct solver at its default tolerance may leave
CLOSE_FIT = USUAL_NOISE / 3  # clearly better than such a solver needs to be
EXACT_FIT = USUAL_NOISE / 100
FAR = 0.1  # clearly wrong, so that an experiment has something to move
NEAR = 0.15  # what stopping early commonly leaves
DIVERGED = 1e6  # such an answer shows nothing more
UNCHANGED = 1e-6  # between two runs that did the same arithmetic
REPEATED = 1e-9  # between two runs of the very same request
STRICT = 1e-3  # within this, a solver counts as exact on a case
ON_MARGIN = 0.002  # twice LIBSVM's default tolerance
OUTSIDE_SPAN = 1e-3  # of f from every Σ βᵢK(xᵢ, ·) + b

# Shares and numbers of cases.
MAJORITY = 0.6
LARGE_MAJORITY = 0.75  # for a formula for b, since many are tried
SMALL_SHARE = 0.25  # so many may stay unexplained beside a known cause
STRAY_SHARE = 0.1  # so many may break a pattern
SPOILED_SHARE = 0.2  # so many right answers may be wrong under an explanation
FEW_CASES = 3  # fewer make no pattern
MANY_CASES = 8  # so many make one even if each is rough: eight signs agree by a chance of 2⁻⁸
TRIES = 3  # cases on which an experiment is run

# Shares of an error that remain after ten times the work, or more.
IMPROVED = 0.6  # one that falls as 1/√work leaves 0.32, and noise may double that
STALLED = 0.8

# Accepting an altered problem.
PANEL = 8  # cases on which constants are estimated
JURY = 16  # wrong answers, and as many right ones, on which an explanation is tested
CLEARLY_BETTER = math.log10(3)  # in digits of error
LEAST_SURPRISE = 3.0  # digits that must agree for each alteration: a chance of 1 in 1,000
ENOUGH_FREEDOM = 8  # with fewer numbers, g alone is too easily matched, and b must fit too
MOST_FREEDOM = 4  # numbers that one answer counts for, since they are not independent
NEARLY_THE_SAME_C = 0.9  # a factor between this and 1 is what stopping early looks like
LEAST_ERROR_OF_SCORES = 1e-6  # below these, a closer fit is no further evidence
LEAST_ERROR_OF_LABELS = 1e-3
LEAST_PROMISE = 0.1  # digits of error that the alterations of a rare set must remove alone, on average
MOST_ROUNDING = 0.03  # of a fitted constant, to 1, 2 or ½
SAME_CONSTANT = 0.1  # between two estimates, in the logarithm

# Single faults.
SHARP_DROP = 30  # a cause with nothing to fit must shrink what it explains so many times
TINY_ALPHA = 1e-3  # solvers cut α off at constants up to this
FAR_BETTER = 10  # times by which α, or rounding, must improve on the stated problem
CLEAR_SHIFT = 0.1  # what may remain of an error once b is moved, if no formula gives that b
CLEAR_VIOLATION = 0.005  # of the KKT conditions: five times LIBSVM's default tolerance
UNAVOIDABLE = 4  # times by which an altered problem must be able to lower a KKT residual

# Work, in solves of a small problem.
SOLVES_TO_SEARCH = 1000
SOLVES_TO_FOLLOW_UP = 150  # these remain to look for one more cause, whatever the last one cost
SOLVES_TO_CONFIRM = 400
SOLVES_FOR_ONE_ANSWER = 150
OWN_SOLVES_FOR_ONE_ANSWER = 5  # more, of its own size: each costs about as much as its fit did
LARGE = 15  # a cost of one solve at which the budget does not cover every single alteration
DEAR = 5  # the same, for the budget of one answer
DEAREST_EXTRA = 100  # what a rival may cost beyond the stated problem


def is_explained(residue: float, error: float) -> bool:
    """Whether what an explanation leaves of an error is small, in itself and beside that error."""
    return residue <= min(error / 3, max(3 * USUAL_NOISE, error / 8), FAR)
