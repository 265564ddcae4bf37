"""The experiment: which edits make a failing sample pass."""

import heapq
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from svm_oracle.diagnosis.tracing.code.edits import Edit
from svm_oracle.diagnosis.tracing.code.running import LIMITS, LimitedFit, Runner
from svm_oracle.diagnosis.tracing.code.source import Site
from svm_oracle.diagnosis.tracing.samples import Sample

ALL_WORK = 28_000_000  # of a study
WORK_AFTER_A_REPAIR = 4_000_000  # another line may make up for the slip too
MOST_LINES = 3
MOST_GAIN = 30.0
FAR_OFF = 10  # times the tolerance


@dataclass(frozen=True)
class Repair:
    """It fails no sample on which it ends."""

    edit: Edit
    mended: int  # samples that fail without it
    is_whole: bool  # or else it mends g, and b or an output is still wrong


def repairs_of(
    runner: Runner,
    failure: LimitedFit,
    odds: Mapping[Edit, float],
    samples: Sequence[Sample],
    *,
    suspects: Collection[Site],
    must_end: bool,
) -> list[Repair]:
    """At most one a line. An edit whose fit is cut short queues again for more work, by how near it got."""
    unedited, end = cache(runner.run), float(ALL_WORK)
    queue = [(-each, order, edit, 0) for order, (edit, each) in enumerate(odds.items())]
    heapq.heapify(queue)
    found: dict[object, Repair] = {}
    while queue and runner.work < end:
        priority, order, edit, level = heapq.heappop(queue)
        line = edit.site.file, edit.old.lineno
        if line in found and found[line].is_whole:
            continue
        with runner.as_edited(edit):
            fit = runner.run(failure.sample, level)
            right = [] if must_end and fit.is_cut else _right_fits(runner, fit, failure, samples)
        pairs = [(unedited(each.sample, max(each.level, failure.level)), each) for each in right]
        # Any edit changes the path, which may then miss a rare fault by luck.
        repair = _repair(edit, pairs, 1 if edit.site in suspects else 2, must_end=must_end)
        if repair and (repair.is_whole or line not in found):
            found[line] = repair
            end = min(end, runner.work + WORK_AFTER_A_REPAIR * (1 if repair.is_whole else 2))
        elif fit.is_cut and not right and level + 1 < len(LIMITS):
            promise = _gain(unedited(fit.sample, level), fit) * LIMITS[level] / LIMITS[level + 1]
            heapq.heappush(queue, (priority * promise, order, edit, level + 1))
    whole = [repair for repair in found.values() if repair.is_whole]
    return sorted(whole or found.values(), key=lambda repair: -repair.mended)[:MOST_LINES]


def _right_fits(
    runner: Runner, first: LimitedFit, failure: LimitedFit, samples: Sequence[Sample]
) -> list[LimitedFit]:
    """Of the edited code, on every sample. None at all, if one of them ends and is wrong."""
    tolerance = first.sample.tolerance
    is_g_enough = failure.error_of_g > FAR_OFF * tolerance and not first.is_cut

    def is_right(fit: LimitedFit) -> bool:
        return (fit.error_of_g if is_g_enough else fit.error) <= tolerance

    if not is_right(first):
        return []
    right = [first]
    for sample in (each for each in samples if each is not first.sample):
        if is_right(fit := runner.run(sample, max(first.level, 1))):
            right.append(fit)
        elif not fit.is_cut:
            return []
    # An edit that keeps a quick solver from ending on every other sample has mended nothing.
    return right if len(right) > 1 or failure.is_cut or failure.level else []


def _repair(
    edit: Edit, pairs: Sequence[tuple[LimitedFit, LimitedFit]], least: int, *, must_end: bool
) -> Repair | None:
    if not pairs:
        return None
    tolerance = pairs[0][0].sample.tolerance
    is_whole = all(after.error <= tolerance for _, after in pairs)
    mended = sum(
        (before.error if is_whole else before.error_of_g) > tolerance
        or (must_end and before.is_cut > after.is_cut)
        for before, after in pairs
    )
    return Repair(edit, mended, is_whole) if mended >= least else None


def _gain(before: LimitedFit, after: LimitedFit) -> float:
    if after.error == before.error:
        return 1.0
    return min((min(before.error, 1) / min(max(after.error, 1e-9), 1e3)) ** 2, MOST_GAIN)
