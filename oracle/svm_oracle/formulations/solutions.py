"""Answers in one common form, Clarabel's and the proved one, and how far apart two of them are."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.formulations.clarabel import Assignment
from svm_oracle.formulations.setting import Setting, setting_of
from svm_oracle.problem.arrays import LARGEST, Floats


@dataclass(frozen=True, eq=False)
class ProgramSolution:
    """f = w·x + b, whose margins are at least `level` − ξ. `alpha` is empty unless a dual gave it.

    The level is 1, r, ρ or −ε; it is 0 for one class.
    """

    setting: Setting
    value: float
    w: Floats
    b: float
    level: float
    xi: Floats
    alpha: Floats

    @property
    def f(self) -> Floats:
        return np.asarray(self.setting.X @ self.w + self.b)

    @property
    def margins(self) -> Floats:
        return self.setting.margins(self.f)

    @property
    def hinge(self) -> Floats:
        return np.maximum(0, self.level - self.margins)

    @property
    def norm(self) -> float:
        return self.setting.norm(self.w, self.b)

    def __truediv__(self, unit: float) -> "ProgramSolution":
        return replace(self, w=self.w / unit, b=self.b / unit, level=self.level / unit, xi=self.xi / unit)


@dataclass(frozen=True, eq=False)
class ProvedSolution(ProgramSolution):
    """The proved solution rounded to floats. The radii bound what the proof leaves open."""

    proved_unit: float  # Reference.unit, before ν-SVC's division by ρ
    scores: Floats
    point_status: tuple[str, ...]
    b_shifts: tuple[float, float]
    w_radius: float
    f_radius: float

    @property
    def r(self) -> float:
        """Under a hard margin, the distance from the boundary to the nearest point."""
        return 1 / math.sqrt(2 * self.value)

    @cached_property
    def unit(self) -> float:
        """The natural size of f. Where that is ρ, which may be 0, a typical row's part in f stands in."""
        p = self.setting
        if p.task.has_C:
            return self.proved_unit
        return self._unless_zero(self.proved_unit, p.reach**2 * p.s.mean())

    @cached_property
    def size(self) -> float:
        """The natural size of the objective."""
        p = self.setting
        return self._unless_zero(
            abs(self.value), min(p.C * p.s.sum() * self.unit, (self.unit / p.reach) ** 2)
        )

    @property
    def has_rho(self) -> bool:
        """Whether this is a ν-SVC whose ρ can be told from 0."""
        noise = max(self.setting.rounding * self.unit, 10 * self.f_radius, 1 / LARGEST)
        return self.setting.task.divides_by_rho and self.level > noise

    @property
    def w_size(self) -> float:
        """‖w*‖, with a floor, for w* may be 0."""
        floor = min(self.unit / self.setting.reach, math.sqrt(2 * self.size)) / 10
        return max(float(np.linalg.norm(self.w)), floor)

    @property
    def mass(self) -> float:
        """The natural size of Σα."""
        return max(float(self.alpha.sum()), self.size / self.unit)

    def distance(self, one: ProgramSolution, other: ProgramSolution) -> float:
        """In the value or in w, whichever is larger."""
        return max(abs(one.value - other.value) / self.size, self.w_error(one.w, other.w))

    def w_error(self, one: Floats, other: Floats) -> float:
        return float(np.linalg.norm(one - other)) / self.w_size

    def aligned_f(self, found: ProgramSolution) -> Floats:
        """f, less the part of b − b* that stays within the interval of optimal b."""
        return found.f - float(np.clip(found.b - self.b, *self.b_shifts))

    def f_error(self, differences: Floats) -> float:
        return float(np.max(np.abs(differences) / np.maximum(self.unit, np.abs(self.scores))))

    def _unless_zero(self, size: float, typical: float) -> float:
        return size if size > self.setting.rounding * typical else float(typical)


def proved_solution(reference: Reference) -> ProvedSolution:
    """In the variables of the primal, so for ν-SVC before the division by ρ."""
    p, proved, enclosure = setting_of(reference), reference.proved, reference.enclosure
    scale, b = float(proved.scale), float(proved.raw_b)
    sides = [proved.alpha, proved.alpha_star] if p.task.is_regression else reference.alpha
    alpha = np.array(sides, dtype=float)[..., p.rows]
    w = p.w_of(alpha) if reference.w is None else reference.w[p.columns] * scale
    level = _level({"rho": reference.rho, "epsilon": reference.epsilon}, p)
    if not proved.has_margin:  # ν-SVC with ρ = 0: f has no scale, and w is 0 to within the proof's radius
        scores, radius = p.X @ w + b, abs(scale) * (enclosure.score_radius if enclosure else 0.0)
    else:
        bounds = reference.scores()
        scores, radius = scale * bounds.value[p.rows], scale * bounds.radius[p.rows].max()
    unit = reference.unit if b else reference.flat_unit  # they differ for one class, where b = 0 means w = 0
    low, high = sorted(scale * shift for shift in reference.b_shifts(1e-9))
    return ProvedSolution(
        setting=p,
        value=reference.objective,
        w=w,
        b=b,
        level=level,
        xi=np.maximum(0, level - p.margins(scores)) * math.isfinite(p.C),
        alpha=alpha,
        proved_unit=level if p.task.divides_by_rho else unit,
        scores=scores,
        point_status=tuple(np.asarray(reference.point_status)[p.rows]),
        b_shifts=(low, high),
        w_radius=float(enclosure.radius) if enclosure else 0.0,
        f_radius=float(radius),
    )


def solution_of(point: Assignment, p: Setting, value: float) -> ProgramSolution:
    """Any program's variables as a model."""
    alpha = point.get("alpha", np.zeros(0))
    w, b = point.get("w"), float(point.get("b", 0.0))
    if w is None:
        w = p.w_of(alpha)
        if p.B:
            b = p.B**2 * float(p.dual_coef(alpha).sum())
    found = ProgramSolution(p, value, w, b, _level(point, p), np.zeros(len(p.y)), alpha)
    return replace(found, xi=point.get("xi", found.hinge)) if math.isfinite(p.C) else found


def _level(point: Assignment, p: Setting) -> float:
    if p.task.is_regression:
        return -float(point.get("epsilon", p.problem.epsilon))
    return float(point.get("rho", 0.0) if p.task.divides_by_rho else point.get("r", p.task.margin))
