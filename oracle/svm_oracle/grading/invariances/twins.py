"""Ways to put one problem twice that must not change f. paired.py runs them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Storage
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, Indices, Matrix, dense
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS

WITH_CLASSES = [name for name, task in TASKS.items() if task.is_classification]
WITH_COSTS = [name for name in WITH_CLASSES if TASKS[name].has_C]
REGRESSIONS = [name for name, task in TASKS.items() if task.is_regression]


@dataclass(frozen=True, eq=False)
class Twin:
    """The second run of a pair. Its optimal f at move(x) is sign × the first run's at x."""

    problem: Problem | None = None  # None for the same one
    move: Callable[[Matrix], Matrix] = lambda X: X
    sign: int = 1
    asking: Mapping[str, Any] = field(default_factory=dict)  # fields of the Request


@dataclass(frozen=True)
class Invariance:
    when: str  # completes "f changes when"
    code: str
    remedy: str
    twin: Callable[[Trial], Twin | None]  # None where the declared problem lacks this invariance
    is_same_problem: bool = False
    is_stress: bool = False  # asked only of built-in cases outside `core`
    may_refuse: bool = False  # by raising an error, which misleads nobody
    for_estimators: bool = False
    for_scikit: bool = False  # it uses scikit-learn's words, and any error is taken to refuse them
    for_pairs: bool = False  # of classes among many. Libraries differ on the class weight of "the rest"
    for_two_classes: bool = False  # and so not for a joint loss
    provided: Twin | None = None  # it is broken only if the solver passes this one
    note: str = ""  # in place of a failure, for a class that does not claim to follow scikit-learn
    tasks: Collection[str] = tuple(TASKS)


def of_rows(problem: Problem, rows: Indices, weights: Floats | None = None) -> Twin:
    """A query of a precomputed kernel has a column for each training row."""
    return Twin(
        problem.of_rows(rows, weights), lambda X: X if problem.kernel_type.has_features else X[:, rows]
    )


def rescaled(trial: Trial, factor: float) -> Twin | None:
    """A penalty on b or an L1 term would have to scale too, and the max-r form measures f in units of X."""
    problem = trial.posed.given
    is_linear_with_C = problem.kernel_type.has_w and problem.task_type.has_C
    depends_on_units = problem.intercept == "penalized" or trial.posed.declaration.form == "max-r"
    depends_on_units |= problem.l1_share > 0
    if not is_linear_with_C or depends_on_units or not _is_unscaled(trial):
        return None
    return _moved(trial, lambda X: X * factor, C=problem.C / factor**2)


def _moved(trial: Trial, move: Callable[[Floats], Floats], **changes: Any) -> Twin | None:
    problem = trial.posed.given
    if not problem.kernel_type.has_features:
        return None
    return Twin(replace(problem, X=move(dense(problem.X)), **changes), lambda X: move(dense(X)))


def _is_unscaled(trial: Trial) -> bool:
    """A solver that scales features takes their spreads from the rows, whatever their weights."""
    return trial.posed.declaration.feature_scaling == "none"


def _random(trial: Trial) -> np.random.Generator:
    return np.random.default_rng(trial.request.seed)


def _shuffled(trial: Trial) -> Twin:
    problem = trial.posed.given
    rows = _random(trial).permutation(problem.n)
    # The other class comes first, since solvers like to take the first label for the positive one.
    labels = problem.targets if problem.is_joint else problem.directions
    return of_rows(problem, np.roll(rows, -int(np.argmax(labels[rows] != labels[0]))))


def scrambled(trial: Trial, seed: int) -> Twin:
    """Rows and columns in another order. To a solver with a fixed seed of its own, that is another seed."""
    problem, random = trial.posed.given, np.random.default_rng(seed)
    twin = of_rows(problem, random.permutation(problem.n))
    if not problem.kernel_type.has_features:
        return twin
    assert twin.problem is not None
    columns = random.permutation(problem.d)
    return Twin(replace(twin.problem, X=twin.problem.X[:, columns]), lambda X: X[:, columns])


def _columns_reversed(trial: Trial) -> Twin | None:
    return _moved(trial, lambda X: X[:, ::-1].copy()) if trial.posed.given.d > 1 else None


def _negated(trial: Trial) -> Twin:
    problem = trial.posed.given
    return Twin(
        replace(problem, y=-problem.targets, sample_weight=problem.weights, class_weight=None), sign=-1
    )


def _translated(trial: Trial) -> Twin | None:
    problem = trial.posed.given
    has_free_b = problem.intercept == "free" and problem.task_type.has_y
    is_absorbed = problem.kernel_type.is_radial or (problem.kernel_type.has_w and has_free_b)
    center = 2 * dense(problem.X).mean(axis=0)  # to the far side of the origin: no harder a problem
    return _moved(trial, lambda X: X - center) if is_absorbed or not _is_unscaled(trial) else None


def _rotated(trial: Trial) -> Twin | None:
    """‖w‖₁ depends on the axes."""
    d = trial.posed.given.d
    is_round = d > 1 and not trial.posed.given.l1_share
    rotation = np.linalg.qr(_random(trial).standard_normal((d, d))).Q
    return _moved(trial, lambda X: X @ rotation) if _is_unscaled(trial) and is_round else None


def _repeated(trial: Trial) -> Twin | None:
    problem = trial.posed.given
    counts = problem.weights.astype(int)
    if not _is_unscaled(trial) or (counts != problem.weights).any() or not 1 < counts.max() <= 10:
        return None
    return of_rows(problem, np.repeat(np.arange(problem.n), counts), np.ones(counts.sum()))


def _with_weightless_row(trial: Trial) -> Twin | None:
    """It comes first, and is the row that the optimum is surest of, mislabelled."""
    problem = trial.posed.given
    if not _is_unscaled(trial) or not problem.kernel_type.has_features or not problem.is_weighted:
        return None
    surest = np.argmax(problem.directions * trial.posed.reference.scores().value)
    rows = np.append(surest, np.arange(problem.n))
    longer = problem.of_rows(rows, np.append(0, problem.weights))
    return Twin(replace(longer, y=np.append(-longer.targets[0], longer.targets[1:])))


def _with_distant_rows(trial: Trial) -> Twin | None:
    problem, expected = trial.posed.given, trial.expected
    if expected is None or not _is_unscaled(trial) or not problem.kernel_type.has_features:
        return None
    is_clear = np.abs(expected.values) > 1.2 + max(-expected.shifts[0], expected.shifts[1])
    if not len(added := problem.n + np.flatnonzero(is_clear[problem.n :])[:5]):
        return None
    X = np.vstack([dense(problem.X), dense(expected.queries[added])])
    y = np.append(problem.signs, np.sign(expected.values[added]))
    weights = np.append(problem.weights, added > 0)
    return Twin(replace(problem, X=X, y=y, sample_weight=weights, class_weight=None))


def other_data(problem: Problem) -> Problem:
    """Of the same shape, so that nothing stale can give itself away by its size."""
    backwards = problem.of_rows(np.arange(problem.n)[::-1])
    return replace(backwards, X=1.5 * backwards.X, y=-backwards.targets)


def _asked(when: str, code: str, remedy: str, asking: Callable[[Trial], Any], **more: Any) -> Invariance:
    def twin(trial: Trial) -> Twin | None:
        return Twin(asking=changes) if (changes := asking(trial)) else None

    return Invariance(when, code, remedy, twin, is_same_problem=True, **more)


def _stored(storage: Storage, words: str) -> Invariance:
    def asking(trial: Trial) -> dict[str, Storage]:
        X = dense(trial.posed.given.X)
        return {} if (X % 1).any() and storage == "integer" else {"storage": storage}

    remedy = "Convert X on entry: to float64 in C order, or to CSR with sum_duplicates() called."
    is_sparse = storage.startswith("csr")
    return _asked(f"X is {words}", "storage-dependent", remedy, asking, is_stress=is_sparse, may_refuse=True)


def _labelled(negative: Any, positive: Any) -> Invariance:
    return _asked(
        f"the labels are {negative!r} and {positive!r}",
        "label-coding",
        "Map the two labels to −1 and +1 in fit and back in predict, or raise an error on any others.",
        lambda _: {"classes": (negative, positive)},
        may_refuse=True,
        for_estimators=True,
        note="It takes the labels to be −1 and +1, and does not check them: others go wrong.",
        for_two_classes=True,
        tasks=WITH_CLASSES,
    )


def _by_class(trial: Trial) -> dict[str, bool]:
    problem = trial.posed.given
    is_by_class = all(np.ptp(problem.weights[problem.y == label]) == 0 for label in problem.classes)
    return {"by_class": True} if is_by_class and np.ptp(problem.weights) else {}


def _balanced(trial: Trial) -> dict[str, Any]:
    """Where the classes weigh the same, so that it is all one whether "balanced" counts rows or weights."""
    problem = trial.posed.given
    by_row = problem.weights / replace(problem, sample_weight=None, class_weight="balanced").weights
    if np.allclose(by_row, 1) or not np.isclose(problem.weights @ problem.signs, 0):
        return {}
    unbalanced = replace(problem, sample_weight=by_row, class_weight=None)
    return {"problem": unbalanced, "settings": {"class_weight": "balanced"}}


def _gamma_named(word: str, formula: str) -> Invariance:
    def asking(trial: Trial) -> dict[str, Any]:
        problem = trial.posed.problem
        is_named = "gamma" in problem.kernel_parameters and problem.gamma == named_gamma(word, problem.X)
        return {"settings": {"gamma": word}} if is_named else {}

    remedy = f'Take "{word}" to mean {formula}, as scikit-learn does.'
    return _asked(f'the same γ is given as "{word}"', "gamma-convention", remedy, asking, for_scikit=True)


def _lone_sparse_queries(trial: Trial) -> dict[str, Any]:
    """Where some rows end in zeros, and one has nothing else."""
    problem = trial.posed.given
    has_empty_row = problem.d > 2 and not dense(problem.X).any(axis=1).all()
    return {"storage": "csr", "batch": 1} if has_empty_row else {}


def _batched(words: str, size: Callable[[int], int]) -> Invariance:
    def asking(trial: Trial) -> dict[str, int]:
        answer = trial.outcome.answer
        is_asked = answer and (answer.scores is not None or answer.labels is not None)
        return {"batch": size(trial.request.queries.shape[0])} if is_asked else {}

    remedy = "Score each row by the fitted model alone, with no statistic of the other query rows."
    return _asked(words, "batch-dependent", remedy, asking, may_refuse=True)


GEOMETRY = "Look for a step that depends on the coordinates, such as a fixed start, step size or bound on w."
ROW_ORDER = Invariance(
    "the rows are shuffled",
    "order-dependent",
    "Treat every row alike, and iterate until no row breaks the KKT conditions.",
    _shuffled,
)
REFIT = _asked(
    "it was fitted to other data before",
    "stateful",
    "Start each fit afresh: reset every multiplier, weight and cache.",
    lambda trial: {"earlier": other_data(trial.posed.given)},
)
ZERO_WEIGHT = Invariance(
    "a row of weight 0 is added",
    "weights-misapplied",
    "Make a row of weight 0 act as a deleted one, and keep indices pointing into the rows as given.",
    _with_weightless_row,
    for_two_classes=True,
    is_stress=True,
)
BY_CLASS = _asked(
    "the same weights are given as class_weight",
    "weights-ignored",
    "Multiply each row's weight by that of its class, or refuse class_weight.",
    _by_class,
    is_stress=True,
    may_refuse=True,
    for_estimators=True,
    tasks=WITH_CLASSES,
)
INVARIANCES = (
    REFIT,
    _batched("the queries are asked 16 at a time", lambda _: 16),
    _batched("the last query is asked alone", lambda count: count - 1),
    _labelled(0, 1),
    _labelled(1, 2),
    _labelled("no", "yes"),
    _stored("fortran", "in Fortran order"),
    _stored("integer", "an array of integers"),
    _stored("csr", "a CSR matrix"),
    _stored("csr-unsorted", "a CSR matrix with unsorted columns"),
    _stored("csr-repeated", "a CSR matrix that stores each entry as two halves"),
    _asked(
        "each query is a sparse matrix of one row",
        "batch-dependent",
        "Take the number of features from the fitted model, and let a row have no entries.",
        _lone_sparse_queries,
        may_refuse=True,
        provided=Twin(asking={"storage": "csr"}),
    ),
    _gamma_named("scale", "1/(d · the variance of all of X)"),
    _gamma_named("auto", "1/d"),
    BY_CLASS,
    replace(BY_CLASS, is_stress=False, for_scikit=True, tasks=WITH_COSTS),
    replace(BY_CLASS, is_stress=False, for_scikit=True, for_pairs=True),
    _asked(
        'the same weights are given as class_weight="balanced" times sample_weight',
        "weights-misapplied",
        "Multiply each row's own weight by n / (2 · the size of its class).",
        _balanced,
        for_two_classes=True,
        for_scikit=True,
        tasks=WITH_COSTS,
    ),
    ROW_ORDER,
    Invariance(
        "the columns are reversed", "order-dependent", "Treat every feature alike.", _columns_reversed
    ),
    Invariance(
        "the classes are exchanged",
        "unknown",
        "Treat both classes alike.",
        _negated,
        for_two_classes=True,
        tasks=WITH_CLASSES,
    ),
    Invariance(
        "the targets are negated",
        "unknown",
        "Treat both edges of the tube alike.",
        _negated,
        tasks=REGRESSIONS,
    ),
    Invariance("the data is translated", "unknown", GEOMETRY, _translated),
    Invariance("the data is rotated", "unknown", GEOMETRY, _rotated),
    Invariance("X is doubled and C divided by 4", "unknown", GEOMETRY, lambda trial: rescaled(trial, 2)),
    Invariance("weights are replaced by repeated rows", "unknown", "Count every copy of a row.", _repeated),
    Invariance(
        "rows are added outside the margin",
        "unknown",
        "Let only rows with α > 0 shape f.",
        _with_distant_rows,
        for_two_classes=True,
        tasks=[name for name, task in TASKS.items() if task.has_fixed_margin],  # ν is a share of all the rows
    ),
    ZERO_WEIGHT,
)
