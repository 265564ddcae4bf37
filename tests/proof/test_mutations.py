"""Every field of a good certificate is changed in turn. What the checker still accepts must still be true."""

import copy
import math
import random
import re
from fractions import Fraction

import pytest

from proof.derived import ALL, EXACT, loosened
from proof.judge import Judge, is_semidefinite
from svm_oracle.proof.checker import Malformed, Refused, verify

WORDS = [
    ["optimal", "infeasible"],
    ["exact", "enclosure"],
    ["c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"],
    ["hinge", "squared_hinge"],
    ["free", "penalized", "none"],
    ["linear", "poly", "rbf", "precomputed"],
]
JUNK = [True, [], {}, [[]], "", "junk", "1/0", "1.5", "١", math.nan, math.inf, 10**400]


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key), value[key]
            yield from places(value[key], (*path, key))


def changed(document, path, value):
    parent = result = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return result


def neighbours(value):
    if isinstance(value, int | float):
        tiny = [math.nextafter(value, side) for side in (-math.inf, math.inf)]
        return [0, -value, value + 1, value - 1, value * 2, value / 2, "inf", *tiny]
    if isinstance(value, str) and re.fullmatch(r"[-\d/]+", value):
        steps = [side * Fraction(1, 10**digits) for side in (-1, 1) for digits in (0, 5, 40)]
        return [None, "0", str(-Fraction(value)), *(str(Fraction(value) + step) for step in steps)]
    if isinstance(value, list):
        return [value[::-1], value + value[-1:]]
    return next((words for words in WORDS if value in words), [1, "0", "-7", "7"])


def accepts(document):
    try:
        return bool(verify(document))
    except Refused:
        return False


@pytest.mark.parametrize("name", ALL)
def test_no_change_gets_a_false_claim_accepted(name):
    good, false_claims = ALL[name], 0
    assert Judge(good).holds()
    for path, value in places(good):
        for other in [*neighbours(value), ...]:
            mutant = changed(good, path, other)
            try:
                verify(mutant)
            except Malformed:
                continue
            except Refused:
                false_claims += 1
                assert name not in EXACT or not Judge(mutant).holds(), f"refused {path} = {other}"
            else:
                assert Judge(mutant).holds(), f"accepted {path} = {other}"
    assert false_claims >= 20


@pytest.mark.parametrize("name", ["hard margin, sparse", "poly", "precomputed", "rbf", "nu-svr", "twins"])
def test_junk_in_any_field_is_malformed(name):
    for path, value in places(ALL[name]):
        for junk in JUNK:
            if junk != value or junk is True:
                with pytest.raises(Malformed):
                    verify(changed(ALL[name], path, junk))
        if isinstance(value, dict):
            with pytest.raises(Malformed):
                verify(changed(ALL[name], path, value | {"margin": "1"}))


@pytest.mark.parametrize("name", EXACT)
def test_accepted_bounds_hold_the_known_optimum_however_rough_the_multipliers(name):
    """Only the optimum tells whether bounds allow for the distance from w to w*."""
    truth, generator, accepted = verify(EXACT[name]), random.Random(0), 0
    for _ in range(150):
        rough = copy.deepcopy(loosened(EXACT[name]))
        claim, key = rough["claim"], "offset_bounds" if name.startswith("nu") else "b_bounds"
        if name == "one-class":
            moved = Fraction(generator.randint(0, 9), 20)
            claim["alpha"] = [str(1 - moved), str(moved)]
        elif not name.startswith("nu-svc"):
            factor = Fraction(generator.randint(*(20, 25) if name.startswith("hard") else (15, 20)), 20)
            multipliers = claim.get("alpha") or claim["dual_coef"]
            multipliers[:] = [str(Fraction(each) * factor) for each in multipliers]
        claim |= {"objective": ["-99", "99"], "radius": str(Fraction(generator.randint(0, 20), 10))}
        k, side = generator.randrange(len(truth.bounds)), generator.randrange(2)
        end, optimal = Fraction(generator.randint(-60, 60), 10), truth.bounds[k][side]
        bounds = [[None, None] for _ in truth.bounds]
        bounds[k][side] = str(end)
        claim[key] = bounds if key == "offset_bounds" else bounds[0]
        if accepts(rough):
            accepted += 1
            assert optimal is not None
            assert end >= optimal if side else end <= optimal
    assert accepted >= 5


def test_semidefinite_matrices_are_told_from_the_rest():
    generator, verdicts = random.Random(0), []
    for _ in range(200):
        rows = [[generator.randint(-2, 2) for _ in range(2)] for _ in range(3)] + [[0, 0]] * 2
        K = [[float(a * c + b * d) for c, d in rows] for a, b in rows]
        i, j = generator.randrange(3), generator.randrange(3)
        K[i][j] = K[j][i] = K[i][j] + generator.choice([0, 2.0**-48, -(2.0**-48), 1, 5e-324, -5e-324])
        stated = ALL["twins"]["problem"] | {"kernel": {"name": "precomputed", "ridge": 0}, "features": 5}
        stated |= {"X": K, "y": [1, 1, 1, 1, -1], "weights": [1] * 5}
        verdicts.append(accepts(ALL["twins"] | {"problem": stated, "claim": {"overlap": list("00011")}}))
        assert verdicts[-1] == is_semidefinite([list(map(Fraction, row[:3])) for row in K[:3]])
    assert 20 < sum(verdicts) < 180
