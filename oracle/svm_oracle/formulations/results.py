"""What a cross-check found."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:
    from svm_oracle.engine.reference import Reference

# From best to worst.
Agreement = Literal["agrees", "fell-short", "disagrees"]
Topic = Literal["equivalence", "kkt"]

FULL_DIGITS = 16.0
# A gap g in the objective bounds a solution only to about √g, so half as many digits are asked of it.
VALUE_DIGITS = 6.0
SOLUTION_DIGITS = 3.0

OUTCOME_WORDS: dict[Agreement, str] = {
    "agrees": "agrees",
    "fell-short": "fell short",
    "disagrees": "DISAGREES",
}
_CONCLUSIONS: dict[Agreement, str] = {
    "agrees": "Every formulation agrees with the proof, and every theorem holds.",
    "fell-short": "Nothing contradicts the proof, but Clarabel fell short of confirming all of it.",
    "disagrees": "A formulation or a theorem contradicts the proof.",
}


def digits(error: float) -> float:
    return min(FULL_DIGITS, -math.log10(error + 1e-300)) if error < 1 else 0.0


@dataclass(frozen=True)
class Solved:
    """One program as Clarabel solved it. The digits are against the proof; None is nothing to compare.

    `C` is None for a model that has none. `status` is Clarabel's own. `evidence` explains any outcome
    but "agrees". `w` and `b` are the answer mapped to the scale of the proof. `w` is None
    under a kernel, and where it is too long to list.
    """

    name: str
    C: float | None
    status: str
    outcome: Agreement
    evidence: str = ""
    value: float | None = None
    proved_value: float | None = None
    value_digits: float | None = None
    w_digits: float | None = None
    f_digits: float | None = None
    w: tuple[float, ...] | None = None
    b: float | None = None


@dataclass(frozen=True)
class Claim:
    """One theorem, and to how many digits it holds in Clarabel's answers and in the rounded proof.

    `digits` is None where Clarabel gave no answer, or takes no part.
    """

    topic: Topic
    statement: str
    digits: float | None
    proved_digits: float
    outcome: Agreement


@dataclass(frozen=True)
class TradeOff:
    """The proved ‖w‖ and total loss at one C."""

    C: float
    norm: float
    loss: float


@dataclass(frozen=True)
class Crosscheck:
    """`problem` describes it in one line. `separable` is None where that is unproved or has no meaning.

    `not_applicable` gives the reason for each formulation or theorem that does not apply.
    """

    problem: str
    proof: str
    separable: bool | None
    programs: tuple[Solved, ...]
    claims: tuple[Claim, ...]
    trade_off: tuple[TradeOff, ...]
    not_applicable: Mapping[str, str]
    reference: "Reference" = field(repr=False, compare=False)

    @property
    def outcome(self) -> Agreement:
        outcomes = [each.outcome for each in self.programs] + [each.outcome for each in self.claims]
        return max(outcomes, key=get_args(Agreement).index)

    @property
    def passed(self) -> bool:
        return self.outcome == "agrees"

    @property
    def conclusion(self) -> str:
        return _CONCLUSIONS[self.outcome]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": "svm-oracle-crosscheck",
            "version": 1,
            "passed": self.passed,
            "outcome": self.outcome,
            "problem": self.problem,
            "proof": self.proof,
            "separable": self.separable,
            "programs": [
                asdict(each) | ({"C": "inf"} if each.C == math.inf else {}) for each in self.programs
            ],
            "claims": [asdict(each) for each in self.claims],
            "trade_off": [asdict(each) for each in self.trade_off],
            "not_applicable": dict(self.not_applicable),
        }
