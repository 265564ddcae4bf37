"""A table's text as a header and rows of cells. CleverCSV finds the delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from svm_oracle.formats.layout import Layout
from svm_oracle.problem.clock import paced
from svm_oracle.problem.errors import InputError

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}
MANY_ROWS = 10  # from here on, a pattern in a table is no accident
TOP = 30  # rows in which to look for the title and the header
MISSING = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null"}

_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_CONTENT = re.compile(r'[^\s,;|"\x1a]')


@dataclass(frozen=True)
class Heading:
    """What the columns and rows of a table are called."""

    width: int
    header: tuple[str, ...]  # empty if there is none
    row_word: ClassVar[str] = "row"

    def name(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def column_name(self, column: int) -> str:
        name = self.name(column)
        return f"column {column + 1}" + (f" ({name[:40]!r})" if name else "")

    def place(self, line: int, column: int) -> str:
        return f"{self.row_word} {line}, {self.column_name(column)}"


@dataclass(frozen=True)
class Cells(Heading):
    lines: dict[int, str]  # the rows of data, by line number
    delimiter: str
    row_word = "line"

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return _split(self.lines, self.delimiter)


def is_number(cell: str) -> bool:
    """Whether a cell looks like a number, whatever its decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def unclear_header(line: int) -> InputError:
    return InputError(f"line {line} may be data, or may name the columns. Pass --header or --no-header.")


def read_cells(all_lines: Sequence[str], layout: Layout) -> Cells:
    lines = {
        number: line.removeprefix("# ").replace("−", "-")
        for number, line in enumerate(paced(all_lines), 1)
        if _CONTENT.search(line) and not _is_comment(number, line)
    }
    if not lines:
        raise InputError("it is empty. Give one row for each point.")
    delimiter = _delimiter(list(lines.values()), layout)
    if delimiter == " ":
        lines = {number: " ".join(line.split()) for number, line in paced(lines.items())}
    lines = {number: line.rstrip(delimiter + " ") for number, line in paced(lines.items())}
    top = list(islice(_split(lines, delimiter), TOP))
    widths = Counter(len(cells) for _, cells in reversed(top) if any(map(is_number, cells)))
    if not widths:
        raise InputError(
            "its first rows hold no numbers. Give a table of numbers or an svmlight file, or name the "
            "character between cells with --delimiter."
        )
    width = widths.most_common(1)[0][0]
    header, start = _header(top, width, layout.header)
    if not header and delimiter != " ":  # a header that is wider than the data names empty columns
        width = max([width, *(len(cells) for number, cells in top if number < start)])
    return Cells(width, header, {n: line for n, line in paced(lines.items()) if n >= start}, delimiter)


def _is_comment(number: int, line: str) -> bool:
    """numpy.savetxt writes its header as a comment on the first line."""
    return line.startswith("# ") and (number > 1 or any(map(is_number, re.split(r"[\s,;|]", line))))


def _delimiter(lines: list[str], layout: Layout) -> str:
    if layout.delimiter is not None:
        given = (DELIMITERS | {"\\t": "\t"}).get(layout.delimiter, layout.delimiter)
        if len(given) != 1 or given in '"\r\n':
            raise InputError(f"--delimiter takes one character, or one of {', '.join(DELIMITERS)}.")
        return given
    import clevercsv

    below_titles = lines[-min(TOP, len(lines) // 2 + 1) :]
    sample = "\n".join(line[:2000].strip() for line in below_titles)
    allowed = [
        mark for mark in DELIMITERS.values() if mark != "," or layout.decimal != "comma" or '"' in sample
    ]
    dialect = clevercsv.Detector().detect(sample, delimiters=allowed)
    if dialect is None:
        raise InputError("the character between its cells is unclear. Name it with --delimiter.")
    return dialect.delimiter or ";"


def _split(lines: dict[int, str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    numbers, start = list(lines), 0
    reader = csv.reader(paced(lines.values()), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield numbers[start], [cell.strip() for cell in cells]
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {numbers[start]} cannot be split ({error}). Check its quotes.") from None


def _header(top: list[tuple[int, list[str]]], width: int, given: bool | None) -> tuple[tuple[str, ...], int]:
    """The header, and the line on which the data starts. Titles above them are passed over."""
    first = next(i for i, (_, cells) in enumerate(top) if _is_data(cells, width))
    data = top[first][1]
    while first and _has_lost_its_numbers(top[first - 1][1], data):
        first -= 1
    names = [cells for _, cells in top[:first] if len(cells) == width]
    # R writes no name above its column of row names.
    names = names or [["", *cells] for _, cells in top[:first] if len(cells) == width - 1 > 1]
    if names and given is False:
        return (), next(number for number, cells in top if len(cells) == width)
    if names:
        return tuple(names[0]), top[first][0]
    if given:
        return tuple(top[first][1]) if len(top[first][1]) == width else (), top[first][0] + 1
    if given is None and _counts_columns([cells for _, cells in top[first:]]):
        raise unclear_header(top[first][0])
    return (), top[first][0]


def _is_data(cells: list[str], width: int) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 if len(cells) == width else 2 * numbers > len(cells)


def _has_lost_its_numbers(cells: list[str], data: list[str]) -> bool:
    """Such a row is data with missing values, and must not be passed over as a title."""
    lost = (cell.casefold() in MISSING for cell, below in zip(cells, data, strict=False) if is_number(below))
    return len(cells) == len(data) and all(lost)


def _counts_columns(rows: list[list[str]]) -> bool:
    """Whether the first row is like the 0,1,2,... that pandas writes for columns that have no names."""
    *start, last = [cell for cell in rows[0] if cell] or [""]
    if not start or start != list(map(str, range(len(start)))):
        return False
    is_alone = all(row[-1] != last for row in rows[1:])
    if len(start) == 1:  # 0,1 is a likely row of a small table
        return is_alone and last == "1" and len(rows) >= MANY_ROWS
    return is_alone or last == str(len(start))
