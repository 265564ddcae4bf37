"""Prints the tables of docs/performance.md, and draws its plot."""

import re
from pathlib import Path

import cyclopts
from threadpoolctl import threadpool_limits

import interfaces
import scaling
import solving
from workloads import workloads


def main(
    *,
    data_dir: Path | None = None,
    only: str = "",
    seed: int = 0,
    others: bool = True,
    plot: Path | None = None,
) -> None:
    """Time svm-oracle against other solvers, all on one thread.

    Parameters
    ----------
    data_dir
        A folder with the real data sets. Without it they are left out.
    only
        A regular expression that picks rows by their group and name, or "interfaces".
    seed
        For the synthetic data.
    others
        Whether to run PIQP, LIBSVM and LIBLINEAR beside Clarabel.
    plot
        Where to save the plot of time against rows.
    """
    with threadpool_limits(1):
        solving.report(
            [w for w in workloads(data_dir, seed) if re.search(only, f"{w.group} {w.name}")], others
        )
        if re.search(only, "interfaces"):
            interfaces.report(seed)
        if plot:
            scaling.plot(plot, seed)


if __name__ == "__main__":
    cyclopts.run(main)
