"""Each function of a saved model, beside the problem that it should solve."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.models.scoring import OTHER_DATA, Scorer
from svm_oracle.grading.saved import inference
from svm_oracle.grading.saved.doubts import Doubts, doubts_of
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.multiclass import MulticlassProblem
from svm_oracle.problem.precision import FLOAT64
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS


@dataclass(frozen=True, eq=False)
class Part:
    name: str  # empty where the model has one function
    problem: Problem
    model: Model
    inferred: dict[str, Any]
    doubts: Doubts
    hints: tuple[str, ...]  # signs that it was trained on another problem


def parts_of(saved: SavedModel, data: Dataset, given: Mapping[str, Any], tolerance: float) -> Iterator[Part]:
    """`given` are keywords of Problem. They override the file's, and what neither states is inferred."""
    _require_labels(saved, data)
    saved = _with_full_gamma(saved, data, given.get("gamma", "auto"))
    scorer, stated = Scorer(saved, data), {**saved.keywords, **given}
    multiclass = _multiclass(saved, data, stated)
    if multiclass and stated.get("class_weight") == "balanced":  # over all the classes, not each pair
        stated["class_weight"] = dict(
            zip(multiclass.classes, multiclass.class_weights("balanced"), strict=True)
        )
    shared = _from_bounds(saved, stated)
    for function in saved.functions:
        subproblem = multiclass and multiclass.subproblem_of(function.labels)
        problem = (
            subproblem.problem(**stated | shared)
            if subproblem
            else Problem(data.X, data.y, **stated | shared)
        )
        if function.w is not None and not problem.kernel_type.has_w:
            raise InputError(f"A model with w is linear. Leave out the kernel {problem.kernel}.")
        if function.b is None and problem.intercept != "none":
            raise InputError('The model has no key "b". Add it, or pass --intercept none.')
        model, unmatched = scorer.model(function)
        if subproblem and not problem.kernel_type.has_features:
            model = model.widened(subproblem)
        missing = [name for name in problem.parameters if name not in stated | shared]
        scores = _scores(model, problem)
        own = _from_function(function, problem, model, scores, missing, tolerance)
        name = " against ".join(map(str, (*function.labels, "the rest")[:2])) * (len(saved.functions) > 1)
        yield Part(
            name,
            replace(problem, **own),
            model,
            shared | own,
            doubts_of(saved, function, problem, scores, stated, tolerance),
            tuple(_hints(function, problem, unmatched)),
        )


def _hints(function: SavedFunction, problem: Problem, unmatched: int) -> Iterator[str]:
    if unmatched:
        yield (
            f"The data has no row for {unmatched:,} support vector{'s' * (unmatched > 1)}. "
            "Was the model trained on other rows, or on scaled ones?"
        )
    if C := inference.other_bound(function, problem):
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
    """C and class weights, where the file has multipliers and they are not scaled."""
    if "C" in stated or saved.functions[0].coefficients is None or not TASKS[stated["task"]].has_C:
        return {}
    if "sample_weight" in stated:
        raise InputError("C cannot be inferred where rows have weights. Pass -C.")
    weights = stated.get("class_weight", {})
    bounds = inference.class_bounds(saved.functions, lambda label: weights.get(label, 1.0))
    C, shares = inference.C_and_shares(bounds)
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


def _scores(model: Model, problem: Problem) -> Floats:
    score = model.decision_function or (lambda X: X @ model.w + (model.b or 0))
    return np.asarray(score(problem.X))


def _from_function(
    function: SavedFunction,
    problem: Problem,
    model: Model,
    scores: Floats,
    missing: list[str],
    tolerance: float,
) -> dict[str, Any]:
    if function.coefficients is None:
        if "nu" in missing:
            raise InputError("nu cannot be inferred from w and b. Pass --nu.")
        assumed = {"epsilon": problem.epsilon} if "epsilon" in missing else {}
        return assumed | (
            {"C": inference.fitted_C(problem, model, scores, tolerance)} if "C" in missing else {}
        )
    if "epsilon" in missing:
        return {"epsilon": inference.epsilon_of(function, problem, scores, tolerance)}
    return {"nu": inference.nu_of(function, problem)} if "nu" in missing else {}
