"""The one way to put a question to a candidate and judge its answer. It measures, and does not diagnose."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.process.child import in_background
from svm_oracle.grading.levels import Level
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial, judge

FOR_EACH_QUERY = ("scores", "labels", "rounding", "probabilities")


class Examiner:
    def __init__(
        self,
        fit: Callable[[Request], Outcome],
        level: Level,
        *,
        in_parallel: bool = False,
        shuffles: bool = True,
    ) -> None:
        self._fit, self.level, self._in_parallel = fit, level, in_parallel
        self._shuffles = shuffles  # a model that is only numbers never sees the queries
        self._gives_only_labels = False

    def ask(self, question: Question, id: str = "") -> Trial:
        return self.begin(question, id)()

    def begin(self, question: Question, id: str = "") -> Callable[[], Trial]:
        """A function that waits for the trial. In parallel, the candidate works meanwhile."""
        asked = question.for_labels() if self._gives_only_labels else question
        wait = self._started(lambda: self.fit(asked.request))

        def finish() -> Trial:
            outcome = wait()
            if outcome.answer and outcome.answer.has_only_labels and not asked.is_for_labels:
                self._gives_only_labels = True
                return self.ask(question, id)
            return judge(asked, outcome, self.level, id)

        return finish

    def begin_fit(self, request: Request) -> Callable[[], Outcome]:
        """A function that waits for the one outcome of the request as it stands, unjudged."""
        return self._started(lambda: self._fit(request))

    def _started(self, fit: Callable[[], Outcome]) -> Callable[[], Outcome]:
        return in_background(fit).result if self._in_parallel else cache(fit)

    def fit(self, request: Request) -> Outcome:
        """Unjudged. The queries are shuffled, so that a model cannot take the first for its training rows."""
        if not self._shuffles:
            return self._fit(request)
        order = np.random.default_rng(request.seed).permutation(request.queries.shape[0])
        outcome = self._fit(replace(request, queries=request.queries[order]))
        if outcome.answer is None:
            return outcome
        given = {name: getattr(outcome.answer, name) for name in FOR_EACH_QUERY}
        restored = {name: values[np.argsort(order)] for name, values in given.items() if values is not None}
        return replace(outcome, answer=replace(outcome.answer, **restored))
