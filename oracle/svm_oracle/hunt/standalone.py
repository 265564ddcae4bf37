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

from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.slips import is_slip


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


def replay(fit: Callable[[], Any], y: Any, optimum: Any, seed: int, seconds: float) -> bool:
    """Whether the answer is right. A fit that raises or hangs ends the script with a traceback."""
    random.seed(seed)
    np.random.seed(seed)
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        given = outputs(fit(), y)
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
    checks = list(compare(given, y, optimum))
    for name, found, required, error in checks:
        print(f"{name}: error {error:.3g}\n  found    {found}\n  required {required}")
    return bool(checks) and all(error <= optimum.tolerance for *_, error in checks)


def outputs(model: Any, y: Any) -> dict[str, Any]:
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
        if hasattr(estimator, "dual_coef_") and hasattr(estimator, "support_"):
            model["alpha"] = y * np.bincount(estimator.support_, np.ravel(estimator.dual_coef_), len(y))
    functions = {name: for_matrices(model.get(name)) for name in ("decision_function", "predict")}
    return {name: value for name, value in {**model, **functions}.items() if value is not None}


def compare(given: dict[str, Any], y: Any, optimum: Any) -> Iterator[tuple[str, Any, Any, float]]:
    """Each output that states f or α: what it gives, what it should, and how far apart they are."""
    points, b = np.array(optimum.points), np.ravel(given.get("b", 0.0))
    if "decision_function" in given:
        yield "decision_function", *distance(np.ravel(given["decision_function"](points.copy())), optimum)
    if "w" in given and optimum.is_linear:
        yield "w.x + b", *distance(points @ np.ravel(given["w"]) + b, optimum, any_b="b" not in given)
    if "alpha" in given:
        alpha = np.ravel(given["alpha"])
        any_b = "b" not in given or "w" in given
        yield "f from alpha", *distance(optimum.kernel @ (alpha * y) + b, optimum, any_b=any_b)
        yield "alpha", alpha, "feasible in the dual", infeasibility(alpha, y, optimum)
    if "predict" in given and optimum.task.endswith("svr"):
        yield "predict", *distance(np.ravel(given["predict"](points.copy())), optimum)
    elif "predict" in given:
        labels = np.ravel(given["predict"](points.copy())).astype(float)
        f = np.array(optimum.f)
        middle = (f[labels > 0].min(initial=1e9) + f[labels < 0].max(initial=-1e9)) / 2
        nearest = f + np.clip(-middle, *(np.mean(optimum.sides, axis=0) if optimum.sides else optimum.shifts))
        errors = -labels * nearest / np.maximum(optimum.scale, np.abs(nearest))
        errors[np.abs(labels) != 1] = np.inf  # it is neither class
        yield "predict", labels, np.where(nearest > 0, 1.0, -1.0), errors.max(initial=0)


def infeasibility(alpha: Any, y: Any, optimum: Any) -> float:
    if optimum.task == "nu-svc":  # it comes divided by rho
        alpha = alpha * optimum.total / (np.abs(alpha).sum() or 1)
    sizes = np.abs(alpha) if optimum.task.endswith("svr") else alpha
    unbalanced = abs(alpha @ y - optimum.total * (optimum.task == "one-class")) * optimum.has_free_b
    return float(max(*-sizes, *(sizes - optimum.bounds), unbalanced) / (np.abs(alpha).max() or 1))


def distance(f: Any, optimum: Any, *, any_b: bool = False) -> tuple[Any, Any, float]:
    """From the optimal f whose b, and for nu-svc whose rho, is nearest."""
    optimal, shifts = np.array(optimum.f), optimum.shifts
    if optimum.sides:
        lower, upper = np.array(optimum.sides)
        growth = np.clip(np.ptp(optimal) / (np.ptp(f) or 1) - 1, *(upper - lower[::-1]) / 2)
        ends = np.array([lower + growth, upper - growth]) / (1 + growth)
        optimal, shifts = optimal / (1 + growth), (ends[:, 0].max(), ends[:, 1].min())
    gaps = f - optimal
    middle = (gaps.min() + gaps.max()) / 2
    if any_b:
        f, middle = f - middle, 0
    required = optimal + np.clip(middle, *shifts)
    errors = (np.abs(f - required) - optimum.rounding) / np.maximum(
        optimum.scale, np.abs(required - optimum.origin)
    )
    return f, required, errors.max(initial=0)
