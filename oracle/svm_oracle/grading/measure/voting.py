"""What only a multiclass model can get wrong: which function is which, and which class it predicts."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.results import Diagnosis
from svm_oracle.problem.answer import MulticlassAnswer, SupportVectors
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.multiclass import Column, MulticlassProblem, Subproblem

CLASS_ORDER = "class-order"
PROBABILITY_ROUNDING = 1e-5  # they may be computed in single precision
COMPARED_POINTS = 200  # each is compared with all the others
ORDER = (
    "Sort the labels. Give pairs in the order (0, 1), (0, 2), (1, 2), each positive for its first class, "
    "or one column for each class."
)


class Votes:
    """For each point and class, the least and the most that its votes, or its one score, can be taken for.

    Scores within the tolerance count as tied.
    """

    def __init__(self, columns: list[Column], scores: Floats, classes: int, tolerance: float) -> None:
        room = 2 * tolerance * min(1.0, np.abs(scores).max())
        self.least, self.most = least, most = np.full((2, len(scores), classes), -np.inf)
        scored = sorted({index for column in columns for index in column})
        least[:, scored] = most[:, scored] = 0
        for column, values in zip(columns, scores.T, strict=True):
            if len(column) == 1:
                least[:, column[0]], most[:, column[0]] = values, values + room
                continue
            for index, lead in zip(column, (-values, values), strict=True):
                least[:, index] += lead > room
                most[:, index] += lead >= -room

    @property
    def allowed(self) -> Mask:
        """For each point, the classes that some tie-break predicts."""
        return np.asarray(self.most >= self.least.max(axis=1, keepdims=True))


def voting_faults(
    subproblem: Subproblem, answer: MulticlassAnswer, expected: Expected, tolerance: float, is_f_right: bool
) -> Iterator[Diagnosis]:
    if answer.scores is None:
        return
    votes, miscounted, misranked = _counted(subproblem.multiclass, answer, tolerance)
    if not is_f_right and len(answer.scores) >= len(subproblem.multiclass.y):  # it was asked at the rows
        yield from _misplaced(subproblem, answer.columns, answer.scores, expected, tolerance)
    yield from miscounted
    if answer.support is not None and is_f_right:  # a wrong f already fails, and says more
        yield from _misfiled(subproblem.multiclass, answer.support)
    yield from misranked
    if answer.probabilities is not None:
        yield from _improbable(subproblem, answer.probabilities, votes)


@lru_cache(maxsize=1)  # it is the same for every subproblem, and there may be thousands
def _counted(
    problem: MulticlassProblem, answer: MulticlassAnswer, tolerance: float
) -> tuple[Votes, list[Diagnosis], list[Diagnosis]]:
    assert answer.scores is not None
    votes = Votes(answer.columns, answer.scores, len(problem.classes), tolerance)
    miscounted = [] if answer.predicted is None else [*_miscounted(problem, answer.predicted, votes.allowed)]
    misranked = [] if answer.class_scores is None else [*_misranked(problem, answer.class_scores, votes)]
    return votes, miscounted, misranked


def _misplaced(
    subproblem: Subproblem, columns: list[Column], scores: Floats, expected: Expected, tolerance: float
) -> Iterator[Diagnosis]:
    optimal = expected.values[: expected.rows]

    def fits(values: Floats) -> bool:
        return bool(np.ptp(values - optimal) <= min(2 * tolerance, 0.05) * np.ptp(optimal) > 0)

    for column, values in zip(columns, scores[subproblem.rows].T, strict=True):
        is_own = column == subproblem.column
        if fits(-values) or (fits(values) and not is_own):
            other = Subproblem(subproblem.multiclass, column)
            where = "with the wrong sign" if is_own else f"in the column of {other.name}"
            evidence = f"The optimal function of {subproblem.name} is there, but {where}."
            message = "The order of the classes is mixed up."
            yield Diagnosis(code=CLASS_ORDER, message=message, evidence=(evidence,), remedy=ORDER)
            return


def _miscounted(problem: MulticlassProblem, predicted: Indices, allowed: Mask) -> Iterator[Diagnosis]:
    wrong = np.flatnonzero((predicted < 0) | ~allowed[np.arange(len(predicted)), predicted])
    if not len(wrong):
        return
    at = wrong[0]
    found = "no class" if predicted[at] < 0 else repr(problem.classes[predicted[at]])
    required = " or ".join(repr(problem.classes[each]) for each in np.flatnonzero(allowed[at]))
    evidence = (
        f"At {_point(problem, at, len(predicted))} it predicts {found}, and its scores give {required}. "
        f"They disagree at {len(wrong)} of {len(predicted)} points."
    )
    is_clear = allowed.sum(axis=1) == 1
    renaming = set(zip(allowed[is_clear].argmax(axis=1).tolist(), predicted[is_clear].tolist(), strict=True))
    if 1 < len(renaming) == len(dict(renaming)) == len({found for _, found in renaming}):
        message = "predict gives each winning class the label of another: their order is mixed up."
        remedy = "Index the sorted labels as the scores do, also where a class has weight 0."
        yield Diagnosis(code=CLASS_ORDER, message=message, evidence=(evidence,), remedy=remedy)
    else:
        rule = "the most votes" if problem.scheme == "ovo" else "the largest score"
        yield _inconsistent(
            "predict does not follow from the scores.", evidence, f"Predict a class with {rule}."
        )


def _misfiled(problem: MulticlassProblem, support: SupportVectors) -> Iterator[Diagnosis]:
    wrong = np.flatnonzero(problem.class_indices[support.rows] != support.class_indices)
    if not len(wrong):
        return
    row, filed = support.rows[wrong[0]], problem.classes[support.class_indices[wrong[0]]]
    own = problem.classes[problem.class_indices[row]]
    evidence = f"By n_support_, row {row} is of class {filed!r}. It is of {own!r}."
    weighted = problem.class_indices[problem.weights > 0]
    if support.rows.max() < len(weighted) and np.array_equal(weighted[support.rows], support.class_indices):
        message = "support_ names the wrong rows. Counted among those of positive weight, their classes fit."
        yield _inconsistent(message, evidence, "Map the indices back to the rows as they were given.")
    else:
        message = "support_ and n_support_ file a support vector under another class than its own."
        yield _inconsistent(message, evidence, "List the support vectors class by class, by sorted labels.")


def _misranked(problem: MulticlassProblem, shown: Floats, votes: Votes) -> Iterator[Diagnosis]:
    for index, label in enumerate(problem.classes):
        wrong = np.argwhere((votes.least[:, [index]] > votes.most) & (shown[:, [index]] <= shown))
        if len(wrong):
            at, other = wrong[0]
            yield _inconsistent(
                "The default decision_function does not follow from the scores of the pairs.",
                f"At {_point(problem, at, len(shown))}, {label!r} wins more pairs than "
                f"{problem.classes[other]!r}, "
                f"but they score {shown[at, index]:.6g} and {shown[at, other]:.6g}.",
                "Give a column for each sorted label, and a larger score to a class with more votes.",
            )
            return


def _improbable(subproblem: Subproblem, probabilities: Floats, votes: Votes) -> Iterator[Diagnosis]:
    """The likeliest class need not be predicted: each function has a calibration of its own."""
    problem = subproblem.multiclass
    excess = np.maximum(np.abs(probabilities.sum(axis=1) - 1), -probabilities.min(axis=1))
    if excess[at := int(excess.argmax())] > PROBABILITY_ROUNDING:
        yield _inconsistent(
            "predict_proba gives numbers that are no probabilities.",
            f"At {_point(problem, at, len(excess))} they sum to {probabilities[at].sum():.6g}, "
            f"and the least is {probabilities[at].min():.6g}.",
            "Give each class a number that is not negative, with the sum 1.",
        )
    elif problem.scheme == "ovr":  # the coupling of pairs is not monotone in their scores
        (index,), last = subproblem.column, slice(-COMPARED_POINTS, None)
        own = probabilities[last, index]
        is_higher = votes.least[last, None] > votes.most[last]  # by one point, another point and the class
        others_are_lower = np.delete(is_higher, index, axis=2).all(axis=2).T
        fall = np.where(is_higher[:, :, index] & others_are_lower, own - own[:, None], 0)
        if fall.max() > PROBABILITY_ROUNDING:
            yield _inconsistent(
                "predict_proba does not rise with the scores.",
                f"From one point to another, the score of {problem.classes[index]!r} rises "
                f"and all the others fall, but its probability falls by {fall.max():.3g}.",
                "Give a column for each sorted label, in the order of the scores.",
            )


def _point(problem: MulticlassProblem, at: int, queries: int) -> str:
    return f"row {at}" if at < len(problem.y) <= queries else "a probe"


def _inconsistent(message: str, evidence: str, remedy: str) -> Diagnosis:
    return Diagnosis(code="inconsistent-outputs", message=message, evidence=(evidence,), remedy=remedy)
