import math
import os
from pathlib import Path

import pytest

from svm_oracle import InputError
from svm_oracle.formats.output import check_outputs, write_json, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.json"
    write_text(path, "old ½")
    with pytest.raises(ValueError, match="JSON"):
        write_json(path, {"a": math.nan})
    with pytest.raises(UnicodeError):
        write_text(path, "new \ud800")
    assert path.read_text(encoding="utf-8") == "old ½"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_that_is_not_writable_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # a mode would not stop root
    with pytest.raises(InputError, match="writable folder"):
        check_outputs([tmp_path / "out.json"])
    assert check_outputs([Path("-")])


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_to_itself_is_replaced(tmp_path):
    (link := tmp_path / "link").symlink_to("link")
    check_outputs([link])
    write_text(link, "text")
    assert link.read_text() == "text"


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_dash_is_standard_output(capsys, name):
    write_json(name, {"a": [1]}, indent=None)
    assert capsys.readouterr().out == '{"a":[1]}\n'


@pytest.mark.parametrize("name", ["missing/out.json", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_text(tmp_path / name, "")
