"""Running a candidate's rewritten code for a limited amount of work, and leaving it as it was found."""

import ast
import builtins
import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Outcome
from svm_oracle.diagnosis.tracing.recording import Recorder
from svm_oracle.diagnosis.tracing.rewriting import METER, RECORDER, Rewriter
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.source import Site, is_number, is_own, sites_in

# Work is counted in nodes of the expressions that ran. Ten million take about a second.
WORK_OF_A_FIT, WORK_OF_A_LIBRARY_CALL = 6000, 12
LOOPS_IN_A_ROW = 4  # that may each use up the limit, before the fit is abandoned
NO_LIBRARIES = str(Path(np.__file__).parent), str(Path(__file__).parents[2])  # their calls count as nodes
SIDE_EFFECTS = ("os.", "shutil.", "subprocess.", "socket.", "builtins.input", "builtins.breakpoint")
HARMLESS = ("os.listdir", "os.scandir", "os.walk")

_edited = threading.local()


class Abandoned(BaseException):
    """No `except Exception` of the candidate's stops it."""


class Meter:
    """A loop that has used up the limit is left as if by `break`, so that the code after it runs too."""

    def __init__(self, limit: int) -> None:
        self.limit, self.work = limit, 0
        self.cut: int | None = None  # the site of the first such loop
        self._starts: dict[int, int] = {}

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > LOOPS_IN_A_ROW * self.limit:
            raise Abandoned

    def start(self, loop: int) -> None:
        self._starts[loop] = self.work

    def is_over(self, loop: int, work: int) -> bool:
        self.spend(work)
        if self.work - self._starts[loop] <= self.limit:
            return False
        self.cut = loop if self.cut is None else self.cut
        return True


@dataclass(frozen=True)
class LimitedFit:
    sample: Sample
    outcome: Outcome
    limit: int
    is_cut: bool
    loop: Site | None  # that was cut short

    @property
    def error(self) -> float:
        return max(self.sample.errors(self.outcome).values())

    @property
    def error_of_g(self) -> float:
        """Of the best output, under the best b: how far the training itself got."""
        return min(self.sample.errors(self.outcome, any_b=True).values())


class Runner:
    """The candidate's functions are rewritten until `close`."""

    def __init__(self, fit: Callable[[Any], Outcome]) -> None:
        self.sites: list[Site] = []
        self.work = 0  # of all fits so far
        self._fit = fit
        self._numbers: dict[ast.AST, int] = {}
        self._rewriter = Rewriter(self.sites, self._numbers)
        self._functions: dict[str, list[FunctionType]] = {}  # by file
        self._called: set[tuple[str, str]] = set()  # file and name
        self._library_work = 0
        self._undo = ExitStack()

    def close(self) -> None:
        self._undo.close()

    def explore(self, sample: Sample, limit: int) -> LimitedFit:
        """A fit that starts again whenever it comes to a file of its own that is not yet rewritten."""
        new: list[str] = []

        def watch(frame: FrameType, event: str, _: Any) -> None:
            file = frame.f_code.co_filename
            if event != "call" or file.startswith(NO_LIBRARIES):
                return
            if not is_own(file):
                self._library_work += WORK_OF_A_LIBRARY_CALL
            elif file not in self._functions and not frame.f_code.co_name.startswith("<"):
                new.append(file)
                raise Abandoned
            else:
                self._called.add((file, frame.f_code.co_name))

        while True:
            before, self._library_work = sys.getprofile(), 0
            sys.setprofile(watch)
            try:
                fit = self.run(sample, limit)
            finally:
                sys.setprofile(before)
            if not new:
                return fit
            self._rewrite(new.pop())

    def run(self, sample: Sample, limit: int) -> LimitedFit:
        meter = vars(builtins)[METER] = Meter(limit)
        is_abandoned = False
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                outcome = self._fit(sample.request)
        except Abandoned:
            outcome, is_abandoned = Outcome(ending="timeout"), True
        self.work += meter.work + self._library_work + WORK_OF_A_FIT
        loop = None if meter.cut is None else self.sites[meter.cut]
        return LimitedFit(sample, outcome, limit, is_abandoned or loop is not None, loop)

    def record(self, sample: Sample, limit: int) -> tuple[LimitedFit, Recorder]:
        recorder = vars(builtins)[RECORDER] = Recorder(self.sites)
        functions = [site for site in self.sites if isinstance(site.node, ast.FunctionDef)]
        called = {site.outermost for site in functions if (site.file, site.node.name) in self._called}  # type: ignore[attr-defined]
        with ExitStack() as undo:
            for function in called:
                self._install(function, undo, records=True)
            return self.run(sample, limit), recorder

    @contextmanager
    def as_edited(self, site: Site) -> Iterator[None]:
        """With this site as its tree now stands. Nobody wrote that code, so it may only compute."""
        _add_guard()
        with ExitStack() as undo:
            self._install(site.outermost, undo)
            _edited.is_running = True
            undo.callback(setattr, _edited, "is_running", False)
            yield

    def _rewrite(self, file: str) -> None:
        everything = gc.get_objects()
        functions = [
            each for each in everything if type(each) is FunctionType and each.__code__.co_filename == file
        ]
        self._functions[file], sites = functions, sites_in(file)
        self._numbers.update({site.node: number for number, site in enumerate(sites, len(self.sites))})
        self.sites += sites
        for site in sites:
            if site.function is None and isinstance(site.node, ast.FunctionDef):
                self._install(site, self._undo)

    def _install(self, site: Site, undo: ExitStack, *, records: bool = False) -> None:
        def put(function: FunctionType, name: str, value: Any) -> None:
            undo.callback(setattr, function, name, getattr(function, name))
            setattr(function, name, value)

        functions, node = self._functions[site.file], site.node
        if isinstance(node, ast.Assign):
            for namespace in {id(each.__globals__): each.__globals__ for each in functions}.values():
                values = {name: ast.literal_eval(node.value) for _, name in site.targets if name in namespace}
                undo.callback(namespace.update, {name: namespace[name] for name in values})
                namespace.update(values)
            return
        assert isinstance(node, ast.FunctionDef)
        codes = self._rewriter.compiled(site, records=records)
        for function in functions:
            old = function.__code__
            new = codes.get((old.co_name, old.co_firstlineno))
            if new and new.co_freevars == old.co_freevars and old.co_name != "<lambda>":
                put(function, "__code__", new)
                if old.co_name == node.name and len(function.__defaults__ or ()) == len(node.args.defaults):
                    defaults = zip(node.args.defaults, function.__defaults__ or (), strict=True)
                    put(
                        function,
                        "__defaults__",
                        (*(ast.literal_eval(n) if is_number(n) else v for n, v in defaults),),
                    )


@cache
def _add_guard() -> None:
    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if getattr(_edited, "is_running", False):
            is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_writing or (event.startswith(SIDE_EFFECTS) and event not in HARMLESS):
                raise Abandoned

    sys.addaudithook(guard)
