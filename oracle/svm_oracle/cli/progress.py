"""A line on standard error that says what a slow command is doing, where a person is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from cyclopts import Parameter, validators

from svm_oracle.problem.clock import watching

TimeLimit = Annotated[float | None, Parameter(validator=validators.Number(gt=0))]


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


@contextmanager
def watched_line(first: str, time_limit: float | None) -> Iterator[None]:
    """The line shows the stages of whatever runs within the block, all of which is under the limit."""
    with progress_line(first) as progress, watching(time_limit, progress):
        yield
