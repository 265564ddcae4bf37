"""Faults that show in the coefficients of f: w, or with a kernel the multiplier of each row."""

import reprlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, cause, named
from svm_oracle.engine.solve import approximate
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.errors import InputError, Undecided

MOST_UNKNOWNS = 300
KNOTS = 12  # of a function of the kernel's values


def by_coefficients(facts: Facts) -> Iterator[Cause]:
    """Each of these is exact, so it is looked for before any constant is fitted."""
    found = {trial: each for trial in facts.ordinary if (each := _coefficients(trial)) is not None}
    linear = {trial: w for trial, w in found.items() if trial.posed.problem.kernel_type.has_w}
    curved = {trial: beta for trial, beta in found.items() if trial not in linear}
    yield from _dropped(facts, linear)
    for kind, words in ((linear, "entries of w in the wrong places"), (curved, "α on the wrong rows")):
        shown = [trial for trial in kind if _is_misplaced(trial, kind[trial])]
        if _is_a_pattern(shown, kind):
            evidence = f"On {named(shown)} f has the optimal coefficients, in another order."
            cases = (t for t in facts.measured if t.posed.problem.kernel_type.has_w == (kind is linear))
            yield cause(catalogue.WRONG_COEFFICIENTS, f"Your solver has the right {words}.", evidence, cases)
    two_classes = {t: beta for t, beta in curved.items() if t.posed.problem.is_classification}
    unsigned = [t for t, beta in two_classes.items() if _has_no_labels(beta * t.posed.problem.signs, beta)]
    if len(unsigned) >= max(thresholds.FEW_CASES, thresholds.LARGE_MAJORITY * len(two_classes)):
        yield cause(
            catalogue.WRONG_COEFFICIENTS,
            "The labels are missing from f: it is Σ αᵢK(xᵢ, x) + b.",
            f"On {named(unsigned)} the rows of both classes have positive coefficients.",
            facts.measured,
            "Multiply each α by its label exactly once. Twice is the same as not at all.",
        )


def _has_no_labels(alpha: Floats, beta: Floats) -> bool:
    return bool(alpha.min() < -thresholds.STRICT * beta.max() < min(0, beta.min()))


def _dropped(facts: Facts, found: Mapping[Trial, Floats]) -> Iterator[Cause]:
    lost = {trial: each for trial, w in found.items() if (each := _dropped_features(trial, w))}
    if _is_a_pattern(list(lost), found):
        first = min(lost, key=lambda trial: trial.posed.problem.d)
        evidence = (
            f"On {named(lost)} f is the optimum without some features.",
            f"On {named([first])} it lacks {reprlib.repr(lost[first])}, of 0 to {len(found[first]) - 1}.",
        )
        yield cause(catalogue.DROPPED_FEATURES, "Your solver leaves out features.", evidence, lost)


def kernel_of_prediction(facts: Facts) -> Iterator[Cause]:
    """Free multipliers would be others under any other kernel, so training used the stated one."""
    # With few support vectors, some function of the kernel gives any f.
    telling = [t for t in facts.ordinary if not t.posed.problem.kernel_type.has_w and _free_count(t) >= 4]
    shown = [trial for trial in telling if _has_another_function_of_the_kernel(trial)]
    if _is_a_pattern(shown, telling):
        kernels = {trial.posed.problem.kernel for trial in shown}
        yield cause(
            catalogue.WRONG_KERNEL,
            "Training is right, but prediction uses another kernel than training does.",
            f"On {named(shown)} f is Σ αᵢyᵢh(K(xᵢ, x)) + b, with the optimal α and some other function h.",
            (trial for trial in facts.measured if trial.posed.problem.kernel in kernels),
            "Call the same kernel function, with the same parameters, in prediction as in training.",
        )


def in_kernel_terms(trial: Trial) -> tuple[Floats, float] | None:
    """The coefficients that come nearest to f, and the share of f that they miss."""
    problem, expected = trial.posed.problem, trial.expected
    has_w = problem.kernel_type.has_w
    if trial.scores is None or expected is None or (problem.d if has_w else problem.n) > MOST_UNKNOWNS:
        return None
    columns = dense(expected.points) if has_w else problem.kernel_values(expected.points)
    columns, f = columns - columns.mean(axis=0), trial.scores - trial.scores.mean()
    if not np.isfinite(columns).all():
        return None
    coefficients = np.linalg.lstsq(columns, f, rcond=1e-12)[0]
    return coefficients, float(np.abs(f - columns @ coefficients).max() / max(1, np.abs(f).max()))


def _coefficients(trial: Trial) -> Floats | None:
    """Not where α is given: f is then already held against it."""
    problem, answer = trial.posed.problem, trial.outcome.answer
    if answer is None or trial.posed.declaration.feature_scaling != "none":
        return None
    if problem.kernel_type.has_w and answer.w is not None:
        return answer.w / trial.posed.unit
    found = in_kernel_terms(trial) if answer.alpha is None else None
    return found[0] if found and found[1] < thresholds.UNCHANGED else None


def _is_a_pattern(shown: list[Trial], possible: Collection[Trial]) -> bool:
    """One answer must have many numbers, and of many answers a good share must show it."""
    numbers = sum(t.posed.problem.d if t.posed.problem.kernel_type.has_w else _free_count(t) for t in shown)
    return numbers >= thresholds.FEW_CASES and len(shown) >= len(possible) / 3


def _dropped_features(trial: Trial, w: Floats) -> list[int]:
    problem, optimal = trial.posed.problem, trial.posed.reference.w
    if optimal is None or trial.error is None or not w.any():
        return []
    is_kept = np.abs(w) > thresholds.REPEATED * np.abs(w).max()
    lost = np.flatnonzero(~is_kept & (np.abs(optimal) > thresholds.STRICT * np.abs(optimal).max()))
    with suppress(InputError, Undecided):
        if len(lost):
            kept = np.flatnonzero(is_kept)
            without = problem.X[:, kept].T @ approximate(replace(problem, X=problem.X[:, kept])).dual_coef
            if np.abs(w[kept] - without).max() < thresholds.USUAL_NOISE * np.abs(w).max():
                return list(map(int, lost))
    return []


def _is_misplaced(trial: Trial, found: Floats) -> bool:
    """A shift by one place loses the number at one end."""
    reference = trial.posed.reference
    optimal = reference.dual_coef if reference.w is None else reference.w
    if reference.w is None and _free_count(trial) < 2:  # multipliers at a bound are all alike
        return False
    shifts = optimal, np.append(0, optimal[1:]), np.append(0, optimal[:-1])
    miss = min(np.abs(np.sort(found) - np.sort(each)).max() for each in shifts)
    is_moved = np.abs(found - optimal)[np.abs(found) > thresholds.STRICT * np.abs(found).max()].max(initial=0)
    return bool(miss < min(is_moved / thresholds.SHARP_DROP, thresholds.USUAL_NOISE * np.abs(found).max()))


def _free_count(trial: Trial) -> int:
    problem, alpha = trial.posed.problem, trial.posed.reference.alpha
    return len(np.unique(alpha[(alpha > 0) & (alpha < problem.C * problem.weights)]))


def _has_another_function_of_the_kernel(trial: Trial) -> bool:
    problem, expected, beta = trial.posed.problem, trial.expected, trial.posed.reference.dual_coef
    if trial.scores is None or expected is None or problem.n > MOST_UNKNOWNS:
        return False
    f, values = trial.scores, problem.kernel_values(expected.points, np.flatnonzero(beta))
    basis = np.polynomial.chebyshev.chebvander(2 * (values - values.min()) / np.ptp(values) - 1, KNOTS)
    columns = np.column_stack([np.einsum("qsk,s->qk", basis, beta[beta != 0]), np.ones(len(values))])

    def miss(count: int) -> float:
        some = columns[:, [*range(count), -1]]
        return float(np.ptp(f - some @ np.linalg.lstsq(some, f)[0]))

    # A straight h is a scale on f, or a wrong b.
    return miss(KNOTS + 1) < min(miss(2) / thresholds.SHARP_DROP, thresholds.CLOSE_FIT * np.ptp(f))
