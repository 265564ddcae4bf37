"""What grading needs of a solver, wherever it runs. Importable without NumPy, so that it can start first."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol

from svm_oracle.candidates.effort import Effort
from svm_oracle.candidates.python.calling import Calling
from svm_oracle.problem.declaration import Declaration

if TYPE_CHECKING:
    from svm_oracle.problem.answer import Answer
    from svm_oracle.problem.arrays import Floats, Matrix
    from svm_oracle.problem.multiclass import Column, MulticlassProblem
    from svm_oracle.problem.problem import Problem

Storage = Literal["dense", "fortran", "integer", "csr", "csr-unsorted", "csr-repeated"]
Ending = Literal[
    "answered",
    "unsupported",
    "raised",  # the solver reported an error, and meant to
    "crashed",  # its code tripped
    "died",  # its process ended
    "timeout",
    "starved",  # it got too little of the processor to use up its time, which says nothing of the solver
    "untried",  # the run stopped early, since it only hung or died
    "malformed",  # NaN, a wrong shape, garbage
    "broken",  # its adapter broke the protocol, which says nothing of the solver either
]


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """One fit, and the points at which to evaluate it. `dataclasses.replace` gives a paired run."""

    problem: "Problem | MulticlassProblem"  # before any scaling of features that the candidate declares
    declaration: Declaration
    queries: "Matrix"
    seed: int = 0  # for the global random generators; below 2³²
    settings: Mapping[str, Any] = field(default_factory=dict)  # the solver's own, such as max_iter
    column_queries: "Mapping[Column, Matrix]" = field(default_factory=dict)  # for one subproblem each

    # Ways to put the same question. A session that has no such notion answers "unsupported".
    storage: Storage = "dense"
    classes: tuple[Any, Any] = (-1, 1)  # how y names the negative and the positive class
    batch: int | None = None  # ask this many queries at a time
    earlier: "Problem | None" = None  # fit the same instance to this data first
    by_class: bool = False  # give the weights as class_weight

    # A Python candidate's process calls this in place of the fit, with its way to fit. It limits its work.
    study: "Callable[[Callable[[Request], Outcome]], Any] | None" = None

    @cached_property
    def binary(self) -> "Problem":
        """The problem or one of its subproblems, which all have the same task, kernel and parameters."""
        from svm_oracle.problem.problem import Problem

        return self.problem if isinstance(self.problem, Problem) else self.problem.subproblems()[0].problem()

    @property
    def is_multiclass(self) -> bool:
        return self.problem is not self.binary or self.binary.is_joint

    @property
    def parameter(self) -> float:
        """What the candidate gets in place of C."""
        return self.declaration.parameter_for(self.binary.C, self.problem.X.shape[0])

    def require_plain(
        self, tasks: Collection[str], kernels: Collection[str], *, takes_multiclass: bool = False
    ) -> None:
        """Raises NotImplementedError for what a program cannot be asked."""
        problem = self.binary
        if self.study:
            raise NotImplementedError("Only Python code can be traced.")
        if problem.task not in tasks:
            raise NotImplementedError(f"It does not offer the task {problem.task}.")
        if problem.kernel not in kernels:
            raise NotImplementedError(f"It does not offer the {problem.kernel} kernel.")
        ways = self.storage, self.classes, self.batch, self.earlier, self.by_class
        if self.is_multiclass and not takes_multiclass:
            raise NotImplementedError(
                "It takes two classes only. For more, its greeting declares multiclass."
            )
        if ways != ("dense", (-1, 1), None, None, False):
            raise NotImplementedError("A program gets its data in one form only: dense, and labelled ±1.")
        if self.settings:
            raise NotImplementedError("A program takes its settings in its command.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    ending: Ending
    answer: "Answer | None" = None  # given exactly when the ending is "answered"
    message: str = ""
    seconds: float = 0.0
    warnings: tuple[str, ...] = ()
    output: str = ""  # the end of what it printed, with any traceback
    mutated: tuple[str, ...] = ()  # the inputs that the fit changed: "X", "y", "sample_weight"
    nan_in: str = ""  # the name of the output that made it malformed by holding NaN
    studied: Any = None  # what the request's study returned, which ends as "untried"


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What a candidate says of itself."""

    declaration: Declaration = field(default_factory=Declaration)
    versions: dict[str, str] = field(default_factory=dict)
    is_estimator: bool = False  # only an estimator is asked with other labels than ±1
    claims_scikit: bool = False  # and only one of scikit-learn's kind must get them right
    takes_C: bool = True
    calling: Calling | None = None  # for Python candidates
    efforts: tuple[Effort, ...] = ()  # with the values that the user's settings give them
    worked_out: tuple[str, ...] = ()  # how it is called and read, where it did not say so itself
    adapter: str = ""  # the source of the adapter that does so


class Session(Protocol):
    """A running candidate. It serves one call at a time, but `close` may come from any thread."""

    def profile(self) -> Profile:
        """Wait until it has loaded. Raises InputError if it cannot: that is no fault of the solver."""

    def fit(self, request: Request) -> Outcome:
        """Whatever the solver does is an outcome, and the session stays usable."""

    def close(self) -> None:
        """End every process that it started."""


class Candidate(Protocol):
    """A recipe for sessions."""

    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> tuple[str, ...]:
        """What names it after `svm-oracle grade`. Empty for an object that has no such name."""

    def start(self, time_limit: float) -> Session:
        """Return at once, and load meanwhile. The limit is in seconds for each fit."""


def require_unweighted(weights: "Floats") -> None:
    if (weights != 1).any():
        raise NotImplementedError("It takes no sample_weight.")


def class_weights(labels: "Floats", weights: "Floats") -> tuple[float, ...]:
    """The weight of each class, in the order of their labels."""
    pairs = sorted(set(zip(labels.tolist(), weights.tolist(), strict=True)))
    if len(dict(pairs)) < len(pairs):
        raise NotImplementedError("It takes a weight for each class, but none for each row.")
    return tuple(weight for _, weight in pairs)
