"""Least squares in very few evaluations, for residuals that are piecewise smooth and flat in stretches.

Each evaluation solves an SVM, and the optimum often stays put over a range of C. A tangent there says
nothing, so these methods use secants, which span the flat stretches.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from svm_oracle.problem.arrays import Floats

Residuals = Callable[[Floats], Floats]
LONGEST_STEP = 2.5
FLAT = 1e-3
CLOSE = 1e-3
WORTH_A_STEP = 0.9  # of the present size, by the linear prediction


def size(residuals: Floats) -> float:
    return math.sqrt(residuals @ residuals / len(residuals))


def on_a_line(residuals: Residuals, starts: Iterable[float], *, steps: int, enough: float) -> Floats:
    """From two starts or more, by the secant between the best point and a neighbour."""
    seen = {start: residuals(np.array([start])) for start in starts}
    is_stalled = False
    for _ in range(steps):
        best = min(sorted(seen), key=lambda point: size(seen[point]))
        # The secant must reach past the flat stretch that the best point is on.
        points = sorted(p for p in seen if p == best or size(seen[p] - seen[best]) > FLAT * size(seen[best]))
        at = points.index(best)
        if size(seen[best]) <= enough:
            break
        beyond = -LONGEST_STEP if at in {0, len(points) - 1} else 0.0
        proposals = []
        for other in {*points[max(at - 1, 0) : at + 2]} - {best}:
            change = seen[other] - seen[best]
            share = -float(seen[best] @ change) / max(float(change @ change), 1e-300)
            share = float(np.clip(share, beyond / abs(other - best), 1))
            step = (max(share, 0.4) if is_stalled and share > 0 else share) * (other - best)
            proposals.append((size(seen[best] + share * change), best + step))
        promise, point = min(proposals, default=(math.inf, best))
        if promise > WORTH_A_STEP * size(seen[best]) or point in seen:
            if is_stalled or size(seen[best]) > CLOSE or not 0 < at < len(points) - 1:
                break
            # The optimum moves in a zigzag, so a secant may promise nothing right beside the answer.
            nearer = min(points[at - 1], points[at + 1], key=lambda other: size(seen[other]))
            point = best + (nearer - best) / 4
        seen[point] = residuals(np.array([point]))
        is_stalled = size(seen[point]) > WORTH_A_STEP * size(seen[best])
    return np.array([min(seen, key=lambda point: size(seen[point]))])


def descend(residuals: Residuals, point: Floats, *, nudge: float, steps: int, enough: float) -> Floats:
    """Gauss-Newton, with differences over `nudge` at first, and over less as the steps shrink."""
    current = residuals(point)
    for _ in range(steps):
        if size(current) <= enough:
            break
        slopes = np.column_stack([residuals(point + nudge * axis) - current for axis in np.eye(len(point))])
        step = np.linalg.lstsq(slopes / nudge, -current, rcond=1e-6)[0]
        step /= max(1, np.abs(step).max() / LONGEST_STEP)
        if size(current + slopes @ step / nudge) > WORTH_A_STEP * size(current):
            break
        if size(following := residuals(point + step)) >= size(current):
            step /= 3
            if size(following := residuals(point + step)) >= size(current):
                break
        point, current = point + step, following
        nudge = float(np.clip(np.abs(step).max() / 4, 1e-5, nudge))
    return point
