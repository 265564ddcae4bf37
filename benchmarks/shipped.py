"""What it costs to check a shipped model, beside its fit: `python benchmarks/shipped.py DIR [SVM_LEARN]`.

DIR holds heart_scale and a9a.gz. SVM_LEARN is SVMlight's trainer.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from cv2 import ml, setNumThreads
from scipy.io import savemat
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import dump_svmlight_file, load_digits
from sklearn.ensemble import BaggingClassifier
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.formats.data import read_data
from timing import header, row, seconds, timed

ALLOWANCE = 0.05  # seconds added to a fit, as for a verdict
LARGE = 5000


def process_time(*words: object) -> float:
    before = os.times()
    subprocess.run([*map(str, words)], capture_output=True, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def command_time(*words: object) -> float:
    return process_time(Path(sys.executable).with_name("svm-oracle"), *words)


def costs(X: Any, y: Any, folder: Path, svm_learn: str | None) -> Iterator[tuple[str, float, float, float]]:
    """The time of the fit, of the call and, where there is one, of the command."""
    svc, data = SVC(gamma=(gamma := 1 / (X.shape[1] * X.var()))), folder / "data.npz"
    np.savez(data, X=X, y=y)
    for wrapper in (CalibratedClassifierCV(svc, cv=3), BaggingClassifier(svc, 3, random_state=0)):
        fit, _ = timed(partial(wrapper.fit, X, y))
        call, _ = timed(partial(so.assert_optimal, wrapper, X, y))
        yield f"`assert_optimal`, {type(wrapper).__name__}", fit, call, 0

    def checked(name: str, fit: float, model: Path) -> tuple[str, float, float, float]:
        call, _ = timed(partial(so.check_file, data, model))
        return f"`check`, {name}", fit, call, command_time("check", data, model)

    fit, _ = timed(partial(svc.fit, X, y))
    (graph := folder / "model.onnx").write_bytes(to_onnx(svc, np.float32(X[:1])).SerializeToString())
    yield checked("ONNX", fit, graph)
    call, _ = timed(partial(so.assert_same, svc, graph, X))
    yield "`assert_same`, ONNX", fit, call, command_time("check", data, graph, "--against", graph)

    svm = ml.SVM.create()
    svm.setGamma(gamma)
    svm.setTermCriteria((3, 10**6, 1e-3))
    trained, _ = timed(partial(svm.train, np.float32(X), ml.ROW_SAMPLE, y.astype(np.int32)))
    svm.save(str(folder / "model.xml"))
    yield checked("OpenCV", trained, folder / "model.xml")

    if svm_learn and set(y) == {-1, 1}:
        dump_svmlight_file(X, y, str(text := folder / "data.txt"), zero_based=False)
        trained = process_time(svm_learn, "-t", 2, "-g", gamma, "-c", 1, text, folder / "model")
        yield checked("SVMlight", trained, folder / "model")

    for form, write in writers(X, y).items():
        write(path := folder / f"table.{form}")
        yield f"Reading {form}", fit, timed(partial(read_data, path))[0], 0


def writers(X: Any, y: Any) -> dict[str, Callable[[Path], object]]:
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    attributes = "".join(f"@attribute {name} real\n" for name in frame)
    return {
        "mat": lambda path: savemat(path, {"X": X, "y": y}),
        "parquet": frame.to_parquet,
        "arff": lambda path: path.write_text(
            f"@relation r\n{attributes}@data\n{frame.to_csv(header=False, index=False)}"
        ),
        "xlsx": partial(frame.to_excel, index=False),
    }


def main(folder: str, svm_learn: str | None = None) -> None:
    setNumThreads(1)
    small, large = (read_data(Path(folder, name)) for name in ("heart_scale", "a9a.gz"))
    sets = {
        "heart": (small.X.toarray(), small.y),
        "a9a": (large.X[:LARGE].toarray(), large.y[:LARGE]),
        "digits": load_digits(return_X_y=True),
    }
    for name, (X, y) in sets.items():
        header(f"{name}, {len(X):,} rows", "Work", "Fit", "Python ÷ fit", "Command ÷ fit")
        with TemporaryDirectory() as scratch:
            for work, fit, *times in costs(X, y, Path(scratch), svm_learn):
                row(
                    work, seconds(fit), *(f"{each / (fit + ALLOWANCE):.2g}" if each else "" for each in times)
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
