"""Alterations of the weights, the rows and the features."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.alterations.alteration import Alteration, Rival, RivalChange
from svm_oracle.grading.posing import Scaling
from svm_oracle.problem.arrays import Floats, dense, row_keys
from svm_oracle.problem.declaration import FeatureScaling
from svm_oracle.problem.problem import Problem

Transform = Callable[[Floats], Floats]
MOST_DENSE_ENTRIES = 2_000_000


def _reweighting(weights: Callable[[Problem], Any]) -> RivalChange:
    return lambda rival, _: rival.stating(sample_weight=weights(rival.problem), class_weight=None)


def _class_means(problem: Problem, side: int) -> Floats:
    """For each row, the mean weight of its own class (side 1) or of the other (side −1)."""
    positive, negative = (problem.weights[problem.signs == sign].mean() for sign in (side, -side))
    return np.asarray(np.where(problem.signs > 0, positive, negative))


def _weights() -> Iterator[Alteration]:
    ignored, is_weighted = _reweighting(lambda _: None), attrgetter("is_weighted")
    yield Alteration(catalogue.WEIGHTS_IGNORED, "weights", "ignores the weights", ignored, is_weighted)
    misuses: dict[str, Callable[[Problem], Any]] = {
        "rescales the weights to a mean of 1": lambda p: p.weights / p.weights.mean(),
        "rescales the weights to a sum of 1": lambda p: p.weights / p.weights.sum(),
        "rescales the weights so that the largest is 1": lambda p: p.weights / p.weights.max(),
        "squares the weights": lambda p: p.weights**2,
        "takes the square root of the weights": lambda p: np.sqrt(p.weights),
        "cuts the weights down to whole numbers": lambda p: np.floor(p.weights),
        "divides by the weights": lambda p: 1 / p.weights,
        "gives each class the other's weight": lambda p: _class_means(p, -1),
        "gives each row the mean weight of its class": lambda p: _class_means(p, 1),
        "weights the positive class only": lambda p: np.where(p.signs > 0, p.weights, 1),
        "weights the negative class only": lambda p: np.where(p.signs < 0, p.weights, 1),
        "takes the weights in reverse order": lambda p: p.weights[::-1],
    }
    misapplied = partial(Alteration, catalogue.WEIGHTS_MISAPPLIED, "weights")
    yield from (misapplied(words, _reweighting(misuse), is_weighted) for words, misuse in misuses.items())
    yield misapplied(
        "balances the classes, unasked",
        lambda rival, _: rival.stating(sample_weight=rival.problem.weights, class_weight="balanced"),
    )


def _rows() -> Iterator[Alteration]:
    def without(row: int) -> RivalChange:
        return _reweighting(lambda problem: problem.weights * (np.arange(problem.n) != row % problem.n))

    dropping = partial(Alteration, catalogue.DROPPED_ROWS, "rows")
    yield dropping("leaves out the first row", without(0))
    yield dropping("leaves out the last row", without(-1))
    remedy = "Keep every row: one that occurs twice counts twice in the loss."
    yield dropping("leaves out repeated rows", _reweighting(_firsts_only), remedy=remedy)


def _firsts_only(problem: Problem) -> Floats:
    firsts: dict[tuple[bytes, float], int] = {}
    rows = enumerate(zip(row_keys(problem.X), problem.targets.tolist(), strict=True))
    return np.where([firsts.setdefault(key, row) == row for row, key in rows], problem.weights, 0.0)


def _rescaling(words: str, scaling: Callable[[Problem], Transform], **more: Any) -> Alteration:
    def change(rival: Rival, _: float) -> Rival:
        apply = scaling(rival.problem)
        return Rival(rival.stating(X=apply(dense(rival.problem.X))).problem, apply(dense(rival.points)))

    return Alteration(catalogue.FEATURES_RESCALED, "features", words, change, _has_features, **more)


def _declarable(kind: FeatureScaling, name: str) -> Iterator[Alteration]:
    yield _rescaling(
        f"fits {name}",
        lambda problem: Scaling.of(problem, kind).apply,
        declares=lambda *_: {"feature_scaling": kind},
        is_common=kind != "z-score-sample",
    )
    yield Alteration(
        catalogue.FEATURES_RESCALED,
        "features",
        f"fits {name}, and applies that model to features that are not scaled",
        lambda rival, _: rival.stating(X=Scaling.of(rival.problem, kind).apply(rival.problem.X)),
        _has_features,
        remedy="Fit the features as they are given, or scale new points as the training rows were scaled.",
    )


def _features() -> Iterator[Alteration]:
    def to_plus_minus_one(problem: Problem) -> Transform:
        scaling = Scaling.of(problem, "min-max")
        return lambda X: 2 * scaling.apply(X) - 1

    def divided(sizes: Floats) -> Transform:
        return lambda X: X / np.where(sizes > 0, sizes, 1)

    def without(column: int) -> Callable[[Problem], Transform]:
        return lambda problem: lambda X: X * (np.arange(problem.d) != column % problem.d)

    for which, column in (("first", 0), ("last", -1)):
        dropping = _rescaling(f"leaves out the {which} feature", without(column))
        yield replace(dropping, fault=catalogue.DROPPED_FEATURES)
    yield from _declarable("z-score", "z-scores of the features")
    yield from _declarable("z-score-sample", "z-scores of the features, by the sample variance")
    yield from _declarable("min-max", "features scaled to [0, 1]")
    yield _rescaling("fits features scaled to [−1, 1]", to_plus_minus_one)
    yield _rescaling("divides each feature by its largest size", lambda p: divided(abs(dense(p.X)).max(0)))
    yield _rescaling("divides each feature by its spread", lambda p: divided(dense(p.X).std(axis=0)))
    yield _rescaling("centers the features", lambda p: Scaling(dense(p.X).mean(axis=0)).apply)
    yield _rescaling(
        "scales each row to length 1",
        lambda _: lambda X: divided(np.linalg.norm(X, axis=1, keepdims=True))(X),
    )


def _has_features(problem: Problem) -> bool:
    return problem.kernel_type.has_features and problem.n * problem.d <= MOST_DENSE_ENTRIES


ALTERATIONS = (*_weights(), *_rows(), *_features())
