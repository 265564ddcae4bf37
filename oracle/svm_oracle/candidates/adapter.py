"""Calling a function, an estimator class or an estimator instance, with the keywords that it names."""

import copy
import inspect
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from svm_oracle.candidates.inputs import Inputs
from svm_oracle.candidates.interface import Profile, Request
from svm_oracle.candidates.scikit import declaration_of, final_step, is_a
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

Trainer = Callable[[Inputs], Any]
KERNEL_KEYWORDS = {
    "linear": (),
    "rbf": ("kernel", "gamma"),
    "poly": ("kernel", "gamma", "degree", "coef0"),
    "precomputed": ("kernel",),
}
OFFERED = {"sample_weight", *KERNEL_KEYWORDS["poly"]}


class Adapter:
    def __init__(self, candidate: Any) -> None:
        self._candidate = candidate
        inner = candidate.func if isinstance(candidate, partial) else candidate
        is_estimator = hasattr(inner, "fit")
        if not is_estimator and not callable(candidate):
            raise InputError(
                f"A {type(candidate).__name__} is no candidate. Give a function fit(X, y, C), or an "
                "estimator with a fit method."
            )
        self._is_class = inspect.isclass(inner)
        example = self._example() if is_estimator else None
        self._settings = _settings_of(example) if example is not None else _named(candidate)
        self._data = _named(final_step(example).fit) if example is not None else self._settings
        self._parameter = self._parameter_name(example)
        if is_estimator and not self._is_class:
            _require_rebuildable(candidate)
        declaration = getattr(candidate, "declaration", None) or getattr(inner, "declaration", None)
        if not isinstance(declaration, Declaration):
            declaration = declaration_of(example)
        self.profile = Profile(
            declaration=declaration,
            versions=_versions(final_step(inner if example is None else example)),
            is_estimator=is_estimator,
            takes_C=self._parameter is not None,
        )

    def trainer(self, request: Request) -> Trainer:
        """Raises NotImplementedError where the problem needs a keyword that the candidate does not name."""
        keywords = self._keywords(request)
        if not self.profile.is_estimator:
            return lambda data: self._candidate(data.X, data.y, **keywords, **self._weights(data))
        estimator = self._build(keywords)

        def train(data: Inputs) -> Any:
            prefix = f"{estimator.steps[-1][0]}__" if is_a(estimator, "Pipeline") else ""
            estimator.fit(data.X, data.y, **{prefix + k: v for k, v in self._weights(data).items()})
            return estimator

        return train

    def _example(self) -> Any:
        if not self._is_class:
            return self._candidate
        required = [name for name, is_required in _named(self._candidate).items() if is_required]
        usual = {"C": 1.0, "c": 1.0, "kernel": "linear", "gamma": 1.0, "degree": 3, "coef0": 0.0}
        if unknown := [name for name in required if name not in usual]:
            raise InputError(f"Its constructor needs {unknown[0]}. Wrap it in a function fit(X, y, C).")
        return self._candidate(**{name: usual[name] for name in required})

    def _parameter_name(self, example: Any) -> str | None:
        if is_a(final_step(example), "SGDClassifier"):
            return "alpha"
        if named := [name for name in ("C", "c") if name in self._settings]:
            return named[0]
        third = list(self._settings)[2:3] if example is None else []
        return third[0] if third and third[0] not in OFFERED else None

    def _keywords(self, request: Request) -> dict[str, Any]:
        problem, named = request.problem, self._settings
        needed = set(KERNEL_KEYWORDS[problem.kernel])
        if "kernel" not in named and named.get("gamma"):  # a solver for one kernel
            if problem.kernel != (own := "poly" if "degree" in named else "rbf"):
                raise NotImplementedError(f"It requires gamma and takes no kernel, so it solves {own} only.")
            needed.remove("kernel")
        if missing := [name for name in KERNEL_KEYWORDS["poly"] if name in needed and name not in named]:
            raise NotImplementedError(f"It takes no {missing[0]}.")
        gamma = problem.gamma if "gamma" in needed else 1.0
        offer = {"kernel": problem.kernel, "gamma": gamma, "degree": problem.degree, "coef0": problem.coef0}
        wanted = needed | {name for name in offer if named.get(name)} | ({"kernel"} & named.keys())
        keywords = {name: offer[name] for name in wanted}
        # Where a hard-margin solver has an optional third parameter, that is something else than C.
        if (name := self._parameter) and (name in {"C", "c"} or named[name] or not problem.is_hard_margin):
            keywords[name] = request.parameter
        return keywords

    def _weights(self, data: Inputs) -> dict[str, Any]:
        is_weighted = np.any(data.sample_weight != 1)
        if is_weighted and "sample_weight" not in self._data:
            raise NotImplementedError("It takes no sample_weight.")
        return {"sample_weight": data.sample_weight} if is_weighted or self._data.get("sample_weight") else {}

    def _build(self, keywords: dict[str, Any]) -> Any:
        if self._is_class:
            return self._candidate(**keywords)
        estimator = copy.deepcopy(self._candidate)
        if hasattr(estimator, "set_params"):
            unweighted = {"class_weight": None} if "class_weight" in self._settings else {}
            final_step(estimator).set_params(**keywords, **unweighted)
            return estimator
        # Through the constructor, which may derive other attributes from C.
        kept = {name: getattr(estimator, name) for name in self._settings if name not in keywords}
        return type(estimator)(**kept, **keywords)


def _named(function: Any) -> dict[str, bool]:
    """Each named parameter, and whether it is required."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError("Its signature cannot be read. Wrap it in a function fit(X, y, C).") from None
    return {
        p.name: p.default is p.empty for p in parameters if p.kind not in {p.VAR_POSITIONAL, p.VAR_KEYWORD}
    }


def _settings_of(estimator: Any) -> Mapping[str, bool]:
    step = final_step(estimator)
    named = _named(type(step))
    if is_a(step, "BaseEstimator") or not hasattr(step, "get_params"):
        return named
    return dict.fromkeys(step.get_params(), False) | named


def _require_rebuildable(estimator: Any) -> None:
    lost = [name for name in _named(type(estimator)) if not hasattr(estimator, name)]
    if lost and not hasattr(estimator, "set_params"):
        raise InputError(
            f"This instance has no set_params and does not keep its {lost[0]}, so C cannot be set. "
            "Give its class, or wrap it in a function fit(X, y, C)."
        )


def _versions(owner: Any) -> dict[str, str]:
    package = str(getattr(owner, "__module__", "")).partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {package: version} if isinstance(version, str) else {}
