"""From a file to an adapter, or to one question."""

import re
from collections.abc import Iterator, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from types import ModuleType

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.calls import PLAIN_LAYOUTS, STRENGTHS, ZERO_ONE, Call, Handover
from svm_oracle.candidates.finding.classes import for_many_classes
from svm_oracle.candidates.finding.documented import documented_ending, is_documented, states_its_outputs
from svm_oracle.candidates.finding.entries import KERNEL_ROLES, EntryPoint, entries_of, in_context
from svm_oracle.candidates.finding.laws import Experiments
from svm_oracle.candidates.finding.names import suggests
from svm_oracle.candidates.finding.predictors import SECOND_COLUMN, BrokenPredictor, Unread, next_step
from svm_oracle.candidates.finding.readings import OneAnswer, Reading, read
from svm_oracle.candidates.finding.sections import sections_of
from svm_oracle.candidates.finding.trials import FitFailed, Overtime, TrialFit, toys
from svm_oracle.candidates.finding.writing import adapter_for, as_documented
from svm_oracle.candidates.python.adapter import Adapter
from svm_oracle.candidates.python.opening import Opening, WrittenAdapter
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, RBF, KernelType
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, NU_SVC, NU_SVR, TASKS, TaskType

NARROWEST_TUBE = 0.05
MOST_SECTIONS = 3
LARGE = 20  # times the usual rows, for a solver whose batches are larger than a toy
WRITE_ONE = "write a function fit(X, y, C) that calls it: docs/adapters.md shows how."

Failures = list[tuple[Call, Exception]]
Solver = tuple[list[Reading], Declaration]  # a reading for each kernel, or none if it is called as documented


class TooSlow(InputError):
    """A trial fit did not end."""


class Finder:
    """`name` is that of the definition, where the user gave it."""

    def __init__(self, file: str, module: ModuleType, name: str, opening: Opening) -> None:
        self.file, self.module, self.name, self.opening = file, module, name, opening
        self.settings, self.declared, self.seconds = opening.settings, opening.declared, opening.seconds

    def adapter(self) -> WrittenAdapter:
        """Raises InputError."""
        entries = entries_of(self.module, self.name)
        found: dict[EntryPoint, Solver] = {}
        questions: list[InputError] = []
        for entry in chain(entries, self._sections(entries, found)):
            # The script would only run the slow solver again.
            if entry.code.statements and any(isinstance(each, TooSlow) for each in questions):
                break
            if all(_is_rival(entry, each) for each in found):
                try:
                    found[entry] = self._solver(entry)
                except InputError as question:
                    questions.append(question)
        if len(found) > 1 and not _share_the_kernels(found):
            first = min(found, key=lambda each: each.script.first_call(each.name))
            found = {first: found[first]} if first.is_called else found
        if len(found) > 1 and not _share_the_kernels(found):
            listed = " or ".join(f"{self.file}:{each.name}" for each in found)
            raise InputError(f"it holds {len(found)} solvers. Which one is meant? Name it, as {listed}.")
        for entry, (_, declaration) in found.items():
            readings = [reading for each, _ in found.values() for reading in each]
            written = (
                adapter_for(self.file, readings, declaration)
                if readings
                else as_documented(self.file, entry.name)
            )
            taken = {name for each in found for name in (each.name, *each.code.names)}
            others = ", ".join(
                {each.name: None for each in entries if each.parameter and each.name not in taken}
            )
            note = [f"Passed over {others}. FILE:NAME chooses another solver."] * bool(others)
            return replace(written, worked_out=(*written.worked_out, *note))
        if questions:
            raise questions[0]
        raise InputError(
            "no function or class in it takes training data, and its script trains no w or alpha on an X. "
            "Which code is the solver? Put it in a function fit(X, y, C)."
        )

    def _sections(self, entries: list[EntryPoint], found: Sized) -> Iterator[EntryPoint]:
        """Until a solver is found. Other code must not stand in for a solver that fails."""
        solvers = [each.code for each in entries if suggests(names.TRAINS, each.title)]
        for section in [] if found else sections_of(self.module)[:MOST_SECTIONS]:
            if not found and (not solvers or any(map(section.code.uses, solvers))):
                yield section

    def _solver(self, entry: EntryPoint) -> Solver:
        if not (self.name or entry.code.statements) and _needs_no_adapter(entry, self.opening):
            return [], Declaration()
        task = self._task(entry)
        if "epsilon" not in task.parameters:
            while tolerance := entry.having("epsilon"):
                entry = entry.recast(tolerance, "tolerance")
        questions = []
        for variant in self._with_parameter(entry) if task.has_C else [entry]:
            try:
                readings = self._readings(variant, task)
                declaration = self._declaration(readings[0], task)
                return [self._graded(each, declaration) for each in readings], declaration
            except InputError as question:
                questions.append(question)
                if isinstance(question, TooSlow):  # each further try would cost a time limit
                    break
        raise questions[-1]

    def _task(self, entry: EntryPoint) -> TaskType:
        task = TASKS[self.declared.get("task", C_SVC.name)]
        if "task" not in self.declared:
            regresses = suggests(names.REGRESSES, entry.title) or self._regresses(entry)
            task = EPSILON_SVR if regresses else C_SVC
            if entry.having("nu") and not (entry.having("epsilon") if regresses else entry.parameter):
                task = NU_SVR if regresses else NU_SVC
        if Declaration(**self.declared).variant:
            raise InputError(f"neither an L1 term nor a joint loss is worked out. Please {WRITE_ONE}")
        if (scheme := self.declared.get("multiclass", "none")) == "ovo" or (scheme != "none" and task.has_nu):
            raise InputError(
                f"with several classes, only a C-SVC under ovr is worked out. Please {WRITE_ONE}"
            )
        if task.has_nu and not (task.has_y and entry.having("y") and entry.having("nu")):
            raise InputError(f"{entry.title} takes no labels, or no nu. Please {WRITE_ONE}")
        if "epsilon" in task.parameters and not entry.having("epsilon"):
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
        return reading.understands >= 1 or (is_wide and reading.witness == "predict")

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
        failures: Failures = []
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
            layouts = [readings[0].call.layout] if readings else calls[0].layouts()
            reading = self._best(calls, layouts, task, failures) or _with_broken_predictor(
                readings, failures, kernel
            )
            readings += [reading] if reading else []
            if readings and first_only:
                break
        if not (readings or first_only):
            readings = self._on_more_rows(failures, task) or _learning_nothing(*failures[0])
        if not readings:
            raise _question(*max(failures, key=lambda each: isinstance(each[1], Unread)))
        return readings

    def _on_more_rows(self, failures: Failures, task: TaskType) -> list[Reading]:
        """A call that works there is the right one, and to fail on few rows is the solver's fault."""
        of_size = ArithmeticError | IndexError | ValueError | None
        calls = [
            replace(call, size=LARGE)
            for call, failure in failures
            if call.kernel is LINEAR
            and call.layout == Handover()
            and isinstance(getattr(failure, "error", None), of_size)
        ]
        reading = self._best(calls, [*PLAIN_LAYOUTS], task, [])
        return [reading] if reading and reading.understands >= 1 else []

    def _best(
        self, calls: list[Call], layouts: list[Handover], task: TaskType, failures: Failures
    ) -> Reading | None:
        """The first layout of the data that it understands best, or else a plain one that can be read."""
        found: list[Reading] = []
        for layout in layouts:
            is_zero_one = layout.labels == ZERO_ONE.labels
            is_wanted = not is_zero_one or any(each.predicts_zero_one for each in found)
            # Once it has understood one form of the rows, only other labels may still do better.
            understood = {each.call.layout.rows for each in found if each.understands >= 1}
            is_settled = understood and not (is_wanted and layout.rows in understood and not layout.together)
            if is_settled or (is_zero_one and task.is_regression):
                continue
            reading = self._with_its_kernel([replace(each, layout=layout) for each in calls], task, failures)
            is_plain = layout == layouts[0] or (layout in PLAIN_LAYOUTS and reading and reading.witness)
            # Any other would be a guess. Labels 0 and 1 may come out backwards through its own fault.
            if reading and (is_plain or reading.understands >= (0.5 if is_zero_one else 1)):
                found.append(reading)
                if _merit(reading) == (2, True):
                    break
        return max(found, key=_merit, default=None)

    def _with_its_kernel(self, calls: list[Call], task: TaskType, failures: Failures) -> Reading | None:
        """A kernel that was asked for by name is graded even if f does not show it: that may be its fault."""
        named = belied = None
        for call in calls:
            if belied and call.selection.get("kernel") == call.kernel_function:
                return belied  # ours must not stand in for a faulty one of its own
            if any(_is_slow(error) and one.kernel is call.kernel for one, error in failures):
                break  # each further try would cost a time limit
            try:
                reading, fit = self._read(call, task)
            except (FitFailed, Unread) as error:
                failures.append((call, error))
                continue
            if reading.shows_kernel:
                return reading
            named = named or (reading if call.is_explicit else None)
            belied = belied or (reading if call.kernel.is_radial and not all(fit.kernel_checks) else None)
            failures.append((call, Unread(f"gave an f that is not that of the {call.kernel.name} kernel")))
        return named

    def _read(self, call: Call, task: TaskType) -> tuple[Reading, TrialFit]:
        """With any steps that the fit leaves to its caller. Raises FitFailed and Unread."""
        first, second, spare = toys(call.size, is_regression=task.is_regression)
        fits = [TrialFit(call, first, self.seconds)]
        try:
            fits.append(TrialFit(call, second, self.seconds))
        except FitFailed:  # the call has worked once, so this is a fault for the cases to find
            fits.append(TrialFit(call, spare, self.seconds))
        try:
            reading = read(fits, is_regression=task.is_regression)
        except Unread:
            if completed := self._completed(fits[0], task):
                return completed
            raise
        is_whole = reading.witness or (reading.has_intercept and "b" in reading.outputs)
        return (None if is_whole else self._completed(fits[0], task)) or (reading, fits[0])

    def _completed(self, fit: TrialFit, task: TaskType) -> tuple[Reading, TrialFit] | None:
        if step := next_step(fit):
            with suppress(FitFailed, Unread):
                return self._read(replace(fit.call, afterwards=(*fit.call.afterwards, step)), task)
        return None

    def _graded(self, reading: Reading, declaration: Declaration) -> Reading:
        """The outputs whose meaning is certain for this task."""
        try:
            if declaration.multiclass != "none":
                reading = for_many_classes(reading, self.seconds)
            elif SECOND_COLUMN in reading.f:  # that is f only if each class has a problem of its own
                for_many_classes(reading, self.seconds)
        except (FitFailed, Unread) as error:
            raise _question(reading.call, error) from None
        if not TASKS[declaration.task].divides_by_rho:
            return reading
        labels = reading.outputs.get("predict", f"np.sign({reading.f})")
        return replace(
            reading, outputs={"predict": labels}, limit="its labels, since ν-SVCs scale f in several ways"
        )

    def _declaration(self, reading: Reading, task: TaskType) -> Declaration:
        entry = reading.call.entry
        experiments = Experiments(reading, self.seconds, is_regression=task.is_regression)
        law: Declaration | None = Declaration()
        if task.has_nu:
            return Declaration(**{"task": task.name, "feature_scaling": reading.scaling, **self.declared})
        if not entry.parameter:
            if "form" not in self.declared and (task.is_regression or not experiments.has_hard_margin()):
                raise InputError(
                    f"nothing that {entry.title} takes acts as C. Does it solve the hard margin? Then pass "
                    "--form hard-margin. Otherwise make C an argument."
                )
            law = Declaration(form="hard-margin")
        elif (
            "parameter" not in self.declared
            and (
                entry.parameter.role != "C"
                or (entry.parameter.name != "C" and experiments.weighs_the_penalty())
            )
            and not (law := experiments.law())
        ):
            raise InputError(
                f"the trial fits of {entry.title} do not show how {entry.parameter.name} stands for C. What "
                "does it minimize? Pass --parameter 1/nC for λ/2 ‖w‖² + mean hinge loss, and also "
                "--parameter-factor 0.5 for λ‖w‖². docs/declarations.md has the other laws, and --loss."
            )
        elif (
            entry.having("C")
            and law == Declaration()
            and "loss" not in self.declared
            and experiments.squares_the_hinge()
        ):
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


def _with_broken_predictor(readings: list[Reading], failures: Failures, kernel: KernelType) -> Reading | None:
    """To leave this kernel out would hide the crash. The cases find it, if the call worked with another."""
    outputs = readings[0].outputs if readings else {}
    own = {key: text for key, text in outputs.items() if re.search(r"\bmodel\.\w+\(\w+=[Qq]\)", text)}
    for call, error in failures:
        if call.kernel is kernel and call.is_explicit and isinstance(error, BrokenPredictor):
            if not own:
                raise _question(call, error)
            return replace(readings[0], call=call, outputs=own)
    return None


def _learning_nothing(call: Call, failure: Exception) -> list[Reading]:
    """With C, the plain call and no setting of ours, that is the solver's own fault."""
    return (
        [failure.reading]
        if isinstance(failure, OneAnswer) and call.entry.having("C") and not call.chosen
        else []
    )


def _merit(reading: Reading) -> tuple[float, bool]:
    """One that predicts 0 and 1 is likely to expect them."""
    return reading.understands, reading.call.layout.labels == ZERO_ONE.labels or not reading.predicts_zero_one


def _share_the_kernels(found: dict[EntryPoint, Solver]) -> bool:
    """Such as one function for the linear kernel and one for the Gaussian, which solve the same problem."""
    solvers = list(found.values())
    kernels = [reading.call.kernel.name for readings, _ in solvers for reading in readings]
    forms = {
        (readings[0].call.variable, declaration) if readings else None for readings, declaration in solvers
    }
    return len(forms) == 1 and 0 < len(kernels) == len(set(kernels))


def _is_slow(failure: Exception) -> bool:
    return isinstance(failure, FitFailed) and failure.is_slow


def _needs_no_adapter(entry: EntryPoint, opening: Opening) -> bool:
    definition = entry.code.definition
    try:
        profile = Adapter(definition).profile
    except Exception:  # its constructor may raise anything, and the trial fits will tell of it
        return False
    if hasattr(definition, "declaration"):
        return True
    if Declaration(**opening.declared).variant:  # it is taken as it stands, or not at all
        return is_documented(entry.code) and (entry.is_class or states_its_outputs(entry.code))
    if not ((entry.having("C") or entry.having("nu")) and is_documented(entry.code)):
        return False
    if entry.is_class:  # an optional epsilon leaves the task open
        is_plain = profile.claims_scikit and not entry.having("epsilon")
    else:
        is_plain = states_its_outputs(entry.code)
    return is_plain and documented_ending(definition, opening) == "answered"


def _is_rival(entry: EntryPoint, found: EntryPoint) -> bool:
    """Another solver, as likely to be meant: no helper or caller of the one that was found."""
    is_related = entry.name == found.name or entry.code.uses(found.code) or found.code.uses(entry.code)
    is_lesser = (found.parameter and not entry.parameter) or (
        suggests(names.IS_AN_SVM, found.name) and not suggests(names.IS_AN_SVM, entry.name)
    )
    may_add_a_kernel = any(each.having("kernel", *KERNEL_ROLES) for each in (entry, found))
    return not (is_related or is_lesser or (found.is_called and not may_add_a_kernel))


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
    return (TooSlow if _is_slow(failure) else InputError)(
        f"on a tiny problem, {call.entry.title} {failure}. It was called so:{lines}\nIs that the right call? "
        f"If so, the fault is the solver's. If not, {WRITE_ONE} {remedy}".strip()
    )
