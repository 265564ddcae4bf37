"""A solver may decline a kernel, weights or several classes. It may not pick among the cases that remain."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from svm_oracle.grading.trial import Trial


def without_unfair_declines(trials: Sequence[Trial], core: Collection[str]) -> list[Trial]:
    """Of a kind that it takes, it must take every case of `core`, and half of all. The others are crashes."""
    plain = [trial for trial in trials if _is_plain(trial)]
    declined = [trial for trial in plain if trial.verdict.status == "unsupported"]
    declines = Counter(map(_kind, declined))
    takes = Counter(map(_kind, plain)) - declines

    def is_unfair(trial: Trial) -> bool:
        kind = _kind(trial)
        return takes[kind] > 0 and (trial.id in core or declines[kind] > takes[kind])

    unfair = set(filter(is_unfair, declined))
    return [_as_crash(trial) if trial in unfair else trial for trial in trials]


def _is_plain(trial: Trial) -> bool:
    request = trial.request
    return trial.target is not None and request.storage == "dense" and not request.problem.is_weighted


def _kind(trial: Trial) -> Hashable:
    problem = trial.request.problem
    polynomial = (problem.degree, problem.coef0 == 0) if problem.kernel == "poly" else None
    return problem.task, problem.kernel, polynomial, problem.is_hard_margin, trial.request.contest is None


def _as_crash(trial: Trial) -> Trial:
    message = f"It declines a plain case, though it takes others with this kernel: {trial.verdict.message}"
    return replace(trial, verdict=replace(trial.verdict, status="crash", message=message))
