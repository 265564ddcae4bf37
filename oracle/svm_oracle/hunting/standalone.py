"""The part of a replay script that is the same for every case. It is copied there, so it needs NumPy only."""

import faulthandler
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from svm_oracle.candidates.python.multiclass import as_one_function
from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.scikit.parameters import claims_scikit
from svm_oracle.candidates.slips import is_slip
from svm_oracle.grading.measure.voting import Votes


def load(name: str) -> Any:
    """The solver called file.py:name or module:name."""
    home, _, attribute = name.rpartition(":")
    if home.endswith(".py"):
        top = file = Path(home).resolve()
        while (top.parent / "__init__.py").is_file():
            top = top.parent
        sys.path[:0] = [str(file.parent), str(top.parent)]
        home = ".".join(file.relative_to(top.parent).with_suffix("").parts)
    sys.path.append(str(Path.cwd()))
    return attrgetter(attribute)(import_module(home))


def adapted(source: str) -> Any:
    """The function `fit` of an adapter that lies in the current folder."""
    names = {"__name__": "adapter", "__file__": str(Path.cwd() / "adapter.py")}
    exec(source, names)
    return names["fit"]


def replay(fit: Callable[[], Any], y: Any, optimum: Any, seed: int, seconds: float, rows: Any = None) -> bool:
    """Whether the answer is right. A fit that raises or hangs ends the script with a traceback."""
    random.seed(seed)
    np.random.seed(seed)
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        model = fit()
        given = outputs(model, y, optimum)
    except Exception as refusal:
        if optimum or is_slip(refusal):
            raise
        print(f"It refused data that is not separable, as it should: {refusal!r}")
        return True
    finally:
        faulthandler.cancel_dump_traceback_later()
    if not optimum:
        print("The data is not separable, and the solver returned", given)
        return "converged" in given and not given["converged"]
    if optimum.classes:
        checks = list(compare_classes(given, optimum, rows))
    else:
        given = as_one_function(given, len(optimum.points[0])) if optimum.scheme == "ovr" else given
        checks = list(compare(given, optimum, may_give_0=not claims_scikit(model)))
    for name, found, required, error in checks:
        print(f"{name}: error {error:.3g}\n  found    {found}\n  required {required}")
    return bool(checks) and all(error <= optimum.tolerance for *_, error in checks)


def outputs(model: Any, y: Any, optimum: Any) -> dict[str, Any]:
    has_many_classes = optimum and optimum.classes
    last_step = model.steps[-1][1] if hasattr(model, "steps") else model
    if has_many_classes and optimum.scheme == "ovo" and hasattr(last_step, "decision_function_shape"):
        last_step.decision_function_shape = "ovo"
    if type(last_step).__name__ == "SGDOneClassSVM":  # on LIBSVM's scale, its scores are nu·n times as large
        score = model.decision_function
        model = {"decision_function": lambda X: optimum.balance * score(X), "predict": model.predict}
    if isinstance(model, tuple | list):
        model = {"w": model[0], "b": model[1]}
    if not isinstance(model, Mapping):
        names = {
            "w": "coef_",
            "b": "intercept_",
            "decision_function": "decision_function",
            "predict": "predict",
        }
        estimator, model = model, {key: getattr(model, name, None) for key, name in names.items()}
        if hasattr(estimator, "dual_coef_") and hasattr(estimator, "support_") and not has_many_classes:
            model["alpha"] = y * np.bincount(estimator.support_, np.ravel(estimator.dual_coef_), len(y))
    functions = {name: for_matrices(model.get(name)) for name in ("decision_function", "predict")}
    return {name: value for name, value in {**model, **functions}.items() if value is not None}


def compare(given: dict[str, Any], optimum: Any, may_give_0: bool) -> Iterator[tuple[str, Any, Any, float]]:
    """Each output that states f or α: what it gives, what it should, and how far apart they are."""
    points, b = np.array(optimum.points), np.ravel(given.get("b", 0.0))
    if "decision_function" in given:
        yield "decision_function", *distance(np.ravel(given["decision_function"](points.copy())), optimum)
    if "w" in given and optimum.has_w:
        yield "w.x + b", *distance(points @ np.ravel(given["w"]) + b, optimum, any_b="b" not in given)
    if "alpha" in given and optimum.kernel:
        alpha = np.ravel(given["alpha"])
        any_b = "b" not in given or "w" in given
        yield "f from alpha", *distance(optimum.kernel @ (alpha * optimum.signs) + b, optimum, any_b=any_b)
        yield "alpha", alpha, "feasible in the dual", infeasibility(alpha, optimum)
    if "predict" in given:
        found = np.ravel(given["predict"](points.copy())).astype(float)
        if optimum.is_regression:
            yield "predict", *distance(found, optimum)
        else:
            yield "predict", *mislabelling(found, optimum, may_give_0)


def compare_classes(given: dict[str, Any], optimum: Any, rows: Any) -> Iterator[tuple[str, Any, Any, float]]:
    """One column of the scores with f, or their differences; and predict with them all."""
    sign = -1 if optimum.scheme == "ovo" else 1
    graded = optimum.pairs or [sign * (column == optimum.column) for column in optimum.columns]
    ways = {"decision_function": given.get("decision_function")}
    if "w" in given and optimum.has_w:
        ways["w.x + b"] = lambda X: X @ np.transpose(given["w"]) + np.ravel(given.get("b", 0.0))
    for name, score in ((name, score) for name, score in ways.items() if score):
        yield name, *distance(np.ravel(np.asarray(score(np.array(optimum.points))) @ graded), optimum)
        if "predict" in given:  # at the rows, and midway between each two
            points = (rows[:, None] + rows).reshape(-1, rows.shape[1]) / 2
            scores, found = sign * np.asarray(score(points.copy())), np.ravel(given["predict"](points.copy()))
            allowed = Votes(optimum.columns, scores, len(optimum.classes), optimum.tolerance).allowed
            is_wrong = ~(allowed & (found[:, None] == optimum.classes)).any(axis=1)
            winners = np.take(optimum.classes, allowed.argmax(axis=1))
            yield f"predict, where {name} disagrees", found[is_wrong], winners[is_wrong], is_wrong.any()


def infeasibility(alpha: Any, optimum: Any) -> float:
    if optimum.total is not None:
        alpha = alpha * optimum.total / (np.abs(alpha).sum() or 1)
    sizes = np.abs(alpha) if optimum.is_regression else alpha
    outside = np.maximum(-sizes, sizes - optimum.bounds).max()
    unbalanced = 0 if optimum.balance is None else abs(alpha @ optimum.signs - optimum.balance)
    return float(max(outside / (np.abs(alpha).max() or 1), unbalanced / (np.abs(alpha).sum() or 1)))


def distance(f: Any, optimum: Any, *, any_b: bool = False) -> tuple[Any, Any, float]:
    """From the optimal f whose b, and whose rho if f is divided by it, is nearest."""
    optimal, shifts = np.array(optimum.f), optimum.shifts
    if optimum.sides:
        lower, upper = np.array(optimum.sides)
        growth = np.clip(np.ptp(optimal) / (np.ptp(f) or 1) - 1, *(upper - lower[::-1]) / 2)
        ends = np.array([lower + growth, upper - growth]) / (1 + growth)
        optimal, shifts = optimal / (1 + growth), (ends[:, 0].max(), ends[:, 1].min())
    shift = best_shift(f - optimal, f - optimal, optimum.units)
    if any_b:
        f, shift = f - shift, 0
    required = optimal + np.clip(shift, *shifts)
    return f, required, np.max(np.abs(f - required) / optimum.units)


def mislabelling(labels: Any, optimum: Any, may_give_0: bool) -> tuple[Any, Any, float]:
    """The least error of scores with these signs. On the boundary, 0 is what np.sign gives."""
    f, far = np.array(optimum.f), 1e150
    shift = best_shift(np.where(labels < 0, -far, -f), np.where(labels > 0, far, -f), optimum.units)
    f = f + np.clip(shift, *(np.mean(optimum.sides, axis=0) if optimum.sides else optimum.shifts))
    errors = np.where(labels == np.sign(f), 0, np.abs(f) / optimum.units)
    is_class = np.isin(labels, [-1, 0, 1] if may_give_0 else [-1, 1]).all()
    return labels, np.where(f > 0, 1.0, -1.0), errors.max() if is_class else np.inf


def best_shift(lowest: Any, highest: Any, units: Any) -> float:
    """Each point wants a shift from `lowest` to `highest`. The two that disagree most get equal errors."""
    conflicts = np.subtract.outer(lowest, highest) / np.add.outer(units, units)
    i, j = np.unravel_index(conflicts.argmax(), conflicts.shape)
    return float((lowest[i] * units[j] + highest[j] * units[i]) / (units[i] + units[j]))
