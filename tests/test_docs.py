"""Runs the examples of each page, in order, in a folder that holds only the cases of reports/faults.

A pycon block is a doctest. A block that starts with "# NAME.EXT", or follows "<!-- file: NAME -->", is saved
as that file; any other python block is run. In a console block, each svm-oracle command must exit with 0, or
with the N of a trailing "# exit N", and must print the lines below it, in which "..." stands for anything.
"""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from svm_oracle.cli import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("*/README.md"))]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n+)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@each_page
def test_examples(page, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "reports" / "faults", tmp_path / "reports" / "faults")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    names = {"__name__": "__main__"}
    for file, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file := file or "".join(re.findall(r"\A# ([\w./-]+\.\w+)\n", text)):
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(text, encoding="utf-8")
            sys.modules.pop(Path(file).stem, None)  # another page's file of that name
        elif language == "python":
            exec(compile(text, str(page), "exec"), names)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ svm-oracle(.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                check_command(command, shown, capfd)


def check_command(command, shown, capfd):
    capfd.readouterr()
    code = run(shlex.split(command, comments=True))
    printed = " ".join("".join(capfd.readouterr()).split())
    assert code == int("".join(re.findall(r"# exit (\d)", command)) or 0), f"svm-oracle{command}\n{printed}"
    for line in shown.splitlines():
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        assert re.search(pattern, printed), f"svm-oracle{command}\ndoes not print: {line}\n{printed}"


@each_page
def test_links(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+://)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
