"""What a user can say about a table that the file does not say itself. Importable without NumPy."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How to read a table. None leaves the matter to the file.

    Parameters
    ----------
    label_column
        The column of a table that holds the labels: a name, or a position from 1 (-1 is the last).
        For one-class, it may be "none".
    ignore_columns
        Columns that are not features: names or positions, with commas between them, or "none".
    keep_columns
        Columns to keep although they look like identifiers: names or positions, with commas between them.
    exact_labels
        Labels that differ only in case, such as hid and hId, are two classes.
    sheet
        The sheet that holds the data, where a workbook has several.
    header
        Whether a table's first row names the columns.
    delimiter
        The character between a table's cells, or "tab" or "space".
    decimal
        A table's decimal mark.
    encoding
        The file's text encoding, such as cp1252 or utf-16. Default: UTF-8.
    """

    label_column: str | None = None
    ignore_columns: str | None = None
    keep_columns: str | None = None
    exact_labels: bool | None = None
    sheet: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None


AS_THE_FILE_SAYS = Layout()
