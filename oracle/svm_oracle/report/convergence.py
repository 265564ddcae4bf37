"""Runs of `converge`, as a page and as JSON."""

from collections.abc import Sequence
from typing import Any

import msgspec

from svm_oracle.converging.results import Convergence, overall
from svm_oracle.converging.schedule import spelled
from svm_oracle.report.plots.convergence import charts
from svm_oracle.report.rendering import render_page
from svm_oracle.report.wording import convergence as words


def render_convergence(runs: Sequence[Convergence]) -> str:
    return render_page("convergence.html", runs=runs, charts=charts(runs), words=words, spelled=spelled)


def convergence_document(runs: Sequence[Convergence]) -> dict[str, Any]:
    return {
        "format": "svm-oracle-convergence",
        "version": 1,
        "conclusion": overall([run.conclusion for run in runs]),
        "runs": msgspec.to_builtins(runs),
    }
