"""A limit on work. Unlike one on time, it gives the same result however busy the machine is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from svm_oracle.problem.clock import watching


class Exhausted(Exception):
    """The budget is spent."""


@dataclass
class Budget:
    left: float

    def spend(self, work: float) -> None:
        if work > self.left:
            raise Exhausted
        self.left -= work

    @contextmanager
    def solving(self, price: float, least_stages: int = 1) -> Iterator[None]:
        """Each stage that the engine reports has this price, and so many are paid for in advance."""
        stages = count(1)
        self.spend(price * least_stages)
        with watching(None, lambda _: self.spend(price * (next(stages) > least_stages))):
            yield
