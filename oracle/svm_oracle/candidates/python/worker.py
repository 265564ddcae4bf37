"""A Python candidate in a process of its own."""

import io
import os
import pickle
import sys
from contextlib import suppress
from typing import IO, Any, cast

from svm_oracle.candidates.interface import Outcome, Profile, Request
from svm_oracle.candidates.process.child import Process, end_family, show_stack_on_request
from svm_oracle.candidates.process.supervised import LOADING_SECONDS, SupervisedSession
from svm_oracle.candidates.python.opening import Opening, WrittenAdapter
from svm_oracle.problem.errors import InputError

TRIAL_SECONDS, TRIAL_LIMITS = 60.0, 10  # for all trial fits together, whichever is longer
TRIAL_FITS = "trial fits"  # the reply of a worker that has loaded a file, and must yet find the solver in it
BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# Threads only slow small problems down, and a fixed hash seed keeps the order of sets from run to run.
DEFAULT_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
}


class WorkerSession(SupervisedSession):
    """`source` is the pickle of an Opening."""

    def __init__(self, name: str, source: bytes, time_limit: float) -> None:
        self._source = source
        super().__init__(name, time_limit)

    def _start(self) -> Process:
        # -u unbuffers C's streams too, so that output lands with the case that printed it.
        command = [sys.executable, "-u", "-c", BOOT, *map(str, sys.path)]
        return Process(command, DEFAULT_ENVIRONMENT | dict(os.environ))

    def _greet(self) -> Profile | str:
        if (reply := self._loaded()) != TRIAL_FITS:
            return reply
        seconds = max(TRIAL_SECONDS, TRIAL_LIMITS * self._time_limit)
        try:
            reply = self._ask(None, seconds)
        except TimeoutError:
            return f"its trial fits did not end in {seconds:g} s. Raise --time-limit, or --set a budget."
        if isinstance(reply, Profile) and reply.adapter:  # a worker that replaces this one runs the same text
            self._source = pickle.dumps(Opening(WrittenAdapter(reply.adapter, reply.worked_out)))
        return reply

    def _loaded(self) -> Profile | str:
        seconds = max(LOADING_SECONDS, self._time_limit)
        try:
            return cast(Profile | str, self._ask(self._source, seconds))
        except TimeoutError:
            return (
                f"it did not finish loading in {seconds:g} s. Put its script code under "
                '`if __name__ == "__main__":`. If it is only slow, raise the time limit.'
            )

    def _converse(self, request: Request, seconds: float) -> Outcome:
        return cast(Outcome, self._ask(request, seconds))

    def _ask(self, question: Any, seconds: float) -> Any:
        def talk(requests: IO[bytes], replies: IO[bytes]) -> Any:
            pickle.dump(question, requests)
            requests.flush()
            return pickle.load(replies)

        try:
            return self._process.exchange(talk, seconds)
        except pickle.UnpicklingError:  # it died while it wrote
            raise EOFError from None


def serve() -> None:
    """The worker's side: load the candidate, then answer requests until the grader goes away."""
    # The candidate must not reach the conversation, even from C: it reads nothing and prints to stderr.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):  # as the grader reads them, whatever the locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    del sys.argv[1:]
    show_stack_on_request()

    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    def before_trials() -> None:
        reply(TRIAL_FITS)
        pickle.load(requests)

    from svm_oracle.candidates.finding.starting import open_session
    from svm_oracle.candidates.python.local import describe, own_traceback

    try:
        session = open_session(pickle.loads(pickle.load(requests)), before_trials)
        reply(session.profile())
    except InputError as error:
        return reply(str(error))
    except (Exception, SystemExit) as error:
        print(own_traceback(error), file=sys.stderr)
        return reply(describe(error))
    with suppress(EOFError):
        while True:
            reply(session.fit(pickle.load(requests)))
    return end_family(os.getpid())
