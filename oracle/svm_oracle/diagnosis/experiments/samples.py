"""Small stand-ins for large cases: the solver is asked again on some of their rows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

import numpy as np

from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Indices
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.problem import Problem

SIZES = (60, 150, 90, 200, 120, 75)  # unequal, so that C/n can be told from k·C


def samples_of(trials: Sequence[Trial], examiner: Examiner) -> Iterator[Trial]:
    for size, trial in zip(SIZES, cycle(trials)):
        given, seed = trial.posed.given, trial.request.seed
        with suppress(InputError, Undecided):
            sample = given.of_rows(_rows(given, size))
            question = Question.of(pose(sample, trial.posed.declaration), seed)
            yield examiner.ask(replace(question, asking={"storage": trial.request.storage}), trial.id)


def _rows(problem: Problem, size: int) -> Indices:
    """As many from each class, since one may be rare."""
    order = np.random.default_rng(size).permutation(problem.n)
    sides = [order[problem.directions[order] == side] for side in np.unique(problem.directions)]
    return np.sort(np.concatenate([rows[: size // len(sides)] for rows in sides]))
