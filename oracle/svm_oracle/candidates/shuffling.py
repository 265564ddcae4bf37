"""Asking the queries in a random order, so that a model cannot take the first for its training rows."""

from collections.abc import Callable
from dataclasses import replace

from svm_oracle.candidates.interface import Outcome, Request

FOR_EACH_QUERY = ("scores", "labels", "rounding", "probabilities")


def shuffled(fit: Callable[[Request], Outcome]) -> Callable[[Request], Outcome]:
    """The same fit. Its answer comes in the order of the request, whose seed decides the shuffle."""

    def ask(request: Request) -> Outcome:
        import numpy as np  # a pool starts its workers before NumPy is loaded

        order = np.random.default_rng(request.seed).permutation(request.queries.shape[0])
        outcome = fit(replace(request, queries=request.queries[order]))
        if outcome.answer is None:
            return outcome
        restored = {
            name: values[np.argsort(order)]
            for name, values in vars(outcome.answer).items()
            if name in FOR_EACH_QUERY and values is not None
        }
        return replace(outcome, answer=replace(outcome.answer, **restored))

    return ask
