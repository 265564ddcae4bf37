"""The scores of many submissions. docs/classes.md gives the rule, and the reasons for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from svm_oracle.course.marks import Mark
from svm_oracle.display import Displayed
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import Results

POINTS_FOR_BOUNDARIES, POINTS_FOR_F = 90, 10


@dataclass(frozen=True, kw_only=True)
class GradebookRow:
    name: str
    required: int  # cases
    marks: Mapping[str, Mark] = field(default_factory=dict, repr=False)  # by case
    results: Results | None = field(default=None, repr=False)  # None if it did not load
    remarks: tuple[str, ...] = ()  # why it did not load, or what bears on its score

    @property
    def right_boundaries(self) -> int:
        return sum(mark.boundary == "pass" for mark in self.marks.values())

    @property
    def right_f(self) -> int:
        return sum(mark.f == "pass" for mark in self.marks.values())

    @property
    def undecided(self) -> int:
        """Cases that earned nothing, through no proved fault of the submission."""
        return sum("undecided" in (mark.boundary, mark.f) for mark in self.marks.values())

    @property
    def score(self) -> float:
        """Points for f on single cases would put a wrong solver above a right one that gives only labels."""
        for_boundaries = POINTS_FOR_BOUNDARIES * self.right_boundaries / self.required
        return for_boundaries + POINTS_FOR_F * (self.right_f == self.required)

    @property
    def passed(self) -> bool:
        """It has the right f on every required case, and no fault was found in it."""
        return bool(self.results) and self.right_f == self.required


@dataclass(frozen=True, kw_only=True)
class Gradebook(Displayed):
    objective: str
    level: Level
    required: tuple[str, ...] = field(repr=False)  # ids of cases
    seconds: float
    rows: tuple[GradebookRow, ...]
    ungraded: int = 0  # submissions that have no row, after Ctrl-C

    @property
    def passed(self) -> bool:
        return not self.ungraded and all(row.passed for row in self.rows)

    def __bool__(self) -> bool:
        return self.passed
