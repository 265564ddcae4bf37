"""Refusing work that cannot fit in memory, before it starts."""

from svm_oracle.problem.errors import InputError

_FITS_ANYWHERE = 2**28


def require_memory(size: float, purpose: str) -> None:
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
