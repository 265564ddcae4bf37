"""The time limit and the progress reports of the solve that is running."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from svm_oracle.problem.errors import InputError, Undecided

Progress = Callable[[str], object]
_watch: ContextVar[tuple[float, float, Progress | None]] = ContextVar("watch", default=(math.inf, 0, None))


@contextmanager
def watching(time_limit: float | None, progress: Progress | None) -> Iterator[None]:
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"time_limit must be a positive number of seconds, not {time_limit!r}.")
    token = _watch.set((time_limit or math.inf, monotonic(), progress))
    try:
        yield
    finally:
        _watch.reset(token)


def tick(stage: str | None = None) -> None:
    """Called between steps: stops a solve whose time is up."""
    limit, start, progress = _watch.get()
    if monotonic() - start > limit:
        raise Undecided(f"Nothing was proved within {limit:g} s. Allow more time, or ask for an enclosure.")
    if progress and stage:
        progress(stage)
