"""Results to show, built around the five-point example: its optimum is w = (−1/2, 1), b = −1/2."""

from dataclasses import replace
from itertools import product

import numpy as np

from svm_oracle.grading.results import (
    AnswerSummary,
    CaseResult,
    Diagnosis,
    Measures,
    Plot,
    Results,
    WorstPoint,
)
from svm_oracle.problem.declaration import Declaration

X = ((1.0, 2.0), (2.0, 2.0), (2.5, 2.5), (3.0, 1.0), (3.0, 3.0))
Y = (1, 1, -1, -1, 1)
AXES = (tuple(np.linspace(0, 4, 21).tolist()), tuple(np.linspace(0, 3.5, 15).tolist()))
MARKUP = "<img src=x onerror=alert(1)></script></pre>'\"&amp; [bold]x[/] {{7*7}} |*a*`b` @all ]]>"
CONTROLS = "\x1b[2J\x00\u202e\ud800"


def optimal(points):
    return tuple(-x1 / 2 + x2 - 0.5 for x1, x2 in points)


def printed(points):
    return tuple(0.67 * (x1 + x2) - 2 for x1, x2 in points)


PLOT = Plot(
    labels=Y,
    support=(False, True, True, True, True),
    candidate=printed(X),
    reference=optimal(X),
    points=X,
    axes=AXES,
    candidate_grid=printed(product(*AXES)),
    reference_grid=optimal(product(*AXES)),
)
DIAGNOSIS = Diagnosis(
    code="c-rescaled", message="It is optimal for C/n.", evidence=("9 digits",), remedy="Pass C·n."
)
WRONG = CaseResult(
    id="five-point",
    status="fail",
    error=1.68,
    level="standard",
    tags=("linear", "small"),
    problem="5 × 2, C = 1, linear",
    graded_on="scores",
    proof="exact",
    measures=Measures(suboptimality=5.7889 / 2.875 - 1, changed_predictions=1, kkt_stationarity=0.25),
    candidate=AnswerSummary(w=(0.67, 0.67), b=-2.0, objective=5.7889),
    reference=AnswerSummary(w=(-0.5, 1.0), b=-0.5, b_interval=(-0.5, -0.5), objective=2.875),
    worst=WorstPoint(row=3, x=X[3], found=0.68, required=-1.0),
    plot=PLOT,
    replay="svm-oracle grade mine.py:fit --case five-point",
)
RIGHT = CaseResult(id="right", status="pass", error=1e-7, level="standard", tags=("linear",), seconds=0.002)
EXACT = replace(RIGHT, id="exact", error=0.0, tags=("rbf",), seconds=10.0)
CRASH = CaseResult(
    id="two-points", status="crash", level="standard", message="ZeroDivisionError", output="Traceback"
)
SKIPPED = CaseResult(
    id="weighted", status="unsupported", level="standard", message="It takes no sample_weight."
)


def results_of(*cases, **changes):
    results = Results(
        candidate="mine.py:fit",
        declaration=Declaration(),
        objective=Declaration().objective(),
        level="standard",
        suite="core",
        seed=41,
        time_limit=10.0,
        versions={"numpy": "2.1"},
        started="2027-01-01T00:00:00+00:00",
        seconds=1.0,
        cases=cases,
    )
    return replace(results, **changes)


def saying(text):
    """Results with this text wherever a candidate, or the author of a case, has a say."""
    diagnosis = Diagnosis(code=text, message=text, evidence=(text,), remedy=text)
    fields = dict.fromkeys(("id", "message", "problem", "objective", "catches", "output", "replay"), text)
    wrong = replace(WRONG, tags=(text,), warnings=(text,), diagnoses=(diagnosis,), **fields)
    return results_of(
        wrong,
        replace(CRASH, message=text),
        RIGHT,
        diagnoses=(diagnosis,),
        versions={text: text},
        **dict.fromkeys(("candidate", "objective", "suite", "started"), text),
    )


FAILING = results_of(RIGHT, WRONG, EXACT, CRASH, SKIPPED, diagnoses=(DIAGNOSIS,))
PASSING = results_of(RIGHT, EXACT, SKIPPED, candidate="good.py:fit")
