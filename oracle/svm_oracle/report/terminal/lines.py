"""Lines for a terminal. They are Rich `Text`, so nothing in them is read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from svm_oracle.report.wording.text import one_line


def print_lines(lines: Iterable[Text], console: Console | None = None, *, stderr: bool = False) -> None:
    text = Text("\n").join(lines)
    # Rich exits when the reader has gone, as under `| head`. The files and the exit code are still owed.
    with suppress(SystemExit):
        (console or Console(stderr=stderr)).print(text, soft_wrap=True)  # or a command could not be pasted


def plain(lines: Iterable[Text]) -> str:
    return "\n".join(line.plain for line in lines)


def section(title: str, lines: Iterable[Text]) -> list[Text]:
    """Nothing at all, if there are no lines."""
    body = list(lines)
    return body and [Text(), Text(title, "bold"), *body]


def columns(rows: Sequence[Sequence[str]]) -> Iterator[Text]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield Text("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def indented(text: str) -> Iterator[Text]:
    if line := one_line(text, 1000):
        yield Text(f"  {line}")
