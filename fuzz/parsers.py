"""Damage good files and give them to their readers: `python fuzz/parsers.py [COUNT [FIRST SEED]]`.

Each must be read or refused, quickly and with no other exception. Memory is capped on Linux only.
"""

import contextlib
import faulthandler
import io
import json
import random
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from cv2 import ml
from scipy.io import savemat
from skl2onnx import to_onnx
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so
from svm_oracle.candidates.process.supervised import Broken
from svm_oracle.candidates.programs.conversation import parsed
from svm_oracle.candidates.programs.messages import Greeting, Reply
from svm_oracle.cli import run
from svm_oracle.corpus.load import corpus_root, read_folder
from svm_oracle.grading.baseline.file import baseline_of, baseline_text
from svm_oracle.grading.stored import to_document

SECONDS, BYTES = 5, 4 * 2**30
TOKEN = re.compile(r'("[^"\n]*"|[-+.\w]+|\s|.)')
JUNK = [
    *["", "0", "-1", "0.5", "1e99", "1e308", "1e999", "5e-324", "99999999", "2147483648", "9" * 5000],
    *[
        "NaN",
        "inf",
        "null",
        "true",
        "[]",
        "{}",
        "[[]]",
        "[" * 5000,
        '""',
        '"inf"',
        '"1/0"',
        '"-1"',
        '"\\ud800"',
    ],
    *[f'"{"9" * 150_000}"', f'"1/{"7" * 150_000}"', f'"{"9" * 300_000}"', "x" * 200_000],
    *['"', ",", ";", ":", "#", "\n", "\r", "\t", "\0", "\x1b[2J", "\udcff", "١", "1_0"],
]
LIBSVM = "svm_type c_svc\nkernel_type {}\nnr_class 2\ntotal_sv 2\nrho 0.5\nlabel 1 -1\nnr_sv 1 1\nSV\n{}"
VECTORS = "1 1:2 2:2\n-1 1:2.5 2:2.5\n"
LIBLINEAR = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 1 -1\nnr_feature 2\nbias 1\nw\n-0.5\n0.7\n0.1\n"
SVMLIGHT = "SVM-light Version V6.02\n{} # kernel\n2\n0.5\n1\n1\nempty# -u\n2\n5\n3\n0.5 # b\n" + VECTORS
ARFF = "@relation r\n@attribute a real\n@attribute class {no,yes}\n@data\n1.5,no\n2,yes\n3,no\n"

Reader = Callable[[Path], object]


def command(*words: str) -> Reader:
    return lambda path: run([str(path) if word == "FILE" else word for word in words])


def written(path: Path, write: Callable[[Path], object]) -> bytes:
    write(path)
    return path.read_bytes()


def opencv_models(folder: Path, X: np.ndarray, y: np.ndarray) -> list[str]:
    svm = ml.SVM.create()
    svm.train(X, ml.ROW_SAMPLE, y)
    return [written(folder / f"m.{form}", svm.save).decode() for form in ("xml", "yml", "json")]


def typed_tables(folder: Path, X: np.ndarray, y: np.ndarray) -> list[bytes]:
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": y})
    writers = {
        "npy": lambda path: np.save(path, frame.to_numpy()),
        "npz": lambda path: np.savez(path, X=X, y=y),
        "mat": lambda path: savemat(path, {"X": X, "y": y}),
        "parquet": frame.to_parquet,
        "xlsx": frame.to_excel,
    }
    return [written(folder / f"t.{form}", write) for form, write in writers.items()]


def samples(folder: Path) -> dict[str, tuple[Reader, list[str] | list[bytes]]]:
    X, y = [[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1]
    variants = [
        so.Problem(X, y),
        so.Problem(X, y, C=float("inf")),
        so.Problem(X, y, kernel="poly", loss="squared_hinge", intercept="penalized"),
        so.Problem(X, y, kernel="rbf", task="nu-svr"),
        so.Problem([[2, 1], [1, 2]], [1, -1], kernel="precomputed", task="nu-svc"),
    ]
    kernels = ["linear", "rbf\ngamma 0.5", "polynomial\ndegree 2\ngamma 0.5\ncoef0 1"]
    models = [*(LIBSVM.format(kernel, VECTORS) for kernel in kernels), LIBLINEAR, '{"w": [1, 2], "b": 0.5}']
    models += [SVMLIGHT.format(kernel) for kernel in range(3)]
    rows, labels = np.array(X, np.float32), np.array(y, np.int32)
    fitted = [each.fit(rows, labels) for each in (make_pipeline(StandardScaler(), SVC()), LinearSVC())]
    tables = [
        ARFF,
        'T\n"a";b;label\n1,5;2;no\n2;1;yes\n3;3;no\n',
        "1 2.5 1\n2 1 0\n3 3 1\n",
        "1 qid:1 1:2 # c\n-1 2:0.5\n",
    ]
    results = so.grade(lambda X, y, C: (X[0], 0.0), cases=["five-point"], isolate=False)
    greeting = '{"protocol": 1, "name": "a", "version": "1", "declaration": {"intercept_scaling": 2}}'
    return {
        "certificate": (
            command("verify", "FILE"),
            [json.dumps(so.solve(each).certificate()) for each in variants],
        ),
        "model": (command("check", "five-point", "FILE"), models),
        "data": (command("solve", "FILE", "--time-limit", "2"), tables),
        "opencv": (command("check", "five-point", "FILE"), opencv_models(folder, rows, labels)),
        "onnx": (
            command("check", "five-point", "FILE", "--time-limit", "2"),
            [to_onnx(each, rows).SerializeToString() for each in fitted],
        ),
        "typed": (command("solve", "FILE", "--time-limit", "2"), typed_tables(folder, rows, labels)),
        "case": (
            lambda path: read_folder(path.parent),
            [(corpus_root() / "core" / "five-point.json").read_text()],
        ),
        "results": (command("report", "FILE", "--html", "-"), [json.dumps(to_document(results))]),
        "baseline": (command("compare", "FILE", "FILE"), [baseline_text(baseline_of(results))]),
        "greeting": (lambda path: parsed(path.read_bytes(), Greeting), [greeting]),
        "reply": (lambda path: parsed(path.read_bytes(), Reply), ['{"echo": 0.5, "w": [1, 2], "b": 3}']),
    }


def damaged(text: str | bytes, draw: random.Random) -> bytes:
    if isinstance(text, bytes):
        content = bytearray(text)
        for _ in range(draw.choice([1, 1, 2, 3])):
            content[draw.randrange(len(content))] = draw.choice([0, 1, 127, 255, draw.randrange(256)])
        return bytes(content if draw.random() < 0.95 else content[: draw.randrange(len(content))])
    tokens = TOKEN.findall(text)
    values = [i for i, token in enumerate(tokens) if re.search(r"\d", token)]
    for _ in range(draw.choice([1, 1, 2, 3])):
        place = draw.choice(values) if draw.random() < 0.7 else draw.randrange(len(tokens))
        tokens[place] = draw.choice(JUNK if draw.random() < 0.7 else tokens)
    kept = len(tokens) if draw.random() < 0.95 else draw.randrange(len(tokens))
    return "".join(tokens[:kept]).encode(errors="surrogateescape")


def main(count: int = 10_000, first: int = 0) -> int:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    with tempfile.TemporaryDirectory() as folder:
        kinds, outcomes = samples(Path(folder)), Counter[str]()
        for seed in range(first, first + count):
            draw = random.Random(seed)
            kind = draw.choice([*kinds, "certificate", "model", "data"])
            reader, texts = kinds[kind]
            path = Path(folder) / ("five-point.json" if kind == "case" else "damaged")
            path.write_bytes(damaged(draw.choice(texts), draw))
            faulthandler.dump_traceback_later(30 * SECONDS, exit=True)
            fault = attempt(reader, path)
            outcomes["faults" if fault else kind] += 1
            if fault:
                print(f"seed {seed}, {kind}: {path.read_bytes()[:200]!r}\n{fault}", flush=True)
    print(", ".join(f"{number:,} {name}" for name, number in outcomes.most_common()))
    return 1 if outcomes["faults"] else 0


def attempt(reader: Reader, path: Path) -> str:
    """What went wrong, if anything did."""
    start, output = time.process_time(), io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            reader(path)
    except (so.InputError, Broken):
        pass
    except Exception:
        return traceback.format_exc(limit=-2)[-1000:]
    if "\x1b" in output.getvalue():
        return "It sent the file's escape code to the terminal."
    seconds = time.process_time() - start
    return f"It took {seconds:.0f} seconds." if seconds > SECONDS else ""


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
