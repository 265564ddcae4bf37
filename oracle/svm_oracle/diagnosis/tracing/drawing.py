"""Small cases of the kind that a candidate fails, in which no two quantities are equal by accident."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.grading.measure.expected import Expected, expected_at
from svm_oracle.grading.posing import Posed, in_words, pose
from svm_oracle.grading.results import FAILURES
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError, Undecided

# Rows, C and a seed. They have free rows and rows at each bound; none that is free; and few at C.
RECIPES = ((7, 0.83, 0), (7, 0.037, 1), (9, 5.3, 2), (11, 0.29, 3))
FEATURES, PROBES = 3, 6
MOST_GRADED, MOST_ROWS, MOST_FEATURES = 4, 60, 20


def samples_for(failed: Sequence[Trial], trials: Sequence[Trial]) -> list[Sample]:
    """The smallest of the failed cases come last, for a fault that needs their ties or their scale."""
    samples: list[Sample] = []
    for recipe in RECIPES:
        with suppress(InputError, Undecided):
            samples += _drawn(_most_telling(failed, trials), *recipe)
    small = [t for t in failed if t.posed.given.n <= MOST_ROWS and t.posed.given.d <= MOST_FEATURES]
    clearest = sorted(
        small, key=lambda t: ((t.verdict.error or 1) < 5 * t.verdict.tolerance, t.posed.given.n)
    )
    return samples + [_sample(t, t.posed, t.expected) for t in clearest[:MOST_GRADED] if t.expected]


def _most_telling(failed: Sequence[Trial], trials: Sequence[Trial]) -> Trial:
    """A failure of the kernel and the weighting that fail most often. The plainer kind wins a near tie."""

    def kind(trial: Trial) -> tuple[str, bool]:
        return trial.posed.given.kernel, trial.posed.given.is_weighted

    fails = defaultdict(list)
    for trial in trials:
        fails[kind(trial)].append(trial.verdict.status in FAILURES)

    def share(trial: Trial) -> float:
        """A kind of few cases counts for less."""
        outcomes = fails[kind(trial)]
        return sum(outcomes) / (len(outcomes) + 3) * (1.5 if trial.posed.given.kernel_type.has_w else 1)

    return max(failed, key=share)


def _drawn(like: Trial, n: int, C: float, seed: int) -> Iterator[Sample]:
    model, declaration, draw = like.posed.given, like.posed.declaration, np.random.default_rng(seed)
    signs = draw.permutation(np.where(np.arange(n) < n // 2, -1.0, 1.0))
    apart = 1.3 if declaration.needs_separable_data else 0.35
    X = 0.7 * draw.normal(size=(n, FEATURES)) + apart * signs[:, None] + [0.4, -0.1, 0.3]
    problem = replace(
        model,
        X=X if model.kernel_type.has_features else X @ X.T,
        y=np.sin(X[:, 0]) + X[:, 1] / 2 + 0.6 * draw.normal(size=n) + 0.4 if model.is_regression else signs,
        C=C,
        gamma=0.37,
        coef0=0.61 * bool(model.coef0),
        degree=min(model.degree, 3),
        nu=0.47,
        epsilon=0.13,
        sample_weight=draw.uniform(0.5, 2, n) if model.is_weighted else None,
        class_weight=None,
    )
    posed = pose(problem, declaration)
    if not posed.must_refuse:
        # Close to the boundary, where a wrong label shows.
        between = draw.dirichlet(np.full(n, 0.2), 10 * PROBES) @ dense(problem.X)
        distances = np.abs(posed.reference.decision_function(posed.scaling.apply(between)))
        probes = between[np.argsort(np.abs(distances - 0.1))[:PROBES]]
        yield _sample(like, posed, expected_at(posed, np.vstack([dense(problem.X), probes]), 1e-6))


def _sample(like: Trial, posed: Posed, expected: Expected) -> Sample:
    kept, is_drawn = slice(posed.given.n + PROBES), posed is not like.posed
    return Sample(
        words=f"a small case ({in_words(posed.given)})" if is_drawn else like.id,
        is_drawn=is_drawn,
        request=replace(like.request, problem=posed.given, queries=expected.queries[kept]),
        problem=posed.problem,
        points=dense(expected.points[kept]),
        f=expected.values[kept],
        b=expected.b,
        shifts=expected.shifts,
        units=expected.units[kept],
        margin=posed.unit,
        tolerance=like.verdict.tolerance,
    )
