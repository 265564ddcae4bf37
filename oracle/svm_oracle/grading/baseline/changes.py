"""How a run differs from its baseline."""

from dataclasses import dataclass
from typing import Literal, get_args

Regression = Literal["new failure", "worse failure", "lost digits", "no longer graded"]
Improvement = Literal["fixed", "gained digits", "newly graded"]
Remark = Literal["borderline", "known cause", "regraded", "new case", "changed case", "retired case"]
Kind = Regression | Improvement | Remark
KINDS: tuple[Kind, ...] = (*get_args(Regression), *get_args(Improvement), *get_args(Remark))


@dataclass(frozen=True, kw_only=True)
class Change:
    id: str
    kind: Kind
    before: str  # such as "pass, 3.2 digits"; empty where there was no such case
    after: str


@dataclass(frozen=True, kw_only=True)
class Comparison:
    file: str
    compared: int = 0  # cases with the same id and content on both sides
    changes: tuple[Change, ...] = ()  # in the order of KINDS
    updated: bool = False  # the file now holds this run, which accepts every change

    @property
    def regressions(self) -> tuple[Change, ...]:
        return self._of(Regression)

    @property
    def improvements(self) -> tuple[Change, ...]:
        return self._of(Improvement)

    @property
    def remarks(self) -> tuple[Change, ...]:
        """Differences for which the solver is not to blame."""
        return self._of(Remark)

    @property
    def passed(self) -> bool:
        return self.updated or (self.compared > 0 and not self.regressions)

    def _of(self, kinds: object) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if change.kind in get_args(kinds))
