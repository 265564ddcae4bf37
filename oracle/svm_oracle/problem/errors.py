"""The two ways in which the oracle declines to answer."""

from collections.abc import Iterator
from contextlib import contextmanager

_FITS_ANYWHERE = 2**28  # bytes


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


def require_memory(size: float, purpose: str) -> None:
    """Refuse work that cannot fit, before it starts."""
    if size < _FITS_ANYWHERE:
        return
    import psutil

    if size > (available := psutil.virtual_memory().available):
        raise InputError(
            f"{purpose} needs about {size / 2**30:,.1f} GiB of memory, "
            f"and {available / 2**30:,.1f} GiB is available. Use fewer rows or features."
        )


def require_memory_for_gram(rows: int, columns: int) -> None:
    require_memory(24 * rows * columns, f"A kernel matrix of {rows:,} support vectors")
