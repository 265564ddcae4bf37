import math

import pytest

from svm_oracle import InputError
from svm_oracle.formats.output import write_json, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.json"
    write_text(path, "old ½")
    with pytest.raises(ValueError, match="JSON"):
        write_json(path, {"a": math.nan})
    with pytest.raises(UnicodeError):
        write_text(path, "new \ud800")
    assert path.read_text(encoding="utf-8") == "old ½"
    assert list(tmp_path.iterdir()) == [path]


def test_a_dash_is_standard_output(capsys):
    write_json("-", {"a": [1]}, indent=None)
    assert capsys.readouterr().out == '{"a":[1]}\n'


@pytest.mark.parametrize("name", ["missing/out.json", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_text(tmp_path / name, "")
