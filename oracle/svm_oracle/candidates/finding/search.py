"""From a file to an adapter, or to one question."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import ModuleType

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.calls import PLAIN_LAYOUTS, STRENGTHS, ZERO_ONE, Call, Handover
from svm_oracle.candidates.finding.documented import is_documented, states_its_outputs
from svm_oracle.candidates.finding.entries import EntryPoint, entries_of, in_context
from svm_oracle.candidates.finding.laws import Experiments
from svm_oracle.candidates.finding.names import suggests
from svm_oracle.candidates.finding.predictors import BrokenPredictor, Unread
from svm_oracle.candidates.finding.readings import Reading, read
from svm_oracle.candidates.finding.trials import FitFailed, Overtime, TrialFit, toys
from svm_oracle.candidates.finding.writing import adapter_for, as_documented
from svm_oracle.candidates.python.adapter import Adapter
from svm_oracle.candidates.python.opening import Opening, WrittenAdapter
from svm_oracle.candidates.python.sources import read_statements
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, RBF
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, TASKS, TaskType

NARROWEST_TUBE = 0.05
WRITE_ONE = "write a function fit(X, y, C) that calls it: docs/adapters.md shows how."


class Finder:
    """`name` is that of the definition, where the user gave it."""

    def __init__(self, file: str, module: ModuleType, name: str, opening: Opening) -> None:
        self.file, self.module, self.name = file, module, name
        self.settings, self.declared, self.seconds = opening.settings, opening.declared, opening.seconds

    def adapter(self) -> WrittenAdapter:
        """Raises InputError."""
        found: dict[EntryPoint, WrittenAdapter] = {}
        questions: dict[EntryPoint, InputError] = {}
        for entry in entries_of(self.module, self.name):
            if all(_is_rival(entry, each) for each in found):
                try:
                    found[entry] = self._adapter_for(entry)
                except InputError as question:
                    questions[entry] = question
        if len(found) > 1:
            listed = " or ".join(f"{self.file}:{each.name}" for each in found)
            raise InputError(f"it holds {len(found)} solvers. Which one is meant? Name it, as {listed}.")
        for entry, written in found.items():
            others = ", ".join({each.name: None for each in questions if _is_rival(each, entry)})
            note = [f"Passed over {others}, which could not be worked out. FILE:NAME says why."] * bool(
                others
            )
            return replace(written, worked_out=(*written.worked_out, *note))
        if questions:
            raise next(iter(questions.values()))
        raise InputError(
            "no function or class in it takes training data. Which code is the solver? Put it in a function "
            "fit(X, y, C)."
        )

    def _adapter_for(self, entry: EntryPoint) -> WrittenAdapter:
        if not self.name and _needs_no_adapter(entry):
            return as_documented(self.file, entry.name)
        task = self._task(entry)
        if not task.is_regression:
            while tolerance := entry.having("epsilon"):
                entry = entry.recast(tolerance, "tolerance")
        questions = []
        for variant in self._with_parameter(entry):
            try:
                readings = self._readings(variant, task)
                return adapter_for(self.file, readings, self._declaration(readings[0], task))
            except InputError as question:
                questions.append(question)
        raise questions[-1]

    def _task(self, entry: EntryPoint) -> TaskType:
        task = TASKS[self.declared.get("task", C_SVC.name)]
        if self.declared.get("multiclass", "none") != "none":
            raise InputError(
                f"only a solver of two classes is worked out. Leave out --multiclass, or {WRITE_ONE}"
            )
        if task.has_nu or (entry.having("nu") and not entry.parameter):
            raise InputError(
                f"{entry.title} takes ν, and such solvers scale f in several ways. Please {WRITE_ONE}"
            )
        if "task" not in self.declared and (suggests(names.REGRESSES, entry.title) or self._regresses(entry)):
            task = EPSILON_SVR
        if task.is_regression and not entry.having("epsilon"):
            raise InputError(
                f"{entry.title} seems to be a regression, but takes no epsilon. Does it classify? Then pass "
                f"--task {C_SVC.name}. Otherwise {WRITE_ONE}"
            )
        return task

    def _regresses(self, entry: EntryPoint) -> bool:
        """An epsilon is as often a tolerance. But a classifier's f does not follow real targets."""
        if not (epsilon := entry.having("epsilon")):
            return False
        try:
            [reading] = self._readings(entry, EPSILON_SVR, first_only=True)
        except InputError:
            return False
        # One that stops far short still predicts real numbers, and has an epsilon too wide for a tolerance.
        is_wide = epsilon.is_number and epsilon.default >= NARROWEST_TUBE
        return reading.separates or (is_wide and reading.witness == "predict")

    def _with_parameter(self, entry: EntryPoint) -> Iterator[EntryPoint]:
        """Where no name says which number stands for C, it is the one that follows a law."""
        unknown = [each for each in entry.arguments if not each.role and each.name not in self.settings]
        numbers = [each for each in unknown if each.is_required or each.is_number]
        is_untested = "parameter" in self.declared and len(numbers) > 1  # no law would tell them apart
        if not (entry.parameter or "form" in self.declared or is_untested):
            yield from (in_context(entry.recast(each, "regularizer")) for each in numbers)
        yield entry

    def _readings(self, entry: EntryPoint, task: TaskType, *, first_only: bool = False) -> list[Reading]:
        """One for each kernel that it is seen to offer."""
        readings: list[Reading] = []
        failures: list[tuple[Call, Exception]] = []
        strengths = STRENGTHS[:1] if entry.having("C") or not entry.parameter else STRENGTHS
        for kernel in (LINEAR, RBF, POLYNOMIAL):
            plain = (
                Call(entry=entry, kernel=kernel, given=self.settings, strength=each) for each in strengths
            )
            calls = [call for each in plain for call in each.selections()]
            if calls and (unknown := calls[0].unknown):
                name = unknown[0].name
                raise InputError(
                    f"{entry.title} requires {name}. What should it be? Pass --set {name}=VALUE."
                )
            if not calls or (readings and kernel.is_radial and not entry.having("kernel", "gram")):
                continue
            layouts = [readings[0].call.layout] if readings else calls[0].layouts(self._text)
            if reading := self._best(calls, layouts, task, failures):
                readings.append(reading)
            else:
                for call, error in failures:  # to leave this kernel out would hide the crash
                    if call.kernel is kernel and call.is_explicit and isinstance(error, BrokenPredictor):
                        raise _question(call, error)
            if readings and first_only:
                break
        if not readings:
            raise _question(*max(failures, key=lambda each: isinstance(each[1], Unread)))
        return readings

    def _best(
        self,
        calls: list[Call],
        layouts: list[Handover],
        task: TaskType,
        failures: list[tuple[Call, Exception]],
    ) -> Reading | None:
        """The first layout of the data that it understands, or else a plain one that can be read."""
        fallback = None
        for layout in layouts:
            if layout == ZERO_ONE and (task.is_regression or (fallback and not fallback.predicts_zero_one)):
                continue
            reading = self._with_its_kernel([replace(each, layout=layout) for each in calls], task, failures)
            if reading and reading.separates and (layout == ZERO_ONE or not reading.predicts_zero_one):
                return reading
            # Any other would be a guess.
            if layout in layouts[:1] or (layout in PLAIN_LAYOUTS and reading and reading.witness):
                fallback = fallback or reading
        return fallback

    def _with_its_kernel(
        self, calls: list[Call], task: TaskType, failures: list[tuple[Call, Exception]]
    ) -> Reading | None:
        """A kernel that was asked for by name is graded even if f does not show it: that may be its fault."""
        named = belied = None
        for call in calls:
            selected = call.selection.get("kernel", "")
            if belied and selected == call.kernel_function:
                return belied  # ours must not stand in for a faulty one of its own
            if any(getattr(error, "is_slow", False) and one.kernel is call.kernel for one, error in failures):
                break  # each further try would cost a time limit
            try:
                fits = [TrialFit(call, toy, self.seconds) for toy in toys(is_regression=task.is_regression)]
                reading = read(fits, is_regression=task.is_regression)
            except (FitFailed, Unread) as error:
                failures.append((call, error))
                continue
            if reading.shows_kernel:
                return reading
            named = named or (reading if call.is_explicit else None)
            has_plain_scores = reading.witness and reading.f and reading.scaling == "none"
            if call.kernel.is_radial and selected.startswith("partial(") and has_plain_scores:
                belied = belied or reading
            failures.append((call, Unread(f"gave an f that is not that of the {call.kernel.name} kernel")))
        return named

    def _declaration(self, reading: Reading, task: TaskType) -> Declaration:
        entry = reading.call.entry
        experiments = Experiments(reading, self.seconds, is_regression=task.is_regression)
        law: Declaration | None = Declaration()
        if not entry.parameter:
            if "form" not in self.declared and (task.is_regression or not experiments.has_hard_margin()):
                raise InputError(
                    f"nothing that {entry.title} takes acts as C. Does it solve the hard margin? Then pass "
                    "--form hard-margin. Otherwise make C an argument."
                )
            law = Declaration(form="hard-margin")
        elif (
            entry.parameter.role != "C"
            and "parameter" not in self.declared
            and not (law := experiments.law())
        ):
            raise InputError(
                f"the trial fits of {entry.title} do not show how {entry.parameter.name} stands for C. What "
                "does it minimize? Pass --parameter 1/nC for λ/2 ‖w‖² + mean hinge loss, and also "
                "--parameter-factor 0.5 for λ‖w‖². docs/declarations.md has the other laws, and --loss."
            )
        elif entry.having("C") and "loss" not in self.declared and experiments.squares_the_hinge():
            raise InputError(
                f"the trial fits of {entry.title} show a squared hinge loss. Is that meant? Then pass "
                "--loss squared_hinge. Otherwise pass --loss hinge."
            )
        assert law
        declaration = replace(law, **{"task": task.name, "feature_scaling": reading.scaling, **self.declared})
        if "intercept" in self.declared:
            return declaration
        if not reading.has_intercept:
            return replace(declaration, intercept="none")
        is_penalized = entry.parameter and experiments.penalizes_b(declaration)
        return replace(declaration, intercept="penalized") if is_penalized else declaration

    @cached_property
    def _text(self) -> str:
        return "\n".join(ast.unparse(each.node) for each in read_statements(Path(self.file)))


def _needs_no_adapter(entry: EntryPoint) -> bool:
    definition = entry.code.definition
    try:
        profile = Adapter(definition).profile
    except Exception:  # its constructor may raise anything, and the trial fits will tell of it
        return False
    if hasattr(definition, "declaration"):
        return True
    if not ((entry.having("C") or entry.having("nu")) and is_documented(entry.code)):
        return False
    if entry.is_class:  # an optional epsilon leaves the task open
        return profile.claims_scikit and not entry.having("epsilon")
    return states_its_outputs(entry.code)


def _is_rival(entry: EntryPoint, found: EntryPoint) -> bool:
    """Another solver, as likely to be meant: no helper or caller of the one that was found."""
    is_related = entry.name == found.name or entry.code.uses(found.code) or found.code.uses(entry.code)
    is_lesser = (found.parameter and not entry.parameter) or (
        suggests(names.IS_AN_SVM, found.name) and not suggests(names.IS_AN_SVM, entry.name)
    )
    return not (is_related or is_lesser)


def _question(call: Call, failure: Exception) -> InputError:
    cause = getattr(failure, "error", None)
    if isinstance(cause, ModuleNotFoundError):
        return InputError(f"{call.entry.title} needs the module {cause.name}. Install it beside svm-oracle.")
    remedy = "If it is only slow, raise --time-limit, or lower its budget with --set." * isinstance(
        cause, Overtime
    )
    if call.settings and not remedy:
        remedy = f"To change {', '.join(call.settings)}, pass --set NAME=VALUE."
    lines = "".join(f"\n    {line}" for line in call.lines())
    return InputError(
        f"on a tiny problem, {call.entry.title} {failure}. It was called so:{lines}\nIs that the right call? "
        f"If so, the fault is the solver's. If not, {WRITE_ONE} {remedy}".strip()
    )
