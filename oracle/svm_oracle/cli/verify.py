"""`svm-oracle verify`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options import NO_OPTIONS, ProblemOptions, load_problem
from svm_oracle.cli.progress import progress_line
from svm_oracle.problem.errors import InputError

WRITE_ONE = "`svm-oracle solve DATA --certificate FILE` writes one."


def verify(
    certificate: Path, /, *, data: str | None = None, options: ProblemOptions = NO_OPTIONS
) -> ExitCode:
    """Check a proof, with no solver involved.

    Parameters
    ----------
    certificate
        A file written by `svm-oracle solve --certificate`.
    data
        Also check that the proof is about the rows and labels of this file or case, and that it agrees with
        each option below that is given.
    """
    from svm_oracle.proof import checker

    if data is None and options != NO_OPTIONS:
        raise InputError("The options that state a problem need its data. Pass --data too.")
    try:
        with progress_line("checking the proof"):
            document = checker.load(certificate)
            claim = checker.verify(document)
            remark = "" if data is None else _compare(document["problem"], data, options)
    except FileNotFoundError:
        raise InputError(f"There is no file {certificate}. {WRITE_ONE}") from None
    except checker.Malformed as error:
        raise InputError(f"{certificate} cannot be checked as a certificate: {error}. {WRITE_ONE}") from None
    except checker.Refused as error:
        print(f"refused: {error}", file=sys.stderr)
        return ExitCode.FAILED
    print(f"verified{remark}\n{checker.describe(document, claim)}")
    return ExitCode.PASSED


def _compare(proved: dict[str, Any], data: str, options: ProblemOptions) -> str:
    """Refuse a proof of another problem. Otherwise, say what was compared."""
    from svm_oracle.engine.certificate import statement
    from svm_oracle.proof.checker import Refused

    kernel = options.kernel or proved["kernel"]["name"]
    loading = replace(options, kernel=kernel, task=options.task or proved["task"])
    wanted = statement(load_problem(data, loading), ridge=0.0)
    if len(proved["X"]) != len(wanted["X"]):
        raise Refused(f"the proof is about {len(proved['X']):,} rows, but the data has {len(wanted['X']):,}")
    is_weighted = options.sample_weight is not None or options.class_weight is not None
    for key, noun in [("X", "features"), ("y", "label"), *[("weights", "weight")] * is_weighted]:
        for row, (own, other) in enumerate(zip(proved[key], wanted[key], strict=True), 1):
            if own != other and _plain(own) != _plain(other):
                raise Refused(f"the proof is about other data: row {row:,} differs in its {noun}")
    found, required = (
        side | side["kernel"] | {"kernel": side["kernel"]["name"]} for side in (proved, wanted)
    )
    for name, option in vars(options).items():
        if option is not None and name in required and found.get(name) != required[name]:
            raise Refused(f"the proof is for {name} = {found.get(name)}, not {required[name]}")
    has_own_weights = not is_weighted and proved["weights"] != wanted["weights"]
    return ": the rows and labels are the data's" + ", with weights of the proof's own" * has_own_weights


def _plain(entry: Any) -> Any:
    """A number as the float that it stands for, and a row as its nonzero entries, however it is stored."""
    if isinstance(entry, int | float):
        return float(entry)
    pairs = (
        enumerate(entry) if isinstance(entry, list) else zip(entry["columns"], entry["values"], strict=True)
    )
    return {column: float(value) for column, value in pairs if value}
