from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--data-dir", type=Path, help="folder of real data sets; their tests are skipped without it"
    )


@pytest.fixture(scope="session")
def data_dir(request):
    given = request.config.getoption("--data-dir") or pytest.skip("needs --data-dir")
    return request.config.invocation_params.dir / given
