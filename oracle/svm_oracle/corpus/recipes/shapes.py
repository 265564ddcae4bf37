"""Data to build cases from.

Every draw comes from `Random.random`, whose sequence Python promises to keep, through arithmetic that
IEEE 754 rounds in one way only. So a recipe gives the same numbers on every machine.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from svm_oracle.corpus.recipes.recipe import Shape
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem


def points(*, positive: list[Any], negative: list[Any]) -> Problem:
    """The positive points, then the negative ones. In one dimension a point may be a bare number."""
    X = np.array(positive + negative, dtype=float)
    return Problem(X.reshape(len(X), -1), [1] * len(positive) + [-1] * len(negative))


FIVE_POINTS = Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1])
FOUR_POINTS = Problem([[1, 2], [2, 2], [3, 1], [3, 3]], [1, 1, -1, 1])
XOR = points(positive=[[1, 1], [-1, -1]], negative=[[1, -1], [-1, 1]])


def clouds(
    n: int, d: int = 2, *, apart: float = 2.0, positive: float = 0.4, center: float = 1.0, step: int = 100
) -> Shape:
    """Two bell-shaped clouds of unit spread, in random order. Coordinates are multiples of 1/step."""

    def draw(random: Random) -> Problem:
        y = _labels(random, n, positive)
        direction = _bell(random, 1, d)[0]
        direction /= math.sqrt(math.fsum(direction * direction))
        X = _bell(random, n, d) + np.outer(y, direction) * apart / 2 + center
        return Problem(_rounded(X, step), y)

    return draw


def region(
    n: int, inside: Callable[[Floats], Any], *, d: int = 2, flipped: int = 0, step: int = 100
) -> Shape:
    """Uniform points in [−2, 2]ᵈ, positive where `inside(coordinates)`, but for the last few."""

    def draw(random: Random) -> Problem:
        X = _rounded(4 * _uniform(random, n, d) - 2, step)
        y = np.where(inside(X.T), 1, -1)
        y[n - flipped :] *= -1
        return Problem(X, y)

    return draw


def curve(n: int, d: int = 1, *, bend: float = 0.0, step: int = 100) -> Shape:
    """Targets near a plane over [−1, 3]ᵈ, plus a parabola in the first feature."""

    def draw(random: Random) -> Problem:
        X = _rounded(4 * _uniform(random, n, d) - 1, step)
        plane = sum(slope * column for slope, column in zip(_bell(random, 1, d)[0] + 0.5, X.T, strict=True))
        y = plane + bend * (X[:, 0] - 1) * (X[:, 0] - 1) + _bell(random, 1, n)[0] / 2 + 2
        return Problem(X, _rounded(y, 100), task="epsilon-svr")

    return draw


def crowds(n: int, *labels: int) -> Callable[[Random], tuple[Floats, Any]]:
    """X and y of a cloud in the plane for each label. The first rows have the labels in the order given."""

    def draw(random: Random) -> tuple[Floats, Any]:
        k = len(labels)
        places = np.append(np.arange(k), k * _uniform(random, 1, n - k)[0]).astype(int)
        X = 5 * _uniform(random, k, 2)[places] + _bell(random, n, 2) - 1
        return _rounded(X, 100), np.array(labels)[places]

    return draw


def disc(x: Floats) -> Any:
    return (x[0] - 0.25) * (x[0] - 0.25) + x[1] * x[1] < 2


def quadrants(x: Floats) -> Any:
    return x[0] * x[1] > 0


def cubic(x: Floats) -> Any:
    return x[1] > x[0] * (x[0] * x[0] - 2) / 2


def band(x: Floats) -> Any:
    return abs(x[0] - 0.25) < 0.9


def words(n: int, d: int, *, density: float = 0.2) -> Shape:
    """Zeros and ones. Each class is twice as likely to have a one in its own half of the features."""

    def draw(random: Random) -> Problem:
        y = _labels(random, n, 0.4)
        is_own = np.outer(y, np.arange(d) - (d - 1) / 2) > 0
        return Problem(_uniform(random, n, d) < density * np.where(is_own, 4 / 3, 2 / 3), y)

    return draw


def _labels(random: Random, n: int, positive: float) -> Any:
    ranks = np.argsort(_uniform(random, 1, n)[0])
    return np.where(ranks < round(positive * n), 1, -1)


def _uniform(random: Random, n: int, d: int) -> Floats:
    return np.array([[random.random() for _ in range(d)] for _ in range(n)])


def _bell(random: Random, n: int, d: int) -> Floats:
    """Twelve uniform draws add up to a variance of 1, and need no logarithm from the platform."""
    return np.asarray(sum(_uniform(random, n, d) for _ in range(12)) - 6)


def _rounded(X: Floats, step: int) -> Floats:
    return np.rint(X * step) / step + 0.0  # adding 0 turns −0 into 0
