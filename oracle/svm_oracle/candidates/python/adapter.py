"""One way to call a function, an estimator class or an estimator instance."""

import copy
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from svm_oracle.candidates.effort import efforts_in
from svm_oracle.candidates.interface import Profile, Request, class_weights
from svm_oracle.candidates.python.calling import OFFERED, Calling
from svm_oracle.candidates.python.inputs import Inputs
from svm_oracle.candidates.scikit.parameters import (
    claims_scikit,
    declaration_of,
    final_step,
    is_a,
    is_sgd,
    nu_factor,
)
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS

WRAP_IT = "Wrap it in a function fit(X, y, C)."


class Adapter:
    def __init__(self, candidate: Any, settings: Mapping[str, Any] | None = None) -> None:
        self._candidate = candidate
        inner = candidate.func if isinstance(candidate, partial) else candidate
        if not hasattr(inner, "fit"):
            example, self._calling = inner, _calling_a_function(candidate)
        else:
            example = _instance_of(candidate) if inspect.isclass(inner) else _rebuildable(candidate)
            self._calling = _calling_an_estimator(example, is_class=inspect.isclass(inner))
            own = {name: value for name, value in (settings or {}).items() if name in self._calling.settings}
            if own and hasattr(example, "set_params"):  # a setting such as loss changes what it declares
                example = copy.deepcopy(example)
                final_step(example).set_params(**own)
        declaration = declaration_of(candidate if hasattr(candidate, "declaration") else example)
        is_open = declaration.task == DEFAULT_TASK or not TASKS[self._calling.implied_task].has_y
        if is_open and not declaration.needs_separable_data:
            declaration = replace(declaration, task=self._calling.implied_task)
        values = _present_settings(candidate, self._calling) | dict(settings or {})
        self.profile = Profile(
            declaration=declaration,
            versions=_versions(final_step(example)),
            is_estimator=self._calling.kind != "function",
            claims_scikit=claims_scikit(example),
            takes_C=self._calling.parameter is not None,
            calling=self._calling,
            efforts=efforts_in(values, is_regression=TASKS[declaration.task].is_regression),
        )

    def trainer(self, request: Request) -> Callable[[Inputs], Any]:
        """Each call of the result fits the same instance."""
        keywords = {**self._calling.keywords(request.binary, request.parameter), **request.settings}
        weights = [problem.weights for problem in (request.problem, request.earlier) if problem]
        if request.by_class:
            keywords["class_weight"], weights = self._class_weight(request), []
        is_weighted = any(map(self._calling.wants_weights, weights))
        estimator = None if self._calling.kind == "function" else self._build(keywords)

        def train(data: Inputs) -> Any:
            weights = {"sample_weight": data.sample_weight} if is_weighted else {}
            if weights and (factor := nu_factor(final_step(estimator), data.sample_weight)) != 1:
                weights = {"sample_weight": data.sample_weight / factor}  # so that its nu is ours
            arrays = (data.X, data.y) if self._calling.takes_y or request.problem.y is not None else (data.X,)
            if estimator is None:
                return self._candidate(*arrays, **keywords, **weights)
            if is_a(estimator, "Pipeline"):
                _fit_pipeline(estimator, arrays, weights)
            else:
                estimator.fit(*arrays, **weights)
            return estimator

        return train

    def _class_weight(self, request: Request) -> dict[Any, float]:
        if "class_weight" not in self._calling.settings or self._calling.kind == "function":
            raise NotImplementedError("It takes no class_weight.")
        problem = request.problem
        if request.is_multiclass:
            return dict(zip(problem.targets.tolist(), problem.weights.tolist(), strict=True))
        return dict(zip(request.classes, class_weights(problem.targets, problem.weights), strict=True))

    def _build(self, keywords: dict[str, Any]) -> Any:
        if self._calling.kind == "class":
            return self._candidate(**keywords)
        estimator, settings = copy.deepcopy(self._candidate), self._calling.settings
        if "class_weight" in settings:  # a case states its own weights
            keywords = {"class_weight": None} | keywords
        if hasattr(estimator, "set_params"):
            final_step(estimator).set_params(**keywords)
            return estimator
        # Through the constructor, which may derive other attributes from C.
        return type(estimator)(**{name: getattr(estimator, name) for name in settings} | keywords)


def _fit_pipeline(pipeline: Any, arrays: tuple[Any, ...], weights: dict[str, Any]) -> None:
    """The weights are for its last step alone. Metadata routing has no way to name a step."""
    from sklearn import config_context

    with config_context(enable_metadata_routing=False):
        pipeline.fit(*arrays, **{f"{pipeline.steps[-1][0]}__{name}": each for name, each in weights.items()})


def _calling_a_function(function: Any) -> Calling:
    if not callable(function):
        raise InputError(
            f"A {type(function).__name__} is no candidate. Give a function fit(X, y, C), or an estimator "
            "with a fit method."
        )
    named = _named(function)
    if [name.lower() for name in named][:2] == ["y", "x"]:
        raise InputError(f"It takes y before X, and is called with X first. {WRAP_IT}")
    third = [name for name in list(named)[2:3] if name not in OFFERED]
    parameter = next((name for name in ("C", "c", *third) if name in named), None)
    if unknown := [name for name in list(named)[2:] if named[name] and name not in {parameter, *OFFERED}]:
        raise InputError(f"It requires {unknown[0]}, which no case states. Give that parameter a default.")
    return Calling(
        kind="function", settings=named, data=named, parameter=parameter, takes_any=_takes_any(function)
    )


def _calling_an_estimator(estimator: Any, *, is_class: bool) -> Calling:
    step = final_step(estimator)
    settings = _named(type(step))
    if hasattr(step, "get_params"):
        settings = dict.fromkeys(step.get_params(), False) | settings
    names = ["alpha"] if is_sgd(step) else ["C", "c"]
    return Calling(
        kind="class" if is_class else "instance",
        settings=settings,
        data=_named(step.fit),
        parameter=next((name for name in names if name in settings), None),
        takes_any=_takes_any(type(step)),
    )


def _present_settings(candidate: Any, calling: Calling) -> dict[str, Any]:
    if calling.kind == "instance":
        step = final_step(candidate)
        values = step.get_params() if hasattr(step, "get_params") else {}
        return {name: values.get(name, getattr(step, name, None)) for name in calling.settings}
    return {name: each.default for name, each in inspect.signature(candidate).parameters.items()}


def _instance_of(estimator_class: Any) -> Any:
    required = [name for name, is_required in _named(estimator_class).items() if is_required]
    usual = {"C": 1.0, "c": 1.0, "kernel": "linear", "gamma": 1.0, "degree": 3, "coef0": 0.0}
    usual |= {"nu": 0.5, "epsilon": 0.1, "task": "c-svc"}
    if unknown := [name for name in required if name not in usual]:
        raise InputError(f"Its constructor requires {unknown[0]}. {WRAP_IT}")
    return estimator_class(**{name: usual[name] for name in required})


def _rebuildable(estimator: Any) -> Any:
    lost = [name for name in _named(type(estimator)) if not hasattr(estimator, name)]
    if lost and not hasattr(estimator, "set_params"):
        raise InputError(f"This instance has no set_params, and does not keep its {lost[0]}. {WRAP_IT}")
    return estimator


def _named(function: Any) -> dict[str, bool]:
    """Each named parameter, and whether it is required."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(f"Its signature cannot be read. {WRAP_IT}") from None
    if any(each.name == "kernel" and inspect.isfunction(each.default) for each in parameters):
        raise InputError(f"Its kernel is a function, and a case gives the name of one. {WRAP_IT}")
    variadic = {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    return {each.name: each.default is each.empty for each in parameters if each.kind not in variadic}


def _takes_any(function: Any) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in inspect.signature(function).parameters.values())


def _versions(owner: Any) -> dict[str, str]:
    if isinstance(stated := getattr(owner, "versions", None), dict):
        return {str(name): str(version) for name, version in stated.items()}
    package = str(getattr(owner, "__module__", "")).partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {package: version} if isinstance(version, str) else {}
