"""What grading produces, and all that a view may use. Every float is finite; what is unknown is None."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from svm_oracle.display import Displayed
from svm_oracle.grading.baseline.changes import Comparison
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.settings import SettingValue
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, Proof, TaskName

Status = Literal["pass", "fail", "crash", "timeout", "unsupported", "undecided"]
FAILURES: frozenset[Status] = frozenset({"fail", "crash", "timeout"})
MOST_DIGITS = 16.0
Numbers = tuple[float, ...]
RowsKind = Literal["training", "test"]


@dataclass(frozen=True)
class SourceLine:
    file: str  # in a notebook, with the cell: `svm.ipynb, cell 3`
    line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    code: str
    message: str
    evidence: tuple[str, ...] = ()
    constant: float | None = None  # fitted, such as the factor on C
    remedy: str = ""
    lines: tuple[SourceLine, ...] = ()  # up to three, the likeliest first
    is_guess: bool = False  # it fits what was seen, but was not shown. The message then says "perhaps"


@dataclass(frozen=True, kw_only=True)
class AnswerSummary:
    """An answer in brief, to be shown beside another."""

    w: Numbers | None = None  # the first few components
    b: float | None = None
    b_interval: tuple[float, float] | None = None  # the reference's only
    objective: float | None = None


@dataclass(frozen=True, kw_only=True)
class WorstPoint:
    """Where the error is largest: evidence that anyone can replay."""

    row: int | None  # None for a probe
    x: Numbers  # the first few coordinates
    found: float  # the candidate's score, or its label
    required: float  # the optimal score


@dataclass(frozen=True, kw_only=True)
class Measures:
    """Shown beside the error, never part of it. None where the candidate's outputs do not give one."""

    suboptimality: float | None = None  # (P − P*) / |P*|
    w_error: float | None = None  # ‖w − w*‖ / ‖w*‖
    changed_predictions: int | None = None  # training rows on the other side of the boundary
    dual_suboptimality: float | None = None  # (P* − D(α)) / P*
    kkt_stationarity: float | None = None
    kkt_primal_feasibility: float | None = None
    kkt_dual_feasibility: float | None = None
    kkt_complementarity: float | None = None


@dataclass(frozen=True, kw_only=True)
class Consequence:
    """What a failure does to the predictions on some rows."""

    on: RowsKind
    rows: int
    changed: int | None = None  # labels that the optimum gives otherwise
    moves: tuple[float, float] | None = None  # of a regression: the median and the largest, in units of y


@dataclass(frozen=True, kw_only=True)
class Plot:
    """A sample of the training rows, and in one or two dimensions both decision functions on a grid.

    A grid holds f at `itertools.product(*axes)`: the last axis varies fastest. The candidate's numbers are
    labels if it was graded on labels, and its grid is empty if it could not be evaluated there.
    """

    labels: tuple[int, ...]  # −1 or +1, and all +1 without classes
    support: tuple[bool, ...]  # α > 0 in the reference
    candidate: Numbers
    reference: Numbers
    points: tuple[Numbers, ...] = ()
    axes: tuple[Numbers, ...] = ()
    candidate_grid: Numbers = ()
    reference_grid: Numbers = ()
    task: TaskName = DEFAULT_TASK
    targets: Numbers = ()  # of a regression
    epsilon: float = 0.0

    def __post_init__(self) -> None:
        rows, cells = len(self.labels), math.prod(map(len, self.axes)) if self.axes else 0
        if not (
            len(self.support) == len(self.candidate) == len(self.reference) == rows
            and [len(point) for point in self.points] == ([len(self.axes)] * rows if self.axes else [])
            and len(self.targets) == (rows if TASKS[self.task].is_regression else 0)
            and len(self.reference_grid) == cells
            and len(self.candidate_grid) in {0, cells}
        ):
            raise ValueError("the lengths in a plot disagree")


@dataclass(frozen=True, kw_only=True)
class Verdict(Displayed):
    """The grade of one answer to one problem."""

    status: Status
    error: float | None = None
    least_error: float | None = None  # what is left of it once every doubt is counted in the answer's favour
    level: Level
    message: str = ""
    notes: tuple[str, ...] = ()  # worth knowing, and no fault
    problem: str = ""  # its size, C and kernel, in words
    objective: str = ""  # the objective that was graded, written out
    graded_on: Literal["scores", "labels", "refusal"] | None = None  # refusal: of data that is not separable
    proof: Proof | None = None
    diagnoses: tuple[Diagnosis, ...] = ()
    converged: bool | None = None  # what the candidate itself reported
    consequences: tuple[Consequence, ...] = ()  # only of a failure
    measures: Measures = Measures()
    candidate: AnswerSummary | None = None
    reference: AnswerSummary | None = None
    worst: WorstPoint | None = None
    plot: Plot | None = field(default=None, repr=False)  # only where the answer did not pass

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def silent(self) -> bool:
        """A wrong answer that came with no warning."""
        return self.status == "fail" and self.converged is not False

    @property
    def tolerance(self) -> float:
        return TOLERANCES[self.level]

    @property
    def digits(self) -> float | None:
        """−log10(error), from 0 to 16."""
        return None if self.error is None else max(0.0, -math.log10(max(self.error, 10**-MOST_DIGITS)))

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail."""
        return self.passed


def severity(verdict: Verdict) -> tuple[int, float]:
    """Of the verdicts on the functions of one model, the most severe stands for them all."""
    return {"pass": 0, "undecided": 1}.get(verdict.status, 2), verdict.error or 0


@dataclass(frozen=True, kw_only=True)
class CaseResult(Verdict):
    id: str
    suite: str = ""
    tags: tuple[str, ...] = ()
    catches: str = ""
    content_hash: str = ""
    fingerprint: tuple[float, ...] = ()  # of the answer, for a baseline
    own: bool = False  # not one of the built-in cases
    passed_repeats: int | None = None  # with repeats, the rest describes the worst of them
    best_digits: float | None = None  # likewise only with repeats
    seconds: float = 0.0  # spent in the candidate
    warnings: tuple[str, ...] = ()
    output: str = ""  # the end of what it printed, with any traceback
    replay: str = ""  # a shell command, or a Python call for a candidate that has no name to load it by

    @property
    def silent(self) -> bool:
        return super().silent and not self.warnings


@dataclass(frozen=True, kw_only=True)
class Results(Displayed):
    """One run of one candidate."""

    candidate: str
    settings: dict[str, SettingValue] = field(default_factory=dict)  # the solver's own, as they were passed
    worked_out: tuple[str, ...] = ()  # how to call the candidate, where it did not say
    declaration: Declaration
    objective: str
    level: Level
    suite: str
    seed: int
    repeats: int = 1  # fits of each case, each under another seed
    time_limit: float  # seconds a case
    versions: dict[str, str]
    started: str  # ISO 8601, UTC
    seconds: float
    complete: bool = True  # False after Ctrl-C: the cases are those graded until then
    diagnoses: tuple[Diagnosis, ...] = ()
    baseline: Comparison | None = None
    cases: tuple[CaseResult, ...] = field(repr=False)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(case.status for case in self.cases)

    @property
    def failures(self) -> tuple[CaseResult, ...]:
        return tuple(case for case in self.cases if case.status in FAILURES)

    @property
    def silent(self) -> int:
        """How many wrong answers came with no warning."""
        return sum(case.silent for case in self.cases)

    @property
    def notes(self) -> tuple[str, ...]:
        """Those of the cases, each once."""
        return tuple(dict.fromkeys(note for case in self.cases for note in case.notes))

    @property
    def graded_nothing(self) -> bool:
        """Raising an error on data that is not separable is no evidence of solving anything."""
        return all(case.error is None for case in self.cases)

    @property
    def passed(self) -> bool:
        """With a baseline, the failures that it knows are allowed."""
        if self.baseline is not None:
            return self.complete and self.baseline.passed and not self.graded_nothing
        return self.complete and not (self.failures or self.counts["undecided"] or self.graded_nothing)

    @property
    def tolerance(self) -> float:
        return TOLERANCES[self.level]

    def __bool__(self) -> bool:
        return self.passed
