"""The two ways in which the oracle declines to answer."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input is not something that can be solved or graded. The message names the cause and a remedy."""


class Undecided(RuntimeError):
    """The input is fine, but the oracle could not prove an answer within its limits."""


@contextmanager
def about(file: object) -> Iterator[None]:
    """An InputError raised inside the block gets the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
