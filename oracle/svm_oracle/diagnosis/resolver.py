"""Runs detectors, and settles which of their causes stand."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from svm_oracle.diagnosis.facts import Cause, Facts, Residues, Retries
from svm_oracle.grading.results import Diagnosis

Detector = Callable[[Facts], Iterable[Cause | Residues | Retries]]
MOST_EVIDENCE = 5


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
    return replace(facts, causes=standing, residues=replace(facts.residues, settled=settled))


def merged(causes: Iterable[Cause]) -> tuple[Diagnosis, ...]:
    """One for each fault. What others of that fault add becomes evidence."""
    firsts: dict[str, Diagnosis] = {}
    for found in (each.diagnosis for each in causes):
        first = firsts.setdefault(found.code, found)
        if found.message != first.message and found.message not in first.evidence:
            firsts[found.code] = replace(first, evidence=(*first.evidence, found.message)[:MOST_EVIDENCE])
    return tuple(firsts.values())
