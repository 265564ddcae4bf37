"""A proved solution in words and rows. The terminal prints them, and the page shows the same."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from rich.text import Text

from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.engine.reference import Exact, Reference  # type: ignore[attr-defined]
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK
from svm_oracle.report.terminal.lines import columns, indented
from svm_oracle.report.wording.text import MISSING, by_frequency, counted, number, one_line, vector

MOST_POINTS = 20  # listed one by one
LONGEST_FRACTION = 10**6  # beyond it, a fraction says less than its decimal


def solution_lines(ref: Reference, data: str = "") -> Iterator[Text]:
    """`data` says where the rows came from."""
    problem = ref.problem
    how = "exactly" if ref.proof == "exact" else "by an enclosure"
    size = f"{counted(problem.n, 'row')}, {counted(problem.d, 'feature')}{_positive_class(problem)}"
    yield Text.assemble((ref.status.upper(), "bold green"), f", proved {how}")
    yield from indented(f"Data: {data or size}")
    yield from indented(f"Problem: {_model(problem)}")
    if ref.ridge:
        yield from indented(f"K may be indefinite by rounding, so the proof is for K + {ref.ridge:.3g} I.")
    yield Text()
    if ref.status == "infeasible":
        rows = overlap_rows(ref)
        yield from indented(overlap_sentence(problem))
        yield from columns([("row", "label", "weight"), *rows[:MOST_POINTS]])
        if len(rows) > MOST_POINTS:
            yield from indented(f"and {counted(len(rows) - MOST_POINTS, 'more row')}; --json has them all")
        yield from indented("With a finite C, the soft margin has a solution.")
        return
    if isinstance(ref, PiecewiseReference):
        yield from columns(list(_piecewise_facts(ref)))
        return
    yield from columns(list(facts(ref)))
    if problem.n <= MOST_POINTS and ref.has_scores:
        yield Text()
        heads = ("row", "label", "f(x)", "slack", "alpha", "place")
        yield from columns([heads, *point_rows(ref, range(problem.n))])


def settings(problem: Problem) -> str:
    return _model(problem) + _positive_class(problem)


def _positive_class(problem: Problem) -> str:
    if problem.multiclass:
        return f"; {len(problem.classes)} classes"
    return f"; positive class {problem.classes[1]!r}" if problem.is_classification else ""


def _model(problem: Problem) -> str:
    def values(names: Iterable[str]) -> list[str]:
        return [f"{name} = {number(getattr(problem, name), 10)}" for name in names]

    loss = problem.loss.replace("_", " ").replace(
        "hinge", "ε-insensitive" if problem.is_regression else "hinge"
    )
    scaling = f" with scaling {number(problem.intercept_scaling)}" * (problem.intercept == "penalized")
    words = [
        *[problem.task] * (problem.task != DEFAULT_TASK),
        *(["hard margin"] if problem.is_hard_margin else [*values(problem.parameters), f"{loss} loss"]),
        *[str(problem.multiclass)] * problem.is_joint,
        *[f"{problem.penalty} penalty"] * (problem.penalty != "l2"),
        *values(["l1_ratio"] * (problem.l1_ratio is not None)),
        "no intercept" if problem.intercept == "none" else f"{problem.intercept} intercept{scaling}",
        f"{problem.kernel} kernel",
        *values(problem.kernel_parameters),
        *["weighted rows"] * problem.is_weighted,
    ]
    return ", ".join(words)


def facts(ref: Reference) -> Iterator[tuple[str, str]]:
    problem = ref.problem
    exact = _fractions(ref)
    yield "objective", _both(ref.objective, exact.objective if exact else None)
    yield from _function(ref) if ref.has_scores else [("f", "undefined, since rho is 0: raise nu")]
    if ref.rho is not None:
        yield "rho", _both(ref.rho, exact.rho if exact else None)
    if ref.epsilon is not None and problem.task_type.finds_epsilon:
        yield "epsilon", _both(ref.epsilon, exact.epsilon if exact else None)
    if problem.is_classification and math.isfinite(ref.margin):
        squared = _short(exact.margin_squared if exact else None)
        yield "margin 1/‖w‖", number(ref.margin, 10) + (f", the root of {squared}" if squared else "")
        yield "margin width 2/‖w‖", number(ref.margin_width, 10)
    elif problem.is_classification:
        yield "margin", "none, since w = 0"
    yield "support vectors", f"{np.count_nonzero(ref.alpha):,} of {counted(problem.n, 'row')}"
    yield "points", by_frequency(ref.point_status)
    if enclosure := ref.enclosure:
        low, high = enclosure.objective
        within = f"the objective to within {number(float(high - low), 2)}"
        yield "proved", f"{within}, and f − b at every row to within {number(enclosure.score_radius, 2)}"


def _piecewise_facts(ref: PiecewiseReference) -> Iterator[tuple[str, str]]:
    problem, (low, high) = ref.problem, ref.objective_bounds
    exact = ref.exact if ref.w.size <= 10 * MOST_POINTS else None
    yield "objective", _both(ref.objective, exact.objective if exact else None)
    if problem.is_joint:
        for k, label in enumerate(problem.classes[:MOST_POINTS]):
            w = _weights(ref.w[k], exact.w[k] if exact else None)
            b = _either(ref.b[k], exact.b[k] if exact else None)
            yield f"class {one_line(str(label), 20)}", f"w = {w}, b = {b}"
    else:
        yield "w", _weights(ref.w, exact.w if exact else None)
        yield "b", _both(ref.b, exact.b if exact else None)
        zeros, others = np.count_nonzero(ref.zeros), np.count_nonzero((ref.w == 0) & ~ref.zeros)
        yield "proved zeros", f"{zeros:,} of {counted(problem.d, 'weight')}, in every optimal solution"
        if others:
            hint = " (--proof exact may prove them)" * (ref.proof != "exact")
            yield "other zeros", f"{others:,} in this solution{hint}"
    yield "optimal w", "unique" if ref.is_w_unique else _spread(ref.w_radius)
    if problem.intercept != "none":
        but = ", but for one constant added to all" * (problem.is_joint and problem.intercept == "free")
        yield "optimal b", _spread(ref.b_radius) + but * (ref.b_radius < math.inf)
    support = np.count_nonzero(ref.alpha.reshape(problem.n, -1).any(axis=1))
    yield "support vectors", f"{support:,} of {counted(problem.n, 'row')}"
    if high > low:
        yield "proved", f"the objective to within {number(float(high - low), 2)}"


def _spread(radius: float) -> str:
    return {0: "unique", math.inf: "not proved unique"}.get(radius, f"within {number(radius, 2)} of this")


def _weights(w: Floats, exact: Sequence[Fraction] | None) -> str:
    fractions = list(map(_short, exact)) if exact and len(w) <= 6 else [""]
    return f"({', '.join(fractions)})" if all(fractions) else vector(w.tolist(), 10)


def _function(ref: Reference) -> Iterator[tuple[str, str]]:
    exact = _fractions(ref)
    low, high = ref.b_interval
    if ref.w is not None:
        yield "w", _weights(ref.w, exact.w if exact else None)
    yield "b", _both(ref.b, exact.b if exact else None)
    if ref.exact and low != high:
        ends = exact.b_interval if exact else (None, None)
        yield "optimal b", f"[{', '.join(map(_either, (low, high), ends))}]"
    elif not math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-15):
        yield "b is within", f"[{number(low, 13)}, {number(high, 13)}]"


def point_rows(ref: Reference, rows: Iterable[int]) -> Iterator[tuple[str, ...]]:
    """Row, label, f, slack, alpha and place."""
    exact = _fractions(ref)
    scores = ref.scores()
    for i in rows:
        alpha = abs(exact.alpha[i] - (exact.alpha_star[i] if exact.alpha_star else 0)) if exact else None
        yield (
            str(i + 1),
            _label(ref.problem, i),
            number(scores.value[i] if abs(scores.value[i]) > scores.radius[i] else 0.0),
            _either(ref.slacks[i], exact.slacks[i] if exact else None),
            _either(ref.alpha[i], alpha),
            ref.point_status[i],
        )


def overlap_sentence(problem: Problem) -> str:
    if problem.intercept == "none":
        return "No hyperplane through 0 separates the classes: 0 is this average of the rows' yx."
    return "No hyperplane separates the classes: these averages of the two are the same point."


def overlap_rows(ref: Reference) -> list[tuple[str, str, str]]:
    weights = ref.overlap or {}
    return [(str(i + 1), _label(ref.problem, i), _either(float(each), each)) for i, each in weights.items()]


def _fractions(ref: Reference) -> Exact | None:
    """Those of a large problem can take longer than its proof, and are too long to show."""
    return ref.exact if max(ref.problem.n, ref.problem.d) <= 10 * MOST_POINTS else None


def _label(problem: Problem, row: int) -> str:
    return MISSING if problem.y is None else one_line(str(problem.y[row]), 20)


def _short(exact: Fraction | None) -> str:
    is_short = exact is not None and max(abs(exact.numerator), exact.denominator) <= LONGEST_FRACTION
    return str(exact) if is_short else ""


def _either(value: float, exact: Fraction | None) -> str:
    return _short(exact) or number(value)


def _both(value: float, exact: Fraction | None) -> str:
    return " = ".join(dict.fromkeys(filter(None, [_short(exact), repr(value + 0.0).removesuffix(".0")])))
