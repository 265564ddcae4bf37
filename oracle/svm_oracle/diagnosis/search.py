"""Finding the fewest alterations under which the answers to one kind of case have the right g."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median

import numpy as np

from svm_oracle.diagnosis import data, kernels, models, objectives
from svm_oracle.diagnosis.alteration import Alteration, Explanation, Term, complexity, joined
from svm_oracle.diagnosis.budget import Exhausted
from svm_oracle.diagnosis.fitting import fitted_alone, laws, refined
from svm_oracle.diagnosis.observation import Observation, is_explained

ALTERATIONS = (*objectives.ALTERATIONS, *data.ALTERATIONS, *kernels.ALTERATIONS, *models.ALTERATIONS)
PANEL = 8  # cases on which constants are estimated
JURY = 16  # suspects, and as many others, on which an explanation is tested
FOLLOW_UP = 150  # solves that remain, whatever it cost to find a cause, to look for one more
MAJORITY = 0.6
CLEARLY_BETTER = math.log10(3)
USUAL_NOISE = 0.01
LEAST_SURPRISE = 3.0  # digits that agree, beyond those that fitted constants can buy
ENOUGH_FREEDOM = 8  # with less, g alone is too easily matched, and b must fit too


@dataclass(frozen=True)
class Conclusion:
    explanation: Explanation
    ties: tuple[Explanation, ...] = ()  # rivals that fit equally well, so that none was named


def explain(group: Sequence[Observation], known: Sequence[Term], tolerance: float) -> Conclusion:
    """`known` terms were found on other kinds of case, and are kept where they hold on these too."""
    base: Explanation = ()
    budget = group[0].budget
    with suppress(Exhausted):
        budget.left = max(budget.left, FOLLOW_UP if known else 0)
        base = _inherited(group, known, tolerance)
        for _ in range(3):
            search = Search(group, base, max(tolerance, USUAL_NOISE) if base else tolerance)
            best = search.best() if search.suspects else []
            if len(best) != 1:
                return Conclusion(base, tuple(best))
            base, budget.left = best[0], max(budget.left, FOLLOW_UP)
    return Conclusion(base)


class Search:
    """For what `base` leaves unexplained. The suspects are the cases whose g it misses."""

    def __init__(self, group: Sequence[Observation], base: Explanation, tolerance: float) -> None:
        self._base, self._tolerance = base, tolerance
        self._errors = {seen: _error(seen, base) for seen in group}
        suspects = [seen for seen in group if self._errors[seen] > tolerance]
        self.suspects = self._in_order_of_merit(suspects)[:JURY]
        self._others = [seen for seen in group if self._errors[seen] <= tolerance][:JURY]
        self._promise: dict[Alteration, float] = {}  # the digits of error that each leaves alone
        self._needs_b = sum(seen.freedom for seen in suspects) < ENOUGH_FREEDOM

    def best(self) -> list[Explanation]:
        """One for each set of codes that fits best. A more complex explanation must fit clearly better."""
        scores: dict[Explanation, float] = {}
        fitted: list[Explanation] = []
        with suppress(Exhausted):
            for stage, level in enumerate(self._levels()):
                for added in level:
                    for found in filter(None, (self._plain(added), self._fitted(added))):
                        fitted.append(found)
                        if self._holds(found):
                            parts = filter(self._holds, self._parts(found, added))
                            scores |= {each: self._score(each) for each in parts}
                # One alteration that fits only roughly may be standing in for two.
                if scores and (stage or min(scores.values()) < math.log10(USUAL_NOISE / 3)):
                    break
        close = [each for each in scores if scores[each] <= min(scores.values()) + CLEARLY_BETTER]
        simplest = [each for each in close if complexity(each) == min(map(complexity, close))]
        best: dict[frozenset[str], Explanation] = {}
        for each in simplest:
            first = best.setdefault(codes := frozenset(term.code for term in each), each)
            if scores[each] < scores[first] - CLEARLY_BETTER / 2:
                best[codes] = each
        if len(best) == len(self.suspects) == 1 and not self._others:
            return self._with_lookalikes(next(iter(best.values())), fitted)
        return list(best.values())

    def _with_lookalikes(self, best: Explanation, fitted: list[Explanation]) -> list[Explanation]:
        """Many problems share one optimum. A rival that one answer cannot establish still casts doubt."""
        bar = max(self._score(best) + CLEARLY_BETTER, math.log10(USUAL_NOISE / 100))
        slots = {term.alteration.slot for term in best}  # within one, B → 0 is no intercept
        rivals = {
            frozenset(term.code for term in each): each
            for each in (*fitted, best)
            if len(each) <= len(best) and self._score(each) <= bar
            if each is best or {term.alteration.slot for term in each} != slots
        }
        return list(rivals.values())

    def _parts(self, found: Explanation, added: tuple[Alteration, ...]) -> Iterator[Explanation]:
        """The whole, and the whole but for each new term: a fitted constant may have made it idle."""
        yield found
        for idle in added if len(added) > 1 else ():
            yield joined(self._base, (term for term in found if term.alteration is not idle))

    def _in_order_of_merit(self, suspects: list[Observation]) -> list[Observation]:
        """By turns a case with many support vectors, whose optimum moves with every constant, and one with
        few, on which even a weak solver converges."""

        def merit(seen: Observation) -> tuple[float, int]:
            return min(self._errors[seen], 10 * self._tolerance), min(seen.freedom, 2)

        best = sorted(suspects, key=lambda seen: (merit(seen), seen.problem.n >= 8), reverse=True)
        count = sum(merit(seen) == merit(best[0]) and seen.problem.n >= 8 for seen in best)
        ranked = sorted(best[:count], key=lambda seen: np.count_nonzero(seen.trial.posed.reference.alpha))
        return [*dict.fromkeys(itertools.chain(*zip(reversed(ranked), ranked, strict=True), best))]

    def _levels(self) -> Iterator[list[tuple[Alteration, ...]]]:
        used = {term.alteration for term in self._base}
        usable = [
            each
            for each in sorted(ALTERATIONS, key=lambda each: not each.is_common)
            if (each.forms or each not in used) and all(each.applies(seen.problem) for seen in self.suspects)
            if not (each.rescale and self.suspects[0].is_labels)
        ]
        yield [(each,) for each in usable]
        if self._base:  # what an explanation leaves is mostly noise, which is not worth a long search
            return
        common = [each for each in usable if each.is_common]
        mixed = [(rare, other) for rare in usable if not rare.is_common for other in common]
        cheap = [pair for pair in mixed if not any(each.forms for each in pair)]
        dear = [*(pair for pair in mixed if pair not in cheap), *itertools.combinations(common, 3)]
        for sets in (itertools.combinations(common, 2), cheap, dear):
            possible = [added for added in sets if len({each.slot for each in added}) == len(added)]
            yield sorted(possible, key=lambda added: fmean(self._promise[each] for each in added))

    def _fitted(self, added: tuple[Alteration, ...]) -> Explanation | None:
        """Most candidates are wrong, and are dropped after two or three cases."""
        estimates: dict[Observation, list[Term]] = {}
        misses, patience = 0, 2 + (len(added) == 1) + all(each.is_common for each in added)
        for seen in self.suspects[:PANEL]:
            terms = fitted_alone(self._base, added, seen)
            error = _error(seen, joined(self._base, terms))
            if len(added) == 1 and misses + len(estimates) < 3:
                gain = math.log10(min(max(error / self._errors[seen], 0.1), 10))
                self._promise[added[0]] = self._promise.get(added[0], 0) + gain
            if is_explained(error, self._errors[seen]):
                estimates[seen] = terms
            elif (misses := misses + 1) >= patience + len(estimates) // 2:
                return None
        return self._best_of(laws(estimates)) if estimates else None

    def _plain(self, added: tuple[Alteration, ...]) -> Explanation | None:
        """Labels only bracket the factor of one case, so each law is also tried with a constant of 1."""
        (each, *others) = added
        if others or len(each.forms) < 2 or len(self.suspects) < PANEL or not self.suspects[0].is_labels:
            return None
        return self._best_of((Term(each, form),) for form in each.forms)

    def _best_of(self, candidates: Iterable[Explanation]) -> Explanation | None:
        panel = self.suspects[:PANEL]
        best, *others = sorted((joined(self._base, law) for law in candidates), key=partial(_digits, panel))
        if sum(_error(seen, best) < self._errors[seen] / 2 for seen in panel) <= len(panel) / 2:
            return None
        best = refined(best, panel)
        if median(_error(seen, best) for seen in panel) > USUAL_NOISE / 100:
            return best
        # The optimum stays put over a range of C, so a wrong law can be exact on most cases. The rest decide.
        missed = [seen for seen in self.suspects if _error(seen, best) > USUAL_NOISE / 10][:2]
        again = [refined(each, missed) for each in (best, *others[:2]) if missed]
        return min([best, *again], key=partial(_digits, [*panel, *missed]))

    def _holds(self, explanation: Explanation) -> bool:
        residues = {seen: _error(seen, explanation, with_b=self._needs_b) for seen in self.suspects}
        explained = [seen for seen in self.suspects if is_explained(residues[seen], self._errors[seen])]
        if len(explained) < MAJORITY * len(self.suspects):
            return False
        gains = [math.log10(self._errors[seen] / max(residues[seen], _floor(seen))) for seen in explained]
        agreeing = sum(
            gain * (seen.freedom + self._needs_b) for gain, seen in zip(gains, explained, strict=True)
        )
        known = {term.alteration for term in self._base}
        added = [term for term in explanation if term.alteration not in known]
        constants = sum(bool(term.alteration.forms) for term in added)
        # The hinge has few optima on a small problem, so even an exact fit needs numbers to spare.
        spare = 1 if all(term.alteration.is_common for term in added) else len(added)
        if sum(seen.freedom for seen in explained) < constants + spare:
            return False
        bought = max(gains) * constants
        if agreeing - bought < LEAST_SURPRISE * len(added) or (len(explained) < 3 and min(gains) < 1):
            return False
        if constants and len(residues) == 1 and _may_be_unfinished(explained[0], explanation):
            return False
        spoiled = sum(
            _error(seen, explanation) > 3 * max(self._tolerance, USUAL_NOISE) for seen in self._others
        )
        return spoiled <= min(len(self._others), len(explained)) / 5

    def _score(self, explanation: Explanation) -> float:
        return _digits(self.suspects, explanation, with_b=self._needs_b)


def _inherited(group: Sequence[Observation], known: Sequence[Term], tolerance: float) -> Explanation:
    suspects = [seen for seen in group if _error(seen, ()) > tolerance][:PANEL]
    usable = [term for term in known if term.alteration.applies(group[0].problem)]
    subsets = [
        joined((), each) for size in range(len(usable) + 1) for each in itertools.combinations(usable, size)
    ]
    fitting = [
        each
        for each in subsets
        if sum(is_explained(_error(seen, each), _error(seen, ())) for seen in suspects)
        >= MAJORITY * len(suspects)
    ]
    if suspects and fitting:
        return min(fitting, key=lambda each: _digits(suspects, each) + CLEARLY_BETTER * complexity(each) / 3)
    # A fault of its own may hide the inherited ones, which hold for every kernel and weight.
    return joined(
        (), [term for term in usable if suspects and term.alteration.slot not in {"gamma", "kernel"}]
    )


def _error(seen: Observation, explanation: Explanation, *, with_b: bool = False) -> float:
    match = seen.match(explanation)
    if match is None:
        return math.inf
    return match.f_error if with_b else min(match.g_error, seen.error if not explanation else math.inf)


def _may_be_unfinished(seen: Observation, explanation: Explanation) -> bool:
    """An early stop is roughly the optimum of a stronger penalty, and exactly so while every row pulls."""
    match = seen.match(explanation)
    if match is None or seen.is_labels:
        return False
    is_all_bound = match.optimum.alpha.all() and not match.optimum.is_free.any()
    is_nearly_there = 0.9 * seen.problem.C < match.optimum.problem.C < seen.problem.C
    return bool(is_all_bound or is_nearly_there or match.f_error > USUAL_NOISE / 3)


def _floor(seen: Observation) -> float:
    """Below this, a closer fit is no further evidence."""
    return 1e-3 if seen.is_labels else 1e-6


def _digits(cases: Sequence[Observation], explanation: Explanation, *, with_b: bool = False) -> float:
    """The mean logarithm of the errors, which a few wild cases cannot sway."""
    errors = ((_error(seen, explanation, with_b=with_b), _floor(seen)) for seen in cases)
    return fmean(math.log10(min(max(error, floor), 10)) for error, floor in errors)
