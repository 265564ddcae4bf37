"""A user's file as bytes or lines, and errors that name it."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from xopen import xopen

from svm_oracle.problem.clock import OutOfTime, tick
from svm_oracle.problem.errors import InputError, about

MOST_BYTES = 2**31  # after decompression
_BLOCK = 2**22  # bytes or characters between two looks at the clock


@dataclass(frozen=True)
class Source:
    content: bytes  # decompressed
    encoding: str | None = None
    forms: str = ""  # what else would have been read, as a sentence

    @cached_property
    def lines(self) -> list[str]:
        tick()
        try:
            text = self.content.decode(self.encoding or "utf-8").removeprefix("\ufeff")
            if "\0" in text:
                raise UnicodeError("it holds a NUL byte")
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"it is not {self.encoding or 'UTF-8'} text ({error}). {self.forms}If it is text, save it as "
                "UTF-8, or name its encoding with --encoding: Windows often writes cp1252 or utf-16."
            ) from None
        text, lines = text.replace("\r\n", "\n").replace("\r", "\n"), [""]
        for start in range(0, len(text), _BLOCK):
            tick()
            lines[-1:] = (lines[-1] + text[start : start + _BLOCK]).split("\n")
        return lines


@contextmanager
def reading(path: str | os.PathLike[str], encoding: str | None = None, forms: str = "") -> Iterator[Source]:
    """An InputError raised inside the block gets the file's name."""
    with about(os.fspath(path)):
        yield Source(_content(path), encoding, forms and f"The forms that are read are {forms}. ")


def quoted(text: str) -> str:
    """A piece of a file, short and harmless enough for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def _content(path: str | os.PathLike[str]) -> bytes:
    content = io.BytesIO()
    try:
        with xopen(path, "rb", threads=0) as file:
            while content.tell() <= MOST_BYTES and (block := file.read(_BLOCK)):
                content.write(block)
                tick()
    except OutOfTime:
        raise
    except Exception as error:  # each decompressor has error classes of its own
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"it cannot be read ({reason}). Check the name, and that it is whole.") from None
    if content.tell() > MOST_BYTES:
        raise InputError(f"it holds over {MOST_BYTES:,} bytes. Use a part of it.")
    return content.getvalue()
