"""One answer may show which problem it solves, with no solve: it meets the KKT conditions of that problem.

That takes its α. Where it gives none, they are recovered from f: a row inside the margin is at its bound, a
row outside has 0, and those on the margin follow by least squares.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.alterations import wording
from svm_oracle.diagnosis.alterations.alteration import Alteration, Rival, Term, complexity
from svm_oracle.diagnosis.alterations.least_squares import on_a_line
from svm_oracle.diagnosis.alterations.search import ALTERATIONS
from svm_oracle.diagnosis.budget import is_dear
from svm_oracle.diagnosis.detectors.stopping import rows_on_the_margin
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.diagnosis.ruling_out import sample_of
from svm_oracle.grading.measure.error import finite
from svm_oracle.problem.arrays import Floats, Indices, Matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem

MOST_ON_THE_MARGIN, MOST_UNDETERMINED = 300, 50


def by_optimality(facts: Facts) -> Iterator[Cause]:
    seen = facts.lone
    if not seen or seen.is_labels or facts.faults or not (own := OwnMultipliers.of(seen)):
        return
    is_telling = seen.problem.task_type.has_fixed_margin and seen.problem.n >= thresholds.ENOUGH_FREEDOM
    if not (facts.open or is_telling):  # where only α is wrong, it fits another problem easily
        return
    stated, misses = own.miss(Rival(seen.problem, own.points)), dict[Term, float]()
    for each in _alterations(own) if stated > thresholds.EXACT_FIT else ():
        with suppress(InputError, ArithmeticError, ValueError):  # a constant that is out of range
            term = Term(each, each.laws[0], own.constant(each)) if each.laws else Term(each)
            misses[term] = own.miss(own.rival(term))
    fitting = [t for t in misses if misses[t] <= min(thresholds.CLOSE_FIT, stated / thresholds.FAR_BETTER)]
    fitting.sort(key=lambda term: (bool(term.alteration.laws), misses[term]))
    if not fitting:
        return
    best = fitting[0]
    # Many problems share an f, but few share α too. Within one slot, B → 0 is no intercept.
    rivals = [t for t in fitting if t.fault != best.fault and t.alteration.slot != best.alteration.slot]
    if rivals := [t for t in rivals if own.is_recovered or complexity((t,)) == complexity((best,))]:
        yield replace(wording.tie([(term,) for term in (best, *rivals)], [seen.trial]), closes=True)
    else:
        evidence = f"Its answer meets the KKT conditions of that problem to within {misses[best]:.2g}."
        yield from wording.worded((best,), (seen.trial,), evidence, misses[best], can_declare=False)


def by_slope(facts: Facts) -> Iterator[Cause]:
    """A multiple of the optimum has no rows on the margin, and so is the optimum of no other problem."""
    seen = facts.lone
    if not seen or seen.is_labels or facts.faults or seen.trial not in facts.open:
        return
    if (
        seen.rank < thresholds.ENOUGH_FREEDOM
        or not seen.problem.task_type.has_fixed_margin
        or rows_on_the_margin(seen.trial) > 2
    ):
        return
    slope = float(np.ptp(seen.found) / np.ptp(seen.expected.values))
    for each in (each for each in ALTERATIONS if each.rescale and each.applies(seen.problem)):
        term = Term(each, each.laws[0], slope) if each.laws else Term(each)
        match = seen.match((term,))
        if match and match.sign > 0 and match.f_error < thresholds.EXACT_FIT < abs(slope - 1) / 10:
            yield from wording.causes((term,), {seen: match}, 1, can_declare=False)
            return


def _alterations(own: "OwnMultipliers") -> Iterator[Alteration]:
    """The rare ones only where they could fit as well: α may have few numbers, and the margin may fix f."""
    seen = own.seen
    may_tie = not own.is_recovered or len(own.on_margin) >= seen.rank
    takes_rare = may_tie and not is_dear(seen.problem)
    for each in ALTERATIONS:
        is_read = each.is_common and each.slot in {"C", "intercept", "gamma"}
        is_wanted = is_read if each.laws else each.is_common or takes_rare or each.slot == "weights"
        if is_wanted and each.applies(seen.problem) and not each.rescale and each.slot not in seen.ruled_out:
            yield each


@dataclass(frozen=True, eq=False)
class OwnMultipliers:
    """An answer at its training rows, and at a sample of the queries."""

    seen: Observation
    at: Indices
    on_margin: Indices  # the rows whose α has to be recovered: none if it is given

    @classmethod
    def of(cls, seen: Observation) -> "OwnMultipliers | None":
        """None where α cannot be recovered, where f has too few numbers, or where g is right."""
        problem = seen.problem
        if alpha_of(seen.trial) is not None:
            return cls(seen, sample_of(seen.found), np.arange(0))
        has_a_box = (
            problem.task_type.has_fixed_margin and not problem.is_hard_margin and problem.loss == "hinge"
        )
        if not has_a_box or not (match := seen.match(())) or match.g_error < thresholds.USUAL_NOISE:
            return None
        distances = np.abs(seen.found[: problem.n] - problem.signs)
        is_exact = np.sum(distances < thresholds.UNCHANGED) > 2
        on_margin = np.flatnonzero(distances < (thresholds.UNCHANGED if is_exact else thresholds.ON_MARGIN))
        if seen.rank < thresholds.ENOUGH_FREEDOM or len(on_margin) > min(seen.rank + 1, MOST_ON_THE_MARGIN):
            return None
        return cls(seen, np.union1d(sample_of(seen.found), on_margin), on_margin)

    @property
    def is_recovered(self) -> bool:
        return alpha_of(self.seen.trial) is None

    @property
    def points(self) -> Matrix:
        points: Matrix = self.seen.expected.points[self.at]
        return points

    def rival(self, term: Term) -> Rival:
        return term.alteration.change(Rival(self.seen.problem, self.points), term.constant)

    def miss(self, rival: Rival) -> float:
        """How far the answer is from being the optimum of the rival, in the units of an error."""
        problem = rival.problem
        alpha, differences = self._alpha(rival)
        dual, rows = Multipliers(problem, alpha), self.seen.found[: problem.n]
        b = {"free": differences.mean(), "none": 0.0}.get(
            problem.intercept, problem.intercept_scaling**2 * (alpha @ problem.directions)
        )
        # Recovered α were fitted to f, so that only an exact fit is evidence.
        weight = thresholds.CLOSE_FIT / thresholds.UNCHANGED if self.is_recovered else 1
        in_f = (
            max(weight * np.abs(differences - b).max(), dual.complementarity(rows)) / self.seen.expected.scale
        )
        return float(finite(np.array(max(in_f, dual.infeasibility()))))

    def constant(self, alteration: Alteration) -> float:
        """The bound of α shows C, and b / Σαy is B². γ is the one under which α give f."""
        problem = self.seen.problem
        if alteration.slot == "C":
            alpha, _ = self._alpha(Rival(problem, self.points), any_C=True)
            used = problem.weights > 0
            return float(np.max(np.abs(alpha[used]) / problem.weights[used]) / problem.C)
        if alteration.slot == "intercept":
            if self.miss(self.rival(Term(alteration))) < thresholds.EXACT_FIT:  # a whole range of B may fit
                return 1.0
            alpha, differences = self._alpha(Rival(replace(problem, intercept="none"), self.points))
            return math.sqrt(float(differences.mean()) / float(alpha @ problem.directions))

        def residuals(logs: Floats) -> Floats:
            _, differences = self._alpha(self.rival(Term(alteration, constant=math.exp(logs[0]))))
            return finite(differences - differences.mean())

        starts = np.log(alteration.guesses)
        return math.exp(on_a_line(residuals, starts, steps=20, enough=thresholds.REPEATED)[0])

    def _alpha(self, rival: Rival, *, any_C: bool = False) -> tuple[Floats, Floats]:
        """The answer's α for this problem, and f less the g that they give."""
        problem, f = rival.problem, self.seen.found[self.at]
        if (given := alpha_of(self.seen.trial)) is not None:
            return given, f - _expansion(problem, given * problem.directions, rival.points)
        shortfalls = 1 - problem.signs * self.seen.found[: problem.n]
        losses = shortfalls > 0 if problem.loss == "hinge" else 2 * np.maximum(shortfalls, 0)
        prices = problem.C * problem.weights * problem.signs
        beta, rows = prices * losses, self.on_margin
        beta[rows] = 0
        # An equation for each point, and one for Σαy. The unknowns are each α on the margin over its bound.
        g = np.append(_expansion(problem, beta, rival.points), beta.sum())
        columns = np.vstack([problem.kernel_values(rival.points, rows), np.ones(len(rows))]) * prices[rows]
        equations = [_without_b(problem, each) for each in (columns, g, np.append(f, 0))]
        shares, factor = _shares(*equations, any_C=any_C)
        beta *= factor
        beta[rows] = shares * prices[rows]
        return beta * problem.signs, f - (factor * g + columns @ shares)[:-1]


def _without_b(problem: Problem, terms: Floats) -> Floats:
    """The last row holds Σαy, which is 0 where b is free, and b/B² where it is penalized."""
    at_points, total = terms[:-1], terms[-1:]
    if problem.intercept == "penalized":
        return np.asarray(at_points + problem.intercept_scaling**2 * total)
    centered = at_points - at_points.mean(axis=0)
    return np.concatenate([centered, total]) if problem.intercept == "free" else centered


def _shares(columns: Floats, g: Floats, f: Floats, *, any_C: bool) -> tuple[Floats, float]:
    """columns @ shares + factor·g = f, where the factor on C is 1 unless any will do."""
    count = columns.shape[1]
    equations, wanted = np.column_stack([columns, g * any_C]), f - g * (not any_C)
    found, _, rank, _ = np.linalg.lstsq(equations, wanted, rcond=1e-12)
    if rank < count + any_C <= MOST_UNDETERMINED:  # of the many solutions, one with 0 ≤ shares ≤ factor
        from scipy.optimize import nnls

        bounds = np.hstack([np.eye(count), np.full((count, 1), -float(any_C)), np.eye(count)])
        equations = np.vstack([np.pad(equations, ((0, 0), (0, count))), bounds])
        with suppress(RuntimeError):
            found = nnls(equations, np.append(wanted, np.full(count, float(not any_C))))[0]
    return found[:count], float(found[count]) if any_C else 1.0


def _expansion(problem: Problem, beta: Floats, points: Matrix) -> Floats:
    support = np.flatnonzero(beta)
    return np.asarray(problem.kernel_values(points, support) @ beta[support])
