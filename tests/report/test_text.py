import pytest
from hypothesis import given
from hypothesis import strategies as st

from svm_oracle.report.wording.text import duration, number, one_line, tenths, vector, visible


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (number(1e-5), "1e-5"),
        (number(1.5e100), "1.5e100"),
        (number(-0.0), "0"),
        (number(782, 2), "780"),
        (vector([1, 2, 3], longest=2), "(1, 2, …)"),
        (tenths(1.97), "1.9"),
        (tenths(2.0), "2.0"),
        (duration(0.9999), "1.0 s"),
        (duration(0.0123), "12 ms"),
        (visible("a\r\nb\t\x1b"), "a\nb\t\\x1b"),
        (one_line("ab\n\ncdef", 5), "ab c…"),
    ],
)
def test_how_things_are_written(written, expected):
    assert written == expected


@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp", "Ll"])))
def test_one_line_is_printable(text):
    assert one_line(text).isprintable()
