"""The mixture that a hunt draws from."""

from collections.abc import Sequence
from functools import partial

from hypothesis import strategies as st

from svm_oracle.corpus.case import Ground
from svm_oracle.corpus.strategies.awkward import awkward_problems
from svm_oracle.corpus.strategies.plain import (
    Problems,
    cloud_problems,
    separable_problems,
    well_scaled_problems,
)
from svm_oracle.corpus.strategies.varied import as_task, variants
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import DEFAULT_TASK, TaskName


def hunting_problems(
    suite: Ground = "core",
    *,
    kernels: Sequence[KernelName] = ("linear",),
    weighted: bool = False,
    task: TaskName = "c-svc",
) -> Problems:
    """The textbook problems that a hunt draws. In `core` it then skips those that are not well scaled."""
    badly_scaled = ("offset", "feature-scales", "other-units", "extreme-c", "thin-margin")
    degenerate = (
        "repeated-rows",
        "opposite-labels",
        "one-decimal",
        "collinear-features",
        "constant-feature",
        "wide",
    )
    groups = [well_scaled_problems(), cloud_problems(), separable_problems(), awkward_problems(*degenerate)]
    if suite == "stress":
        groups += [awkward_problems("zero-w", "no-free-multiplier"), *map(awkward_problems, badly_scaled)]
    problems = st.sampled_from(groups).flatmap(lambda group: group)  # one_of would flatten the groups
    textbook = partial(variants, problems, losses=["hinge"], intercepts=["free"])
    mixed = textbook(kernels=kernels[:1], weighted=False) | textbook(kernels=kernels, weighted=weighted)
    return mixed if task == DEFAULT_TASK else as_task(mixed, task)
