"""Each function and command that users call, at two sizes, to see how its time grows."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC

import svm_oracle as so
import timing
from svm_oracle.formats.data import read_data
from svm_oracle.formats.output import write_json
from svm_oracle.proof import checker
from timing import header, row, seconds
from workloads import overlapping

timed = partial(timing.timed, wall=True)  # commands run in other processes
SIZES, FEATURES = (2_000, 20_000), 20
FAULTY = """
from sklearn.svm import SVC

def fit(X, y, C):
    return SVC(kernel="linear", C=0.37 * C).fit(X, y)
"""


def python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True)


def command(*words: object) -> None:
    program = Path(sys.executable).with_name("svm-oracle")
    done = subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode not in {0, 1}:
        raise RuntimeError(done.stderr)


def report(seed: int) -> None:
    with TemporaryDirectory() as name:
        _report_growth(Path(name), seed)
        _report_start(Path(name))
    _report_calls(seed)


def _report_calls(seed: int) -> None:
    header("Single calls", "Call", "Time")
    proof = so.solve(
        so.Problem(*overlapping(2000, FEATURES, seed), kernel="rbf", gamma=1 / FEATURES)
    ).certificate()
    row("`verify`, RBF on 2,000 rows", seconds(timed(partial(checker.verify, proof))[0]))
    X, y = overlapping(270, 13, seed)
    linear, rbf = so.Problem(X, y), so.Problem(X, y, kernel="rbf", gamma=0.1)
    early = SVC(kernel="linear", tol=0.3).fit(X, y)
    for fault, check in {
        "stopped early": partial(so.check, linear, early),
        "the same, from w and b alone": partial(so.check, linear, w=early.coef_[0], b=early.intercept_[0]),
        "another C": partial(so.check, linear, SVC(kernel="linear", C=0.1).fit(X, y)),
        "another gamma": partial(so.check, rbf, SVC(gamma=0.2).fit(X, y)),
    }.items():
        time, verdict = timed(check)
        row(f"`check` with its diagnosis, 270 × 13: {fault} ({verdict.status})", seconds(time))


def _report_growth(folder: Path, seed: int) -> None:
    header("Growth", f"With {FEATURES} features", *(f"{n:,} rows" for n in SIZES), "Growth")
    small, large = (_calls(folder / str(n), n, seed) for n in SIZES)
    for name in small:
        first, second = timed(small[name])[0], timed(large[name])[0]
        row(name, seconds(first), seconds(second), f"{second / first:.1f}×")


def _calls(folder: Path, n: int, seed: int) -> dict[str, Any]:
    folder.mkdir()
    X, y = overlapping(n, FEATURES, seed)
    table, svmlight, proof, model = (
        folder / name for name in ("data.csv", "data.svm", "proof.json", "model.json")
    )
    np.savetxt(table, np.column_stack([X, y]), delimiter=",")
    dump_svmlight_file(X, y, str(svmlight), zero_based=False)
    problem = so.Problem(X, y)
    ref = so.solve(problem)
    write_json(proof, ref.certificate())
    model.write_text(json.dumps({"w": ref.w.tolist(), "b": ref.b}))
    scales, is_rare = 10.0 ** np.linspace(-3, 3, FEATURES), (y > 0) & (np.arange(n) % 25 == 0)
    kinds = {
        "overlapping": (X, y, 1.0),
        "separable, hard margin": (X, X.sum(axis=1) > 0, np.inf),
        "not separable, hard margin": (X, y, np.inf),
        "2% positive": (X, is_rare, 1.0),
        "unscaled": ((X + 3) * scales, y, 1.0),
    }
    return {
        **{
            f"`solve`, {kind}": lambda given=given: so.solve(so.Problem(*given))
            for kind, given in kinds.items()
        },
        "`solve`, squared hinge": lambda: so.solve(so.Problem(X, y, loss="squared_hinge")),
        "`check`": partial(so.check, problem, w=ref.w, b=ref.b),
        "`crosscheck`": partial(so.crosscheck, problem),
        "reading CSV": partial(read_data, table),
        "reading svmlight": partial(read_data, svmlight),
        "solving and writing a certificate": lambda: write_json(proof, so.solve(problem).certificate()),
        "verifying it": lambda: checker.verify(checker.load(proof)),
        "`svm-oracle solve --certificate`": partial(command, "solve", table, "--certificate", proof),
        "`svm-oracle verify`": partial(command, "verify", proof),
        "`svm-oracle check`": partial(command, "check", table, model, "-C", 1),
        "`svm-oracle crosscheck`": partial(command, "crosscheck", table),
    }


def _report_start(folder: Path) -> None:
    header("Commands", "Command", "Time", "Beside", "Ratio")
    (faulty := folder / "faulty.py").write_text(FAULTY)
    (correct := folder / "correct.py").write_text(FAULTY.replace("0.37 * ", ""))
    sklearn, cyclopts = (
        timed(partial(python, f"import {name}"), 5)[0] for name in ("sklearn.svm", "cyclopts")
    )
    undiagnosed = timed(partial(command, "grade", f"{correct}:fit"), 8)[0]
    for label, words, base_name, base in [
        ("`--help`", ["--help"], "Python importing Cyclopts", cyclopts),
        ("`grade sklearn-svc`", ["grade", "sklearn-svc"], "Python importing sklearn.svm", sklearn),
        ("`grade` with a diagnosis", ["grade", f"{faulty}:fit"], "the same solver, mended", undiagnosed),
    ]:
        time = timed(partial(command, *words), 8)[0]
        row(label, seconds(time), f"{base_name}: {seconds(base)}", f"{time / base:.1f}×")
