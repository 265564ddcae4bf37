"""A line on standard error that says what a slow command is doing, where a person is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_line(first: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces the line. The line is gone when the block ends."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(first)) as status:
        yield lambda text: status.update(Text(text))
