"""Runs detectors, and settles which of their causes stand."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.catalogue import NOT_CONVERGED, STALLED, UNKNOWN, Fault
from svm_oracle.diagnosis.facts import Cause, Facts, Residues, Retries
from svm_oracle.grading.results import Diagnosis

Detector = Callable[[Facts], Iterable[Cause | Residues | Retries]]
MOST_EVIDENCE = 5
UNEXPLAINED = (NOT_CONVERGED, STALLED, UNKNOWN)


def investigated(facts: Facts, detectors: Iterable[Detector]) -> Facts:
    """Each detector sees what those before it found, and so only the cases that they left open."""
    for detect in detectors:
        for found in list(detect(facts)):
            if isinstance(found, Residues):
                facts = replace(facts, residues=found)
            elif isinstance(found, Retries):
                facts = replace(facts, retries=found)
            else:
                facts = replace(facts, causes=(*facts.causes, found))
    superseded = {lesser for fault in facts.faults for lesser in fault.supersedes}
    # A superseded cause still closes its cases: the fault that passed for it accounts for them.
    settled = tuple(trial for trial in facts.wrong if trial not in facts.open)
    standing = tuple(each for each in facts.causes if each.is_observed or each.fault not in superseded)
    return replace(facts, causes=_doubted(standing), residues=replace(facts.residues, settled=settled))


def _doubted(causes: tuple[Cause, ...]) -> tuple[Cause, ...]:
    """Among many answers that are wrong for no known reason, a few fit some cause by chance."""

    def count(*faults: Fault) -> int:
        return len({trial for each in causes if each.fault in faults for trial in each.cases})

    def doubted(each: Cause) -> Cause:
        found = each.diagnosis
        is_rare = count(each.fault) < thresholds.SMALL_SHARE * count(*UNEXPLAINED)
        if each.is_observed or found.is_guess or each.fault in UNEXPLAINED or not is_rare:
            return each
        message = f"Perhaps by chance, on a few cases: {found.message}"
        return replace(each, diagnosis=replace(found, message=message, is_guess=True))

    return tuple(map(doubted, causes))


def merged(causes: Iterable[Cause]) -> tuple[Diagnosis, ...]:
    """One for each fault. What others of that fault add becomes evidence."""
    firsts: dict[str, Diagnosis] = {}
    for found in (each.diagnosis for each in causes):
        first = firsts.setdefault(found.code, found)
        if found.message != first.message and found.message not in first.evidence:
            firsts[found.code] = replace(first, evidence=(*first.evidence, found.message)[:MOST_EVIDENCE])
    return tuple(firsts.values())
