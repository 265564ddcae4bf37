"""A case made ready to put to a candidate: posed, solved and probed."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from svm_oracle.candidates.interface import Request, Storage
from svm_oracle.corpus.case import Case
from svm_oracle.engine.solve import prove_digits
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.measure.expected import (
    FINEST,
    Expected,
    expected_at,
    expected_of,
    with_boundary_probes,
)
from svm_oracle.grading.posing import NotPosed, Posed, content_hash, pose
from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.clock import tick
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import Undecided

SPARE_DIGITS = 2
LEAST_SHARE = 1e-16  # of the unit: enough to show that w* is 0 but for rounding
MOST_DENSE_ENTRIES = 50_000_000
MOST_REMEMBERED = 1000
LARGEST_REMEMBERED = 20_000  # entries of X

_remembered: dict[tuple[str, Declaration, int], "Question"] = {}


@dataclass(frozen=True, eq=False)
class Question:
    posed: Posed
    expected: Expected | None  # None where the data must be refused
    seed: int
    is_for_labels: bool = False  # its queries include points close to the boundary
    asking: Mapping[str, Any] = field(default_factory=dict)  # fields of the Request that are not as usual

    @classmethod
    def of(cls, posed: Posed, seed: int, tolerance: float = FINEST) -> "Question":
        """Fit to be judged at this tolerance, or any larger one."""
        return cls(posed, None if posed.must_refuse else expected_of(posed, seed, tolerance), seed)

    @classmethod
    def at_the_rows(cls, posed: Posed, seed: int, tolerance: float) -> "Question":
        """With no probes: for an f that is known to be affine between the rows."""
        return cls(posed, None if posed.must_refuse else expected_at(posed, posed.given.X, tolerance), seed)

    @property
    def request(self) -> Request:
        given = self.posed.given
        usual = Request(
            problem=given,
            declaration=self.posed.declaration,
            queries=given.X if self.expected is None else self.expected.queries,
            seed=self.seed,
            storage=storage_for(given.X),
        )
        return replace(usual, **self.asking)

    def sharpened(self, tolerance: float) -> "Question | None":
        """The same queries against a narrower enclosure. None where there is none to be had."""
        reference, expected = self.posed.reference, self.expected
        if expected is None or reference.proof == "exact":
            return None
        share = max(expected.least_units.min() / max(expected.unit, expected.flat_unit), LEAST_SHARE)
        try:
            finer = reference.refined(digits_for(tolerance * min(share, 1)) + 2)
        except Undecided:
            tick()  # a time limit that has passed ends the whole job
            return None
        posed = replace(self.posed, reference=finer)
        narrower = replace(expected_at(posed, expected.queries, tolerance), gauged=expected.gauged)
        return replace(self, posed=posed, expected=narrower)

    def for_labels(self) -> "Question":
        """Labels show an error only at points close to the boundary."""
        if self.is_for_labels:
            return self
        expected = self.expected and with_boundary_probes(self.posed, self.expected, self.seed)
        return replace(self, expected=expected, is_for_labels=True)


def digits_for(tolerance: float) -> float:
    """Enough to decide all but the answers whose error is within a percent of the tolerance."""
    return SPARE_DIGITS - math.log10(tolerance)


def question_for(case: Case, declaration: Declaration, seed: int) -> Question:
    """Raises NotPosed, and Undecided. Small questions are remembered for the next run in this process."""
    problem = case.problem
    is_admitted = case.suite != "core" or problem.kernel_type.has_w or problem.is_hard_margin
    if declaration.needs_separable_data and not is_admitted:
        raise NotPosed("A kernel separates overlapping classes only by a margin too thin for this suite.")
    # Each case has a seed of its own, so that it is the same case when it is replayed alone.
    unsplit = replace(declaration, multiclass="none") if declaration.scheme else declaration
    key = content_hash(problem), unsplit, zlib.crc32(f"{seed} {case.id}".encode(errors="replace"))
    if problem.n * problem.d > LARGEST_REMEMBERED:  # prove what most verdicts need, and more only if one does
        prove = partial(prove_digits, digits=digits_for(TOLERANCES["standard"]))
        return Question.of(pose(problem, declaration, prove), key[2])
    question = _remembered.get(key) or Question.of(pose(problem, declaration), key[2])
    if len(_remembered) >= MOST_REMEMBERED:
        _remembered.clear()
    _remembered[key] = question
    return replace(question, posed=replace(question.posed, declaration=declaration))


def storage_for(X: Matrix) -> Storage:
    is_huge = X.size < math.prod(X.shape) > MOST_DENSE_ENTRIES  # and so sparse
    return "csr" if is_huge else "dense"
