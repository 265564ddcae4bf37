"""Scripts, notebooks and files inside packages."""

import inspect
import sys
import traceback
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import nbformat
import pytest

import svm_oracle as so
from svm_oracle.candidates.python import worker
from svm_oracle.candidates.python.candidate import as_candidate
from svm_oracle.candidates.python.loading import load


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(getattr(sys.modules[name], "__spec__", "")):
            del sys.modules[name]


def script(text, name="solver.py"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(dedent(text), encoding="utf-8")
    return name


def notebook(*cells):
    """Its first cell is text."""
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# SVM"), *code]), "n.ipynb")
    return "n.ipynb"


@pytest.mark.parametrize(
    "work",
    [
        "open('ran', 'w')",
        "data = open('ran', 'w')",
        "data = optimize()",
        "data = Model().run()",
        "for _ in range(1): data = Path('ran').touch()",
        "with open('ran', 'w') as data: pass",
        "if True: Path('ran').touch()",
        "if __name__ == '__main__': optimize()",
    ],
)
def test_script_code_is_not_run_even_where_a_function_reads_its_result(work):
    definitions = """
        from pathlib import Path
        def optimize():
            for _ in range(1):
                Path("ran").touch()
        class Model:
            def run(self):
                return optimize()
        def report():
            return data
    """
    module = so.load_definitions(script(dedent(definitions) + work))
    assert not Path("ran").exists()
    module.optimize()
    assert Path("ran").exists()


def test_constants_and_setup_are_kept():
    script("OFFSET = 100", "lib/far.py")
    text = """
        import sys, math
        sys.path.append("lib")
        from far import *
        try:
            from not_installed import ROOT
        except ImportError:
            ROOT = math.sqrt(9)
        def scaled(by):
            return lambda x: by * x
        KERNELS = {}
        KERNELS["double"] = scaled(2)
        KERNELS.update(triple=scaled(3))
        def fit():
            return KERNELS["double"](ROOT) + KERNELS["triple"](C) + OFFSET + EPOCHS
        C = 10
        if __name__ == "__main__":
            C, unused = 0, 0
            EPOCHS = 1000
    """
    first, second = so.load_definitions(script(text)), so.load_definitions("solver.py")
    second.C = 20
    assert (first.fit(), second.fit()) == (6 + 30 + 1100, 6 + 60 + 1100)


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("def sqrt(x): return 2", 2),
        ("from math import sqrt", 1),
        ("sqrt = sqrt(9)", 1),
        ("sqrt = (lambda f: lambda x: 5 * f(x))(sqrt)", 5),
    ],
)
def test_the_authors_last_definition_counts(later, expected):
    assert so.load_definitions(notebook("def sqrt(x): return 1", later)).sqrt(9) == expected


@pytest.mark.parametrize("later", ["@int\ndef fit(): return 2", "fit = int(fit)"])
def test_a_definition_that_fails_does_not_leave_an_earlier_one(later):
    with pytest.raises(ImportError, match=r"fit could not be loaded \(TypeError"):
        so.load_definitions(notebook("def fit(): return 1", later)).fit()


def test_a_missing_import_fails_only_where_it_is_used():
    text = """
        import not_installed, math
        class SVM:
            def fit(self): return math.floor(1.5)
            def draw(self): not_installed.show()
    """
    model = load(f"{script(text)}:SVM")()
    assert model.fit() == 1
    with pytest.raises(ModuleNotFoundError, match="not_installed"):
        model.draw()


def test_magics_are_passed_over_and_lines_are_counted_by_cell():
    file = notebook(
        "%matplotlib inline\n!pip install \\\n  numpy\nfiles = !ls\nlen?\nif True:\n    %time 1\nA = 7",
        "%%bash\nA=0",
        "notes that are not code",
        "%%time\ndef fit(n):\n    return (A\n    % n)",
    )
    fit = so.load_definitions(file).fit
    assert fit(4) == 3
    assert inspect.getsource(fit).startswith("def fit(n):")
    with pytest.raises(ZeroDivisionError) as caught:
        fit(0)
    assert 'n.ipynb, cell 5", line 3, in fit\n    return (A' in "".join(traceback.format_tb(caught.tb))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["def fit():\n    print 'done'"], "cell 2, line 2 is Python 2"),
        (["def fit(): return xrange(3)"], "xrange.*only in Python 2"),
        (["1", "def fit(:\n    pass"], "cell 3, line 1 is not valid Python"),
        (["from absent import bar", "def fit(): bar()"], "No module named 'absent'"),
        (["n = len(open('data').read())", "def fit(): return n"], "fit needs n, .*cell 2, line 1"),
        (["from absent import *", "def fit(): bar()"], "No module named 'absent'"),
        (["def fits(): pass"], "Did you mean fits"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(cells, message):
    with pytest.raises(so.InputError, match=message):
        load(f"{notebook(*cells)}:fit")


@pytest.mark.parametrize("text", ["", "[]", '{"cells": 1}', "<html>"])
def test_a_damaged_notebook_is_refused(text):
    with pytest.raises(so.InputError, match="not a readable notebook"):
        so.load_definitions(script(text, "n.IPYNB"))


def test_a_named_function_gets_all_of_its_files_setup():
    text = "STEPS = []\nfor step in range(3): STEPS.append(step)\ndef fit(): return STEPS"
    assert load(f"{script(text)}:fit")() == [0, 1, 2]


def test_an_import_that_fails_is_reported_only_if_the_solver_needs_what_failed():
    script("data = open('absent.csv')\ndef fit(): return 1\ndef needy(): return data")
    assert load("solver.py:fit")() == 1
    with pytest.raises(FileNotFoundError):
        load("solver.py:needy")


@pytest.mark.parametrize("name", ["model", "pkg"])
@pytest.mark.parametrize("start", ["", "pkg"])
@pytest.mark.parametrize("init", ["from .{} import fit", None])
@pytest.mark.parametrize(
    "get", [lambda file: load(f"{file}:fit"), lambda file: so.load_definitions(file).fit]
)
def test_a_file_imports_from_a_package_that_imports_it(name, start, init, get):
    script(init.format(name) if init else "", "src/pkg/__init__.py" if init or start else "other.py")
    script("ONE = 1", "src/pkg/kernels.py")
    assert get(script(f"from {start}.kernels import ONE\ndef fit(): return ONE", f"src/pkg/{name}.py"))() == 1


def test_a_hang_while_loading_ends_at_the_limit(monkeypatch):
    monkeypatch.setattr(worker, "LOADING_SECONDS", 1)
    candidate = as_candidate(script("def fit(X, y, C): pass\nwhile True: pass") + ":fit")
    with closing(candidate.start(0.5)) as session, pytest.raises(so.InputError, match="loading in 1 s"):
        session.profile()
