from pathlib import Path

import svm_oracle as so
from svm_oracle.corpus.load import find_case
from svm_oracle.report.explain import plot_svg

PLOT = Path(__file__).parents[2] / "docs" / "five-point.svg"


def test_the_plot_in_the_tutorial_is_current():
    drawn = plot_svg(so.solve(find_case("five-point").problem), rival=lambda X: X @ [0.67, 0.67] - 2)
    assert PLOT.read_text(encoding="utf-8") == drawn, "Run the save_plot call of docs/tutorial.md in docs/."
