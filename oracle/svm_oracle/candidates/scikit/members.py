"""An estimator inside another, with the data that reached it in the fit."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.parameters import is_a
from svm_oracle.problem.arrays import Indices, length, taken

COMPARED_ROWS = 200


@dataclass(frozen=True, eq=False)
class Member:
    estimator: Any
    X: Any
    y: Any
    sample_weight: Any
    place: tuple[str, ...] = ()  # where it is one of several, such as "fold 2"
    doubts: tuple[str, ...] = ()  # the steps and wrappers at which its data had to be worked out again
    seen: Callable[[Any], Any] = lambda rows: rows  # what it gets when the outermost estimator predicts these
    is_drawn: bool = False  # its weights count how often a wrapper drew each row

    def into(self, estimator: Any, place: str = "", doubt: str = "", **changes: Any) -> "Member":
        if is_a(estimator, "FrozenEstimator"):  # it was fitted before its wrapper, maybe to other rows
            doubt = "FrozenEstimator"
        return replace(
            self,
            estimator=estimator,
            place=(*self.place, place) if place else self.place,
            doubts=(*self.doubts, doubt) if doubt else self.doubts,
            **changes,
        )

    def through(self, transform: Callable[[Any], Any], X: Any = None) -> "Member":
        """Behind a change of the features. X is what that gave in the fit, if it is known."""
        X = transform(self.X) if X is None else X
        return replace(self, X=X, seen=lambda rows: transform(self.seen(rows)))

    def of_rows(self, rows: Indices) -> "Member":
        X, y, weights = (taken(each, rows) for each in (self.X, self.y, self.sample_weight))
        return replace(self, X=X, y=y, sample_weight=weights)

    def refitted(self, **settings: Any) -> Any:
        from sklearn.base import clone

        twin = clone(self.estimator, safe=False)
        weights = {} if self.sample_weight is None else {"sample_weight": self.sample_weight}
        with warnings.catch_warnings(action="ignore"):  # the fit has given them already
            (twin.set_params(**settings) if settings else twin).fit(self.X, self.y, **weights)
        return twin

    def is_reproduced(self, tolerance: float) -> bool:
        """Whether the same solver makes the same model of this data. Whether it is optimal plays no part.

        A solver may shuffle, so the two need only be closer than a verdict at this tolerance can tell.
        """
        has_margin = hasattr(self.estimator, "decision_function")
        try:
            rows = taken(self.X, np.arange(0, n := length(self.X), 1 + n // COMPARED_ROWS))
            own, twins = (
                np.asarray(each.decision_function(rows) if has_margin else each.predict(rows))
                for each in (self.estimator, self.refitted())
            )
            scale = min(np.ptp(own) / 2, 1 if has_margin else np.inf)
            return bool(np.abs(own - twins).max() <= tolerance / 10 * scale)
        except (AttributeError, TypeError, ValueError):
            return False
