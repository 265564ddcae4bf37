"""A script that replays one trial with NumPy and the candidate alone."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Profile
from svm_oracle.candidates.python.calling import Calling
from svm_oracle.candidates.python.multiclass import as_one_function
from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.scikit.parameters import claims_scikit
from svm_oracle.candidates.slips import is_slip
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.measure.voting import Votes
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.settings import SettingValue
from svm_oracle.grading.trial import Trial
from svm_oracle.hunting import standalone
from svm_oracle.problem.arrays import Floats, Indices, dense
from svm_oracle.problem.multiclass import Subproblem

SCRIPT = '''\
"""A problem that an SVM solver got wrong, found by `svm-oracle hunt`.

Usage: python SCRIPT [file.py:name]. It exits with 1 while the answer is wrong, and with 0 once it is right.
"""

from __future__ import annotations

{imports}

SOLVER = {name!r}
ADAPTER = {adapter}  # what calls it, where that had to be worked out
X = np.array({X})
y = np.array({y})


def fit(solver):
{fit}


{optimum}


{checker}

if __name__ == "__main__":
    name = sys.argv[1] if len(sys.argv) > 1 else SOLVER
    if name is None:
        print("Name the solver: python SCRIPT file.py:name", file=sys.stderr)
        sys.exit(2)
    solver = adapted(ADAPTER) if ADAPTER and name == SOLVER else load(name)
    signs = np.array(Optimum.signs if Optimum else y)
    is_right = replay(lambda: fit(solver), signs, Optimum, seed={seed}, seconds={seconds}, rows=X)
    print("RIGHT" if is_right else "WRONG")
    sys.exit(0 if is_right else 1)
'''
OPTIMUM = """\
class Optimum:  # proved; the last points are the training rows, backwards
    points = {points}
    f = {f}
    units = {units}  # the error is the largest |found - f| / unit
    tolerance = {tolerance}
    shifts = {shifts}  # adding a constant from this range leaves f optimal
    sides = {sides}  # where f is divided by rho, how far b - rho and b + rho may move
    kernel = {kernel}  # between the points and the training rows, where alpha is read
    signs = {signs}  # of the terms of f
    bounds = {bounds}  # on |alpha|
    total = {total}  # where alpha is divided by rho, what it added up to
    balance = {balance}  # what the signed alpha must add up to, if anything
    has_w, is_regression = {has_w}, {is_regression}
    scheme, classes = {scheme}, {classes}  # where there are more than two
    columns = {columns}  # of the scores: each is for a pair of classes, or for one
    column = {column}  # the one that f is, positive for its last class
    pairs = {pairs}  # under a joint loss, f is the differences of the scores: scores @ pairs"""
FITS = {
    "function": ["return solver({arguments})"],
    "class": ["model = solver({keywords})", "model.fit({data})", "return model"],
    "instance": [
        "settings, weights = dict({keywords}), dict({weights})",
        'if hasattr(solver, "steps"):  # a Pipeline passes them to its last step',
        '    sys.modules["sklearn"].set_config(enable_metadata_routing=False)',
        '    prefix = solver.steps[-1][0] + "__"',
        "    settings, weights = ({{prefix + key: d[key] for key in d}} for d in (settings, weights))",
        'if hasattr(solver, "set_params"):',
        "    solver.set_params(**settings)",
        "else:",
        "    solver = type(solver)(**{{key: getattr(solver, key) for key in {kept}}}, **settings)",
        "solver.fit({arrays}, **weights)",
        "return solver",
    ],
}


def replay_script(
    trial: Trial, subproblem: Subproblem | None, profile: Profile, name: str | None, options: RunOptions
) -> str:
    """`name` is file.py:name or module:name. Without one, the script asks for it."""
    assert profile.calling
    _, _, code = inspect.getsource(standalone).partition("\n\n")
    imports, _, checker = code.partition("\n\n\n")
    imports, _, _ = imports.partition("\n\nfrom svm_oracle")
    copied = for_matrices, as_one_function, is_slip, claims_scikit, Votes
    checker += "".join(f"\n\n{inspect.getsource(each)}" for each in copied)
    given = subproblem.multiclass if subproblem else trial.posed.given
    return SCRIPT.format(
        imports=imports,
        name=name,
        adapter=_lines(profile.adapter),
        X=_literal(dense(given.X)),
        y=_literal(given.targets),
        fit=_fit(trial, given.weights, profile.calling, options.settings),
        optimum=_optimum(trial, trial.expected, subproblem)
        if trial.expected
        else "Optimum = None  # the data is not separable",
        checker=checker,
        seed=trial.request.seed,
        seconds=float(options.time_limit),
    )


def _fit(trial: Trial, by_row: Floats, calling: Calling, own: Mapping[str, SettingValue]) -> str:
    given = trial.posed.given
    settings = calling.keywords(given, trial.request.parameter)
    if calling.kind == "instance" and "class_weight" in calling.settings:
        settings["class_weight"] = None
    keywords = [f"{name}={_literal(value)}" for name, value in settings.items()]
    keywords += [f"{name}={value!r}" for name, value in own.items()]
    weights = [f"sample_weight=np.array({_literal(by_row)})"] * calling.wants_weights(by_row)
    arrays = ["X"] if given.y is None and not calling.takes_y else ["X", "y"]
    parts = {
        "keywords": keywords,
        "arrays": arrays,
        "weights": weights,
        "data": [*arrays, *weights],
        "arguments": [*arrays, *keywords, *weights],
    }
    words = {name: ", ".join(each) for name, each in parts.items()}
    kept = [name for name in calling.settings if name not in {*settings, *own}]
    return "\n".join(f"    {line.format(**words, kept=kept)}" for line in FITS[calling.kind])


def _optimum(trial: Trial, expected: Expected, subproblem: Subproblem | None) -> str:
    posed, chosen = trial.posed, _telling_queries(trial, expected)[::-1]
    problem, task = posed.problem, posed.problem.task_type
    C = problem.parameters.get("C", 1.0) if problem.loss == "hinge" else math.inf
    total = problem.nu * problem.weights.sum()
    points, places = expected.queries[chosen], np.arange(len(expected.values)).reshape(-1, expected.width)
    if subproblem and not problem.kernel_type.has_features:
        points = subproblem.widened(points)
    indices = list(range(len(problem.classes))) if problem.is_joint else []
    values = {
        "points": dense(points),
        "f": posed.unit * expected.values[places[chosen].ravel()],
        "units": posed.unit * expected.units[places[chosen].ravel()],
        "tolerance": TOLERANCES[trial.verdict.level],
        "shifts": posed.unit * np.array(expected.shifts),
        "sides": expected.sides,
        "kernel": None if problem.variant else problem.kernel_values(expected.points[chosen]),
        "signs": problem.targets if problem.is_joint else problem.directions,
        "bounds": [C * weight if weight else 0.0 for weight in problem.weights],
        "total": total if task.divides_by_rho else None,
        "balance": total * sum(task.nu_shares) if problem.intercept == "free" else None,
        "has_w": problem.kernel_type.has_w,
        "is_regression": task.is_regression,
        "scheme": posed.declaration.scheme,
        "classes": subproblem.multiclass.classes if subproblem else indices,
        "columns": subproblem.multiclass.columns() if subproblem else [[each] for each in indices],
        "pairs": expected.pairs,
        "column": subproblem and subproblem.column,
    }
    return OPTIMUM.format(**{name: _literal(value) for name, value in values.items()})


def _telling_queries(trial: Trial, expected: Expected) -> Indices:
    """The training rows, and the probes at which some output is furthest off."""
    chosen, answer = [*range(expected.rows * expected.width)], trial.outcome.answer
    if answer is None or trial.error is None:
        return np.arange(expected.rows)
    optimal, units = expected.values + trial.error.shift, expected.units
    for statement in outputs.statements(trial.posed, answer, expected.queries):
        gaps = statement.scores - optimal
        chosen += [int(gaps.argmin()), int(gaps.argmax()), int(np.argmax(np.abs(gaps) / units))]
    if answer.labels is not None and expected.pairs is None:
        for label in (-1, 0, 1):
            chosen.append(int(np.where(answer.labels == label, -label * optimal, -math.inf).argmax()))
    return np.unique(np.array([*chosen, trial.error.worst]) // expected.width)


def _lines(text: str) -> str:
    """Python source for the text, with a line for each of its lines."""
    return "(\n" + "".join(f"    {line!r}\n" for line in text.splitlines(True)) + ")" if text else "None"


def _literal(value: Any) -> str:
    """Python source for a number, an array of numbers, or the name of a kernel."""
    return repr(np.asarray(value).tolist()).replace("inf", "np.inf")
