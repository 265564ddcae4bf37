"""What every view says about a run beside its baseline."""

from collections import Counter

from svm_oracle.grading.baseline.changes import Change, Comparison
from svm_oracle.grading.results import Results
from svm_oracle.report.wording.text import counted

REGRADED = " Another version of svm-oracle graded the baseline, so only answers that moved count. Update it."


def headline(comparison: Comparison) -> str:
    if comparison.updated:
        return f"Wrote {comparison.file}."
    if comparison.regressions:
        return f"{counted(len(comparison.regressions), 'regression')} against {comparison.file}."
    if not comparison.compared:
        return f"No case could be compared with {comparison.file}."
    return f"No regression against {comparison.file}."


def tally(comparison: Comparison) -> str:
    kinds = Counter(change.kind for change in comparison.changes)
    listed = "; ".join(f"{kind}: {count:,}" for kind, count in kinds.items()) or "nothing changed"
    advice = REGRADED if kinds["regraded"] else ""
    return f"{counted(comparison.compared, 'case')} compared; {listed}.{advice}"


def transition(change: Change) -> str:
    return f"{change.before or 'absent'} → {change.after or 'absent'}"


def blamed(results: Results) -> dict[str, Change]:
    """The regressions that fail the run, by case. Writing the baseline accepts them all."""
    if results.baseline is None or results.baseline.updated:
        return {}
    return {change.id: change for change in results.baseline.regressions}
