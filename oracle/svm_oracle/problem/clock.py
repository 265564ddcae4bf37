"""The conditions that a solve runs under: its time limit, its progress reports and its threads."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from time import monotonic

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the libraries are listed)
from threadpoolctl import ThreadpoolController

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


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS threads gain little on matrices this small, and lose a lot on a busy machine."""
    with _blas().limit(limits=1), np.errstate(all="ignore"):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
