"""Work in a process of its own, which can be ended at any moment.

CVXPY, Clarabel and FLINT can hold the interpreter for many seconds, in which no time limit or Ctrl-C can act.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from svm_oracle.problem.clock import tick, watching
from svm_oracle.problem.errors import Undecided

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

Returned = TypeVar("Returned")


def isolated(work: Callable[[], Returned]) -> Returned:
    """What `work` returns or raises, under the caller's clock. It must be picklable."""
    command = [sys.executable, "-c", _START, *map(str, sys.path)]
    messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    request = pickle.dumps(work)
    # In its own session, Ctrl-C reaches only this process, which then ends it.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)

    def listen() -> None:
        assert child.stdin
        assert child.stdout
        with suppress(Exception), child.stdin, child.stdout:  # whatever cuts the replies short
            child.stdin.write(request)
            child.stdin.flush()
            while True:
                messages.put(pickle.load(child.stdout))
        ending = f"The solver's process ended with code {child.wait()}, as it may when memory runs out."
        messages.put(("error", Undecided(f"{ending} Use fewer rows.")))

    try:
        threading.Thread(target=listen, daemon=True).start()
        while True:
            try:
                kind, content = messages.get(timeout=0.1)
            except Empty:
                kind, content = "stage", None
            if kind == "error":
                raise content
            if kind == "result":
                result: Returned = content
                return result
            tick(content)
    finally:
        child.kill()
        child.wait()


def serve() -> None:
    """The child's side. Its input closes when the parent ends, however that comes about."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the replies
    work = pickle.load(sys.stdin.buffer)

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def send(kind: str, content: object) -> None:
        replies.write(pickle.dumps((kind, content)))
        replies.flush()

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        with watching(None, lambda stage: send("stage", stage)):
            send("result", work())
    except Exception as error:
        error.add_note(traceback.format_exc())
        send("error", error)
