"""A few numbers of the candidate's own answer, by which a later version can tell whether it has changed.

Baselines store them, so their definition is part of that format. No probe and no optimum enters it.
"""

import numpy as np

from svm_oracle.grading.results import Numbers
from svm_oracle.grading.trial import Trial


def fingerprint_of(trial: Trial) -> Numbers:
    """f at the first, middle and last training row, then its least and largest value on all of them."""
    answer, problem = trial.outcome.answer, trial.posed.given
    found = answer.labels if answer and trial.scores is None else trial.scores
    if found is None or trial.expected is None:
        return ()
    f = found[: problem.n] - (np.median(problem.targets) if problem.is_regression else 0.0)
    return tuple(map(float, (f[0], f[problem.n // 2], f[-1], f.min(), f.max())))
