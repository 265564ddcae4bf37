"""An option that counts something. Cyclopts alone would round 1.5 to 2."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter, Token


def _whole(_: type, tokens: Sequence[Token]) -> int:
    try:
        return int(tokens[0].value)
    except ValueError:
        raise ValueError("Give a whole number.") from None


Whole = Annotated[int, Parameter(converter=_whole)]
