"""The lines that a diagnosis names, as workflow commands of GitHub Actions."""

import os
from collections.abc import Iterator
from pathlib import Path

from svm_oracle.grading.results import Results
from svm_oracle.report.wording import summary
from svm_oracle.report.wording.text import visible

# As `escapeData` and `escapeProperty` of GitHub's actions/toolkit have them.
IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
IN_A_PROPERTY = IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(results: Results, repository: Path) -> Iterator[str]:
    """The likeliest line is an error, unless the baseline knows of the failure."""
    for diagnosis in summary.causes(results):
        for rank, line in enumerate(diagnosis.lines):
            file, _, cell = line.file.partition(".ipynb, ")
            title = f"svm-oracle: {diagnosis.code}"
            path = Path(os.path.relpath(file + ".ipynb" * bool(cell), repository)).as_posix()
            # A line of a cell is no line of the notebook's file.
            place = (
                {"title": f"{title}, {cell}, line {line.line}"}
                if cell
                else {"line": line.line, "title": title}
            )
            properties = (
                f"{key}={visible(str(value)).translate(IN_A_PROPERTY)}"
                for key, value in ({"file": path} | place).items()
            )
            message = visible("\n".join([diagnosis.message, *diagnosis.evidence]))
            level = "warning" if rank or results.passed else "error"
            yield f"::{level} {','.join(properties)}::{message.translate(IN_A_MESSAGE)}"
