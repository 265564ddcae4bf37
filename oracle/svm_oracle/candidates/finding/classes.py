"""Solvers that give a score for each class, one versus the rest."""

import re
from dataclasses import replace

import numpy as np

from svm_oracle.candidates.finding.calls import ZERO_ONE
from svm_oracle.candidates.finding.predictors import SECOND_COLUMN, Unread
from svm_oracle.candidates.finding.readings import Reading
from svm_oracle.candidates.finding.trials import Toy, TrialFit

CLASS_NUMBERS = replace(ZERO_ONE, labels="np.unique(y, return_inverse=True)[1]", words="labels from 0")
CENTRES = np.array([[0.0, 0.5], [3.0, 1.0], [1.0, 4.0]])
JOINT = 0.02  # of the spread of the scores


def for_many_classes(reading: Reading, seconds: float | None) -> Reading:
    """The same call, and its scores whole. Raises FitFailed and Unread."""
    call = replace(reading.call, layout=replace(CLASS_NUMBERS, rows=reading.call.layout.rows))
    whole = {
        key: found[1].removesuffix(SECOND_COLUMN)
        for key in ("decision_function", "predict")
        if (found := re.search(r"flat\((.*)\)", reading.outputs.get(key, "")))
    }
    y = np.arange(15) % 3
    fit = TrialFit(
        call, Toy(CENTRES[y] + np.random.default_rng(0).uniform(-0.6, 0.6, (15, 2)), y.astype(float)), seconds
    )
    scores = fit.value(f"np.asarray({whole.get('decision_function')}, float)", Q=fit.toy.points)
    if np.shape(scores) != (len(fit.toy.points), 3):
        raise Unread("gave no three columns of scores for three classes")
    if np.ptp(scores.sum(axis=1)) < JOINT * np.ptp(scores):
        raise Unread(
            "gave scores that add up to a constant, as those of one joint problem for all classes do"
        )
    if "predict" in whole:
        whole["predict"] = f"np.unique(y)[flat({whole['predict']}).astype(int)]"
    return replace(reading, call=call, outputs=whole, limit=f"its {' and '.join(whole)}, for several classes")
