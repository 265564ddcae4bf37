"""A kernel matrix is worked through in strips of columns, and a strip in tiles that fit the cache.

Their shapes are fixed and the strips' results come back in order, so the number of cores changes no bit.
"""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from scipy import sparse

from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.clock import one_thread, tick, worker_threads

HEIGHT, WIDTH = 256, 192
_FEWEST_SHARED = 2**21  # kernel values: for fewer, starting threads costs more than it saves
_MOST_THREADS = 8  # they take turns at the Python between NumPy's calls
_MOST_FILLED = 4096  # features

Tiles = Iterator[tuple[slice, Floats]]  # some rows and their values, which the next tile may overwrite
Result = TypeVar("Result")


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def over_strips(work: Callable[[slice], Result], height: int, width: int) -> Iterator[Result]:
    strips = slices(width if height else 0, WIDTH)
    threads = min(len(strips), _cores()) if height * width >= _FEWEST_SHARED else 1
    with one_thread():
        if threads == 1:
            for strip in strips:
                tick()
                yield work(strip)
        else:
            with worker_threads(threads) as pool:
                yield from pool.map(work, strips)


def _cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return min(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        _MOST_THREADS,
    )


def inner_products(queries: Matrix, chosen: Matrix) -> Iterator[tuple[slice, Floats, Floats]]:
    """Each tile of queries @ chosen', with three spare arrays: fresh memory costs more than arithmetic."""
    if sparse.issparse(chosen) and sparse.issparse(queries) and chosen.shape[1] > _MOST_FILLED:
        used = np.unique(chosen.indices)
        queries, chosen = queries[:, used], chosen[:, used]
    # A product of two sparse matrices is slower than filling in these few rows.
    right, count = np.ascontiguousarray(dense(chosen.T)), queries.shape[0]
    height = HEIGHT * WIDTH // max(right.shape[1], 32)
    memory = np.empty((4, min(count, height), right.shape[1]))
    for block in slices(count, height):
        tick()
        left = queries[block] if count > height else queries
        room = memory[:, : left.shape[0]]
        yield block, left @ right if sparse.issparse(left) else np.matmul(left, right, out=room[0]), room[1:]
