"""Tiny trial fits, each under a time limit."""

import io
import signal
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from svm_oracle.adapters import flat, kernel_function
from svm_oracle.candidates.finding.calls import Call
from svm_oracle.candidates.python.local import describe, seeded
from svm_oracle.candidates.scripts.replay import replay
from svm_oracle.problem.arrays import Floats

# No two alike, so that one is not taken for another.
NUMBERS = {"C": 2.0, "epsilon": 0.1, "gamma": 0.3, "degree": 2, "coef0": 1.5, "nu": 0.35}
PROBES, KERNEL_CHECKS = 29, 30
AGAIN_SECONDS = 0.05  # for a solver that catches even Overtime


class Overtime(BaseException):
    """No Exception, so that the solver's own handlers let it pass."""


class FitFailed(Exception):
    def __init__(self, error: BaseException) -> None:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if not _is_foreign(each.filename)
        ]
        where = f" at line {frames[-1].lineno}, in {frames[-1].name}" if frames else ""
        is_slow = isinstance(error, Overtime)
        super().__init__(
            "did not end within the time limit" if is_slow else f"raised {describe(error)}{where}"
        )
        self.error, self.is_slow = error, is_slow


@dataclass(frozen=True, eq=False)
class Toy:
    X: Floats
    y: Floats

    @property
    def points(self) -> Floats:
        """The rows, and probes around them."""
        around = np.random.default_rng(0).normal(size=(PROBES, self.X.shape[1]))
        return np.vstack([self.X, self.X.mean(axis=0) + 1.5 * self.X.std(axis=0) * around])


def toys(size: int = 1, *, is_regression: bool) -> tuple[Toy, Toy, Toy]:
    """Two easy problems, and a spare. What holds in two is no coincidence.

    The second needs an intercept, and starts with the other label.
    """

    def toy(n: int, centre: tuple[float, float], direction: tuple[float, float], first: float) -> Toy:
        y = np.where(np.arange(n) % 2, -first, first)
        X = np.outer(y, direction) + np.random.default_rng(n).uniform(-0.6, 0.6, (n, 2)) + centre
        return Toy(X, X @ [1.5, 0.5] + 0.3 * np.sin(np.arange(n)) + 1 if is_regression else y)

    first = toy(11 * size, (0.3, 0.1), (1.3, 0.9), 1.0)
    second, spare = (toy(13 * size, (1.2, -0.9), (1.1, -1.0), label) for label in (-1.0, 1.0))
    return first, second, spare


class TrialFit:
    """The variables that a call's lines leave behind. Raises FitFailed."""

    def __init__(self, call: Call, toy: Toy, seconds: float | None, **changes: Any) -> None:
        self.call, self.toy, self._seconds = call, toy, seconds
        self.kernel_checks: list[bool] = []  # whether a function that it was given computed the kernel
        self.variables: dict[str, Any] = {
            "np": np,
            "flat": flat,
            "so": SimpleNamespace(replay=replay),
            "partial": self._watched,
            "sample_weight": None,
        }
        self.variables |= {"solver": call.entry.code.module, "kernel_function": self._watched_kernel}
        self.variables |= {"X": toy.X.copy(), "y": toy.y.copy(), **NUMBERS, "parameter": call.strength}
        self.variables |= call.settings | call.budgets(1) | changes
        imports = ["import pandas as pd"] * ("pd." in call.layout.rows)
        try:
            with contained(seconds), seeded(0):
                exec("\n".join([*imports, *call.lines()]), self.variables)
        except (Exception, SystemExit, Overtime) as error:
            raise FitFailed(error) from None
        self._globals = dict(vars(call.entry.code.module))

    def value(self, expression: str, **variables: Any) -> Any:
        """None where it cannot be evaluated."""
        with suppress(Exception, SystemExit, Overtime), contained(self._seconds):
            return self._evaluated(expression, variables)
        return None

    def failure(self, expression: str) -> FitFailed | None:
        """What an expression in Q raises at the points of the toy."""
        try:
            with contained(self._seconds):
                self._evaluated(expression, {"Q": self.toy.points})
        except (Exception, SystemExit, Overtime) as error:
            return FitFailed(error)
        return None

    def numbers(self, expression: str, points: Floats) -> Floats | None:
        """An expression in Q, if it gives one finite number for each of these points."""
        found = self.value(f"flat({expression})", Q=points.copy())
        return found if found is not None and len(found) == len(points) and np.isfinite(found).all() else None

    def kernel(self, A: Floats, B: Floats) -> Any:
        kernel = self.call.kernel
        return kernel_function(kernel.name, **{name: NUMBERS[name] for name in kernel.parameters})(A, B)

    def _evaluated(self, expression: str, variables: dict[str, Any]) -> Any:
        vars(self.call.entry.code.module).update(self._globals)  # a later fit has set its own
        return eval(expression, self.variables | variables)

    def _watched_kernel(self, name: str, **parameters: float) -> Any:
        return self._watched(kernel_function(name, **parameters))

    def _watched(self, function: Any, **bound: Any) -> Any:
        def watched(*arguments: Any, **keywords: Any) -> Any:
            values = partial(function, **bound)(*arguments, **keywords)
            if len(self.kernel_checks) < KERNEL_CHECKS:
                with suppress(ValueError, TypeError):  # its points are laid out in another way
                    both = np.sort([flat(values), flat(self.kernel(*arguments[:2]))])
                    self.kernel_checks.append(np.allclose(*both))
            return values

        return watched


@contextmanager
def contained(seconds: float | None) -> Iterator[None]:
    """Silent, and within so much processor time, so that other load changes nothing that is worked out."""
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        if seconds is None or sys.platform == "win32":  # there, only the limit on all trial fits holds
            yield
            return
        before = signal.signal(signal.SIGPROF, _interrupt)
        signal.setitimer(signal.ITIMER_PROF, seconds, AGAIN_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, before)


def _interrupt(*_: Any) -> None:
    raise Overtime


def _is_foreign(file: str) -> bool:
    return file.startswith("<") or "site-packages" in file or "svm_oracle" in file
