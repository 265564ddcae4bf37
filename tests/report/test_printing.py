import io
from contextlib import redirect_stdout

import pytest

import svm_oracle as so


@pytest.mark.parametrize(("encoding", "norm"), [("utf-8", "‖w‖"), ("cp1252", "||w||"), ("ascii", "||w||")])
def test_whatever_is_returned_can_be_printed_under_any_encoding(encoding, norm):
    ref = so.solve(so.Problem([[1], [-1]], [1, -1]))
    results = so.grade(lambda X, y, C: (X[0], 0), cases=["five-point"], isolate=False)
    for shown in (ref, so.check(ref, w=[3], b=1), results):
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as stream:
            print(shown, flush=True)
        assert norm in stream.buffer.getvalue().decode(encoding)
