"""Each adapter against the real library. One that is not installed is skipped: `tox -e reports` has all."""

import importlib.util
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import svm_oracle as so
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.candidate import as_candidate
from svm_oracle.grading.posing import pose

ADAPTERS = Path(__file__).parents[2] / "reports" / "adapters"
JARS = [Path("/usr/share/java", name) for name in ("weka.jar", "gson.jar")]


def python(name, module):
    return pytest.param(name, lambda: importlib.util.find_spec(module), id=module)


def in_r(package):
    check = [
        "Rscript",
        "-e",
        f"quit(status = !all(nzchar(sapply(c('{package}', 'jsonlite'), \\(p) system.file(package = p)))))",
    ]
    return pytest.param(
        so.Program(f"Rscript '{ADAPTERS / package}.R' 1e-8"),
        lambda: shutil.which("Rscript") and subprocess.run(check, check=False).returncode == 0,
        id=package,
    )


SOLVERS = [
    python("libsvm", "libsvm"),
    python(f"{ADAPTERS}/builtin_tight.py:liblinear", "liblinear"),
    python("opencv", "cv2"),
    python(f"{ADAPTERS}/intelex_svm.py:tight", "sklearnex"),
    *(python(f"{ADAPTERS}/{name}_svm.py:tight", name) for name in ("dlib", "skglm", "rehline", "cyanure")),
    in_r("e1071"),
    in_r("kernlab"),
    pytest.param(
        so.Program(f"java -cp {':'.join(map(str, JARS))} '{ADAPTERS}/WekaSmo.java' -L 1e-8"),
        lambda: shutil.which("javac") and all(jar.exists() for jar in JARS),
        id="weka",
    ),
    pytest.param(
        so.Program(f"node '{ADAPTERS}/ml-svm.js'"),
        lambda: shutil.which("node") and (ADAPTERS / "node_modules" / "ml-svm").exists(),
        id="ml-svm",
    ),
]


def problems():
    """Off-center, unbalanced and with either class first, so that no sign or scale can hide."""
    random = np.random.default_rng(4)
    y = np.repeat([1, -1], [14, 9])
    X = random.standard_normal((23, 2)) * [1, 2] + np.outer(y, [1.2, 0.5]) + [1.5, -1]
    for order in (slice(None), slice(None, None, -1)):
        yield so.Problem(X[order], y[order], C=2)
    yield so.Problem(X, y, C=2, class_weight={1: 0.5, -1: 3})
    yield so.Problem(X, y, C=2, kernel="rbf", gamma=0.7)
    yield so.Problem(X, y, C=2, kernel="poly", gamma=0.3, degree=2, coef0=1.5)
    yield so.Problem(X @ X.T + np.eye(23), y, C=2, kernel="precomputed")


@pytest.mark.parametrize(("solver", "is_installed"), SOLVERS)
def test_the_read_out_agrees_with_the_librarys_predictions_and_the_declared_problem(solver, is_installed):
    if not is_installed():
        pytest.skip("it is not installed")
    answered = 0
    with closing(as_candidate(solver).start(time_limit=60)) as session:
        declaration = session.profile().declaration
        for problem in problems():
            outcome = session.fit(Request(problem=problem, declaration=declaration, queries=problem.X))
            if outcome.ending == "unsupported":
                continue
            assert outcome.ending == "answered", outcome
            answer, answered = outcome.answer, answered + 1
            read = None if answer.w is None else problem.X @ answer.w + answer.b
            scores = read if answer.scores is None else answer.scores
            if read is not None:
                assert read == pytest.approx(scores, abs=1e-9)
            if answer.labels is not None:
                assert np.array_equal(answer.labels, np.sign(scores))
            if "ml-svm" in str(solver) and problem.kernel == "linear":
                continue  # it misses the optimum where multipliers are bounded: see reports/README.md
            posed = pose(problem, declaration)
            assert scores == pytest.approx(posed.reference.decision_function(posed.problem.X), abs=0.05)
    assert answered >= 2


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("libsvm", "libsvm", "libsvm-official"),
        ("liblinear", "liblinear", "liblinear-official"),
        ("opencv", "cv2", "opencv-contrib-python-headless"),
    ],
)
def test_a_missing_package_is_named(name, module, package, monkeypatch):
    for loaded in [
        each for each in sys.modules if each.startswith(f"{module}.") or each.endswith(f"ies.{name}")
    ]:
        monkeypatch.delitem(sys.modules, loaded)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(so.InputError, match=f"pip install {package}"):
        so.grade(name, isolate=False)
