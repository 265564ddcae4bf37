"""A child process that can be talked to under a time limit, and ended with all that it started."""

import faulthandler
import os
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, TypeVar

import psutil

from svm_oracle.candidates.process.timer import Timer
from svm_oracle.problem.errors import InputError

KEPT_BYTES = 4000
# A process that has not asked for this signal ignores it. Windows has none.
STACK_SIGNAL: int | None = getattr(signal, "SIGURG", None)
STACK_SECONDS = 0.25
GRACE_SECONDS = 2.0
# Its input ends when this process does, however that comes about. A thread of the child could not do
# this: the child may be any program, or be stuck in C while it holds the GIL.
WATCHDOG = (
    "import sys; sys.stdin.read(); sys.path[:] = sys.argv[2:]; "
    "from svm_oracle.candidates.process.child import end_family; end_family(int(sys.argv[1]))"
)

T = TypeVar("T")


class Process:
    """Standard input and output carry the conversation. The end of standard error is kept."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        reading, self._marking = os.pipe()
        self._mark = secrets.token_hex(16).encode()
        self._printed: SimpleQueue[bytes] = SimpleQueue()
        self._unread = ""
        self._closing = threading.Lock()
        self._is_closed = False
        threading.Thread(target=self._drain, args=(reading,), daemon=True).start()
        try:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._marking,
                env=environment,
                start_new_session=True,
            )
        except OSError:
            os.close(self._marking)
            raise
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-c", WATCHDOG, str(self._child.pid), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def pid(self) -> int:
        return self._child.pid

    def exchange(self, talk: Callable[[IO[bytes], IO[bytes]], T], seconds: float) -> T:
        """Run talk(its input, its output). Raises what a Timer or talk raises, or EOFError if it died."""
        assert self._child.stdin
        assert self._child.stdout
        pipes = self._child.stdin, self._child.stdout
        reply = in_background(lambda: talk(*pipes))
        # In slices, since a child of the process can hold the pipes open after its death.
        timer = Timer(self._child.pid, seconds)
        while True:
            was_dead = self._child.poll() is not None
            with suppress(TimeoutError):
                if isinstance(reply.exception(timer.step), OSError):
                    raise EOFError
                return reply.result()
            if was_dead:
                raise EOFError
            timer.tick()

    def output(self) -> str:
        """The end of what it has printed since the last call."""
        printed, self._unread = self._unread + self._newly_printed(), ""
        return printed[-KEPT_BYTES:]

    def stack(self) -> str:
        """Where it is now, if it is a Python process that has called `show_stack_on_request`."""
        if STACK_SIGNAL is None:
            return ""
        self._unread = self.output()
        self._child.send_signal(STACK_SIGNAL)
        time.sleep(STACK_SECONDS)
        return self._newly_printed()

    def _newly_printed(self) -> str:
        with self._closing, suppress(Empty):
            if not self._is_closed:
                os.write(self._marking, self._mark)  # all that it printed before now precedes the mark
                return self._printed.get(timeout=GRACE_SECONDS).decode(errors="replace")
        return ""

    def exit_code(self, seconds: float = GRACE_SECONDS) -> int | None:
        """None if it is still running after that long."""
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(seconds)
        return None

    def cause_of_death(self) -> str:
        if (code := self.exit_code()) is None:
            return "closed its output"
        if code < 0:
            return f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with code {code}"

    def close(self) -> None:
        with self._closing:
            if self._is_closed:
                return
            end_family(self._child.pid, is_alive=self._child.poll() is None)
            self._watchdog.kill()
            self._watchdog.communicate()
            self._child.wait()
            os.close(self._marking)
            self._is_closed = True
        in_background(self._close_pipes)  # closing waits for a reader, which a stray process could hold up

    def _close_pipes(self) -> None:
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()

    def _drain(self, reading: int) -> None:
        kept = b""
        while chunk := os.read(reading, 1 << 16):
            *finished, rest = (kept + chunk).split(self._mark)
            for text in finished:
                self._printed.put(text[-KEPT_BYTES:])
            kept = rest[-KEPT_BYTES - len(self._mark) :]
        os.close(reading)


def show_stack_on_request() -> None:
    """The child's side of `Process.stack`. It works even while C code holds the GIL."""
    if STACK_SIGNAL is not None:
        faulthandler.register(STACK_SIGNAL, all_threads=False)


def words_of(command: str) -> list[str]:
    """Of a command line that a user gives as one text, the program's full path first. No shell runs it."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f"Cannot read the command {command!r}: {error}. Quote it as in a shell.") from None
    if os.name == "nt":  # there a backslash is no escape, and shlex then keeps the quotes
        words = [word.strip('"') for word in words]
    if not words:
        raise InputError("The command is empty. Give a program and its arguments.")
    program = shutil.which(os.path.expanduser(words[0]))  # noqa: PTH111 (a Path would drop a leading ./)
    if program is None:
        remedy = "Give its path, or put it on PATH."
        if os.path.isfile(words[0]):  # noqa: PTH113
            path = os.path.join(".", os.path.normpath(words[0]))  # noqa: PTH118
            remedy = f"Put its interpreter first, or make it executable and call it as {path}."
        raise InputError(f"There is no program {words[0]!r}. {remedy}")
    return [program, *words[1:]]


def launch(words: Sequence[str]) -> Process:
    try:
        return Process(words)
    except OSError as error:
        raise InputError(f"Cannot run {words[0]}: {error.strerror}. Put its interpreter first.") from None


def end_family(pid: int, *, is_alive: bool = True) -> None:
    """Kill a process that leads its own group, its descendants, and the orphans left in the group."""
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        if is_alive:
            family = [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]
    for member in family:
        with suppress(psutil.Error):
            if member.pid != os.getpid():
                member.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, this thread never keeps the interpreter from exiting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
