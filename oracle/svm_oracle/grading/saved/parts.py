"""Each function of a saved model, beside the problem that it should solve."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.models.scoring import OTHER_DATA, Scorer
from svm_oracle.grading.results import Verdict
from svm_oracle.grading.saved import inference
from svm_oracle.grading.saved.doubts import doubted, other_rows
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import Floats, Matrix, keys_of
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
from svm_oracle.problem.precision import FLOAT64
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # empty where the model has one function
    problem: Problem
    model: Model
    inferred: dict[str, Any]
    doubted: Callable[[Verdict], Verdict]
    hints: tuple[str, ...]  # signs that it was trained with other parameters
    other_rows: Callable[[], str]  # a sign that it was trained on other rows, if there is one
    subproblem: Subproblem | None


def parts_of(
    saved: SavedModel,
    data: Dataset,
    given: Mapping[str, Any],
    assumed: dict[str, Any],
    tolerance: float,
    at_rows: Floats | None = None,
) -> Iterator[Part]:
    """`given` are keywords of Problem. They override the file's, and what neither states is inferred.

    `assumed` is one of the model's objectives, and `at_rows` what its runtime gives for the data.
    """
    _require_labels(saved, data)
    saved = _with_full_gamma(saved, data, given.get("gamma", "auto"))
    scorer, stated = Scorer(saved, data), {**saved.keywords, **given}
    if stated.keys() & {"penalty", "multiclass"} and "C" not in stated:
        raise InputError("The file does not record C, which cannot be inferred for this model. Pass -C.")
    if "multiclass" in saved.keywords:
        return iter([_joint_part(scorer, stated, tolerance)])
    return _separate_parts(scorer, stated, assumed, tolerance, at_rows)


def _separate_parts(
    scorer: Scorer, stated: dict[str, Any], assumed: dict[str, Any], tolerance: float, at_rows: Floats | None
) -> Iterator[Part]:
    saved, data = scorer.saved, scorer.data
    multiclass = _multiclass(saved, data, stated)
    if multiclass and stated.get("class_weight") == "balanced":  # over all the classes, not each pair
        stated["class_weight"] = dict(
            zip(multiclass.classes, multiclass.class_weights("balanced"), strict=True)
        )
    shared = _from_bounds(saved, stated)
    known = stated | shared | assumed
    values = _values_at(saved, data.X, at_rows)
    for index, function in enumerate(saved.functions):
        subproblem = multiclass.subproblem_of(function.labels) if multiclass else None
        problem = subproblem.problem(**known) if subproblem else Problem(data.X, data.y, **known)
        if function.w is not None and not problem.kernel_type.has_w:
            raise InputError(f"A model with w is linear. Leave out the kernel {problem.kernel}.")
        if function.b is None and problem.intercept != "none":
            raise InputError('The model has no key "b". Add it, or pass --intercept none.')
        likely_alpha, unmatched = scorer.likely_alpha(function, problem)
        if values:
            model = Model(decision_function=partial(values, index, function.sign))
        else:
            model, unmatched = scorer.model(function)
        model = replace(model, likely_alpha=likely_alpha)
        if subproblem and not problem.kernel_type.has_features:
            model = model.widened(subproblem)
        score = model.decision_function
        scores = np.asarray(score(problem.X) if score else problem.X @ model.w + (model.b or 0))
        missing = problem.parameters.keys() - known.keys()
        own: dict[str, Any] = {}
        if "nu" in missing:
            own["nu"] = inference.nu_of(function, problem)
        if "epsilon" in missing:
            own["epsilon"] = inference.epsilon_of(function, problem, scores, tolerance)
        if "C" in missing:  # the file has no coefficients to show it
            own["C"] = inference.fitted_C(problem, scorer.model(function)[0], scores, tolerance)
        name = " against ".join(map(str, (*function.labels, "the rest")[:2])) * (len(saved.functions) > 1)
        yield Part(
            name,
            replace(problem, **own),
            model,
            shared | own | assumed,
            partial(doubted, saved, function, problem, scores, stated, tolerance),
            tuple(_hints(function, problem)),
            partial(other_rows, function, problem, unmatched),
            subproblem if len(saved.functions) > 1 else None,
        )


def _joint_part(scorer: Scorer, stated: dict[str, Any], tolerance: float) -> Part:
    saved, model = scorer.saved, scorer.joint_model()
    problem = Problem(scorer.data.X, scorer.data.y, **stated)
    scores = np.asarray(problem.X @ model.w.T + model.b)
    doubt = partial(doubted, saved, saved.functions[0], problem, scores, stated, tolerance)
    return Part("", problem, model, {}, doubt, (), lambda: "", None)


def _values_at(
    saved: SavedModel, rows: Matrix, at_rows: Floats | None
) -> Callable[[int, int, Matrix], Floats] | None:
    """A function's values as the model's runtime gives them. It works out every function at each call."""
    if (runtime := saved.runtime) is None or at_rows is None:
        return None
    places = {key: row for row, key in enumerate(keys_of(rows))}

    def values(index: int, sign: int, X: Matrix) -> Floats:
        known = np.array([places.get(key, -1) for key in keys_of(X)])
        found, new = at_rows[known, index], np.flatnonzero(known < 0)
        if len(new):
            found[new] = runtime.values(X[new])[:, index]
        return np.asarray(sign * found)

    return values


def _hints(function: SavedFunction, problem: Problem) -> Iterator[str]:
    if function.coefficients is not None and "C" in problem.parameters and not problem.is_weighted:
        C = inference.shown_bound(function.coefficients)
        if C and not math.isclose(C, problem.C, rel_tol=1e-5):
            yield f"Several coefficients stop at {C:.10g}. Was the model trained with -c {C:.10g}?"


def _require_labels(saved: SavedModel, data: Dataset) -> None:
    found = np.unique(data.y).tolist() if saved.labels else []
    if set(found) != set(saved.labels):
        raise InputError(
            f"The model's labels are {sorted(saved.labels)[:10]}, and the data's {found[:10]}. {OTHER_DATA}"
        )


def _with_full_gamma(saved: SavedModel, data: Dataset, given: Any) -> SavedModel:
    """An old file has 6 digits of gamma. Where the given one, or LIBSVM's default, prints so, it is that."""
    if "gamma" in saved.keywords and saved.scalar_precision != FLOAT64:
        gamma = named_gamma(given, data.X) if isinstance(given, str) else given
        if (
            isinstance(gamma, Real)
            and saved.scalar_precision.rounded(np.array([float(gamma)]))[0] == saved.keywords["gamma"]
        ):
            return replace(saved, keywords={**saved.keywords, "gamma": gamma})
    return saved


def _from_bounds(saved: SavedModel, stated: dict[str, Any]) -> dict[str, Any]:
    """C and class weights, where the file has multipliers and they are not scaled.

    A bound that no multiplier reaches can be lowered to the largest one with no change in the optimum. So
    the largest coefficient serves as C whether or not it is at its bound.
    """
    if "C" in stated or saved.functions[0].coefficients is None or not TASKS[stated["task"]].has_C:
        return {}
    if "sample_weight" in stated:
        raise InputError("C cannot be inferred where rows have weights. Pass -C.")
    weights = stated.get("class_weight", {})
    bounds = inference.class_bounds(saved.functions, lambda label: weights.get(label, 1.0))
    C = max(bound.size for bound in bounds.values()) or 1.0
    shares = {label: bound.size / C for label, bound in bounds.items() if bound.is_repeated}
    shares = {label: share for label, share in shares.items() if 0 < share < 1 - 1e-12}
    return {"C": C, **({"class_weight": shares} if shares and "class_weight" not in stated else {})}


def _multiclass(saved: SavedModel, data: Dataset, stated: dict[str, Any]) -> MulticlassProblem | None:
    """None for a model without labels."""
    if not (labels := saved.functions[0].labels):
        return None
    weights = stated.get("class_weight", {})
    if isinstance(weights, Mapping) and (unknown := weights.keys() - set(data.y.tolist())):
        raise InputError(f"--class-weight names {unknown.pop()!r}, which is no label. Name only the data's.")
    return MulticlassProblem(
        data.X, data.y, "ovo" if len(labels) == 2 else "ovr", stated.get("sample_weight")
    )
