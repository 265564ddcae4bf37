"""Hypothesis strategies of problems. docs/hunt.md lists them."""

from svm_oracle.corpus.strategies.awkward import AWKWARD_KINDS, awkward_problems
from svm_oracle.corpus.strategies.hunting import hunting_problems
from svm_oracle.corpus.strategies.plain import cloud_problems, separable_problems, well_scaled_problems
from svm_oracle.corpus.strategies.varied import as_task, variants

__all__ = [
    "AWKWARD_KINDS",
    "as_task",
    "awkward_problems",
    "cloud_problems",
    "hunting_problems",
    "separable_problems",
    "variants",
    "well_scaled_problems",
]
