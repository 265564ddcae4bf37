"""Changes one operator, constant or name in a correct solver, and counts what `grade` makes of it.

Whether a mutant is wrong is settled without the suite or the grader: by comparing it with the unchanged
solver on random problems. The solvers in solvers/tune are for development. Those in solvers/report are kept
aside, and give the figures in the docs.
"""

import ast
import inspect
import io
import random
import runpy
import signal
import tempfile
import time
import tokenize
import warnings
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal

import cyclopts
import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels
from threadpoolctl import threadpool_limits

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome
from svm_oracle.candidates.python.candidate import PythonCandidate

SOLVERS = Path(__file__).parent / "solvers"
PROBLEMS = 30
# Differences in f, in the margin's units. Between the two, a mutant is too near the level of 0.01 to call.
HARMLESS, WRONG = 0.003, 0.03
MOST_HANGS = 2

# Mutating

PAIRS = "+ -, * /, += -=, *= /=, < >, <= >=, == !=, & |, and or, True False, min max, minimum maximum"
PAIRS += ", argmin argmax, sum mean, any all, zeros ones, break continue"
SWAPS = {old: new for pair in PAIRS.split(", ") for old, new in (pair.split(), pair.split()[::-1])}
SWAPS |= {"**": "*", "not": "", "~": ""}


@dataclass(frozen=True)
class Change:
    line: int
    column: int
    old: str
    new: str

    def applied(self, source):
        lines = source.splitlines(keepends=True)
        text = lines[self.line - 1]
        lines[self.line - 1] = text[: self.column] + self.new + text[self.column + len(self.old) :]
        return "".join(lines)


def changes(source, seed):
    """One for each place, in a seeded order in which operators, constants and names take turns."""
    draw = random.Random(seed)
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    operators = [Change(*t.start, t.string, SWAPS[t.string]) for t in tokens if t.string in SWAPS]
    numbers = [token for token in tokens if token.type == tokenize.NUMBER]
    constants = [Change(*t.start, t.string, other_number(t.string, draw)) for t in numbers]
    kinds = [operators, constants, list(name_changes(source, draw))]
    for kind in kinds:
        draw.shuffle(kind)
    mutated = [each for each in chain(*zip_longest(*kinds)) if each and compiles(each.applied(source))]
    return [each for each in mutated if "verbose = True" not in each.applied(source)]  # that only prints


def other_number(text, draw):
    number = ast.literal_eval(text)
    is_small = 0 < number < 0.01  # a tolerance: doubling it would change nothing
    return repr(draw.choice([0.1, 0.0] if is_small else [number + 1, number - 1 if number else -1]))


def name_changes(source, draw):
    """Each reading of a function's own variable becomes that of another one, named within two lines of it."""
    places = {}
    for function in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        own = (own | {argument.arg for argument in function.args.args}) - {"self", "_"}
        for name in (each for each in names if each.id in own and isinstance(each.ctx, ast.Load)):
            near = {each.id for each in names if abs(each.lineno - name.lineno) <= 2}
            if others := sorted(near & own - {name.id}):
                places[name.lineno, name.col_offset] = name.id, draw.choice(others)
    return (Change(*place, *swap) for place, swap in places.items())


def compiles(source):
    with suppress(SyntaxError):
        return bool(compile(source, "mutant", "exec"))
    return False


# Running in this process, which saves a start for each mutant and for each fit that hangs


class Hung(BaseException):
    pass


@contextmanager
def limited(seconds):
    def interrupt(*_):
        raise Hung

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


class LimitedSession:
    def __init__(self, session, seconds):
        self._session, self._seconds = session, seconds

    def __getattr__(self, name):
        return getattr(self._session, name)

    def fit(self, request):
        if request.study:  # tracing bounds its own work
            return self._session.fit(request)
        try:
            with limited(self._seconds):
                return self._session.fit(request)
        except Hung:
            return Outcome(ending="timeout", message="It passed the time limit.", seconds=self._seconds)


class LimitedCandidate(PythonCandidate):
    def start(self, time_limit):
        return LimitedSession(super().start(time_limit), time_limit)


def graded(file, seconds):
    return so.grade(LimitedCandidate(load(file), isolate=False), time_limit=seconds)


def load(file):
    return runpy.run_path(str(file))["fit"]


# The truth


@dataclass(frozen=True)
class Exercise:
    """A random problem, as keywords of a solver's `fit`."""

    keywords: dict
    queries: np.ndarray  # the training rows first

    @classmethod
    def drawn(cls, fit, seed):
        named, draw = inspect.signature(fit).parameters, np.random.default_rng(seed)
        n, d = draw.integers(6, 50), draw.integers(1, 7)
        y = np.append([-1.0, 1.0], np.where(draw.random(n - 2) < draw.uniform(0.2, 0.8), 1.0, -1.0))
        X = draw.normal(size=(n, d)) + np.outer(y, draw.normal(size=d)) * draw.uniform(0, 1.5)
        X = (X + draw.normal(size=d)) * draw.uniform(0.4, 1.2)
        X = X.round() if draw.random() < 0.2 else X  # ties and repeated rows
        C = 10 ** draw.uniform(-1.7, 1)
        offer = {
            "X": X,
            "y": np.sin(X[:, 0]) + y / 2 + draw.normal(size=n) / 4 if "epsilon" in named else y,
            "C": C,
            "lam": 1 / (n * C),
            "nu": draw.uniform(0.1, 0.8),
            "epsilon": draw.uniform(0.02, 0.4),
            "kernel": str(draw.choice(["linear", "rbf", "poly"])),
            "gamma": draw.uniform(0.2, 1.5) / d,
            "degree": int(draw.integers(2, 4)),
            "coef0": draw.uniform(0, 1.5),
            "sample_weight": draw.uniform(0.3, 3, n) if draw.random() < 0.4 else None,
        }
        between = (X + draw.permutation(X)) / 2
        return cls({name: offer[name] for name in named if name in offer}, np.vstack([X, between]))

    def outputs(self, fit):
        """Each f that the solver's answer states, at the queries. Its labels, if any, are under `predict`."""
        random.seed(0)
        np.random.seed(0)
        given = self.keywords
        model = fit(**{k: v.copy() if isinstance(v, np.ndarray) else v for k, v in given.items()})
        model = model if isinstance(model, dict) else {"w": model[0], "b": model[1]}
        stated = {key: model[key](self.queries) for key in ("decision_function", "predict") if key in model}
        if "w" in model:
            stated["w"] = self.queries @ model["w"] + float(model["b"])
        if "alpha" in model:
            shape = {name: given[name] for name in ("gamma", "degree", "coef0")}
            K = pairwise_kernels(self.queries, given["X"], given["kernel"], filter_params=True, **shape)
            stated["alpha"] = K @ (model["alpha"] * given["y"]) + float(model["b"])
        return {key: np.asarray(f, dtype=float).reshape(len(self.queries)) for key, f in stated.items()}

    def difference(self, found, right):
        scores = {key: f for key, f in right.items() if key != "predict" or "epsilon" in self.keywords}
        worst = max(self._distance(found[key], f) for key, f in scores.items())
        if "predict" in right and "predict" not in scores:
            key, f = next(iter(scores.items()))
            is_clear = (f * found[key] > 0) & (np.minimum(abs(f), abs(found[key])) > WRONG)
            worst = max(worst, abs(found["predict"] - right["predict"])[is_clear].max(initial=0))
        return worst

    def _distance(self, found, right):
        if not np.isfinite(found).all():
            return np.inf
        shift = np.median(found - right)
        if self._loss(right + shift) > self._loss(right) + 1e-3 * abs(shift):
            shift = 0  # otherwise b is not unique, and the shifted one is as good
        return np.max(abs(found - shift - right) / np.maximum(1, abs(right)))

    def _loss(self, f):
        """The part of the objective that depends on b, were b free and the loss not squared."""
        given = self.keywords
        f = f[: len(given["X"])]
        if "nu" in given:
            return given["nu"] * f.sum() + np.maximum(0, -f).sum()
        excess = abs(f - given["y"]) - given["epsilon"] if "epsilon" in given else 1 - given["y"] * f
        weights = given.get("sample_weight")
        return np.sum(np.maximum(0, excess) * (1 if weights is None else weights))


def answer_key(fit):
    """Random problems that the unchanged solver takes, with its outputs."""
    key, seed = [], 0
    while len(key) < PROBLEMS:
        exercise, seed = Exercise.drawn(fit, seed), seed + 1
        with suppress(NotImplementedError):
            key.append((exercise, exercise.outputs(fit)))
    return key


def truth(file, key, seconds):
    worst, endings = 0.0, Counter()
    for exercise, right in key:
        try:
            with limited(seconds):
                found = exercise.outputs(load(file))
        except Hung:
            endings["hangs"] += 1
        except Exception:
            endings["crashes"] += 1
        else:
            worst = max(worst, exercise.difference(found, right))
        if worst > WRONG:
            return "wrong"
        if endings["hangs"] == MOST_HANGS:
            break
    return next(iter(endings), "harmless" if worst < HARMLESS else "borderline")


# The report


def named_lines(results, file):
    diagnoses = chain(results.diagnoses, *(case.diagnoses for case in results.cases))
    lines = [line for diagnosis in diagnoses for line in diagnosis.lines]
    places = list(dict.fromkeys((Path(line.file).name, line.line) for line in lines))[:3]
    return [line for name, line in places if name == file.name]


def examine(file, change, key, seconds, tally):
    kind = truth(file, key, seconds)
    tally[kind] += 1
    text = file.read_text().splitlines()[change.line - 1].strip()
    print(f"{file.stem} line {change.line}, `{change.old}` to `{change.new}`: {kind}\n    {text}")
    if kind not in ("wrong", "harmless"):
        return
    results = graded(file, seconds)
    lines = named_lines(results, file)
    tally[kind, "failed"] += bool(results.failures)
    tally[kind, "located"] += change.line in lines
    if results.failures:
        verdict = "caught" if kind == "wrong" else "FAILED THOUGH HARMLESS"
        located = "located" if change.line in lines else "not located"
        print(f"    {verdict} by {len(results.failures)}, first {results.failures[0].id}; {located}: {lines}")
    elif kind == "wrong":
        print("    MISSED")
    for diagnosis in results.diagnoses:
        print(f"    {diagnosis.code}{' (a guess)' * diagnosis.is_guess}: {diagnosis.message}")


def share(part, whole):
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def main(
    *,
    half: Literal["tune", "report"] = "tune",
    solver: str | None = None,
    count: int = 30,
    first: int = 0,
    keep: Path | None = None,
    seed: int = 0,
    time_limit: float = 0.5,
) -> None:
    """Grade mutants of correct solvers.

    Parameters
    ----------
    half
        The folder of solvers.
    solver
        Only this one, by the stem of its file.
    count
        Mutants of each solver. With 0, only the unchanged solvers are graded.
    first
        The number of each solver's first mutant.
    keep
        A folder in which to leave the mutants, for `svm-oracle grade FILE:fit`.
    seed
        For the order of the mutants, and for what each puts in.
    time_limit
        Processor seconds for each fit.
    """
    tally, started = Counter(), time.process_time()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for original in sorted((SOLVERS / half).glob(f"{solver or '*'}.py")):
            results = graded(original, time_limit)
            tally["correct"] += 1
            tally["correct", "failed"] += not results.passed
            failures = "".join(f"\n    {case.id}: {case.status}" for case in results.failures)
            print(f"{original.stem} unchanged: {dict(results.counts)}{failures}", flush=True)
            source, key = original.read_text(), answer_key(load(original))
            for number, change in list(enumerate(changes(source, seed)))[first : first + count]:
                file = folder / f"{original.stem}_{number}.py"
                file.write_text(change.applied(source))
                examine(file, change, key, time_limit, tally)
    print(f"\nWrong mutants caught: {share(tally['wrong', 'failed'], tally['wrong'])}")
    print(f"The changed line is among three named: {share(tally['wrong', 'located'], tally['wrong'])}")
    print(f"Correct solvers failed: {share(tally['correct', 'failed'], tally['correct'])}")
    print(f"Harmless mutants failed: {share(tally['harmless', 'failed'], tally['harmless'])}")
    apart = ", ".join(f"{kind} {tally[kind]}" for kind in ("crashes", "hangs", "borderline"))
    print(f"Not graded: {apart}. Processor time: {time.process_time() - started:.0f} s")


if __name__ == "__main__":
    cyclopts.run(main)
