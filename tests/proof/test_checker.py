import json
import shutil
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import SVR, NuSVC, NuSVR, OneClassSVM

from proof.derived import ALL, EXACT, MIRRORED, document, exact, problem
from svm_oracle.proof import checker
from svm_oracle.proof.checker import Malformed, Refused, describe, verify

FIVE = EXACT["five points"]


def claiming(given, **changes):
    return given | {"claim": given["claim"] | changes}


@pytest.mark.parametrize("name", ALL)
def test_derived_certificates_are_accepted(name):
    claim = verify(ALL[name])
    assert f"{ALL[name]['status']} ({ALL[name]['proof']})" in describe(ALL[name], claim)


def test_it_returns_what_was_proved():
    claim = verify(EXACT["an interval of b"])
    assert claim.objective == (Fraction(3, 8), Fraction(3, 8))
    assert list(claim.bounds) == [(Fraction(-1, 2), Fraction(1, 2))]


def test_printed_bounds_are_rounded_outward():
    enclosed = claiming(ALL["poly, enclosed"], objective=["2/3", "4/3"])
    assert "from 0.66666666666666666 to 1.3333333333333334" in describe(enclosed, verify(enclosed))
    assert "0.66666666666666667 (rounded)" in describe(EXACT["poly"], verify(EXACT["poly"]))


def test_a_stationary_point_of_an_indefinite_kernel_is_no_proof():
    K = {"name": "precomputed", "ridge": 0}
    stationary = exact(problem([[0, -1], [-1, 0]], [-1, 1], C=5, kernel=K), "1", "1 1", "0", norm_squared="2")
    with pytest.raises(Refused, match="not semidefinite"):
        verify(stationary)


def long_certificate():
    """Any b from −1/2 to 1/2 is optimal, so one of 5,000 digits is."""
    return claiming(EXACT["an interval of b"], b=f"1{'0' * 4999}1/3{'0' * 5000}")


def test_numbers_past_the_interpreters_limit():
    limit = sys.get_int_max_str_digits()
    assert checker.fraction(f"-{Decimal(7**9000)}/{Decimal(11**7000)}") == Fraction(-(7**9000), 11**7000)
    assert verify(long_certificate()).status == "optimal"
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        (json.dumps(FIVE), 0, "objective   2.875"),
        (json.dumps(long_certificate()), 0, "from -0.5 to 0.5"),
        (json.dumps(claiming(FIVE, objective="3")), 1, "not the objective"),
        ("[", 2, "not strict JSON"),
    ],
    ids=["good", "long", "false", "junk"],
)
def test_it_runs_alone_with_the_standard_library(tmp_path, text, code, said):
    shutil.copy(checker.__file__, tmp_path)
    (tmp_path / "proof.json").write_text(text)
    command = [sys.executable, "-I", "-S", "-X", "int_max_str_digits=640", "checker.py", "proof.json"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == code
    assert said in ran.stdout + ran.stderr


def many_rows(count, **changes):
    return problem(MIRRORED[0] * count, MIRRORED[1] * count, C=1, **changes)


def enclosure(stated, alpha):
    claim = {"alpha": alpha, "objective": ["0", "9"], "radius": "9", "b": "0", "b_bounds": [None, None]}
    return document(stated, claim, proof="enclosure")


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (claiming(FIVE, b="9" * 10**7), "over 200,000 digits"),
        (claiming(FIVE, b="1e999999999"), "must be text"),
        (claiming(FIVE, alpha=[f"1/{'9' * 70_000}{k}" for k in "13579"]), "common denominator"),
        (FIVE | {"problem": FIVE["problem"] | {"features": 10**18}}, "length"),
        (
            EXACT["hard margin, sparse"]
            | {"problem": EXACT["hard margin, sparse"]["problem"] | {"features": 10**18}},
            "length",
        ),
        (
            enclosure(
                many_rows(1, kernel={"name": "poly", "gamma": 1, "degree": 10**9, "coef0": 0}), ["0"] * 2
            ),
            "degree",
        ),
        (enclosure(many_rows(1, kernel={"name": "rbf", "gamma": 1}), ["9" * 1000] * 2), "precision"),
        (enclosure(many_rows(10_000), ["1/" + "9" * 190_000] * 20_000), "operations"),
    ],
    ids=range(8),
)
def test_gigantic_numbers_are_refused_before_the_work(given, reason):
    with pytest.raises(Malformed, match=reason):
        verify(given)


@pytest.mark.parametrize("text", ['{"a": 1, "a": 2}', "[" * 100_000, "9" * 5000, "\udcff"], ids=range(4))
def test_only_strict_json_is_loaded(tmp_path, text):
    (tmp_path / "proof.json").write_text(text, errors="surrogateescape")
    with pytest.raises(Malformed, match="JSON"):
        checker.load(tmp_path / "proof.json")


@pytest.mark.parametrize("task", ["epsilon-svr", "nu-svr", "nu-svc", "one-class"])
def test_each_task_is_scaled_as_libsvm_scales_it(task):
    """LIBSVM's answer, made exactly feasible, must leave only a small gap."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(16, 2))
    y = {"nu-svc": np.tile([1, -1], 8), "one-class": np.ones(16, int)}.get(task, X[:, 0] ** 2)
    estimator, parameters = {
        "epsilon-svr": (SVR, {"C": 2, "epsilon": 0.25}),
        "nu-svr": (NuSVR, {"C": 2, "nu": 0.375}),
        "nu-svc": (NuSVC, {"nu": 0.625}),
        "one-class": (OneClassSVM, {"nu": 0.375}),
    }[task]
    fitted = estimator(gamma=0.5, tol=1e-9, **parameters).fit(X, y)
    top, budget = parameters.get("C", 1), Fraction(parameters.get("C", 1) * parameters.get("nu", 0) * 16)
    rho = float(budget) / np.abs(fitted.dual_coef_).sum() if task == "nu-svc" else 1
    beta = np.zeros(16, object)
    beta[fitted.support_] = [Fraction(round(each * rho * 2**40), 2**40) for each in fitted.dual_coef_[0]]
    free = [i for i in fitted.support_ if abs(beta[i]) < top]
    if task == "epsilon-svr":
        beta[free[0]] -= sum(beta)
    for side in [] if task == "epsilon-svr" else set(np.sign(beta[free])):
        wanted = side * budget / (1 if task == "one-class" else 2)
        beta[next(i for i in free if beta[i] * side > 0)] += wanted - sum(b for b in beta if b * side > 0)

    claim = {"objective": ["-99", "99"], "radius": "1/200", "b": str(Fraction(fitted.intercept_[0] * rho))}
    claim |= {"dual_coef": list(map(str, beta))} if "svr" in task else {"alpha": list(map(str, abs(beta)))}
    if task.startswith("nu"):
        name, value = ("rho", rho) if task == "nu-svc" else ("epsilon", abs(y - fitted.predict(X))[free[0]])
        claim |= {name: str(Fraction(value)), "offset_bounds": [["-9", "9"]] * 2}
    else:
        claim["b_bounds"] = ["-9", "9"]
    stated = problem(X.tolist(), y.tolist(), task, kernel={"name": "rbf", "gamma": 0.5}, **parameters)
    assert verify(document(stated, claim, proof="enclosure")).radius == Fraction(1, 200)


def with_ridge(gram, ridge, C, objective, alpha, norm_squared):
    stated = problem(gram, [1, -1], C=C, kernel={"name": "precomputed", "ridge": ridge}, intercept="none")
    return exact(stated, objective, f"{alpha} {alpha}", "0", norm_squared=norm_squared)


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        # Twins with opposite labels, which only the ridge τ parts: α = 1/τ.
        (with_ridge([[1, 1], [1, 1]], 2.0**-30, "inf", str(2**30), 2**30, str(2**31)), "decide the answer"),
        # Both α are at C = 2⁻¹⁰, so ‖w‖² = 4C² and the objective is 2C − 2C².
        (with_ridge([[1, 0], [0, 1]], 1, 2.0**-10, f"1023/{2**19}", "1/1024", f"1/{2**18}"), "no such ridge"),
    ],
)
def test_a_ridge_that_states_another_problem_is_refused(given, reason):
    with pytest.raises(Refused, match=reason):
        verify(given)


def test_a_large_row_excuses_no_ridge_on_the_small_ones():
    gram = [[2.0**24, 0, 0], [0, 1, 3], [0, 3, 1]]  # an eigenvalue is −2
    stated = problem(gram, [1, 1, -1], C=1e-5, kernel={"name": "precomputed", "ridge": 4})
    with pytest.raises(Refused, match="further from semidefinite"):
        verify(enclosure(stated, ["0"] * 3))


@pytest.mark.parametrize("name", EXACT)
def test_an_enclosure_is_called_optimal_only_if_it_is_tight(name):
    tight = ALL[f"{name}, enclosed"]
    wide = claiming(tight, objective=["-99", "99"], radius="1")
    key = "offset_bounds" if "offset_bounds" in wide["claim"] else "b_bounds"
    wide["claim"][key] = [[None, None]] * 2 if key == "offset_bounds" else [None, None]
    assert (verify(tight).status, verify(wide).status) == ("optimal", "bounded")
