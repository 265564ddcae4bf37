"""`so.verify`: the stand-alone checker, with the package's errors. A path or a document needs no NumPy."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from svm_oracle.problem.clock import Progress, tick, watching
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.proof import checker

if TYPE_CHECKING:
    from svm_oracle.engine.reference import Reference

Verifiable: TypeAlias = "str | os.PathLike[str] | dict[str, Any] | Reference"

WRITE_ONE = "`svm-oracle solve DATA --certificate FILE` writes one."


def verify(
    certificate: Verifiable, *, time_limit: float | None = None, progress: Progress | None = None
) -> checker.Claim:
    """What a certificate proves: "optimal" or "infeasible". Takes a path, a parsed document or a Reference.

    Raises InputError for what is no certificate, checker.Refused for a claim that is not proved, and
    Undecided for an enclosure that is true, but too wide to be called optimal, or once `time_limit` seconds
    have passed. `progress` is called with a few words at each stage.
    """
    with watching(time_limit, progress):
        document, claim = read_and_verify(certificate)
    if claim.status == "bounded":
        raise Undecided(
            "The enclosure is true, but too wide to prove a solution optimal. Solve the problem again, "
            f"with more time.\n{checker.describe(document, claim)}"
        )
    return claim


def read_and_verify(certificate: Verifiable) -> tuple[dict[str, Any], checker.Claim]:
    """The document and its claim, whose status may be "bounded"."""
    name = certificate if isinstance(certificate, str | os.PathLike) else "The document"
    try:
        with checker.watched(tick):
            document = _document(certificate)
            return document, checker.verify(document)
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. {WRITE_ONE}") from None
    except (checker.Malformed, OSError) as error:
        raise InputError(f"{name} cannot be checked as a certificate: {error}. {WRITE_ONE}") from None


def _document(certificate: Verifiable) -> Any:
    if isinstance(certificate, str | os.PathLike):
        return checker.load(os.fspath(certificate))
    if isinstance(certificate, dict):
        return certificate
    from svm_oracle.engine.reference import Reference

    if not isinstance(certificate, Reference):
        raise InputError(
            f"verify takes a path, a parsed certificate or a Reference, not {type(certificate).__name__}. "
            "For a Problem, pass solve(problem)."
        )
    return certificate.certificate()
