"""Numbers and other people's text, as every view writes them."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from svm_oracle.formats.spelling import in_tenths

MISSING = "–"
# What a terminal would obey, XML forbids, UTF-8 cannot hold, or would reorder the text around it.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SPELLED = {"‖": "||", "−": "-", "≤": "<=", "≥": ">=", "∞": "inf", "Σ": "sum ", "ᵢ": "_i", "₊": "+"}
_SPELLED |= {"α": "alpha", "γ": "gamma", "ε": "epsilon", "λ": "lambda", "ν": "nu", "ξ": "xi", "ρ": "rho"}


def printable(text: str) -> str:
    """With the characters spelled out that standard output cannot encode, as in a pipe on Windows."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = {ord(sign): word for sign, word in _SPELLED.items() if not sign.encode(encoding, "ignore")}
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)


def visible(text: str) -> str:
    """The text with its control characters spelled out. Lines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, longest: int = 400) -> str:
    line = visible(" ".join(text.split()))
    return line if len(line) <= longest else line[: longest - 1] + "…"


def markdown(text: str, longest: int = 400) -> str:
    """One line that shows as it is written: no markup, link, emoji or mention of a user or an issue."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$#]|:(?=\S)|(?<=www)\.", r"\\\g<0>", one_line(text, longest))
    # GitHub looks for these after it has removed the backslashes. A word joiner has no width.
    return re.sub(r"[@#]", "\\g<0>&#8288;", escaped)


def number(value: float | None, digits: int = 6) -> str:
    if value is None:
        return MISSING
    if abs(value) < 1e5:  # 780, not 7.8e2
        value, digits = float(f"{value:.{digits}g}"), max(digits, 5)
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{digits}g}")


def vector(values: Sequence[float] | None, digits: int = 6, longest: int = 6) -> str:
    if values is None:
        return MISSING
    shown = [number(value, digits) for value in values[:longest]]
    return f"({', '.join(shown)}{', …' if len(values) > longest else ''})"


def tenths(value: float | None) -> str:
    return MISSING if value is None else f"{in_tenths(value):.1f}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    return f"{seconds:,.1f} s"


def by_frequency(words: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {word}" for word, count in Counter(words).most_common())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
