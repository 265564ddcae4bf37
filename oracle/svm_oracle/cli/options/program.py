"""The options that name a program as the candidate, in place of Python code."""

import os
from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from svm_oracle.candidates.interface import Candidate
from svm_oracle.candidates.process.child import words_of
from svm_oracle.candidates.programs.program import Program
from svm_oracle.candidates.programs.trainer import LiblinearProgram, LibsvmProgram
from svm_oracle.candidates.python.candidate import PythonCandidate
from svm_oracle.problem.errors import InputError


@Parameter(name="*", group="A program as the candidate (quote it together with its arguments)")
@dataclass(frozen=True, kw_only=True)
class ProgramOptions:
    """At most one of these."""

    command: str | None = None
    """An adapter in any language, which speaks the JSON-lines protocol."""
    libsvm_cli: str | None = None
    """A program that is called as LIBSVM's svm-train is."""
    liblinear_cli: str | None = None
    """A program that is called as LIBLINEAR's train is, with its -s and -B."""

    def candidate(self, python: str | None) -> Candidate:
        """The one that is named, by an option or by the argument CANDIDATE."""
        kinds = (
            (PythonCandidate, python),
            (Program, self.command),
            (LibsvmProgram, self.libsvm_cli),
            (LiblinearProgram, self.liblinear_cli),
        )
        named: list[Candidate] = [kind(text) for kind, text in kinds if text is not None]
        if not named:
            raise InputError("Name a candidate, as in `svm-oracle grade my_svm.py:fit`, or configure one.")
        if len(named) > 1:
            raise InputError(
                f"Both {named[0].name!r} and {named[1].name!r} are named. Name one candidate, and quote a "
                "program together with its arguments, as in --command 'Rscript adapter.R'."
            )
        return named[0]


NO_PROGRAM = ProgramOptions()


def files_of(candidate: Candidate) -> list[Path]:
    """What may be its source, which no report must overwrite."""
    if isinstance(candidate, PythonCandidate):
        source = candidate.name.rpartition(":")[0]
        return [Path(candidate.name), Path(source), Path(source.replace(".", "/") + ".py")]
    return [Path(word) for word in words_of(candidate.name) if os.path.isfile(word)]  # noqa: PTH113 (never raises)
