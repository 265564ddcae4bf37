"""How everything here is timed."""

import math
import tracemalloc
from collections.abc import Callable
from time import perf_counter
from typing import Any


def timed(work: Callable[[], Any], patience: float = 0.5) -> tuple[float, Any]:
    """The best of up to seven runs, which stop after `patience` seconds in all, and the last result."""
    best, start = math.inf, perf_counter()
    for _ in range(7):
        before = perf_counter()
        result = work()
        best = min(best, perf_counter() - before)
        if perf_counter() - start > patience:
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
