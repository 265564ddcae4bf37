"""A case as one candidate must solve it: under its declaration, with the proved answer."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.problem.arrays import LARGEST, Floats, Matrix, dense
from svm_oracle.problem.declaration import Declaration, FeatureScaling, Form
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK

Prove = Callable[[Problem], Reference]


class NotPosed(InputError):
    """The declared problem has no answer on this case."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """x ↦ (x − center) / spread, or the identity."""

    center: Floats | float = 0.0
    spread: Floats | float = 1.0

    @classmethod
    def of(cls, problem: Problem, kind: FeatureScaling) -> "Scaling":
        if kind == "none":
            return IDENTITY
        if not problem.kernel_type.has_features:
            raise NotPosed("A precomputed kernel has no features to scale.")
        X = dense(problem.X)
        ranges = np.ptp(X, axis=0)
        spread = ranges if kind == "min-max" else X.std(axis=0, ddof=int(kind == "z-score-sample"))
        center = np.where(ranges > 0, X.min(axis=0) if kind == "min-max" else X.mean(axis=0), X[0])
        return cls(center, np.where(ranges > 0, spread, 1.0))

    def apply(self, X: Matrix) -> Matrix:
        return X if self is IDENTITY else (dense(X) - self.center) / self.spread

    def undo(self, X: Matrix) -> Matrix:
        return X if self is IDENTITY else X * self.spread + self.center


IDENTITY = Scaling()


@dataclass(frozen=True, eq=False)
class Posed:
    """`given` is what the candidate receives, and `problem` the same after its declared scaling.

    The reference solves `problem`, or the hard margin that `problem` provably equals.
    """

    given: Problem
    problem: Problem
    declaration: Declaration
    scaling: Scaling
    reference: Reference

    @property
    def must_refuse(self) -> bool:
        return self.reference.status == "infeasible"

    def expansion(self, coefficients: Floats, points: Matrix) -> Floats:
        """Σ cᵢK(xᵢ, x) in floating point, at points that are already scaled."""
        return self.reference.evaluate(points, 0.0, 1e-6 * self.reference.unit, beta=coefficients).value

    @property
    def unit(self) -> float:
        """The candidate's f on the margin: r = 1/‖w*‖ in the max-r form, and otherwise 1."""
        return 1 / math.sqrt(2 * self.reference.objective) if self.declaration.form == "max-r" else 1.0


def pose(problem: Problem, declaration: Declaration, prove: Prove = solve) -> Posed:
    """Adapt a problem to a declaration. Raises NotPosed, and Undecided."""
    if problem.task != declaration.task:
        raise NotPosed(f"It solves {declaration.task}. If it solves this too, pass --task {problem.task}.")
    if problem.multiclass and not declaration.is_joint:
        raise NotPosed(f"It declares no joint loss. If it has one, pass --multiclass {problem.multiclass}.")
    if declaration.variant and (problem.is_hard_margin or not problem.kernel_type.has_w):
        raise NotPosed(f"{declaration.model} goes with the linear kernel and a finite C.")
    given = replace(
        problem,
        penalty=declaration.penalty,
        l1_ratio=declaration.l1_ratio,
        multiclass=declaration.variant.get("multiclass"),
        C=math.inf if declaration.needs_separable_data else problem.C,
        loss=declaration.loss,
        intercept=declaration.intercept,
        intercept_scaling=declaration.intercept_scaling,
    )
    scaling = Scaling.of(given, declaration.feature_scaling)
    scaled = given if scaling is IDENTITY else replace(given, X=scaling.apply(given.X))
    reference = _proved(scaled, prove)
    if scaled is not given and reference.status == "optimal" and _no_scaling_separates(given):
        raise NotPosed("The classes touch, and only the rounding of the declared scaling separates them.")
    if given.is_hard_margin and not declaration.needs_separable_data:
        if reference.status == "infeasible":
            raise NotPosed("The hard margin has no solution on this data, so no finite C stands for it.")
        C = sufficient_C(reference)
        given, scaled = replace(given, C=C), replace(scaled, C=C)
        if declaration.loss == "squared_hinge":  # it reaches the hard margin only in the limit
            reference = solve(scaled)
    return Posed(given, scaled, declaration, scaling, reference)


def _no_scaling_separates(problem: Problem) -> bool:
    is_affine = problem.kernel_type.has_w and problem.intercept != "none"
    return problem.is_hard_margin and is_affine and solve(problem).status == "infeasible"


def as_stated(
    stated: Problem | Reference,
    *,
    form: Form | None = None,
    scaling: FeatureScaling = "none",
    prove: Prove = solve,
) -> Posed:
    """For one answer, where the problem itself says what was solved."""
    problem = stated if isinstance(stated, Problem) else stated.problem
    if form and (form == "soft-margin") == problem.is_hard_margin:
        raise InputError(f"The form {form} does not go with C = {problem.C:g}. The hard margin is C = inf.")
    declaration = Declaration(
        task=problem.task,
        loss=problem.loss,
        intercept=problem.intercept,
        intercept_scaling=problem.intercept_scaling,
        feature_scaling=scaling,
        form=form or ("hard-margin" if problem.is_hard_margin else "soft-margin"),
        **problem.variant,
    )
    if scaling == "none":  # nothing to adapt, and so no copy of X to make
        reference = _with_margin(stated) if isinstance(stated, Reference) else _proved(problem, prove)
        return Posed(problem, problem, declaration, IDENTITY, reference)
    return pose(problem, declaration, prove)


def _proved(problem: Problem, prove: Prove) -> Reference:
    if not problem.task_type.has_nu:
        return prove(problem)
    try:
        return _with_margin(prove(problem))
    except InputError as error:  # ν is too large, or too small
        raise NotPosed(str(error)) from None


def _with_margin(reference: Reference) -> Reference:
    if reference.problem.task_type.divides_by_rho and not reference.has_scores:
        reference.scores()  # it refuses ρ = 0, where there is no f to grade
    return reference


def sufficient_C(hard: Reference) -> float:
    """A power of two with C·sᵢ > αᵢ for every row, so that no slack pays and the optima are the same."""
    weights = hard.problem.weights
    # An enclosure does not bound α itself, but Σα = ‖w‖², which is twice the objective.
    alpha = hard.alpha if hard.exact is not None else np.full(len(weights), 2 * hard.objective)
    needed = float(np.max(alpha[weights > 0] / weights[weights > 0]))
    if not 1 / LARGEST < needed < LARGEST / 4:
        raise NotPosed("The C that stands for this hard margin is out of range.")
    return float(2.0 ** math.ceil(math.log2(1.5 * needed)))


def content_hash(problem: Problem) -> str:
    """The same for the same numbers, however they are stored."""
    X = sparse.csr_array(problem.X)
    digest = hashlib.sha256(f"{problem.kernel} {problem.loss} {problem.intercept}".encode())
    numbers = (*X.shape, problem.C, problem.intercept_scaling, *problem.kernel_parameters.values())
    if problem.task != DEFAULT_TASK:
        digest.update(f"{problem.task} {problem.parameters}".encode())
    if problem.variant:
        digest.update(str(problem.variant).encode())
    for part in (numbers, X.indptr, X.indices, X.data, problem.targets, problem.weights):
        digest.update(np.asarray(part, dtype="<f8").tobytes())
    return digest.hexdigest()[:16]


def in_words(problem: Problem) -> str:
    kernel = f"{problem.kernel} kernel"
    if own := [f"{name} = {value:g}" for name, value in problem.kernel_parameters.items()]:
        kernel += f" ({', '.join(own)})"
    stated = [f"{name} = {value:g}" for name, value in problem.parameters.items()]
    model = ", ".join([problem.task] * (problem.task != DEFAULT_TASK) + stated)
    model = ", ".join([model, *(f"{name} = {value}" for name, value in problem.variant.items())])
    model = "hard margin" if problem.is_hard_margin else model
    weighted = ", weighted" if problem.is_weighted else ""
    return f"{problem.n:,} × {problem.d:,}, {model}, {kernel}{weighted}"
