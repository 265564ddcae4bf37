"""How everything here is timed."""

import math
import tracemalloc
from collections.abc import Callable
from time import perf_counter, process_time
from typing import Any


def timed(work: Callable[[], Any], patience: float = 0.5, *, wall: bool = False) -> tuple[float, Any]:
    """The best of up to seven runs, which stop after `patience` seconds in all, and the last result.

    CPU time is the same as wall time on one thread, and other work on the machine disturbs it less.
    """
    clock = perf_counter if wall else process_time
    best, start = math.inf, clock()
    for _ in range(7):
        before = clock()
        result = work()
        best = min(best, clock() - before)
        if clock() - start > patience:
            break
    return best, result


def peak_bytes(work: Callable[[], Any]) -> int:
    """Allocated through Python and NumPy while the work runs."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def seconds(value: float) -> str:
    return f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(title: str, *cells: str) -> None:
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))
