"""The sessions of one candidate in a run, which stops early if the candidate only hangs or dies."""

import math
import threading
from dataclasses import replace
from queue import SimpleQueue

from svm_oracle.candidates.interface import Candidate, Outcome, Profile, Request, Session
from svm_oracle.candidates.process.child import in_background

LOST = ("timeout", "starved", "died")  # each such fit costs a process, and up to a time limit
MOST_LOST_FITS = 2
UNTRIED = Outcome(
    ending="untried",
    message="Not tried: the solver hung or died on every case before, and on an easy problem of six points. "
    "Mend that first. If it is only slow, raise the time limit.",
)


class Pool:
    """A session that serves `jobs` calls at a time."""

    def __init__(self, candidate: Candidate, time_limit: float, jobs: int = 1) -> None:
        self.jobs = jobs
        self._turn = threading.Lock()
        self._endings: list[str] = []
        self._has_stopped = False
        self._sessions: list[Session] = []
        self._idle: SimpleQueue[Session] = SimpleQueue()
        try:
            for _ in range(jobs):
                self._sessions.append(candidate.start(time_limit))
                self._idle.put(self._sessions[-1])
        except BaseException:
            self.close()
            raise
        self._profile = in_background(self._sessions[0].profile)

    @property
    def is_loading(self) -> bool:
        return not self._profile.done()

    def profile(self) -> Profile:
        return self._profile.result()

    def fit(self, request: Request) -> Outcome:
        with self._turn:
            session = self._idle.get()
            try:
                self._has_stopped = self._has_stopped or self._is_hopeless(session, request)
            except BaseException:
                self._idle.put(session)
                raise
        try:
            return UNTRIED if self._has_stopped and not request.study else self._ask(session, request)
        finally:
            self._idle.put(session)

    def close(self) -> None:
        for session in self._sessions:
            session.close()

    def _ask(self, session: Session, request: Request) -> Outcome:
        outcome = session.fit(request)
        self._endings.append(outcome.ending)
        return outcome

    def _is_hopeless(self, session: Session, request: Request) -> bool:
        """Never after an answer. So a run that stops has graded nothing, and passes no gate."""
        if "answered" in self._endings or sum(map(self._endings.count, LOST)) < MOST_LOST_FITS:
            return False
        others = [self._idle.get() for _ in range(self.jobs - 1)]  # a fit under way may yet answer
        try:
            return "answered" not in self._endings and self._ask(session, _easy(request)).ending in LOST
        finally:
            for other in others:
                self._idle.put(other)


def _easy(request: Request) -> Request:
    """The same model on two well separated groups, in case the first cases were merely hard."""
    import numpy as np

    model = request.binary
    X = np.array([[1.1, 0.7], [-0.9, -1.2], [1.6, 1.3], [-1.4, -0.6], [0.8, 1.5], [-1.7, -1.0]])
    problem = replace(
        model,
        X=X if model.kernel_type.has_features else X @ X.T,
        y=np.sign(X[:, 0]) if model.is_classification or model.is_regression else None,
        C=math.inf if math.isinf(model.C) else 1.0,
        gamma=0.5,
        nu=0.5,
        sample_weight=None,
        class_weight=None,
    )
    return Request(
        problem=problem, declaration=request.declaration, queries=problem.X, settings=request.settings
    )
