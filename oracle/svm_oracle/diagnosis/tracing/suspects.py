"""How likely each statement is to hold the fault."""

import ast
from collections.abc import Iterable, Mapping, Sequence

from svm_oracle.diagnosis.tracing.accounting import Accounts
from svm_oracle.diagnosis.tracing.code.edits import Edit
from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Site
from svm_oracle.diagnosis.tracing.symptom import Symptom

# Each is a factor on the odds of a statement. They are rough, and were chosen on benchmarks/solvers/tune.
BY_DATA, BY_CONTROL = 0.75, 0.5  # for each link back from the symptom
FAR = 0.03  # the least that distance leaves
AT_THE_SYMPTOM = 1.5
FIRST_SOURCE, LATER_SOURCE = 3.0, 1.5  # of a value that is not accounted for
KNOWN = 0.3  # every value that it wrote is accounted for
FED_THE_OPTIMUM = 0.05


def odds_of(
    events: Sequence[Event], symptom: Symptom, accounts: Accounts
) -> tuple[dict[Site, float], Event | None]:
    """Of every statement that ran; and the first value that feeds the symptom and is not accounted for."""
    shown = symptom.events[0].site
    cleared = {event.site for event in _slice(symptom.right, events)} - {shown}
    feeding = {event.site for event in _slice(symptom.events, events)} - cleared
    sources = [event for event in accounts.sources if event.site in feeding]
    nearness = dict.fromkeys((event.site for event in (*symptom.events, *events)), 0.0)
    for event, each in _slice([*symptom.events, *sources[:1]], events).items():
        nearness[event.site] = max(nearness[event.site], each)
    factors = dict.fromkeys((event.site for event in accounts.known), KNOWN)
    factors |= dict.fromkeys((event.site for event in (*accounts.unknown, *symptom.events)), 1.0)
    factors |= dict.fromkeys([shown] * bool(symptom.words), AT_THE_SYMPTOM)
    factors |= dict.fromkeys((event.site for event in sources), LATER_SOURCE)
    if symptom.stage == "stopping":  # no step was wrong, so look to the tests and to the choice of rows
        factors |= dict.fromkeys((event.site for event in events if _is_arithmetic(event)), KNOWN)
    factors |= dict.fromkeys((event.site for event in sources[:1]), FIRST_SOURCE)
    factors |= dict.fromkeys(cleared, FED_THE_OPTIMUM)
    return {site: (each + FAR) * factors.get(site, 1) for site, each in nearness.items()}, next(
        iter(sources), None
    )


def ranked(
    odds: Mapping[Site, float],
    edits: Mapping[Site, Sequence[Edit]],
    symptom: Symptom,
    events: Sequence[Event],
) -> list[Site]:
    """A statement that does little has little room for a fault, and nor has a heading."""

    def room(site: Site) -> float:
        return min(0.3 if site.name else 1.5, 0.3 + sum(edit.odds for edit in edits[site]))

    sites = sorted(odds, key=lambda site: -odds[site] * room(site))
    if symptom.stage == "b":  # only what feeds b or reads it, and no matrix such as K
        readers = [event for event in events if symptom.events[0] in event.inputs]
        related = {event.site for event in (*_slice(symptom.events, events), *readers)}
        related -= {event.site for event in events if _writes_a_matrix(event)}
        sites = [site for site in sites if site in related and symptom.culprits]
    entry = next((event.site.file for event in events if event.is_call), None)
    if symptom.events[0].site.file != entry:  # which is then only an adapter
        sites = [site for site in sites if site.file != entry]
    return list(dict.fromkeys([*(event.site for event in symptom.culprits), *sites]))


def _slice(ends: Iterable[Event], events: Sequence[Event]) -> dict[Event, float]:
    """The events that fed these, each with how directly."""
    nearness = dict.fromkeys(ends, 1.0)
    for event in (*(each for each in list(nearness) if each.time < 0), *reversed(events)):  # −1: it raised
        if near := nearness.get(event):
            by_data = 1 if only_passes_on(event) else BY_DATA
            for earlier in event.inputs:
                nearness[earlier] = max(nearness.get(earlier, 0), near * by_data, FAR)
            if event.control:
                nearness[event.control] = max(nearness.get(event.control, 0), near * BY_CONTROL, FAR)
    return nearness


def _writes_a_matrix(event: Event) -> bool:
    return not event.is_call and any(each.squeeze().ndim > 1 for each in event.values.values())


def _is_arithmetic(event: Event) -> bool:
    return (
        not event.is_call and bool(event.inputs) and any((each % 1).any() for each in event.values.values())
    )


def only_passes_on(event: Event) -> bool:
    node = event.site.node
    return isinstance(node, ast.Return | ast.Assign) and isinstance(node.value, ast.Name | ast.Attribute)
