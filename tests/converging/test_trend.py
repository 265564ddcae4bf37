"""Curves whose limit is known by construction. The optimum is at 0, and the level is 0.01."""

import numpy as np
import pytest

from svm_oracle.converging.trend import Snapshot, trend_of

WORKS = 2.0 ** np.arange(1, 21)
ALONG = np.array([1.0, -0.5, 0.25])
CONVERGED = {"arrived", "closing-in"}


def trends(distance, noise=lambda t: 0.0, seed=0):
    """One for each point at which the time may run out."""
    rng = np.random.default_rng(seed)
    answers = [distance(t) * ALONG + noise(t) * rng.normal(size=3) for t in WORKS]
    errors = [float(np.abs(f).max()) for f in answers]
    snapshots = [
        Snapshot(t, f, e, e <= 0.01, e > 0.01) for t, f, e in zip(WORKS, answers, errors, strict=True)
    ]
    return [trend_of(snapshots[:count]) for count in range(len(snapshots) + 1)]


@pytest.mark.parametrize(
    "distance",
    [
        lambda t: t**-0.5,
        lambda t: t**-0.1,
        lambda t: t**-0.01,
        lambda t: np.exp(-t / 1e8),  # it has barely left its start
        lambda t: 0.5 * np.exp(-t) + 0.5 * np.exp(-t / 1e5),  # a quick phase, then a slow one
    ],
)
def test_a_slow_method_never_levels_off(distance):
    assert "settled" not in trends(distance)


def test_one_over_root_t_converges_once_it_is_within_the_level_and_no_sooner():
    found = dict(zip(WORKS, trends(lambda t: t**-0.5)[1:], strict=True))
    # 2¹⁴ is the first work above 0.01⁻², and two answers must pass.
    assert [t for t, trend in found.items() if trend in CONVERGED] == list(WORKS[WORKS >= 2**15])
    assert found[2**14] == "improving"


@pytest.mark.parametrize("seed", range(10))
def test_noise_that_dies_away_does_not_level_off(seed):
    assert "settled" not in trends(lambda t: 0.0, lambda t: t**-0.5, seed)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("radius", [0.002, 0.05])
def test_a_ball_of_noise_is_neither(radius, seed):
    found = trends(lambda t: np.exp(-t / 300), lambda t: radius, seed)
    assert not {*CONVERGED, "settled"} & set(found)


@pytest.mark.parametrize(("bias", "expected"), [(0.2, "settled"), (0.005, "flat"), (1e-6, "arrived")])
def test_a_limit_is_judged_by_its_distance(bias, expected):
    assert trends(lambda t: bias + 1 / t)[-1] == expected
