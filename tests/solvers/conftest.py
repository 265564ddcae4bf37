from functools import cache

import pytest

from svm_oracle.corpus import load
from svm_oracle.diagnosis import observation
from svm_oracle.engine.solve import Approximation, approximate
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.grading.posing import content_hash


@pytest.fixture(autouse=True, scope="package")
def each_case_read_and_each_rival_solved_once():
    """Every solver gets the same cases, and every search starts from the same guesses."""
    solutions = {}

    def remembered(problem):
        key = content_hash(problem), type(problem.X)
        if key in solutions:
            return Approximation(space_of(problem), *solutions[key])
        solved = approximate(problem)
        solutions[key] = solved.dual_coef, solved.b  # its space may hold a whole kernel matrix
        return solved

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(observation, "approximate", remembered)
        patch.setattr(load, "read_case", cache(load.read_case))
        yield
