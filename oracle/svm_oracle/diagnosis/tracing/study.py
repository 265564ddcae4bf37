"""The worker's side: find a sample that fails, trace it, and try the likeliest slips."""

import linecache
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.diagnosis.tracing.accounting import accounts_of
from svm_oracle.diagnosis.tracing.edits import Edit, edits_of, vocabulary_of
from svm_oracle.diagnosis.tracing.iterates import iterates_in
from svm_oracle.diagnosis.tracing.running import LimitedFit, Runner
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.source import Site
from svm_oracle.diagnosis.tracing.suspects import odds_of, ranked
from svm_oracle.diagnosis.tracing.symptoms import quoted, symptom_of
from svm_oracle.grading.results import SourceLine

LIMITS = (12_000, 80_000, 500_000)  # of work for a loop, with 7 rows. A fit that improves goes on to the next
ALL_WORK = 24_000_000
WORK_AFTER_A_REPAIR = 2_000_000  # another line may make up for the slip too
MOST_LINES = 3
CLEARLY_WRONG = 3  # times the tolerance


@dataclass(frozen=True, kw_only=True)
class Lead:
    """What a study found."""

    lines: tuple[SourceLine, ...]
    evidence: tuple[str, ...]
    is_mended: bool
    is_shown: bool  # a symptom was seen at these lines, or an edit mends them
    is_in_b: bool
    is_cut: bool


def study(samples: Sequence[Sample], endings: set[str], fit: Callable[[Request], Outcome]) -> Lead | None:
    """`endings` are those of the fits that failed in grading: a sample must fail in one of those ways."""
    with closing(Runner(fit)) as runner, np.errstate(all="ignore"):
        failure = _clearest_failure(runner, samples, endings)
        return _lead(runner, failure, samples) if failure else None


def _clearest_failure(runner: Runner, samples: Sequence[Sample], endings: set[str]) -> LimitedFit | None:
    failures = []
    for sample in samples:
        fit = runner.explore(sample, _limits(sample)[0])
        if not runner.sites or runner.work > ALL_WORK / 3:
            break
        while fit.is_cut and fit.error > sample.tolerance and fit.limit < _limits(sample)[-1]:
            before, fit = (
                fit,
                runner.explore(sample, next(each for each in _limits(sample) if each > fit.limit)),
            )
            if (
                fit.outcome.answer
                and fit.error > 0.9 * before.error
                and fit.error_of_g >= 0.9 * before.error_of_g
                and fit.is_cut
            ):
                fit = before if before.outcome.answer and abs(fit.error / before.error - 1) < 0.1 else fit
                break
        if fit.error > sample.tolerance and (fit.is_cut or fit.outcome.ending in endings):
            failures.append(fit)
            if fit.error > CLEARLY_WRONG * sample.tolerance and (not fit.is_cut or len(failures) > 1):
                break
    return max(
        failures,
        key=lambda fit: (not fit.is_cut, min(fit.error, CLEARLY_WRONG * fit.sample.tolerance)),
        default=None,
    )


def _lead(runner: Runner, failure: LimitedFit, samples: Sequence[Sample]) -> Lead | None:
    sample = failure.sample
    fit, recorder = runner.record(sample, failure.limit)
    events, answer = recorder.events, fit.outcome.answer
    if not events or fit.error <= sample.tolerance:  # it draws random numbers of its own
        return None
    iterates = iterates_in(events, sample, answer)
    symptom = symptom_of(fit, recorder, iterates)
    b = next((b for each in iterates for b in each.intercepts_in(answer)), None)
    accounts = accounts_of(events, sample, iterates, b, symptom.events[0].time)
    odds = odds_of(events, symptom, accounts)
    vocabulary = vocabulary_of(events)
    edits = {site: list(edits_of(site, vocabulary)) for site in odds}
    likeliest = sorted(
        (edit for each in edits.values() for edit in each),
        key=lambda edit: -edit.odds * odds[edit.site] ** 0.5,
    )
    repairs = _repairs(runner, failure, likeliest, samples)
    suspects = ranked(odds, edits)
    evidence = [f"Traced on {sample.words}: {symptom.words}."] * bool(symptom.words)
    if repairs:
        places = [(edit.site, edit.old.lineno) for edit in repairs]
        evidence[:0] = [
            f"With {edit.words} at {edit.site.place_of(edit.old)}, it is right on small cases."
            for edit in repairs
        ]
    else:
        places = [(site, site.node.lineno) for site in suspects[:MOST_LINES]]
        for event in [event for event in accounts.sources if event.site in suspects[:MOST_LINES]][:1]:
            name, value = accounts.unknown[event]
            evidence.append(
                f"At {event.site.place}, {quoted(name)} has {value:.3g}, which no known quantity matches."
            )
        evidence = evidence or [
            f"Perhaps the fault is in these lines, which feed its answer to {sample.words}."
        ]
    return Lead(
        lines=tuple(dict.fromkeys(_line(site, number) for site, number in places)),
        evidence=tuple(evidence),
        is_mended=bool(repairs),
        is_shown=bool(repairs or symptom.words),
        is_in_b=symptom.is_in_b,
        is_cut=fit.is_cut,
    )


def _repairs(
    runner: Runner, failure: LimitedFit, edits: Sequence[Edit], samples: Sequence[Sample]
) -> list[Edit]:
    """At most one a line. Each makes the failure pass, and no sample fail."""
    repairs: dict[tuple[str, int], Edit] = {}
    end = ALL_WORK
    others = [each for each in samples if each is not failure.sample]
    for edit in edits:
        if runner.work > end or len(repairs) == MOST_LINES:
            break
        if (place := (edit.site.file, edit.old.lineno)) in repairs:
            continue
        with edit.made(), runner.as_edited(edit.site):
            if _patient_fit(runner, failure.sample, failure).error > failure.sample.tolerance:
                continue
            checks = (_patient_fit(runner, sample, failure) for sample in others)
            if all(
                fit.error <= fit.sample.tolerance or (fit.is_cut and fit.error < failure.error / 3)
                for fit in checks
            ):
                repairs[place] = edit
                end = min(end, runner.work + WORK_AFTER_A_REPAIR)
    return list(repairs.values())


def _patient_fit(runner: Runner, sample: Sample, failure: LimitedFit) -> LimitedFit:
    """With more work, for as long as that brings it nearer to the optimum."""
    bar = 1.0
    for limit in _limits(sample):
        fit = runner.run(sample, limit)
        if not fit.is_cut or fit.error <= sample.tolerance or (fit.outcome.answer and fit.error_of_g > bar):
            break
        if not fit.outcome.answer and limit >= failure.limit:
            break
        bar = fit.error_of_g / 2
    return fit


def _limits(sample: Sample) -> list[int]:
    return [round(limit * max(1, sample.problem.n / 7) ** 2) for limit in LIMITS]


def _line(site: Site, number: int) -> SourceLine:
    return SourceLine(site.shown_file, number, linecache.getline(site.file, number).strip())
