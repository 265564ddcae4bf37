"""Several sessions of one candidate, for slow solvers."""

from queue import SimpleQueue

from svm_oracle.candidates.interface import Candidate, Outcome, Profile, Request, Session
from svm_oracle.candidates.process.child import in_background


class Pool:
    """A session that serves `jobs` calls at a time."""

    def __init__(self, candidate: Candidate, time_limit: float, jobs: int = 1) -> None:
        self.jobs = jobs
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
        session = self._idle.get()
        try:
            return session.fit(request)
        finally:
            self._idle.put(session)

    def close(self) -> None:
        for session in self._sessions:
            session.close()
