"""A time limit that other load on the machine does not use up."""

import time
from contextlib import suppress

import psutil

STEP_SECONDS = 0.25
PATIENCE = 10  # time limits on the wall clock, after which a process is given up undecided
READY = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}


class Starved(TimeoutError):
    """The wait is over, though the process has not had its time."""


class Timer:
    """Counts the time in which a process and its descendants compute or sleep, but not wait their turn."""

    def __init__(self, pid: int, seconds: float) -> None:
        self.step = min(STEP_SECONDS, seconds)
        self._pid, self._left, self._patience = pid, seconds, PATIENCE * seconds
        self._reading: tuple[float, float] | None = None  # most fits end before the first is taken

    def tick(self) -> None:
        """Call it after each wait of `step` seconds. Raises TimeoutError, or Starved."""
        (computed, is_ready), now = _activity(self._pid), time.monotonic()
        if self._reading is not None:
            used, passed = computed - self._reading[0], now - self._reading[1]
            # Several threads count as one. With no work done and none waiting, it sleeps or is deadlocked.
            self._left -= min(used, passed) if used > 0 else 0 if is_ready else self.step
        self._reading = computed, now
        self._patience -= self.step
        if self._left <= 0:
            raise TimeoutError
        if self._patience <= 0:
            raise Starved


def _activity(pid: int) -> tuple[float, bool]:
    """The family's processor seconds, and whether a member waits its turn, which only Linux tells."""
    seconds, is_ready = 0.0, False
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        for member in (head, *head.children(recursive=True)):
            with suppress(psutil.Error):
                times = member.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
                is_ready |= psutil.LINUX and member.status() in READY
    return seconds, is_ready
