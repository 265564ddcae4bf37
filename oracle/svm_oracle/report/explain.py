"""One problem explained: its page, with or without a cross-check, and its plot."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.formats.output import write_text
from svm_oracle.grading.plot import grid_axes
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError
from svm_oracle.report.plots import optimum, trade_off
from svm_oracle.report.rendering import render, render_page
from svm_oracle.report.terminal import crosscheck, solution

if TYPE_CHECKING:
    from svm_oracle.formulations.results import Crosscheck
    from svm_oracle.sweep import Sweep

MOST_LISTED = 1000
# For the hinge loss, a free intercept and equal weights.
STATEMENTS = {
    "max-margin": "max r, with yᵢf(xᵢ) ≥ r and ‖w‖ = 1",
    "hard margin": "min ½‖w‖², with yᵢf(xᵢ) ≥ 1",
    "soft margin": "min ½‖w‖² + C Σξᵢ, with yᵢf(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0",
    "hinge loss": "min ½‖w‖² + C Σ max(0, 1 − yᵢf(xᵢ))",
    "dual": "max Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼK(xᵢ, xⱼ), with 0 ≤ αᵢ ≤ C and Σαᵢyᵢ = 0",
}


def render_solution(ref: Reference, sweep: "Sweep | None" = None, title: str = "") -> str:
    return _page("solution.html", ref, title, sweep=sweep)


def render_crosscheck(found: "Crosscheck", sweep: "Sweep | None" = None, title: str = "") -> str:
    context = {"found": found, "words": crosscheck, "statements": STATEMENTS.items()}
    return _page("crosscheck.html", found.reference, title, sweep=sweep, **context)


def plot_svg(ref: Reference, rival: optimum.Scores | None = None) -> str:
    """`rival` is another decision function to draw beside the optimal one, such as `lambda X: X @ w + b`."""
    if (chart := optimum.chart_of_optimum(ref, rival)) is None:
        raise InputError("This problem has no decision function to draw. Use a finite C, or a larger nu.")
    return render("plot.svg", chart=chart)


def save_plot(ref: Reference, path: str | os.PathLike[str], rival: optimum.Scores | None = None) -> None:
    write_text(path, plot_svg(ref, rival))


def _page(template: str, ref: Reference, title: str, **context: Any) -> str:
    ref.problem.require_no_variant("drawn")
    listed, has_picture = _listed(ref), bool(grid_axes(ref.problem))
    return render_page(
        template,
        ref=ref,
        title=title or f"{ref.problem.n:,} rows, {ref.problem.d:,} features",
        listed=listed,
        has_picture=has_picture,
        coordinates=dense(ref.problem.X[listed]).tolist() if listed and has_picture else [],
        solution=solution,
        optimum=optimum,
        trade_off=trade_off,
        **context,
    )


def _listed(ref: Reference) -> list[int]:
    """Of too many rows, those that shape the solution most."""
    if not ref.has_scores:
        return []
    order = np.lexsort((-ref.alpha, -ref.slacks))
    return sorted(order[:MOST_LISTED].tolist())
