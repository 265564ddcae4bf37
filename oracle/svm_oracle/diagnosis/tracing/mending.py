"""The experiment: which edits make a failing sample pass."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from svm_oracle.diagnosis.tracing.code.edits import Edit
from svm_oracle.diagnosis.tracing.code.running import LIMITS, LimitedFit, Runner
from svm_oracle.diagnosis.tracing.samples import Sample

ALL_WORK = 28_000_000  # of a study
WORK_AFTER_A_REPAIR = 4_000_000  # another line may make up for the slip too
MOST_LINES = 3
MOST_GAIN = 30.0


@dataclass(frozen=True)
class Repair:
    edit: Edit
    passes: int  # samples, which include the one that failed. It fails none that it ends on
    is_whole: bool  # or else it mends g, and b is still wrong


def repairs_of(
    runner: Runner,
    failure: LimitedFit,
    odds: Mapping[Edit, float],
    samples: Sequence[Sample],
    *,
    must_end: bool,
) -> list[Repair]:
    """At most one a line. An edit whose fit is cut short queues again for more work, by how near it got."""
    sample, end = failure.sample, float(ALL_WORK)
    unedited = cache(lambda level: runner.run(sample, level).error)
    queue = [(-each, order, edit, 0) for order, (edit, each) in enumerate(odds.items())]
    heapq.heapify(queue)
    found: dict[object, Repair] = {}
    while queue and runner.work < end:
        priority, order, edit, level = heapq.heappop(queue)
        line = edit.site.file, edit.old.lineno
        if line in found and found[line].is_whole:
            continue
        with runner.as_edited(edit):
            fit = runner.run(sample, level)
            repair = None if must_end and fit.is_cut else _confirmed(runner, edit, fit, failure, samples)
        if repair and (repair.is_whole or line not in found):
            found[line] = repair
            end = min(end, runner.work + WORK_AFTER_A_REPAIR * (1 if repair.is_whole else 2))
        elif fit.is_cut and level + 1 < len(LIMITS):
            gain = min((min(unedited(level), 1) / min(max(fit.error, 1e-9), 1e3)) ** 2, MOST_GAIN)
            gain = 1 if fit.error == unedited(level) else gain
            heapq.heappush(
                queue, (priority * gain * LIMITS[level] / LIMITS[level + 1], order, edit, level + 1)
            )
    whole = [repair for repair in found.values() if repair.is_whole]
    return sorted(whole or found.values(), key=lambda repair: -repair.passes)[:MOST_LINES]


def _confirmed(
    runner: Runner, edit: Edit, fit: LimitedFit, failure: LimitedFit, samples: Sequence[Sample]
) -> Repair | None:
    """Its fit is right, and so is each other that ends."""
    tolerance = fit.sample.tolerance
    may_be_partial = failure.error_of_g > 10 * tolerance and not fit.is_cut
    fits, others = [fit], (each for each in samples if each is not fit.sample)
    while True:
        ended = [each for each in fits if not each.is_cut or each is fit or each.error <= tolerance]
        is_whole = all(each.error <= tolerance for each in ended)
        if not (is_whole or (may_be_partial and all(each.error_of_g <= tolerance for each in ended))):
            return None
        if (sample := next(others, None)) is None:
            return Repair(edit, len(ended), is_whole)
        fits.append(runner.run(sample, max(fit.level, 1)))
