"""Finding the settings that buy more work."""

from functools import partial

import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from svm_oracle.candidates.effort import Effort, raised
from svm_oracle.candidates.python.local import LocalSession


def classifier(X, y, C, eps=1e-3, epochs=50, lr=0.1, sv_threshold=1e-5, print_every_iter=10): ...


def regressor(X, y, C, epsilon, eps=0.1, tol=1e-4): ...


class Plain:
    def __init__(self, C=1.0, max_passes=5):
        self.C, self.max_passes = C, max_passes

    def fit(self, X, y): ...


@pytest.mark.parametrize(
    ("candidate", "settings", "expected"),
    [
        (classifier, {}, [("epochs", 50, False), ("eps", 1e-3, True)]),
        (partial(classifier, epochs=7), {"eps": 0}, [("epochs", 7, False)]),
        (regressor, {}, [("tol", 1e-4, True)]),
        (Plain, {}, [("max_passes", 5, False)]),
        (Plain(max_passes=9), {}, [("max_passes", 9, False)]),
        (SVR(tol=0.5), {}, [("tol", 0.5, True)]),
        (SVC(tol=0.5), {"max_iter": 3}, [("max_iter", 3, False), ("tol", 0.5, True)]),
        (
            make_pipeline(StandardScaler(), SGDClassifier(max_iter=8, tol=None, n_iter_no_change=2)),
            {},
            [("max_iter", 8, False), ("n_iter_no_change", 2, False)],
        ),
    ],
)
def test_efforts_are_found_by_name(candidate, settings, expected):
    assert LocalSession(candidate, settings).profile().efforts == tuple(Effort(*each) for each in expected)


def test_a_budget_rises_and_stays_whole_while_a_tolerance_falls_to_a_floor():
    efforts = [Effort("epochs", 3, False), Effort("tol", 1.0, True), Effort("eps", 1e-12, True)]
    settings = raised(efforts, 2.0)
    assert settings == {"epochs": 6, "tol": 0.25, "eps": 1e-12}
    assert isinstance(settings["epochs"], int)
