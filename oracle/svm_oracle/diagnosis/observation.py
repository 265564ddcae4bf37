"""One answer, held against the optimum of any rival problem."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.alterations.alteration import Explanation, Rival, Term
from svm_oracle.diagnosis.budget import cost_of, spending
from svm_oracle.diagnosis.ruling_out import ruled_out
from svm_oracle.engine.solve import approximate
from svm_oracle.grading.measure.error import label_error, score_error
from svm_oracle.grading.measure.expected import HUGE, Expected, midrange
from svm_oracle.grading.measure.margin import with_nearest_margin
from svm_oracle.grading.measure.outputs import intercept
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kernels import LINEAR
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Budget, Exhausted

LEAST_STRETCH = 1e-6
FEW_ROWS = 100  # on fewer, a solve from nothing is as quick


@dataclass(frozen=True, eq=False)
class RivalOptimum:
    """Of a rival problem, at the queries of an observation."""

    problem: Problem  # a rival's lacks its X and kernel: a search keeps every optimum
    expected: Expected
    b: float
    alpha: Floats
    norm: float
    is_proved: bool = False  # only that of the stated problem is

    @property
    def is_free(self) -> Mask:
        return Multipliers(self.problem, np.abs(self.alpha)).is_free_row


@dataclass(frozen=True, eq=False)
class Match:
    """found ≈ sign × scale × (the optimum's values + shift)."""

    optimum: RivalOptimum
    found: Floats  # with the sign and the scale taken out
    is_labels: bool
    sign: int
    scale: float
    shift: float
    residuals: Floats  # at the best shift, whether or not that b is optimal

    @cached_property
    def g_error(self) -> float:
        return float(np.abs(self.residuals).max())

    @cached_property
    def f_error(self) -> float:
        return (label_error if self.is_labels else score_error)(self.optimum.expected, self.found).value

    @property
    def b(self) -> float:
        return self.optimum.b + self.shift


@dataclass(eq=False)
class Observation:
    trial: Trial
    expected: Expected
    found: Floats  # scores, or labels
    error: float
    budget: Budget
    _optima: dict[object, RivalOptimum | None] = field(default_factory=dict)
    _last: Floats | None = None  # α/C of the last rival that was solved

    @classmethod
    def of(cls, trial: Trial, budget: Budget) -> "Observation | None":
        answer = trial.outcome.answer
        if answer is None or trial.expected is None or trial.error is None:
            return None
        found = answer.labels if trial.scores is None else trial.scores
        return None if found is None else cls(trial, trial.expected, found, trial.error.value, budget)

    @property
    def problem(self) -> Problem:
        return self.trial.posed.problem

    @property
    def is_labels(self) -> bool:
        return self.trial.scores is None

    @cached_property
    def _has_no_b(self) -> bool:
        answer = self.trial.outcome.answer
        if answer is None or answer.scores is not None or self.is_labels:
            return False
        return intercept(self.trial.posed, answer) is None

    @cached_property
    def ruled_out(self) -> frozenset[str]:
        return ruled_out(self.trial)

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.found) > 1e-4 * np.abs(self.found).max())

    @cached_property
    def freedom(self) -> int:
        """How many numbers the answer gives about g: so many must agree by chance for a false fit."""
        if not self.varies:  # any problem with a tiny C fits a constant
            return 0
        return min(self.rank - self.is_labels, thresholds.MOST_FREEDOM)

    @property
    def rank(self) -> int:
        n, d = self.problem.n, self.problem.d
        return min(d, n - 1) if self.problem.kernel_type.has_w else n - 1

    def match(self, explanation: Explanation) -> Match | None:
        """None where the rival has no optimum. Raises Exhausted."""
        terms = [term for term in explanation if term.alteration.applies(self.problem)]
        if (optimum := self.optimum(tuple(terms))) is None:
            return None
        scale = self._scale(terms, optimum)
        if not 0 < scale < math.inf:
            return None
        values = optimum.expected.values
        agreement = (self.found - self.found.mean()) @ (values - values.mean())
        sign = -1 if agreement < 0 and not optimum.expected.is_flat else 1
        found = sign * self.found / (1 if self.is_labels else scale)
        if not self.is_labels and np.ptp(optimum.expected.sides or 0) > LEAST_STRETCH:
            optimum = replace(optimum, expected=with_nearest_margin(optimum.expected, found, any_b=True))
            values = optimum.expected.values
        if self.is_labels:
            shift = _shift_for_labels(values, found)
            if any(term.alteration.laws for term in terms):  # labels cannot fix both a constant and b
                shift = optimum.expected.nearest_shift(shift)
            differences = np.maximum(-found * (values + shift), 0)
        else:
            shift = midrange(found - values)
            differences = found - values - shift
        if self._has_no_b:  # it gets the best one, here as in its grade
            best = optimum.expected.nearest_shift(shift)
            found, shift = found + best - shift, best
        units = optimum.expected.units
        # A b that is free to move must not excuse a g that is wrong, however large it makes f.
        units = np.minimum(units, (np.ptp(values) or 1) if self.is_labels else max(1 / scale, np.ptp(found)))
        return Match(optimum, found, self.is_labels, sign, scale, float(shift), differences / units)

    def _scale(self, terms: list[Term], optimum: RivalOptimum) -> float:
        rescales = ((term.alteration.rescale, term.factor(self.trial.posed)) for term in terms)
        return math.prod(rescale(factor, optimum.norm or 1) for rescale, factor in rescales if rescale)

    def optimum(self, explanation: Explanation) -> RivalOptimum | None:
        key = tuple(
            (term.alteration, term.factor(self.trial.posed))
            for term in explanation
            if term.alteration.applies(self.problem) and not term.alteration.rescale
        )
        if not key:
            return self._proved
        if key not in self._optima:
            if cost_of(self.problem) > self.budget.left:
                raise Exhausted
            try:
                rival = Rival(self.problem, self.expected.points)
                for alteration, factor in key:
                    rival = alteration.change(rival, factor)
                self._optima[key] = self._solved(rival)
            except (InputError, Undecided, ArithmeticError):
                tick()  # a time limit that has passed says nothing about this rival
                self._optima[key] = None
        return self._optima[key]

    @cached_property
    def _proved(self) -> RivalOptimum:
        reference = self.trial.posed.reference
        g = reference.scores(tolerance=1e-3).value - reference.b  # a proved ‖w‖ can cost many solves
        norm = 0 if self.expected.is_flat else _norm(reference.dual_coef, g)
        return RivalOptimum(self.problem, self.expected, reference.b, reference.alpha, norm, is_proved=True)

    def _start(self, problem: Problem) -> Floats | None:
        """The α of the last rival, since they differ little from one to the next, or else the stated α."""
        if problem.n < FEW_ROWS or problem.is_hard_margin or self.problem.is_hard_margin:
            return None
        last = self._last
        if last is None:
            last = self.trial.posed.reference.dual_coef * self.problem.directions / self.problem.C
        return last * problem.C

    def _solved(self, rival: Rival) -> RivalOptimum | None:
        problem = rival.problem
        # Under another kernel, one rival could take what all the others need.
        is_too_dear = cost_of(problem) > cost_of(self.problem) + thresholds.DEAREST_EXTRA
        if is_too_dear or cost_of(problem) > self.budget.left:
            return None
        with spending(self.budget, problem):
            solved = approximate(problem, self._start(problem))
            values, g = solved.decision_function(rival.points), solved.decision_function(problem.X) - solved.b
        if not np.isfinite(values).all():
            return None
        self._last = solved.dual_coef * problem.directions / problem.C
        alpha, reaches = np.abs(solved.dual_coef), _reaches(problem, solved.dual_coef, g)
        reach, is_flat = float(np.mean(reaches)), bool(np.ptp(values) < 1e-9)
        has_sides = problem.task_type.divides_by_rho
        sides = ((-reaches[0], reaches[0]), (-reaches[-1], reaches[-1])) if has_sides else None
        expected = replace(self.expected, values=values, shifts=(-reach, reach), is_flat=is_flat, sides=sides)
        without_data = replace(problem, X=np.zeros((problem.n, 1)), kernel=LINEAR.name)
        return RivalOptimum(without_data, expected, solved.b, alpha, _norm(solved.dual_coef, g))


Matches = dict[Observation, Match]


def _norm(dual_coef: Floats, g: Floats) -> float:
    return math.sqrt(max(float(dual_coef @ g), 0))


def _shift_for_labels(values: Floats, labels: Floats) -> float:
    """The middle of the shifts that give these labels, or the least one where all are of one class."""
    low, high = np.max(-values[labels > 0], initial=-HUGE), np.min(-values[labels < 0], initial=HUGE)
    return float(min(max(0.0, low), high) if abs(low + high) > HUGE / 2 else (low + high) / 2)


def _reaches(problem: Problem, dual_coef: Floats, g: Floats) -> list[float]:
    """How far each λ may move before a row crosses its margin, from the middle that `approximate` gives."""
    own = Multipliers(problem, dual_coef * problem.directions)
    if not own.dual.totals or own.dual.kind != "box":
        return [0.0]
    return [max(0.0, high - low) / 2 / own.rho for low, high in own.offset_intervals(own.rho * g)]
