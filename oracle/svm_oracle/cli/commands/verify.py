"""`svm-oracle verify`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.problem import NO_SOLVED_OPTIONS, SolvedOptions, described
from svm_oracle.cli.progress import TimeLimit, watched_line
from svm_oracle.problem.errors import InputError

_NO_VARIANT = {"penalty": "l2", "l1_ratio": None, "multiclass": None}  # which a certificate leaves unsaid


def verify(
    certificate: Path,
    /,
    *,
    data: str | None = None,
    time_limit: TimeLimit = None,
    options: SolvedOptions = NO_SOLVED_OPTIONS,
) -> ExitCode:
    """Check a proof, with no solver involved.

    Parameters
    ----------
    certificate
        A file written by `svm-oracle solve --certificate`.
    data
        Also check that the proof is about the rows and labels of this file, or about the whole problem of
        this case, and that it agrees with each option below that is given.
    time_limit
        Seconds after which to give up, with exit code 3.
    """
    from svm_oracle.proof import checker
    from svm_oracle.verifying import read_and_verify

    if data is None and options != NO_SOLVED_OPTIONS:
        raise InputError("The options that state a problem need its data. Pass --data too.")
    try:
        with watched_line("reading the proof", time_limit):
            document, claim = read_and_verify(certificate)
            remark = "" if data is None else _compare(document["problem"], data, options)
    except checker.Refused as error:
        print(f"refused: {error}", file=sys.stderr)
        return ExitCode.FAILED
    print(f"{checker.headline(claim)}{remark}\n{checker.describe(document, claim)}")
    return ExitCode.UNDECIDED if claim.status == "bounded" else ExitCode.PASSED


def _compare(proved: dict[str, Any], data: str, options: SolvedOptions) -> str:
    """Refuse a proof of another problem. Otherwise, say what was compared."""
    from svm_oracle.corpus.stated import rows_of
    from svm_oracle.problem.statement import statement
    from svm_oracle.proof.checker import Refused

    # A case states a whole problem. A file states none, so the proof's own choices say how to read it.
    own_choices = {
        "kernel": proved["kernel"]["name"],
        "task": proved["task"],
        "intercept": proved["intercept"],
        **{name: proved[name] for name in _NO_VARIANT if name in proved},
    }
    given = options.given
    if given.get("penalty", "elasticnet") != "elasticnet":
        own_choices.pop("l1_ratio", None)
    reading = replace(options, **(own_choices | given))
    read, case = rows_of(data, options.layout, reading.given)
    wanted = statement(described(read, case, options if case else reading)[0], ridge=0.0)
    if len(proved["X"]) != len(wanted["X"]):
        raise Refused(f"the proof is about {len(proved['X']):,} rows, but the data has {len(wanted['X']):,}")
    is_weighted = bool(case or given)  # weights multiply C, so other weights would state another problem
    for key, noun in [("X", "features"), ("y", "label"), *[("weights", "weight")] * is_weighted]:
        for row, (own, other) in enumerate(zip(proved[key], wanted[key], strict=True), 1):
            if own != other and _plain(own) != _plain(other):
                raise Refused(f"the proof is about other data: row {row:,} differs in its {noun}")
    found, required = (
        _NO_VARIANT | side | side["kernel"] | {"kernel": side["kernel"]["name"]} for side in (proved, wanted)
    )
    for name in ["task", "kernel", *vars(options)]:
        if (case or name in given) and name in required and found.get(name) != required[name]:
            raise Refused(f"the proof is for {name} = {found.get(name)}, not {required[name]}")
    if "intercept_scaling" in given.keys() - found.keys():
        raise Refused(f"the proof is for intercept = {found['intercept']}, which has no scaling")
    has_own_weights: bool = proved["weights"] != wanted["weights"]
    return ": the rows and labels are the data's" + ", with weights of the proof's own" * has_own_weights


def _plain(entry: Any) -> Any:
    """A number as the float that it stands for, and a row as its nonzero entries, however it is stored."""
    if isinstance(entry, int | float):
        return float(entry)
    pairs = (
        enumerate(entry) if isinstance(entry, list) else zip(entry["columns"], entry["values"], strict=True)
    )
    return {column: float(value) for column, value in pairs if value}
