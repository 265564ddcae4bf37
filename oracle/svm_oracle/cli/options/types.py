"""Types of options that several commands have."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter, Token

from svm_oracle.grading.levels import Level


def _integer(_: type, tokens: Sequence[Token]) -> int:
    """Cyclopts alone would round 1.5 to 2."""
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError("Give a whole number.") from None


Integer = Annotated[int, Parameter(converter=_integer)]
Flag = Annotated[bool, Parameter(negative=())]
CandidateName = Annotated[
    str | None,
    Parameter(help="A file or notebook, file.py:name, module:name, or a built-in name such as sklearn-svc."),
]
DataArgument = Annotated[str, Parameter(help="A data file, or a case id such as five-point.")]
LevelOption = Annotated[Level, Parameter(help="The largest error that passes: 0.1, 0.01, 1e-5 or 1e-10.")]
Settings = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set", negative=(), help="One of the solver's own settings, as NAME=VALUE; may be repeated."
    ),
]
NoConfig = Annotated[Flag, Parameter(help="Read neither svm-oracle.toml nor pyproject.toml.")]
