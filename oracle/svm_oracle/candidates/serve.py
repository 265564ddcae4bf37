"""The worker's side: load the candidate, then answer requests until the grader goes away."""

import os
import pickle
import sys
from contextlib import suppress
from typing import Any

import psutil

from svm_oracle.candidates.process import end_family, in_background
from svm_oracle.problem.errors import InputError


def serve() -> None:
    # The candidate must not reach the conversation, even from C: it reads nothing and prints to stderr.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    grader, sys.argv = int(sys.argv[1]), sys.argv[:1]
    in_background(lambda: _end_with(grader))

    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    from svm_oracle.candidates.local import LocalSession, describe, own_traceback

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


def _end_with(grader: int) -> None:
    """A grader that is killed outright cannot end a hanging candidate itself."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(grader).wait()
    end_family(os.getpid())
    os._exit(1)
