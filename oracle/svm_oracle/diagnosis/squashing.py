"""Scores that are f passed through some rising function, as signs and probabilities are."""

from collections.abc import Iterator

import numpy as np

from svm_oracle.diagnosis.scene import Finding, Scene, finding, named
from svm_oracle.diagnosis.search import MAJORITY
from svm_oracle.grading.trial import Trial

LEAST_CASES = 3
NOISE = 1 / 30  # of the error


def squashed_scores(scene: Scene) -> Iterator[Finding]:
    # With one feature, any line of the right slope's sign rises with f*.
    wrong = [t for t in scene.open if t in scene.well_scaled and t.error and t.posed.problem.d > 1]
    shown = [] if scene.codes else list(filter(_is_squashed, wrong))
    if len(shown) >= max(LEAST_CASES, MAJORITY * len(wrong)):
        yield finding(
            "score-scale",
            "Your solver's scores are not f, but a function of it, such as its sign or a probability.",
            f"On {named(shown)} they put the points in the order of f*, and on its sides of the boundary.",
            "Return f itself from decision_function, and give labels as predict.",
            (trial for trial in scene.open if trial.error),
        )


def _is_squashed(trial: Trial) -> bool:
    if trial.scores is None or trial.expected is None or trial.error is None:
        return False
    order, noise = np.argsort(trial.expected.values), NOISE * min(trial.error.value, 1)
    scores, values = trial.scores[order], trial.expected.values[order]
    lowest, highest = (values + shift for shift in trial.expected.shifts)
    middle = 0.5 if 0 <= scores.min() and scores.max() <= 1 else 0.0
    is_astray = np.where(scores > middle, highest < -noise, lowest > noise)
    return bool(np.max(np.maximum.accumulate(scores) - scores) <= noise and not is_astray.any())
