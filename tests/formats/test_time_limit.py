"""A limit that passes at any point of a reading is undecided, and never a fault of the file."""

import gzip
from itertools import count

import numpy as np
import pytest

from svm_oracle.formats import source
from svm_oracle.formats.data import read_data
from svm_oracle.problem import clock

ROWS = 640
WRITERS = {
    "a.csv": lambda path: path.write_text("0.5,1.5,1\n2.5,0.5,-1\n" * (ROWS // 2)),
    "a.txt.gz": lambda path: path.write_bytes(gzip.compress(b"1 1:0.5\n-1 2:0.5\n" * (ROWS // 2))),
    "a.npz": lambda path: np.savez_compressed(path, X=np.ones((ROWS, 2)), y=np.arange(ROWS) % 2),
}


@pytest.mark.parametrize("name", WRITERS)
def test_reading_stops_at_every_look_at_the_clock(tmp_path, monkeypatch, name):
    WRITERS[name](path := tmp_path / name)
    monkeypatch.setattr(clock, "monotonic", count().__next__)  # each look takes a second
    for seconds in count(1):
        try:
            with clock.watching(seconds, None):
                assert read_data(path).X.shape == (ROWS, 2)
            break
        except clock.OutOfTime:
            pass
    assert seconds > 10


@pytest.mark.parametrize("block", range(1, 6))
def test_lines_are_whole_wherever_a_block_ends(monkeypatch, block):
    monkeypatch.setattr(source, "_BLOCK", block)
    assert source.Source(b"one\r\n\ntwo\rthree\n").lines == ["one", "", "two", "three", ""]
