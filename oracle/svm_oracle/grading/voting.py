"""What only a multiclass model can get wrong: which function is which, and who wins."""

from collections.abc import Iterator

import numpy as np

from svm_oracle.grading.error import Target
from svm_oracle.grading.results import Diagnosis
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.multiclass import Ballot

CLASS_ORDER = "class-order"
ORDER = (
    "Sort the labels. Give pairs in the order (0, 1), (0, 2), (1, 2), each positive for its first class, "
    "or one column for each class."
)


def ballot_faults(
    ballot: Ballot, target: Target, tolerance: float, *, is_f_right: bool
) -> Iterator[Diagnosis]:
    if not is_f_right:
        yield from _misplaced(ballot, target, tolerance)
    if ballot.winners is not None:
        yield from _miscounted(ballot, tolerance)


def possible_winners(ballot: Ballot, tolerance: float) -> Mask:
    """For each point, the classes that some tie-break allows. Scores within the tolerance count as tied."""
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
    return np.asarray(most >= least.max(axis=1, keepdims=True))


def _misplaced(ballot: Ballot, target: Target, tolerance: float) -> Iterator[Diagnosis]:
    contest, optimal = ballot.contest, target.values[: target.rows]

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
    place = f"row {at}" if at < len(whole.y) else "a probe"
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
        message, remedy = "predict does not follow from the scores.", f"Predict a class with {rule}."
        yield Diagnosis(code="inconsistent-outputs", message=message, evidence=(evidence,), remedy=remedy)
