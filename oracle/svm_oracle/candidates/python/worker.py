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
from svm_oracle.problem.errors import InputError

BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# Threads only slow small problems down, and a fixed hash seed keeps the order of sets from run to run.
DEFAULT_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
}


class WorkerSession(SupervisedSession):
    """`source` is the pickle of a candidate, or of its name."""

    def __init__(self, name: str, source: bytes, time_limit: float) -> None:
        self._source = source
        super().__init__(name, time_limit)

    def _start(self) -> Process:
        # -u unbuffers C's streams too, so that output lands with the case that printed it.
        command = [sys.executable, "-u", "-c", BOOT, *map(str, sys.path)]
        return Process(command, DEFAULT_ENVIRONMENT | dict(os.environ))

    def _greet(self) -> Profile | str:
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

    from svm_oracle.candidates.python.local import LocalSession, describe, own_traceback

    try:
        session = LocalSession(pickle.loads(pickle.load(requests)))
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
