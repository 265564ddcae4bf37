"""Nobody wrote an edited solver, so it may only compute: an edit can open a branch, or size an array."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import psutil

SIDE_EFFECTS = ("os.", "shutil.", "subprocess.", "socket.", "builtins.input", "builtins.breakpoint")
HARMLESS = ("os.listdir", "os.scandir", "os.walk")
MORE_MEMORY = 64 * 2**20

_state = threading.local()


class Abandoned(BaseException):
    """Ends a fit. No `except Exception` of the candidate's stops it."""


@contextmanager
def only_computing() -> Iterator[None]:
    """Against accidents, by Python's audit events. It is no sandbox."""
    _add_hook()
    with ExitStack() as undo:
        if hasattr(psutil, "RLIMIT_AS"):  # Linux and FreeBSD
            process = psutil.Process()
            before, wanted = process.rlimit(psutil.RLIMIT_AS), process.memory_info().vms + MORE_MEMORY
            if before[0] == psutil.RLIM_INFINITY or wanted < before[0]:
                undo.callback(process.rlimit, psutil.RLIMIT_AS, before)
                process.rlimit(psutil.RLIMIT_AS, (wanted, before[1]))
        _state.is_guarding = True
        undo.callback(setattr, _state, "is_guarding", False)
        yield


@cache  # a hook cannot be removed
def _add_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if getattr(_state, "is_guarding", False):
            is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_writing or (event.startswith(SIDE_EFFECTS) and event not in HARMLESS):
                raise Abandoned

    sys.addaudithook(hook)
