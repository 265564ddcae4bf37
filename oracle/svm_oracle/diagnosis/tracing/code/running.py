"""Running a candidate's rewritten code for a limited amount of work, and leaving it as it was found."""

import ast
import builtins
import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Outcome
from svm_oracle.diagnosis.tracing.code.edits import Edit
from svm_oracle.diagnosis.tracing.code.guard import Abandoned, only_computing
from svm_oracle.diagnosis.tracing.code.recording import Recorder
from svm_oracle.diagnosis.tracing.code.rewriting import METER, RECORDER, Rewriter
from svm_oracle.diagnosis.tracing.code.source import Site, is_number, is_own, sites_in
from svm_oracle.diagnosis.tracing.samples import Sample

# Work is counted in nodes of the expressions that ran. Twenty million take about a second.
LIMITS = (15_000, 100_000, 600_000)  # for one loop, with 7 rows, at each level
LOOPS_IN_A_ROW = 4  # that may each use up the limit, before the fit is abandoned
WORK_OF_A_FIT, WORK_OF_A_LIBRARY_CALL, WORK_OF_AN_EVENT = 12_000, 40, 100
NO_LIBRARIES = str(Path(np.__file__).parent), str(Path(__file__).parents[3])  # their calls count as nodes


class Meter:
    """A loop that has used up the limit is left as if by `break`, so that the code after it runs too."""

    def __init__(self, limit: float) -> None:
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
    level: int  # of LIMITS
    is_cut: bool
    loop: Site | None  # that was cut short

    @cached_property
    def error(self) -> float:
        return max(self.sample.errors(self.outcome).values())

    @cached_property
    def error_of_g(self) -> float:
        """Of the best output, under the best b: how far the training itself got."""
        return min(self.sample.errors(self.outcome, any_b=True).values())


class Runner:
    """The candidate's functions are rewritten until `close`."""

    def __init__(self, fit: Callable[[Any], Outcome]) -> None:
        self.sites: list[Site] = []
        self.work = 0.0  # of all fits so far
        self.is_blind = False  # the last fit that it explored ran a file of which nothing can be traced
        self._fit = fit
        self._numbers: dict[ast.AST, int] = {}
        self._rewriter = Rewriter(self.sites, self._numbers)
        self._functions: dict[str, list[FunctionType]] = {}  # by file
        self._called: set[tuple[str, str]] = set()  # file and name
        self._work_factor = 1.0
        self._undo = ExitStack()

    def close(self) -> None:
        self._undo.close()
        for name in (METER, RECORDER):
            vars(builtins).pop(name, None)

    def explore(self, sample: Sample, level: int) -> LimitedFit:
        """A fit that starts again whenever it comes to a file of its own that is not yet rewritten."""
        new, library_calls, is_traced = [], 0, dict[str, bool]()

        def watch(frame: FrameType, event: str, _: Any) -> None:
            nonlocal library_calls
            file = frame.f_code.co_filename
            if not event.endswith("call") or file.startswith(NO_LIBRARIES):
                return
            if not is_own(file):
                library_calls += 1
            elif file not in self._functions and not frame.f_code.co_name.startswith("<"):
                new.append(file)
                raise Abandoned
            else:
                self._called.add((file, frame.f_code.co_name))
                if frame.f_code.co_name == "<module>" or frame.f_code.co_name.isidentifier():
                    is_traced[file] = is_traced.get(file) or METER in frame.f_code.co_names

        before, self._work_factor, work = sys.getprofile(), 1.0, self.work
        sys.setprofile(watch)
        try:
            fit = self.run(sample, level)
        finally:
            sys.setprofile(before)
        if new:
            self._rewrite(new[0])
            return self.explore(sample, level)
        self.is_blind = not all(is_traced.values())
        # Later fits are not watched, and are taken to call libraries in proportion.
        self._work_factor += WORK_OF_A_LIBRARY_CALL * library_calls / (self.work - work)
        self.work += WORK_OF_A_LIBRARY_CALL * library_calls
        return fit

    def run(self, sample: Sample, level: int) -> LimitedFit:
        meter = vars(builtins)[METER] = Meter(LIMITS[level] * max(1, sample.problem.n / 7) ** 2)
        is_abandoned = False
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                outcome = self._fit(sample.request)
        except Abandoned:
            outcome, is_abandoned = Outcome(ending="timeout"), True
        except BaseException as error:
            if type(error) is not BaseException:  # as an interrupt is. Only a solver raises the bare one
                raise
            outcome = Outcome(ending="crashed", message=str(error))
        self.work += (meter.work + WORK_OF_A_FIT) * self._work_factor
        loop = None if meter.cut is None else self.sites[meter.cut]
        return LimitedFit(sample, outcome, level, is_abandoned or loop is not None, loop)

    def record(self, sample: Sample, level: int) -> tuple[LimitedFit, Recorder]:
        recorder = vars(builtins)[RECORDER] = Recorder(self.sites)
        called = {site.outermost for site in self.sites if (site.file, site.name) in self._called}
        with ExitStack() as undo:
            for function in called:
                self._install(function, undo, records=True)
            fit = self.run(sample, level)
        self.work += WORK_OF_AN_EVENT * len(recorder.events)
        return fit, recorder

    @contextmanager
    def as_edited(self, edit: Edit) -> Iterator[None]:
        with edit.made(), ExitStack() as undo:
            self._install(edit.site.outermost, undo)
            with only_computing():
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
                    given = (ast.literal_eval(stated) if is_number(stated) else it for stated, it in defaults)
                    put(function, "__defaults__", tuple(given))
