"""The candidate's side: find a sample that fails, trace it, and try the likeliest slips."""

import ast
import linecache
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.diagnosis.tracing.accounting import accounts_of
from svm_oracle.diagnosis.tracing.code.edits import edits_of, vocabulary_of
from svm_oracle.diagnosis.tracing.code.running import LIMITS, LimitedFit, Runner
from svm_oracle.diagnosis.tracing.code.source import Site
from svm_oracle.diagnosis.tracing.iterates import iterates_in
from svm_oracle.diagnosis.tracing.mending import ALL_WORK, MOST_LINES, Repair, repairs_of
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.stages import symptom_of
from svm_oracle.diagnosis.tracing.suspects import odds_of, ranked
from svm_oracle.diagnosis.tracing.symptom import quoted
from svm_oracle.grading.results import SourceLine

CLEARLY_WRONG = 3  # times the tolerance
SETTLED = 0.1  # the relative change of an error that more work leaves as it is


@dataclass(frozen=True, kw_only=True)
class Lead:
    """What a study found."""

    lines: tuple[SourceLine, ...]
    evidence: tuple[str, ...]
    is_mended: bool
    is_shown: bool  # it is mended, or a symptom was seen
    is_in_b: bool
    is_cut: bool


def study(
    samples: Sequence[Sample], endings: Collection[str], fit: Callable[[Request], Outcome]
) -> Lead | None:
    """A sample must fail as the graded cases did: with one of these endings."""

    def clarity(fit: LimitedFit) -> tuple[float, int, bool]:
        return min(fit.error, CLEARLY_WRONG * fit.sample.tolerance), -max(fit.level, 1), not fit.is_cut

    # The verdicts stand, whatever foreign code may do to a trace.
    with suppress(Exception), closing(Runner(fit)) as runner, np.errstate(all="ignore"):
        failure = max(_failures(runner, samples, endings), key=clarity, default=None)
        return _lead(runner, failure, samples) if failure else None
    return None


def _failures(runner: Runner, samples: Sequence[Sample], endings: Collection[str]) -> Iterator[LimitedFit]:
    """Until one is clear and cheap. A graded case is only for want of a clear one that was drawn."""
    is_clear = False
    for sample in samples:
        if runner.work > ALL_WORK / 5 or (is_clear and not sample.is_drawn):
            return
        fit = _settled(runner, sample)
        if not runner.sites:  # it has no code of its own
            return
        is_wrong = fit.error > sample.tolerance and (fit.is_cut or fit.outcome.ending in endings)
        if is_wrong or (fit.is_cut and "timeout" in endings):
            yield fit
            is_clear |= fit.error > CLEARLY_WRONG * sample.tolerance
            if is_clear and fit.level <= 1 and not fit.is_cut:
                return


def _settled(runner: Runner, sample: Sample) -> LimitedFit:
    """With the least work that shows where the fit is heading."""
    fit = runner.explore(sample, 0)
    while fit.is_cut and fit.level + 1 < len(LIMITS):
        longer = runner.explore(sample, fit.level + 1)
        errors = [[each.error, each.error_of_g] for each in (longer, fit)]
        if (
            longer.is_cut
            and fit.outcome.answer
            and np.allclose(errors[0], errors[1], SETTLED, sample.tolerance / 2)
        ):
            break
        fit = longer
    return fit


def _lead(runner: Runner, failure: LimitedFit, samples: Sequence[Sample]) -> Lead | None:
    fit, recorder = runner.record(failure.sample, failure.level)
    events, sample = recorder.events, fit.sample
    if not events or (fit.error <= sample.tolerance < failure.error):  # it draws its own random numbers
        return None
    iterates = iterates_in(events, sample, fit.outcome.answer)
    symptom = symptom_of(fit, recorder, iterates)
    accounts = accounts_of(events, sample, iterates, symptom.events[0].time)
    odds, source = odds_of(events, symptom, accounts)
    vocabulary = vocabulary_of(events)
    edits = {site: list(edits_of(site, vocabulary)) for site in odds}
    suspects, shown = ranked(odds, edits, symptom, events)[:MOST_LINES], symptom.events[0].site
    # An edit is cheap to try, so the ranking counts for less here.
    likelihoods = {edit: edit.odds * odds[site] ** 0.5 for site in edits for edit in edits[site]}
    # Never to stop is no repair for stopping too late, too soon, or at the end of a long run.
    must_end = fit.error <= sample.tolerance if fit.is_cut else symptom.stage == "stopping" or fit.level > 0
    repairs = repairs_of(runner, failure, likelihoods, samples, suspects=suspects, must_end=must_end)
    if symptom.stage == "b":  # another tolerance takes another path, which may end at a good b by luck
        repairs = [each for each in repairs if each.mended > 1 or not _is_a_tolerance(each.edit.old)]
    if runner.is_blind and not repairs:
        return None  # the lines that it saw only call the solver
    if not (repairs or symptom.words or source) and any(each.descent for each in iterates):
        return None  # it follows the gradient, and may be only slow
    if repairs:
        is_telling = symptom.words and (symptom.stage in ("stopping", "b") or [shown] == suspects[:1])
        suspects = [shown] if is_telling and suspects else []
    places = [(each.edit.site, each.edit.old.lineno) for each in repairs]
    places += [(site, site.node.lineno) for site in suspects]
    evidence = [_in_words(repair) for repair in repairs]
    if symptom.words:
        evidence.append(f"On {sample.words}, {symptom.words}.")
    evidence = evidence or [f"The lines are a guess, from a trace of {sample.words}."]
    if (
        source
        and source.site in suspects
        and not (repairs or symptom.culprits)
        and symptom.stage in ("training", "outputs")
    ):
        variable, value = accounts.unknown[source]
        evidence.append(f"No known quantity fits {value:.3g}, in {quoted(variable)} at {source.site.place}.")
    return Lead(
        lines=tuple(dict.fromkeys(_line(site, number) for site, number in places))[:MOST_LINES],
        evidence=tuple(evidence),
        is_mended=any(repair.is_whole for repair in repairs),
        is_shown=bool(repairs or symptom.words),
        is_in_b=symptom.stage == "b",
        is_cut=fit.is_cut,
    )


def _is_a_tolerance(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, float) and 0 < node.value <= 0.01


def _in_words(repair: Repair) -> str:
    edit, cases = repair.edit, f"{repair.mended} small case{'s' * (repair.mended > 1)}"
    result = f"passes {cases} that it now fails" if repair.is_whole else f"has the optimal w on {cases} more"
    return f"With {edit.words} at {edit.site.place_of(edit.old)}, it {result}."


def _line(site: Site, number: int) -> SourceLine:
    return SourceLine(site.shown_file, number, linecache.getline(site.file, number).strip())
