"""The baseline file: what each case came to, one case a line."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from svm_oracle.formats.spelling import in_tenths
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import MOST_DIGITS, CaseResult, Results, Status
from svm_oracle.grading.stored import Header, decoded, from_json
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

HEADER = Header("svm-oracle-baseline", 1)
SLOW = 1 / 3  # of the time limit: a busier machine may run out
Digits = Annotated[float, msgspec.Meta(ge=0, le=MOST_DIGITS)]


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One case. With repeats, `status` and `digits` are those of the worst."""

    id: str
    status: Status
    digits: Digits | None = None
    best_digits: Digits | None = None
    sometimes_passes: bool = False
    causes: tuple[str, ...] = ()
    slow: bool = False
    own: bool = False
    content: str

    def __str__(self) -> str:
        status = f"{self.status} in some repeats" if self.sometimes_passes else self.status
        best = "" if self.best_digits in {None, self.digits} else f" to {self.best_digits:.1f}"
        return status if self.digits is None else f"{status}, {self.digits:.1f}{best} digits"


@dataclass(frozen=True, kw_only=True)
class Baseline:
    candidate: str
    declaration: Declaration
    suite: str
    level: Level
    seed: int
    repeats: int
    cases: tuple[Entry, ...]

    def __post_init__(self) -> None:
        if not self.cases:
            raise ValueError("it holds no case")
        id, count = Counter(case.id for case in self.cases).most_common(1)[0]
        if count > 1:
            raise ValueError(f"it holds the case {id!r} {count} times")


def baseline_of(results: Results) -> Baseline:
    if not (results.complete and results.cases):
        raise InputError("The run is incomplete. Grade it again, to the end.")
    return Baseline(
        candidate=results.candidate,
        declaration=results.declaration,
        suite=results.suite,
        level=results.level,
        seed=results.seed,
        repeats=results.repeats,
        cases=tuple(_entry(case, results) for case in sorted(results.cases, key=lambda case: case.id)),
    )


def baseline_text(baseline: Baseline) -> str:
    """No time, date or version, and tenths of a digit: a diff then shows only what the solver did."""
    head: dict[str, Any] = vars(HEADER) | msgspec.to_builtins(baseline)
    cases = ",\n".join(f"    {json.dumps(case)}" for case in head.pop("cases"))
    lines = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    return f'{{\n{lines}  "cases": [\n{cases}\n  ]\n}}\n'


def read_baseline(path: Path, *, or_results: bool = False) -> Baseline:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if or_results and msgspec.json.decode(text, type=Header).format == "svm-oracle-results":
            return baseline_of(from_json(text, Results))
        return decoded(text, HEADER, Baseline)
    except FileNotFoundError:
        option = "--json or --update-baseline" if or_results else "--update-baseline"
        raise InputError(f"There is no file {path}. Write it with `svm-oracle grade {option}`.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a baseline file.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        reason = "".join(filter(str.isprintable, str(error)[:200]))  # it may quote the file
        raise InputError(
            f"Cannot read {path} as an {HEADER.format}, version {HEADER.version}: {reason}. "
            "Restore it, or write it again with --update-baseline."
        ) from None


def _entry(case: CaseResult, results: Results) -> Entry:
    return Entry(
        id=case.id,
        status=case.status,
        digits=case.digits and in_tenths(case.digits),
        best_digits=case.best_digits and in_tenths(case.best_digits),
        sometimes_passes=0 < (case.passed_repeats or 0) < results.repeats,
        causes=tuple(sorted(each.code for each in case.diagnoses)),
        slow=case.status != "timeout" and case.seconds > SLOW * results.time_limit,
        own=case.own,
        content=case.content_hash,
    )
