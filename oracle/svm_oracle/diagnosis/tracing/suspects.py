"""How likely each statement is to hold the fault."""

import ast
import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from svm_oracle.diagnosis.tracing.accounting import Accounts
from svm_oracle.diagnosis.tracing.edits import Edit
from svm_oracle.diagnosis.tracing.recording import Event
from svm_oracle.diagnosis.tracing.source import Site
from svm_oracle.diagnosis.tracing.symptoms import Symptom

# Each is a factor on the odds of a statement.
BY_DATA, BY_CONTROL = 0.75, 0.5  # for each link back from the symptom
FAR = 0.03  # the least that distance leaves
FIRST_SOURCE, LATER_SOURCE = 4.0, 2.0  # of a value that is not accounted for
KNOWN = 0.3  # every value that it wrote is accounted for
FED_THE_OPTIMUM = 0.05


def odds_of(events: Sequence[Event], symptom: Symptom, accounts: Accounts) -> dict[Site, float]:
    """Of every statement that ran."""
    cleared = _nearness([symptom.right] if symptom.right else []).keys() - {symptom.events[0].site}
    sources = [event for event in accounts.sources if event.site not in cleared]
    nearness = _nearness([*symptom.events, *sources[:1]])
    evidence = dict.fromkeys((event.site for event in accounts.known), KNOWN)
    evidence |= dict.fromkeys((event.site for event in accounts.unknown), 1.0)
    evidence |= dict.fromkeys((event.site for event in sources), LATER_SOURCE)
    evidence |= dict.fromkeys((event.site for event in sources[:1]), FIRST_SOURCE)
    return {
        site: (nearness.get(site, 0) + FAR)
        * evidence.get(site, 1)
        * (FED_THE_OPTIMUM if site in cleared else 1)
        for site in dict.fromkeys(event.site for event in (*symptom.events, *events))
    }


def ranked(odds: Mapping[Site, float], edits: Mapping[Site, Sequence[Edit]]) -> list[Site]:
    """A statement that does nothing has no room for a fault."""
    return sorted(odds, key=lambda site: -odds[site] * min(1.5, 0.1 + sum(edit.odds for edit in edits[site])))


def _nearness(starts: Iterable[Event]) -> dict[Site, float]:
    """Of each statement in their backward slice. Inputs are earlier, so one pass finds the best path."""
    best = dict.fromkeys(starts, 1.0)
    queue = [(-event.time, index, event) for index, event in enumerate(best)]
    heapq.heapify(queue)
    sites: dict[Site, float] = defaultdict(float)
    while queue:
        _, _, event = heapq.heappop(queue)
        sites[event.site] = max(sites[event.site], best[event])
        for earlier, factor in (*((each, BY_DATA) for each in event.inputs), (event.control, BY_CONTROL)):
            if earlier:
                if earlier not in best:
                    heapq.heappush(queue, (-earlier.time, len(best), earlier))
                best[earlier] = max(
                    best.get(earlier, 0), best[event] * (1 if _only_passes_on(event) else factor)
                )
    return sites


def _only_passes_on(event: Event) -> bool:
    node = event.site.node
    return isinstance(node, ast.Return | ast.Assign) and isinstance(node.value, ast.Name | ast.Attribute)
