"""Finding the fewest alterations under which the answers to one kind of case have the right g."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.alterations import data, kernels, models, objectives
from svm_oracle.diagnosis.alterations.alteration import Alteration, Explanation, Term, complexity, joined
from svm_oracle.diagnosis.alterations.fitting import agreed_laws, fitted_alone, refined
from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.diagnosis.thresholds import is_explained
from svm_oracle.problem.work import Exhausted

ALTERATIONS = (*objectives.ALTERATIONS, *data.ALTERATIONS, *kernels.ALTERATIONS, *models.ALTERATIONS)


class Explained(NamedTuple):
    explanation: Explanation
    ties: list[Explanation]  # rivals for its next term that fit equally well, so that none was named
    is_thorough: bool  # every single alteration was tried or ruled out


def explain(
    group: Sequence[Observation], known: Sequence[Term], tolerance: float, *, is_lone: bool
) -> Explained:
    """`known` terms were found on other kinds of case, and are kept where they hold on these too."""
    base: Explanation = ()
    budget, is_thorough = group[0].budget, False
    with suppress(Exhausted):
        budget.left = max(budget.left, thresholds.SOLVES_TO_FOLLOW_UP if known else 0)
        base = _inherited(group, known, tolerance)
        for _ in range(3):
            search = Search(
                group, base, max(tolerance, thresholds.USUAL_NOISE) if base else tolerance, is_lone=is_lone
            )
            best = search.best() if search.suspects else []
            is_thorough |= search.is_thorough
            if len(best) != 1:
                return Explained(base, best, is_thorough)
            base, budget.left = best[0], max(budget.left, thresholds.SOLVES_TO_FOLLOW_UP)
    return Explained(base, [], is_thorough)


class Search:
    """For what `base` leaves unexplained. The suspects are the cases whose g it misses."""

    def __init__(
        self, group: Sequence[Observation], base: Explanation, tolerance: float, *, is_lone: bool
    ) -> None:
        self._base, self._tolerance, self._is_lone = base, tolerance, is_lone
        self._errors = {seen: _error(seen, base) for seen in group}
        suspects = [seen for seen in group if self._errors[seen] > tolerance]
        self.suspects = self._in_order_of_merit(suspects)[: thresholds.JURY]
        self.is_thorough = not suspects
        self._others = [seen for seen in group if self._errors[seen] <= tolerance][: thresholds.JURY]
        self._promise: dict[Alteration, float] = {}  # the digits of error that each leaves alone
        self._needs_b = sum(seen.freedom for seen in suspects) < thresholds.ENOUGH_FREEDOM

    def best(self) -> list[Explanation]:
        """One for each set of faults that fits best. A more complex explanation must fit clearly better."""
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
                    if stage and self._is_settled(scores):
                        break
                self.is_thorough = True
                # One alteration that fits only roughly may be standing in for two.
                if scores and (stage or min(scores.values()) < math.log10(thresholds.CLOSE_FIT)):
                    break
        close = [each for each in scores if scores[each] <= min(scores.values()) + thresholds.CLEARLY_BETTER]
        simplest = [each for each in close if complexity(each) == min(map(complexity, close))]
        best: dict[frozenset[Fault], Explanation] = {}
        for each in simplest:
            first = best.setdefault(faults := frozenset(term.fault for term in each), each)
            if scores[each] < scores[first] - thresholds.CLEARLY_BETTER / 2:
                best[faults] = each
        if len(best) == len(self.suspects) == 1 and not self._others:
            return self._with_lookalikes(next(iter(best.values())), fitted)
        return list(best.values())

    def _is_settled(self, scores: dict[Explanation, float]) -> bool:
        """Where one answer gives many numbers and all of them fit, no other set is worth its solves."""
        is_exact = min(scores.values(), default=0) <= math.log10(thresholds.EXACT_FIT)
        return is_exact and self._is_lone and self.suspects[0].rank >= thresholds.ENOUGH_FREEDOM

    def _with_lookalikes(self, best: Explanation, fitted: list[Explanation]) -> list[Explanation]:
        """Many problems share one optimum. A rival that one answer cannot establish still casts doubt."""
        bar = max(self._score(best) + thresholds.CLEARLY_BETTER, math.log10(thresholds.EXACT_FIT))
        slots = {term.alteration.slot for term in best}  # within one, B → 0 is no intercept
        rivals = {
            frozenset(term.fault for term in each): each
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
            for each in sorted(ALTERATIONS, key=self._turn)
            if (each.laws or each not in used) and all(each.applies(seen.problem) for seen in self.suspects)
            if not (each.rescale and self.suspects[0].is_labels)
            if not (self._is_lone and each.slot in self.suspects[0].ruled_out)
        ]
        yield [(each,) for each in usable]
        if self._base:  # what an explanation leaves is mostly noise, which is not worth a long search
            return
        common = [each for each in usable if each.is_common]
        mixed: list[tuple[Alteration, ...]] = [
            (rare, other) for rare in usable if not rare.is_common for other in common
        ]
        cheap = [pair for pair in mixed if not any(each.laws for each in pair)]
        dear = [*(pair for pair in mixed if pair not in cheap), *itertools.combinations(common, 3)]
        if self._is_lone:  # it has too few solves to try them all
            cheap, dear = (
                [s for s in sets if self._left_by(s) < -thresholds.LEAST_PROMISE] for sets in (cheap, dear)
            )
        for sets in (itertools.combinations(common, 2), cheap, dear):
            possible = [added for added in sets if len({each.slot for each in added}) == len(added)]
            yield sorted(possible, key=self._left_by)

    def _turn(self, each: Alteration) -> tuple[bool, bool]:
        """The common ones first. For one answer, those that take a single solve come before the others."""
        return not each.is_common, self._is_lone and bool(each.laws)

    def _left_by(self, added: tuple[Alteration, ...]) -> float:
        return fmean(self._promise[each] for each in added)

    def _fitted(self, added: tuple[Alteration, ...]) -> Explanation | None:
        """Most candidates are wrong, and are dropped after two or three cases."""
        estimates: dict[Observation, list[Term]] = {}
        misses, patience = 0, 2 + (len(added) == 1) + all(each.is_common for each in added)
        for seen in self.suspects[: thresholds.PANEL]:
            terms = fitted_alone(self._base, added, seen)
            error = _error(seen, joined(self._base, terms))
            if len(added) == 1 and misses + len(estimates) < 3:
                gain = math.log10(min(max(error / self._errors[seen], 0.1), 10))
                self._promise[added[0]] = self._promise.get(added[0], 0) + gain
            if is_explained(error, self._errors[seen]):
                estimates[seen] = terms
            elif (misses := misses + 1) >= patience + len(estimates) // 2:
                return None
        return self._best_of(agreed_laws(estimates)) if estimates else None

    def _plain(self, added: tuple[Alteration, ...]) -> Explanation | None:
        """Labels only bracket the factor of one case, so each law is also tried with a constant of 1."""
        (each, *others) = added
        has_enough_labels = len(self.suspects) >= thresholds.PANEL and self.suspects[0].is_labels
        if others or len(each.laws) < 2 or not has_enough_labels:
            return None
        return self._best_of((Term(each, law),) for law in each.laws)

    def _best_of(self, candidates: Iterable[Explanation]) -> Explanation | None:
        panel = self.suspects[: thresholds.PANEL]
        best, *others = sorted((joined(self._base, law) for law in candidates), key=partial(_digits, panel))
        if sum(_error(seen, best) < self._errors[seen] / 2 for seen in panel) <= len(panel) / 2:
            return None
        best = refined(best, panel)
        if median(_error(seen, best) for seen in panel) > thresholds.EXACT_FIT:
            return best
        # The optimum stays put over a range of C, so a wrong law can be exact on most cases. The rest decide.
        missed = [seen for seen in self.suspects if _error(seen, best) > thresholds.USUAL_NOISE / 10][:2]
        again = [refined(each, missed) for each in (best, *others[:2]) if missed]
        return min([best, *again], key=partial(_digits, [*panel, *missed]))

    def _holds(self, explanation: Explanation) -> bool:
        residues = {seen: _error(seen, explanation, with_b=self._needs_b) for seen in self.suspects}
        gains = {  # the digits by which the error falls, on each case that is explained
            seen: math.log10(self._errors[seen] / max(residue, _floor(seen)))
            for seen, residue in residues.items()
            if is_explained(residue, self._errors[seen])
        }
        known = {term.alteration for term in self._base}
        added = [term.alteration for term in explanation if term.alteration not in known]
        return (
            len(gains) >= thresholds.MAJORITY * len(self.suspects)
            and _has_more_numbers_than_unknowns(gains, added)
            and self._is_beyond_chance(gains, added)
            and not (_constants(added) and self._may_be_an_early_stop(explanation, gains))
            and self._keeps_right_answers_right(explanation, len(gains))
        )

    def _is_beyond_chance(self, gains: dict[Observation, float], added: list[Alteration]) -> bool:
        """A fitted constant can make any one number agree, so the digits of that number are no evidence."""
        agreeing = sum(gain * (seen.freedom + self._needs_b) for seen, gain in gains.items())
        by_fitting = max(gains.values()) * _constants(added)
        # A lone case must gain a whole digit.
        is_clear = len(gains) >= thresholds.FEW_CASES or min(gains.values()) >= 1
        return is_clear and agreeing - by_fitting >= thresholds.LEAST_SURPRISE * len(added)

    def _may_be_an_early_stop(self, explanation: Explanation, explained: Iterable[Observation]) -> bool:
        """One is roughly the optimum of a stronger penalty, and exactly so while every α is at its bound."""
        seen, *others = self.suspects
        matches = [match for each in explained if (match := each.match(explanation))]
        if seen.is_labels or not matches:
            return False
        if all(match.optimum.alpha.all() and not match.optimum.is_free.any() for match in matches):
            return True
        C, match = seen.problem.C, matches[0]
        is_nearly_there = thresholds.NEARLY_THE_SAME_C * C < match.optimum.problem.C < C
        return not others and (is_nearly_there or match.f_error > thresholds.CLOSE_FIT)

    def _keeps_right_answers_right(self, explanation: Explanation, explained: int) -> bool:
        """A solver that solved the altered problem would have failed where the two optima differ."""
        clearly_wrong = 3 * max(self._tolerance, thresholds.USUAL_NOISE)
        contradictions = sum(_error(seen, explanation) > clearly_wrong for seen in self._others)
        return contradictions <= thresholds.SPOILED_SHARE * min(len(self._others), explained)

    def _score(self, explanation: Explanation) -> float:
        return _digits(self.suspects, explanation, with_b=self._needs_b)


def _inherited(group: Sequence[Observation], known: Sequence[Term], tolerance: float) -> Explanation:
    suspects = [seen for seen in group if _error(seen, ()) > tolerance][: thresholds.PANEL]
    if not suspects:
        return ()
    usable = [term for term in known if term.alteration.applies(group[0].problem)]

    def fits(each: Explanation) -> bool:
        explained = sum(is_explained(_error(seen, each), _error(seen, ())) for seen in suspects)
        return explained >= thresholds.MAJORITY * len(suspects)

    def cost(each: Explanation) -> float:
        return _digits(suspects, each) + thresholds.CLEARLY_BETTER * complexity(each) / 3

    subsets = (each for size in range(len(usable) + 1) for each in itertools.combinations(usable, size))
    # A fault of its own may hide the inherited ones, which hold for every kernel and weight.
    general = joined((), (term for term in usable if term.alteration.slot not in {"gamma", "kernel"}))
    return min(filter(fits, (joined((), each) for each in subsets)), key=cost, default=general)


def _error(seen: Observation, explanation: Explanation, *, with_b: bool = False) -> float:
    match = seen.match(explanation)
    if match is None:
        return math.inf
    return match.f_error if with_b else min(match.g_error, seen.error if not explanation else math.inf)


def _has_more_numbers_than_unknowns(explained: Iterable[Observation], added: list[Alteration]) -> bool:
    """The hinge has few optima on a small problem, so even an exact fit needs numbers left to check it."""
    checks = 1 if all(each.is_common for each in added) else len(added)
    return sum(seen.freedom for seen in explained) >= _constants(added) + checks


def _constants(alterations: list[Alteration]) -> int:
    return sum(bool(each.laws) for each in alterations)


def _floor(seen: Observation) -> float:
    return thresholds.LEAST_ERROR_OF_LABELS if seen.is_labels else thresholds.LEAST_ERROR_OF_SCORES


def _digits(cases: Sequence[Observation], explanation: Explanation, *, with_b: bool = False) -> float:
    """The mean logarithm of the errors, which a few wild cases cannot sway."""
    errors = ((_error(seen, explanation, with_b=with_b), _floor(seen)) for seen in cases)
    return fmean(math.log10(min(max(error, floor), 10)) for error, floor in errors)
