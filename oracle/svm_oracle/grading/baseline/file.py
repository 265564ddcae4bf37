"""The baseline file: what each case came to, one case a line."""

import json
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from svm_oracle.formats.spelling import in_tenths
from svm_oracle.grading.large import TOO_EARLY, TOO_SLOW
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import MOST_DIGITS, CaseResult, Numbers, Results, Status
from svm_oracle.grading.settings import SettingValue
from svm_oracle.grading.stored import Header, decoded, from_json
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

HEADER = Header("svm-oracle-baseline", 2)
SLOW = 1 / 3  # of the time limit: a busier machine may run out
FEWEST_DIGITS = -16.0
Digits = Annotated[float, msgspec.Meta(ge=FEWEST_DIGITS, le=MOST_DIGITS)]  # negative for an error above 1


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
    fingerprint: Numbers = ()
    least_error: float | None = None  # never written: it serves only against a baseline with no fingerprints

    def __str__(self) -> str:
        status = f"{self.status} in some repeats" if self.sometimes_passes else self.status
        best = "" if self.best_digits in {None, self.digits} else f" to {self.best_digits:.1f}"
        return status if self.digits is None else f"{status}, {self.digits:.1f}{best} digits"


@dataclass(frozen=True, kw_only=True)
class Baseline:
    graded_by: str = ""  # the version of svm-oracle. Empty where there are no fingerprints, as in version 1
    candidate: str
    settings: dict[str, SettingValue] = field(default_factory=dict)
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
    is_fingerprinted = results.graded_nothing or any(case.fingerprint for case in results.cases)
    return Baseline(
        graded_by=results.versions.get("svm-oracle", "") if is_fingerprinted else "",
        candidate=results.candidate,
        settings=results.settings,
        declaration=results.declaration,
        suite=results.suite,
        level=results.level,
        seed=results.seed,
        repeats=results.repeats,
        cases=tuple(_entry(case, results) for case in sorted(results.cases, key=lambda case: case.id)),
    )


def baseline_text(baseline: Baseline) -> str:
    """No time or date, and tenths of a digit: a diff then shows only what the solver did."""
    head: dict[str, Any] = vars(HEADER) | msgspec.to_builtins(baseline)
    if not baseline.settings:
        del head["settings"]
    for case in head["cases"]:
        case.pop("least_error", None)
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
            f"Cannot read {path} as an {HEADER.format}, up to version {HEADER.version}: {reason}. "
            "Restore it, or write it again with --update-baseline."
        ) from None


def _entry(case: CaseResult, results: Results) -> Entry:
    digits = case.digits
    if case.fingerprint and case.error and case.error > 1:
        digits = max(FEWEST_DIGITS, -math.log10(case.error))
    figures = 3 + int(case.digits or 0)  # those beyond the answer's own error would only be noise
    is_left_out = case.status == "unsupported" and case.message in (TOO_SLOW, TOO_EARLY)
    return Entry(
        id=case.id,
        status=case.status,
        digits=digits and in_tenths(digits),
        best_digits=case.best_digits and in_tenths(case.best_digits),
        sometimes_passes=0 < (case.passed_repeats or 0) < results.repeats,
        causes=tuple(sorted(each.code for each in case.diagnoses)),
        slow=is_left_out or (case.status != "timeout" and case.seconds > SLOW * results.time_limit),
        own=case.own,
        content=case.content_hash,
        fingerprint=tuple(float(f"{value:.{figures}g}") for value in case.fingerprint),
        least_error=_least_error(case),
    )


def _least_error(case: CaseResult) -> float | None:
    """With every allowance taken off, and on the widest scale that any version has measured by."""
    if case.least_error is None or case.worst is None:
        return None
    found, required = case.worst.found, case.worst.required
    widest = max(1, *map(abs, (found, required, *case.fingerprint)))
    return min(case.least_error, abs(found - required) / widest)
