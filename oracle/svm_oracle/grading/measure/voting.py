"""What only a multiclass model can get wrong: which function is which, and who wins."""

from collections.abc import Iterator

import numpy as np

from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.results import Diagnosis
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.multiclass import Ballot, MulticlassProblem, Support

CLASS_ORDER = "class-order"
PROBABILITY_ROUNDING = 1e-5  # they may be computed in single precision
COMPARED_POINTS = 200  # each is compared with all the others
ORDER = (
    "Sort the labels. Give pairs in the order (0, 1), (0, 2), (1, 2), each positive for its first class, "
    "or one column for each class."
)


def ballot_faults(
    ballot: Ballot, expected: Expected, tolerance: float, *, is_f_right: bool
) -> Iterator[Diagnosis]:
    if not is_f_right:
        yield from _misplaced(ballot, expected, tolerance)
    if ballot.winners is not None:
        yield from _miscounted(ballot, tolerance)
    if ballot.support is not None and is_f_right:  # a wrong f already fails, and says more
        yield from _misfiled(ballot.support, ballot.contest.tournament)
    if ballot.class_scores is not None:
        yield from _misranked(ballot, ballot.class_scores, tolerance)
    if ballot.probabilities is not None:
        yield from _improbable(ballot, ballot.probabilities, tolerance)


def possible_winners(ballot: Ballot, tolerance: float) -> Mask:
    """For each point, the classes that some tie-break allows. Scores within the tolerance count as tied."""
    least, most = _standings(ballot, tolerance)
    return np.asarray(most >= least.max(axis=1, keepdims=True))


def _standings(ballot: Ballot, tolerance: float) -> tuple[Floats, Floats]:
    """For each point and class, the least and the most that its votes, or its one score, can be taken for."""
    scores, count = ballot.scores, len(ballot.contest.tournament.classes)
    room = 2 * tolerance * min(1.0, np.abs(scores).max())
    least, most = np.full((2, len(scores), count), -np.inf)
    entered = sorted({place for sides in ballot.columns for place in sides})
    least[:, entered] = most[:, entered] = 0
    for sides, column in zip(ballot.columns, scores.T, strict=True):
        if len(sides) == 1:
            least[:, sides[0]], most[:, sides[0]] = column, column + room
            continue
        for place, lead in zip(sides, (-column, column), strict=True):
            least[:, place] += lead > room
            most[:, place] += lead >= -room
    return least, most


def _misfiled(support: Support, whole: MulticlassProblem) -> Iterator[Diagnosis]:
    wrong = np.flatnonzero(whole.places[support.rows] != support.places)
    if not len(wrong):
        return
    row, filed = support.rows[wrong[0]], whole.classes[support.places[wrong[0]]]
    evidence = (
        f"By n_support_, row {row} is of class {filed!r}. It is of {whole.classes[whole.places[row]]!r}."
    )
    weighted = whole.places[whole.sample_weight > 0]
    if support.rows.max() < len(weighted) and np.array_equal(weighted[support.rows], support.places):
        message = "support_ names the wrong rows. Counted among those of positive weight, their classes fit."
        yield _inconsistent(message, evidence, "Map the indices back to the rows as they were given.")
    else:
        message = "support_ and n_support_ file a support vector under another class than its own."
        yield _inconsistent(message, evidence, "List the support vectors class by class, by sorted labels.")


def _misranked(ballot: Ballot, shown: Floats, tolerance: float) -> Iterator[Diagnosis]:
    least, most = _standings(ballot, tolerance)
    classes = ballot.contest.tournament.classes
    for place, label in enumerate(classes):
        wrong = np.argwhere((least[:, [place]] > most) & (shown[:, [place]] <= shown))
        if len(wrong):
            at, other = wrong[0]
            yield _inconsistent(
                "The default decision_function does not follow from the scores of the pairs.",
                f"At {_place(ballot, at)}, {label!r} wins more pairs than {classes[other]!r}, but they score "
                f"{shown[at, place]:.6g} and {shown[at, other]:.6g}.",
                "Give a column for each sorted label, and a larger score to a class with more votes.",
            )
            return


def _improbable(ballot: Ballot, probabilities: Floats, tolerance: float) -> Iterator[Diagnosis]:
    """The likeliest class need not win: each function has a calibration of its own."""
    excess = np.maximum(np.abs(probabilities.sum(axis=1) - 1), -probabilities.min(axis=1))
    if excess[at := int(excess.argmax())] > PROBABILITY_ROUNDING:
        yield _inconsistent(
            "predict_proba gives numbers that are no probabilities.",
            f"At {_place(ballot, at)} they sum to {probabilities[at].sum():.6g}, and the least is "
            f"{probabilities[at].min():.6g}.",
            "Give each class a number that is not negative, with the sum 1.",
        )
    elif ballot.contest.tournament.scheme == "ovr":  # the coupling of pairs is not monotone in their scores
        least, most = (each[-COMPARED_POINTS:] for each in _standings(ballot, tolerance))
        (place,), own = ballot.contest.sides, probabilities[-COMPARED_POINTS:, ballot.contest.sides[0]]
        is_higher = least[:, None] > most  # by one point, another point and the class
        others_are_lower = np.delete(is_higher, place, axis=2).all(axis=2).T
        fall = np.where(is_higher[:, :, place] & others_are_lower, own - own[:, None], 0)
        if fall.max() > PROBABILITY_ROUNDING:
            yield _inconsistent(
                "predict_proba does not rise with the scores.",
                f"From one point to another, the score of {ballot.contest.tournament.classes[place]!r} rises "
                f"and all the others fall, but its probability falls by {fall.max():.3g}.",
                "Give a column for each sorted label, in the order of the scores.",
            )


def _place(ballot: Ballot, point: int) -> str:
    return f"row {point}" if point < len(ballot.contest.tournament.y) else "a probe"


def _inconsistent(message: str, evidence: str, remedy: str) -> Diagnosis:
    return Diagnosis(code="inconsistent-outputs", message=message, evidence=(evidence,), remedy=remedy)


def _misplaced(ballot: Ballot, expected: Expected, tolerance: float) -> Iterator[Diagnosis]:
    contest, optimal = ballot.contest, expected.values[: expected.rows]

    def fits(scores: Floats) -> bool:
        gaps = scores[contest.rows] - optimal
        return bool(np.ptp(gaps) <= min(2 * tolerance, 0.05) * np.ptp(optimal) > 0)

    for sides, column in zip(ballot.columns, ballot.scores.T, strict=True):
        is_own = sides == contest.sides
        if fits(-column) or (fits(column) and not is_own):
            where = (
                "with the wrong sign" if is_own else f"in the column of {contest.tournament.name_of(sides)}"
            )
            evidence = f"The optimal function of {contest.name} is there, but {where}."
            yield Diagnosis(
                code=CLASS_ORDER,
                message="The order of the classes is mixed up.",
                evidence=(evidence,),
                remedy=ORDER,
            )
            return


def _miscounted(ballot: Ballot, tolerance: float) -> Iterator[Diagnosis]:
    assert ballot.winners is not None
    whole, winners, allowed = ballot.contest.tournament, ballot.winners, possible_winners(ballot, tolerance)
    wrong = np.flatnonzero((winners < 0) | ~allowed[np.arange(len(winners)), winners])
    if not len(wrong):
        return
    at = wrong[0]
    place = _place(ballot, at)
    found = "no class" if winners[at] < 0 else repr(whole.classes[winners[at]])
    required = " or ".join(repr(whole.classes[each]) for each in np.flatnonzero(allowed[at]))
    count = f"{len(wrong)} of {len(winners)} points"
    evidence = f"At {place} it predicts {found}, and its scores give {required}. They disagree at {count}."
    is_clear = allowed.sum(axis=1) == 1
    renaming = set(zip(allowed[is_clear].argmax(axis=1).tolist(), winners[is_clear].tolist(), strict=True))
    if 1 < len(renaming) == len(dict(renaming)) == len({found for _, found in renaming}):
        message = "predict gives each winning class the label of another: their order is mixed up."
        remedy = "Index the sorted labels as the scores do, also where a class has weight 0."
        yield Diagnosis(code=CLASS_ORDER, message=message, evidence=(evidence,), remedy=remedy)
    else:
        rule = "the most votes" if whole.scheme == "ovo" else "the largest score"
        yield _inconsistent(
            "predict does not follow from the scores.", evidence, f"Predict a class with {rule}."
        )
