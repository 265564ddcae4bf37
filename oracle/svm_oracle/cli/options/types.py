"""Types of options that several commands have."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter, Token


def _integer(_: type, tokens: Sequence[Token]) -> int:
    """Cyclopts alone would round 1.5 to 2."""
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError("Give a whole number.") from None


Integer = Annotated[int, Parameter(converter=_integer)]
Flag = Annotated[bool, Parameter(negative=())]
