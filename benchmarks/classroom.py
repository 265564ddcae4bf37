"""How long a class takes: python benchmarks/classroom.py [--submissions 100] [--jobs 2] [--keep FOLDER]."""

import argparse
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import psutil

from timing import header, row

DUAL = """
def fit(X, y, C):
    n, K = len(y), X @ X.T
    C = {price}
{solve}
    w = (alpha * y) @ X
    free = (alpha > 1e-7 * C) & (alpha < C * (1 - 1e-7))
    rest = y - X @ w
    up = np.where(y > 0, alpha < C * (1 - 1e-7), alpha > 1e-7 * C)
    low = np.where(y > 0, alpha > 1e-7 * C, alpha < C * (1 - 1e-7))
    b = rest[free].mean() if free.any() else (rest[up].max() + rest[low].min()) / 2
    return {answer}
"""
SMO = """
    alpha = np.zeros(n)
    for _ in range(20_000):
        rest = y - K @ (alpha * y)
        i = np.where(np.where(y > 0, alpha < C, alpha > 0), rest, -np.inf).argmax()
        j = np.where(np.where(y > 0, alpha > 0, alpha < C), rest, np.inf).argmin()
        if rest[i] - rest[j] < 1e-5:
            break
        step = (rest[i] - rest[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min(step, C - alpha[i] if y[i] > 0 else alpha[i], alpha[j] if y[j] > 0 else C - alpha[j])
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
"""
SLSQP = """
    from scipy.optimize import minimize
    Q = np.outer(y, y) * K
    balance = {"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: y}
    objective = lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1)
    alpha = minimize(objective, np.zeros(n), jac=True, bounds=[(0, C)] * n, constraints=balance, tol=1e-12).x
"""
DESCENT = """
def fit(X, y, C):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, 1001):
        pull = C * y * (y * (X @ w + b) < 1)
        w, b = w - (w - pull @ X) / t, b + pull.sum() / t
    return w, b
"""
MISTAKES = [
    {"answer": "w, rest[alpha > 1e-7 * C].mean()"},
    {"answer": "w, -b"},
    {"answer": "2 * w, 2 * b"},
    {"price": "C / n"},
    {"answer": "{'predict': lambda Z: np.sign(Z @ w + b)}"},
]


def source(place: int, choices: random.Random) -> str:
    """Of every ten: four are right, four have one mistake, one descends, and one crashes or does not load."""
    kind = place % 10
    if kind == 8:
        return DESCENT
    if kind == 9:
        return choices.choice(["def fit(X, y, C:", "def fit(X, y, C):\n    return X[:, 1] @ y, b"])
    parts = {"price": "C", "answer": "w, b", "solve": choices.choice([SMO, SLSQP])}
    return DUAL.format(**parts | (choices.choice(MISTAKES) if kind >= 4 else {}))


def family_seconds(command: list[str]) -> float:
    """The processor time of a command and all its descendants. Sampled, so it misses their last moments."""
    leader, used = psutil.Popen(command, stdout=subprocess.DEVNULL), {}
    while True:
        with suppress(psutil.Error):
            for member in (leader, *leader.children(recursive=True)):
                with suppress(psutil.Error):
                    used[member] = sum(member.cpu_times()[:2])
        with suppress(psutil.TimeoutExpired):
            leader.wait(0.05)
            return sum(used.values())


def main(submissions: int = 100, jobs: int = 2, keep: Path | None = None) -> None:
    with TemporaryDirectory() as scratch:
        home, choices = keep or Path(scratch), random.Random(0)
        (folder := home / "class").mkdir(parents=True)
        for place in range(submissions):
            (folder / f"student{place:03}.py").write_text(f"import numpy as np\n{source(place, choices)}\n")
        reports = ["--csv", str(home / "scores.csv"), "--html", str(page := home / "scores.html")]
        grade = [sys.executable, "-c", "from svm_oracle.cli import main; main()", "grade", str(folder)]
        started = perf_counter()
        used = family_seconds([*grade, "--no-config", "--jobs", str(jobs), *reports])
        wall, size = perf_counter() - started, page.stat().st_size
    header("A class", "Submissions", "Jobs", "Wall clock", "Processor time", "Page")
    row(submissions, jobs, f"{wall:.0f} s", f"{used:.0f} s", f"{size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder for the submissions and the reports")
    main(**vars(parser.parse_args()))
