"""Holding a run to a baseline file, or writing the run to it."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from svm_oracle.formats.output import STANDARD_OUTPUT, check_outputs, write_text
from svm_oracle.grading.baseline.changes import Comparison
from svm_oracle.grading.baseline.compare import ROUNDING, compare, has_moved, is_part, require_same_way
from svm_oracle.grading.baseline.file import (
    HEADER,
    Baseline,
    Entry,
    baseline_of,
    baseline_text,
    read_baseline,
)
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import Results
from svm_oracle.problem.errors import InputError

TOO_SMALL_TO_WRITE = 0.25  # digits


class Gate:
    """Made before the run, so that a bad file costs no time. Without a file it lets results through."""

    def __init__(
        self, file: str | os.PathLike[str] | None, name: str, suite: str, options: RunOptions, *, update: bool
    ) -> None:
        self._path, self._update = None if file is None else Path(file), update
        self._old: Baseline | None = None
        if self._path is None:
            if update:
                raise InputError("There is no baseline to update. Name its file with --baseline.")
        elif update:
            self._old = _to_be_replaced(self._path)
            if self._old and is_part(suite, self._old):
                raise InputError(
                    f"{self._path} holds a whole suite, which a few cases must not replace. Leave out --case."
                )
        else:
            self._old = read_baseline(self._path)
            if not _is_same_candidate(self._old.candidate, name):
                raise InputError(
                    f"{self._path} is the baseline of {self._old.candidate!r}, not of {name!r}. Name "
                    "another file, or after a renaming write it again with --update-baseline."
                )
            # The candidate's own declaration is compared after the run.
            declaration = replace(self._old.declaration, **options.declared)
            require_same_way(self._old, str(self._path), suite, options, declaration)

    def apply(self, results: Results) -> Results:
        """An incomplete run is neither compared nor written."""
        if self._path is None or not results.complete:
            return results
        new, file = baseline_of(results), self._path.as_posix()
        if self._old is not None and not self._update:
            return replace(results, baseline=compare(self._old, new, file))
        if results.graded_nothing:
            return results
        comparison = Comparison(file=file)
        if self._old is not None:
            with suppress(InputError):  # it was graded in another way, so there are no changes to show
                comparison = compare(self._old, new, file)
                new = _steadied(new, self._old) if new.graded_by == self._old.graded_by else new
        write_text(self._path, baseline_text(new))
        return replace(results, baseline=replace(comparison, updated=True))


def _to_be_replaced(path: Path) -> Baseline | None:
    """A damaged baseline may be written again, but no other file."""
    if check_outputs([path]):
        raise InputError(f"A baseline is a file to commit. Name one, not {STANDARD_OUTPUT}.")
    with suppress(InputError):
        return read_baseline(path)
    start = path.read_bytes()[:200].strip() if path.is_file() else b""
    if start and f'"{HEADER.format}"'.encode() not in start:
        raise InputError(
            f"{path} is not a baseline, and would be overwritten. Remove it, or name another file."
        )
    return None


def _is_same_candidate(one: str, other: str) -> bool:
    """Folders differ between machines, and an estimator's parameters are part of what is gated."""
    one, other = (re.sub(r"\S*[/\\]|\(.*", "", name, flags=re.DOTALL) for name in (one, other))
    return one == other or one.endswith(f":{other}") or other.endswith(f":{one}")


def _steadied(new: Baseline, old: Baseline) -> Baseline:
    """Lines that differ by rounding alone stay as they are, and out of the diff."""

    def is_close(one: float | None, other: float | None) -> bool:
        if one is None or other is None:
            return one is other
        return abs(min(one, ROUNDING) - min(other, ROUNDING)) < TOO_SMALL_TO_WRITE

    def kept(was: Entry, now: Entry) -> Entry:
        is_near = is_close(was.digits, now.digits) and is_close(was.best_digits, now.best_digits)
        if not is_near or has_moved(was, now):
            return now
        return structs.replace(
            now, digits=was.digits, best_digits=was.best_digits, fingerprint=was.fingerprint
        )

    before = {(case.id, case.content, case.status): case for case in old.cases}
    return replace(new, cases=tuple(kept(before.get((c.id, c.content, c.status), c), c) for c in new.cases))
