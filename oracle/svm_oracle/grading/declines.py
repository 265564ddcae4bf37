"""A solver may decline a kernel, weights or several classes. It may not pick among the cases that remain."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

from svm_oracle.grading.trial import Trial

Others = Callable[[str], Iterable[Trial]]  # on the cases of `core` with this kernel that the run left out


def without_unfair_declines(trials: Sequence[Trial], core: Collection[str], others: Others) -> list[Trial]:
    """Of a kind that it takes, it must take every case of `core`, and half of all. The others are crashes."""
    takes = Counter(_kind(trial) for trial in trials if _is_taken(trial))
    declined = [trial for trial in trials if _is_plain(trial) and not _is_taken(trial)]
    declines = Counter(map(_kind, declined))
    # So that a case has the same status when it is graded alone.
    for kind, trial in {_kind(trial): trial for trial in declined if trial.id in core}.items():
        if not takes[kind]:
            witnesses = filter(_is_taken, others(trial.posed.given.kernel))
            takes[kind] = int(kind in map(_kind, witnesses))

    def is_unfair(trial: Trial) -> bool:
        kind = _kind(trial)
        return takes[kind] > 0 and (trial.id in core or declines[kind] > takes[kind])

    unfair = set(filter(is_unfair, declined))
    return [_as_crash(trial) if trial in unfair else trial for trial in trials]


def _is_plain(trial: Trial) -> bool:
    return (
        trial.expected is not None and trial.request.storage == "dense" and not trial.posed.given.is_weighted
    )


def _is_taken(trial: Trial) -> bool:
    return _is_plain(trial) and trial.verdict.status != "unsupported"


def _kind(trial: Trial) -> Hashable:
    problem = trial.posed.given
    polynomial = (problem.degree, problem.coef0 == 0) if "degree" in problem.kernel_parameters else None
    return problem.task, problem.kernel, polynomial, problem.is_hard_margin, bool(trial.subproblem)


def _as_crash(trial: Trial) -> Trial:
    message = f"It declines a plain case, though it takes others with this kernel: {trial.verdict.message}"
    return trial.amended(status="crash", message=message)
