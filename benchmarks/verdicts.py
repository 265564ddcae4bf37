"""What `assert_optimal` costs beside the fit, on a seeded grid of models. See docs/performance.md."""

import ast
import cProfile
import pstats
import resource
import sysconfig
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import Any, Literal

import cyclopts
import numpy as np
from sklearn import datasets, svm
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import svm_oracle as so
from svm_oracle.formats.data import read_data
from svm_oracle.formats.layout import Layout
from svm_oracle.problem.arrays import dense
from timing import header, row

Half = Literal["tune", "report"]
GRACE = 0.05  # seconds added to each fit, so that tiny ones do not decide the ratios
MOST_STEPS = 300_000  # LIBSVM can run for hours on raw data at a large C
MOST_ROWS, TIME_LIMIT = 5000, 20.0
ENCODER = "Xenova/all-MiniLM-L6-v2"
# The data of each half. Text is the docstrings of Python's own packages, labelled by package.
CLASSES = {
    "tune": "heart_scale a1a spambase.csv.gz australian banknote.csv digits wine tf-idf embeddings",
    "report": "breast_cancer iris splice_all.gz german.numer.gz svmguide1 sonar_scale mushrooms.gz w1a "
    "winequality-red.csv tf-idf embeddings",
}
TARGETS = {"tune": "abalone.csv diabetes", "report": "winequality-red.csv friedman"}
PACKAGES = {"tune": ("asyncio", "email", "logging"), "report": ("tkinter", "unittest", "importlib")}
ONE_HOT = {"a1a", "mushrooms.gz", "w1a"}


@dataclass(frozen=True)
class Cell:
    name: str
    model: Any
    X: Any
    y: Any


@cache
def docstrings(half: Half) -> tuple[list[str], list[str]]:
    found = {}
    for package in PACKAGES[half]:
        for file in sorted(Path(sysconfig.get_path("stdlib"), package).rglob("*.py")):
            definitions = (
                n for n in ast.walk(ast.parse(file.read_bytes())) if isinstance(n, ast.FunctionDef)
            )
            found |= dict.fromkeys(filter(None, map(ast.get_docstring, definitions)), package)
    return list(found), list(found.values())


def embedded(half: Half) -> np.ndarray:
    """By the sentence encoder all-MiniLM-L6-v2, which is downloaded once."""
    kept = Path(tempfile.gettempdir(), f"svm-oracle-embeddings-{half}.npy")
    if not kept.exists():
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(32)
        encoder, rows = InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx")), []
        for text in docstrings(half)[0]:
            ids = np.array([tokenizer.encode(text).ids])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            rows.append(encoder.run(None, inputs)[0][0].mean(axis=0))
        np.save(kept, rows / np.linalg.norm(rows, axis=1, keepdims=True))
    return np.load(kept).astype(float)


@cache
def loaded(name: str, half: Half, folder: Path, is_regression: bool) -> tuple[Any, Any]:
    if name in {"tf-idf", "embeddings"}:
        texts, labels = docstrings(half)
        return TfidfVectorizer().fit_transform(texts) if name == "tf-idf" else embedded(half), np.array(
            labels
        )
    if name == "friedman":
        return datasets.make_friedman1(2000, noise=1, random_state=0)
    if loader := getattr(datasets, f"load_{name}", None):
        return loader(return_X_y=True)
    layout = Layout(ignore_columns="1") if name == "abalone.csv" else Layout()
    read = read_data(folder / name, layout, task="epsilon-svr" if is_regression else "c-svc")
    return dense(read.X), read.y


def cell_of(number: int, half: Half, folder: Path) -> Cell:
    draw = np.random.default_rng([number, half == "report"])

    def pick(*choices: Any) -> Any:
        return choices[draw.integers(len(choices))]

    kind = pick(svm.SVC, svm.SVC, svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM, svm.LinearSVC)
    is_regression = kind in {svm.SVR, svm.NuSVR}
    name = pick(*(TARGETS if is_regression else CLASSES)[half].split())
    X, y = loaded(name, half, folder, is_regression)
    rows = np.sort(draw.permutation(len(y))[:MOST_ROWS])
    X, y = X[rows], y[rows]
    is_scaled = name not in {*ONE_HOT, "tf-idf", "embeddings"} and draw.random() < 0.7
    X = scale(X) if is_scaled else X
    usual_gamma = 1 / (X.shape[1] * dense(X).var())
    counts = Counter(y).values()
    largest_nu = 2 * min(counts) / (min(counts) + max(counts)) if kind is svm.NuSVC else 1.0
    offered = {
        "kernel": pick("rbf", "rbf", "rbf", "linear", "poly", "precomputed"),
        "C": 10.0 ** int(draw.integers(-3, 5)),
        "nu": round(largest_nu * pick(0.1, 0.25, 0.5, 0.75), 3),
        "gamma": float(f"{usual_gamma * pick(1, 1, 0.1, 10):.2g}"),
        "max_iter": 1000 if kind is svm.LinearSVC else MOST_STEPS,
        "random_state": 0,
    }
    model = kind(**{key: value for key, value in offered.items() if key in kind().get_params()})
    words = f"{name}{' scaled' * is_scaled} {X.shape[0]} × {X.shape[1]}"
    if getattr(model, "kernel", None) == "precomputed":
        metric = pick("linear", "rbf")
        X, words = (
            pairwise_kernels(X, metric=metric, filter_params=True, gamma=model.gamma),
            f"{words} {metric}",
        )
    shown = " ".join(repr(model).split()).replace(f"max_iter={MOST_STEPS}, ", "")
    return Cell(f"{shown} on {words}", model, X, y)


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    before, result = process_time(), work()
    return process_time() - before, result


def verdict_on(cell: Cell, *, diagnose: bool) -> str:
    try:
        return so.assert_optimal(cell.model, cell.X, cell.y, diagnose=diagnose, time_limit=TIME_LIMIT).status
    except AssertionError:
        return "fail"
    except so.Undecided:
        return "undecided"
    except so.InputError as error:
        return "no f" if "rho" in str(error) else f"refused: {error}"


def measured(number: int, half: Half, folder: Path) -> dict[str, Any]:
    """In a process of its own, so that its peak memory is this cell's."""
    cell = cell_of(number, half, folder)
    try:
        fit, _ = cpu_seconds(lambda: cell.model.fit(cell.X, cell.y))
    except ValueError:  # LIBSVM gave up, and left no model
        return {}
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    verdict, status = cpu_seconds(lambda: verdict_on(cell, diagnose=False))
    diagnosed = cpu_seconds(lambda: verdict_on(cell, diagnose=True))[0] if status == "fail" else verdict
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    ratio, diagnosed = verdict / (fit + GRACE), diagnosed / (fit + GRACE)
    row(number, cell.name, status, f"{fit:.2f}", f"{ratio:.2f}", f"{diagnosed:.2f}", f"{megabytes:.0f}")
    return {"status": status, "ratio": ratio, "diagnosed": diagnosed, "megabytes": megabytes}


def main(
    *,
    data_dir: Path,
    half: Half = "report",
    cells: int = 300,
    first: int = 0,
    only: str = "",
    profile: int | None = None,
) -> None:
    """Time the verdict on each cell, on one thread. `only` is a word of the cell's name."""
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    for kernel in ("linear", "rbf"):  # so that no cell pays for the imports
        X, y = datasets.load_iris(return_X_y=True)
        verdict_on(Cell("", svm.SVC(kernel=kernel, tol=1).fit(X, y), X, y), diagnose=True)
    if profile is not None:
        cell = cell_of(profile, half, data_dir)
        print(cell.name, cpu_seconds(lambda: cell.model.fit(cell.X, cell.y))[0])
        with cProfile.Profile() as profiler:
            print(verdict_on(cell, diagnose=False))
        pstats.Stats(profiler).sort_stats("cumulative").print_stats("svm_oracle|sklearn/svm", 45)
        return
    for names, is_regression in ((CLASSES, False), (TARGETS, True)):
        for name in names[half].split():
            loaded(name, half, data_dir, is_regression)
    numbers = [n for n in range(first, first + cells) if not only or only in cell_of(n, half, data_dir).name]
    header("Cells", "Cell", "Model", "Verdict", "Fit, s", "Ratio", "With a diagnosis", "More memory, MB")
    with get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        found = [each for each in pool.starmap(measured, [(n, half, data_dir) for n in numbers], 1) if each]
    header("Verdict ÷ (fit + 0.05 s)", "", "Median", "95th percentile", "Worst")
    for title, key in (
        ("The verdict", "ratio"),
        ("With a diagnosis", "diagnosed"),
        ("More memory, MB", "megabytes"),
    ):
        row(title, *(f"{q:.3g}" for q in np.percentile([each[key] for each in found], [50, 95, 100])))
    print("\n", dict(Counter(each["status"] for each in found)))


if __name__ == "__main__":
    cyclopts.run(main)
