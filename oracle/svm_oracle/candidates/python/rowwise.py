"""Models that are asked about one point at a time. Replay scripts hold a copy, so it needs NumPy only."""

from typing import Any

import numpy as np


def for_matrices(function: Any) -> Any:
    """The same function of a matrix, one row a point, even if it was written for a single point."""

    def ask(X: Any) -> Any:
        try:
            found = function(X.copy())
        except (ValueError, IndexError, TypeError) as error:
            try:
                return row_by_row(X)
            except Exception:
                raise error from None
        return row_by_row(X) if np.isscalar(found) and X.shape[0] > 1 else found

    def row_by_row(X: Any) -> Any:
        return np.array([np.asarray(function(x.copy())).item() for x in X])

    return None if function is None else ask
