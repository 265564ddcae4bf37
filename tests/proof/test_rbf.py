"""The checker's RBF sums, held to Decimal's exponential of exact distances, and its limit on time."""

import json
import random
from decimal import Context
from fractions import Fraction

import numpy as np
import pytest

import svm_oracle as so
from proof.derived import ALL
from svm_oracle.cli import run
from svm_oracle.proof import checker

FINE = Context(prec=160, traps=[])


def true_sums(X, beta, gamma):
    def kernel(x, z):
        exponent = Fraction(gamma) * sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(x, z, strict=True))
        return (
            Fraction(FINE.exp(FINE.divide(-exponent.numerator, exponent.denominator)))
            if exponent < 999
            else 0
        )

    return [sum(b * kernel(x, z) for b, z in zip(beta, X, strict=True) if b) for x in X]


def stored(row):
    return {"columns": [j for j, value in enumerate(row) if value], "values": list(filter(None, row))}


@pytest.mark.parametrize("seed", range(60))
def test_every_score_is_within_its_error(monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(checker, "_block_size", lambda *_: draw.choice([1, 2, 5]))
    monkeypatch.setattr(checker, "_word_width", lambda *_: draw.choice([1, 3, 8, 11]))
    scale, shift = draw.choice([(1, 0), (1e-9, 0), (1e20, 0), (1, 1e6)])
    entry = draw.choice(
        [lambda: draw.randint(-2, 2), lambda: draw.gauss(0, 1) * draw.choice([0, 1, 1, 1e-9])]
    )
    X = [[shift + scale * entry() for _ in range(3)] for _ in range(9)]
    X += [X[0], X[1], [0, 0, 0]]
    y, gamma = [1, -1] * 6, draw.choice([1e-7, 0.3, 1, 40]) / scale**2
    alpha = [Fraction(draw.choice([0, 1, 500]), draw.choice([1, 7])) for _ in X]
    rows = [stored(row) if draw.random() < 0.5 else row for row in X]
    stated = {
        "X": rows,
        "y": y,
        "weights": [1] * 12,
        "features": 3,
        "kernel": {"name": "rbf", "gamma": gamma},
    }
    problem = checker._read_problem(ALL["rbf"]["problem"] | stated, 1)
    truth = true_sums(X, [a * sign for a, sign in zip(alpha, y, strict=True)], gamma)
    for bits in [checker.Bits(0, 0), checker.Bits(40, 10), None]:
        point = checker._point(problem, list(map(str, alpha)), [], bits)
        for score, error, true in zip(point.scores, point.errors, truth, strict=True):
            assert abs(score - true * point.score_unit) <= error
    assert Fraction(max(point.errors), point.score_unit) < Fraction(1, 2**checker.RBF_BITS)


@pytest.mark.parametrize("digits", [5, 30, 100])
def test_a_bound_is_told_from_the_truth_however_near(digits):
    """For the rows 0 and 1 with α = 1, ‖w‖² = 2 − 2/e and D = 1 + 1/e."""
    stated = {"X": [[0], [1]], "y": [1, -1], "weights": [1, 1], "features": 1, "C": 1}
    problem = ALL["rbf"]["problem"] | stated | {"kernel": {"name": "rbf", "gamma": 1}}

    def claiming(low):
        claim = {"alpha": ["1", "1"], "b": "0", "b_bounds": [None, None], "radius": "1/10"}
        return ALL["rbf"] | {"problem": problem, "claim": claim | {"objective": [str(low), "7/5"]}}

    dual, step = 1 + Fraction(FINE.exp(-1)), Fraction(1, 10**digits)
    assert checker.verify(claiming(dual - step)).status == "optimal"
    with pytest.raises(checker.Refused, match="lower bound"):
        checker.verify(claiming(dual + step))


def test_a_proof_of_many_blocks_reports_its_progress():
    X = np.random.default_rng(0).normal(size=(500, 3))
    stages = []
    claim = so.verify(
        so.solve(so.Problem(X, X[:, 0] * X[:, 1] > 0, 0.1, kernel="rbf")), progress=stages.append
    )
    assert claim.status == "optimal"
    assert any(stage.endswith("support vectors: 50%") for stage in stages)


def test_running_out_of_time_is_undecided(tmp_path, capsys):
    (path := tmp_path / "proof.json").write_text(json.dumps(ALL["rbf"]))
    with pytest.raises(so.Undecided, match="within 1e-09 s"):
        so.verify(path, time_limit=1e-9)
    for limit, code in [("1e-9", 3), ("600", 0)]:
        arguments = [str(path), "--time-limit", limit]
        assert checker.main(arguments) == run(["verify", *arguments]) == code
        assert capsys.readouterr().out.count("verified") == (2 if code == 0 else 0)
