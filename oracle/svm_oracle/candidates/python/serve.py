"""The worker's side: load the candidate, then answer requests until the grader goes away."""

import io
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from svm_oracle.candidates.process.child import end_family
from svm_oracle.problem.errors import InputError


def serve() -> None:
    # The candidate must not reach the conversation, even from C: it reads nothing and prints to stderr.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):  # as the grader reads them, whatever the locale
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    del sys.argv[1:]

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
