"""A chart as SVG paths between two axes. templates/chart.svg gives each style of layer its look."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from svm_oracle.report.wording.text import number

WIDTH = 420
TOP, RIGHT, BELOW = 10, 14, 44
CHARACTER = 7.3  # the width of one in a label
LARGEST = 1e300  # a wild answer is cut to this, so that differences do not overflow
MOST_TICKS = 7
Marker = Literal["positive", "negative", "support", "violation", "value"]
Line = Literal["band", "difference", "margin", "optimal", "candidate", "candidate-margin", "guide", "curve"]
SeriesLine = Literal["series-1", "series-2", "series-3", "series-4", "series-5", "series-6"]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_log: bool = False  # then low, high and every coordinate are powers of ten

    @classmethod
    def around(cls, label: str, values: Any, padding: float = 0.06, *, is_log: bool = False) -> "Axis":
        low, high = float(np.min(_bounded(values))), float(np.max(_bounded(values)))
        size = max(abs(low), abs(high))
        room = (high - low) * padding if high - low > max(1e-14 * size, 1e-290) else max(size / 8, 1)
        return cls(label, low - room, high + room, is_log)

    @property
    def span(self) -> float:
        return self.high - self.low

    def share(self, values: Any) -> NDArray[Any]:
        """0 at the low end and 1 at the high end."""
        with np.errstate(over="ignore"):
            return np.asarray((_bounded(values) - self.low) / self.span).clip(-100, 100)

    def ticks(self) -> list[tuple[float, str]]:
        """Round values with their labels: fewer where the labels are long."""
        unit = 10.0 ** math.floor(math.log10(self.span / MOST_TICKS))
        step = next(
            unit * factor for factor in (1, 2, 5, 10, 20) if self.span / (unit * factor) <= MOST_TICKS
        )
        step = max(step, 1) if self.is_log else step
        values = [k * step for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        digits = max(5, math.ceil(math.log10(max(-self.low, self.high, step) / step)) + 1)
        labels = [number(10**value, 4) if self.is_log else number(value, digits) for value in values]
        if len(labels) > 3 and len("".join(labels)) > 32:
            values, labels = values[:: len(values) // 2], labels[:: len(values) // 2]
        return [(float(self.share(value)), label) for value, label in zip(values, labels, strict=True)]


@dataclass(frozen=True)
class Layer:
    style: Marker | Line | SeriesLine
    label: str  # for the legend, if any
    path: str
    thickness: float  # of a marker's outline
    sample: str  # the path of its symbol in the legend


@dataclass
class Chart:
    """Layers are drawn in the order in which they are added."""

    description: str
    x: Axis
    y: Axis
    aspect: float = 0.72
    layers: list[Layer] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)  # by their place, in pixels

    def __post_init__(self) -> None:
        self.x_ticks, self.y_ticks = self.x.ticks(), self.y.ticks()
        self.left = round(26 + CHARACTER * max((len(label) for _, label in self.y_ticks), default=1))
        self.top, self.full_width = TOP, WIDTH
        self.width = WIDTH - RIGHT - self.left
        self.height = round(self.width * self.aspect)

    def lines(self, style: Line | SeriesLine, label: str, lines: Iterable[Any]) -> None:
        """Each line is a sequence of (x, y)."""
        path = "".join("M" + " ".join(self._pixels(_corners(self._shares(line)))) for line in lines)
        sample = "M-9-5h18v10h-18z" if style in {"band", "difference"} else "M-9 0h18"
        self._add(Layer(style, label, path, 1, sample))

    def rules(self, style: Line, label: str, *, x: Sequence[float] = (), y: Sequence[float] = ()) -> None:
        upright = [[(at, self.y.low), (at, self.y.high)] for at in x]
        level = [[(self.x.low, at), (self.x.high, at)] for at in y]
        self.lines(style, label, [*upright, *level])

    def markers(self, style: Marker, label: str, points: Any, size: float = 4) -> None:
        shape = _shape(style, size)
        path = "".join(f"M{at}{shape}" for at in dict.fromkeys(self._pixels(self._shares(points))))
        self._add(Layer(style, label, path, round(size / 4, 1), "M0 0" + _shape(style, 3.5)))

    def number_points(self, points: Any) -> None:
        for row, at in enumerate(self._pixels(self._shares(points)), 1):
            self.notes[at] = f"{self.notes[at]}, {row}" if at in self.notes else str(row)

    @property
    def legend(self) -> list[tuple[int, int, Layer]]:
        """Each labelled layer with its place, in rows under the axis."""
        placed, x, y = [], 18, TOP + self.height + BELOW + 10
        for layer in (layer for layer in self.layers if layer.label):
            width = round(36 + 0.82 * CHARACTER * len(layer.label))
            if x + width > WIDTH + 20:
                x, y = 18, y + 19
            placed.append((x, y, layer))
            x += width
        return placed

    @property
    def full_height(self) -> int:
        return max((y + 12 for _, y, _ in self.legend), default=TOP + self.height + BELOW)

    def _add(self, layer: Layer) -> None:
        if layer.path:
            self.layers.append(layer)

    def _shares(self, points: Any) -> NDArray[Any]:
        x, y = np.reshape(points, (-1, 2)).T
        return np.column_stack([self.x.share(x), 1 - self.y.share(y)])

    def _pixels(self, shares: NDArray[Any]) -> list[str]:
        return [f"{x:g} {y:g}" for x, y in np.round(shares * (self.width, self.height), 1).tolist()]


def marker_size(count: int) -> float:
    return 4.5 if count <= 30 else 3 if count <= 120 else 2


def _bounded(values: Any) -> NDArray[Any]:
    return np.asarray(values, dtype=float).clip(-LARGEST, LARGEST)


def _corners(line: NDArray[Any]) -> NDArray[Any]:
    """The line without the points at which it goes straight on."""
    before, after = line[1:-1] - line[:-2], line[2:] - line[1:-1]
    turn = np.arctan2(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0], (before * after).sum(axis=1))
    is_doubled = np.minimum(np.abs(before).sum(axis=1), np.abs(after).sum(axis=1)) == 0
    return np.delete(line, 1 + np.flatnonzero((np.abs(turn) < 1e-3) & ~is_doubled), axis=0)


def _shape(style: Marker, size: float) -> str:
    """Classes differ in shape as well as in color."""
    r = round(size * 1.7 if style in {"support", "violation"} else size, 1)
    if style == "negative":
        return f"m0-{1.2 * r:.2g}l{1.1 * r:.2g} {2 * r:g}h-{2.2 * r:.2g}z"
    if style == "violation":
        return f"m-{r:g}-{r:g}h{2 * r:g}v{2 * r:g}h-{2 * r:g}z"
    return f"m0-{r:g}a{r:g} {r:g} 0 1 0 .1 0z"
