"""One pytest test for each case. pytest loads this module on every start, so it imports nothing heavy."""

from collections.abc import Callable, Mapping
from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "svm_oracle: a case of svm-oracle's, graded against its proved optimum"
    )


def case_tests(
    candidate: Any, suite: str = "core", *, xfail: Mapping[str, str] | None = None, **options: Any
) -> Callable[..., None]:
    """A test to assign to a name that starts with test_. It takes the arguments of `svm_oracle.grade`.

    `xfail` maps case ids, or patterns such as "rbf-*", to the reason why they are expected to fail.
    With a `baseline`, the failures that it knows are expected, and every regression fails.
    """
    from svm_oracle.testing import CaseTests

    tests = CaseTests(candidate, suite, options)

    @pytest.mark.svm_oracle
    @pytest.mark.parametrize("case", tests.parameters(xfail or {}))
    def test(pytestconfig: object, case: str, request: pytest.FixtureRequest) -> None:
        # The first parameter goes unused: in a test class, it is given the instance.
        __tracebackhide__ = True
        tests.run(case, request)

    return test
