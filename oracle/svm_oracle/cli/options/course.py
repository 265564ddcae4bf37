"""The options for grading many submissions at once."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from svm_oracle.cli.options.views import File


@Parameter(name="*", group="For a folder, or several candidates")
@dataclass(frozen=True, kw_only=True)
class CourseOptions:
    """With any of these, even one candidate is scored as a submission."""

    csv: File = None
    """Write the scores, one row a submission; - is standard output."""
    require: Annotated[tuple[str, ...], Parameter(negative=())] = ()
    """A kernel whose cases count, or "weights"; may be repeated. Default: linear."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers do the grading."""


NO_COURSE = CourseOptions()
