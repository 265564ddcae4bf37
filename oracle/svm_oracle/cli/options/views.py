"""The options that write views of results, shared by every command that has some."""

import os
import sys
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from svm_oracle.formats.output import write_text
from svm_oracle.problem.errors import InputError

if TYPE_CHECKING:
    from svm_oracle.grading.results import Results

File = Annotated[Path | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Reports (- is standard output)")
@dataclass(frozen=True, kw_only=True)
class ViewOptions:
    """Where to write each view."""

    html: File = None
    """A page that works offline."""
    junit: File = None
    """JUnit XML, one test a case."""
    markdown: File = None
    """A summary for a pull request."""
    badge: File = None
    """An SVG badge."""

    @property
    def paths(self) -> list[Path]:
        return [path for path in astuple(self) if path is not None]


NO_VIEWS = ViewOptions()


def write_views(runs: Sequence["Results"], views: ViewOptions) -> None:
    """Several runs give a comparison page."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        from svm_oracle.report.annotations import annotations

        for results in runs:  # the runner reads both streams, and standard output may be carrying a view
            for command in annotations(results, Path(os.environ.get("GITHUB_WORKSPACE", "."))):
                print(command, file=sys.stderr)
    if not views.paths:
        return
    from svm_oracle.report.comparison import render_comparison
    from svm_oracle.report.junit import render_junit
    from svm_oracle.report.rendering import render_badge, render_markdown, render_results

    if views.badge and len(runs) > 1:
        raise InputError("A badge shows one run. Name one results file with --badge.")
    if views.html:
        write_text(views.html, render_results(runs[0]) if len(runs) == 1 else render_comparison(runs))
    if views.junit:
        write_text(views.junit, render_junit(runs))
    if views.markdown:
        write_text(views.markdown, "\n".join(map(render_markdown, runs)))
    if views.badge:
        write_text(views.badge, render_badge(runs[0]))
