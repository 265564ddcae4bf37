"""How often the gate fails a solver that has not changed, and one that has: the table of docs/ci.md.

Another machine is imitated by moving each entry of X by up to one unit in its last place.
"""

import itertools

import numpy as np
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so
from svm_oracle.grading.baseline.compare import compare
from svm_oracle.grading.baseline.file import baseline_of

MACHINES = 5


def svc(machine, tol):
    def fit(X, y, C, sample_weight, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
        model = SVC(C=C, kernel=kernel, gamma=gamma, degree=degree, coef0=coef0, tol=tol, max_iter=10**5)
        moved = X * (1 + np.random.default_rng(machine).integers(-1, 2, X.shape) * 2.0**-52)
        return {"decision_function": model.fit(moved, y, sample_weight).decision_function}

    return fit


def unseeded_linear_svc(machine, tol):
    private = np.random.default_rng(machine)  # out of the grader's reach

    @so.declare(intercept="penalized")
    def fit(X, y, C):
        model = LinearSVC(C=C, loss="hinge", tol=tol, random_state=private.integers(2**31)).fit(X, y)
        return model.coef_[0], model.intercept_[0]

    return fit


def row(solver, tol, suite, repeats):
    def graded(machine, tol):
        return baseline_of(so.grade(solver(machine, tol), suite, repeats=repeats, isolate=False))

    def failed(pairs):
        passes = [compare(old, new, "").passed for old, new in pairs]
        return f"{passes.count(False)} of {len(passes)}"

    runs, looser = [graded(machine, tol) for machine in range(MACHINES)], graded(MACHINES, 10 * tol)
    same, worse = failed(itertools.permutations(runs, 2)), failed((old, looser) for old in runs)
    return f"| {solver.__name__}, tol = {tol:g} | {suite} | {repeats} | {same} | {worse} |"


if __name__ == "__main__":
    print("| Solver | Suite | Repeats | Unchanged | Ten times the tol |\n|---|---|--:|--:|--:|")
    print(row(svc, 1e-3, "all", 1))
    print(row(svc, 1e-6, "core", 1))
    print(row(svc, 2e-2, "core", 1))
    print(row(unseeded_linear_svc, 1e-2, "core", 1))
    print(row(unseeded_linear_svc, 1e-2, "core", 5))
