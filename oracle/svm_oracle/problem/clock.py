"""The conditions that any slow job runs under: its time limit, its progress reports and its threads."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from svm_oracle.problem.errors import InputError, Undecided

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Progress = Callable[[str], object]
Item = TypeVar("Item")

_GRACE = 0.5  # seconds by which a step may be expected to pass the time limit


class OutOfTime(Undecided):
    """A time limit has passed."""


@dataclass
class _Watch:
    deadline: float = math.inf
    limit: float = math.inf  # the seconds that set the deadline
    listeners: tuple[Progress, ...] = ()
    outer: "_Watch | None" = None
    ration: float = math.inf  # seconds of estimated work, after which `when_slow` is called
    when_slow: Callable[[], object] = lambda: None

    def check(self, cost: float) -> None:
        if self.outer:
            self.outer.check(cost)
        self.ration -= cost
        if self.ration < 0:
            self.ration = math.inf
            self.when_slow()
        if monotonic() + max(0.0, cost - _GRACE) > self.deadline:
            raise OutOfTime(f"The work was not finished within {self.limit:g} s. Allow more time.")


_UNWATCHED = _Watch()
_watch = ContextVar("watch", default=_UNWATCHED)


@contextmanager
def watching(time_limit: float | None, progress: Progress | None) -> Iterator[None]:
    """An enclosing block still holds: the earlier deadline counts, and its `progress` is still called."""
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"time_limit must be a positive number of seconds, not {time_limit!r}.")
    outer, limit = _watch.get(), time_limit or math.inf
    added = () if progress is None or progress in outer.listeners else (progress,)
    token = _watch.set(_Watch(monotonic() + limit, limit, outer.listeners + added, outer))
    try:
        yield
    finally:
        _watch.reset(token)


@contextmanager
def rationed(seconds: float, when_slow: Callable[[], object]) -> Iterator[None]:
    """Calls `when_slow` once, before the costs that `tick` is told pass so many seconds. It may raise.

    Costs are estimates from sizes, so this happens at the same step however busy the machine is.
    """
    with watching(None, None):
        watch = _watch.get()
        watch.ration, watch.when_slow = seconds, when_slow
        yield


def tick(stage: str | None = None, *, cost: float = 0.0) -> None:
    """Called between steps: raises OutOfTime once the time is up, and reports the stage.

    `cost` is the estimated seconds of a heavy step that comes next. It is not begun if they cannot be had.
    """
    watch = _watch.get()
    watch.check(cost)
    if stage:
        for progress in watch.listeners:
            progress(stage)


def paced(items: Iterable[Item], every: int = 64) -> Iterator[Item]:
    """The items, with a `tick` now and then. Compiled code that reads them then heeds Ctrl-C too."""
    for count, item in enumerate(items):
        if count % every == 0:
            tick()
        yield item


@contextmanager
def worker_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads under the caller's clock, which a plain thread does not inherit.

    When the block ends, as on Ctrl-C, work that is still running stops at its next `tick`.
    """

    def inherit() -> None:
        for variable, value in context.items():
            variable.set(value)

    with watching(None, None):
        context = copy_context()
    pool = ThreadPoolExecutor(count, initializer=inherit)
    try:
        yield pool
    finally:
        context[_watch].deadline = -math.inf
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS threads gain little on matrices this small, and lose a lot on a busy machine."""
    import numpy as np

    with _blas().limit(limits=1), np.errstate(all="ignore"):
        yield


@cache
def _blas() -> "ThreadpoolController":
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the libraries are listed)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
