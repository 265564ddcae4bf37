"""The L1 penalty, the elastic net and the joint multiclass losses: solved, certified and refused."""

import json
import math
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

import svm_oracle as so
from svm_oracle.engine import solve as engine
from svm_oracle.engine.piecewise import guess
from svm_oracle.engine.piecewise.form import piecewise_of
from svm_oracle.engine.piecewise.gradient import ascend
from svm_oracle.report.explain import plot_svg, render_solution
from svm_oracle.sweep import sweep

IRIS = load_iris(return_X_y=True)
MODELS = [
    {"penalty": "l1"},
    {"penalty": "l1", "loss": "squared_hinge"},
    {"penalty": "elasticnet", "l1_ratio": 0.3},
    {"penalty": "elasticnet", "l1_ratio": 0.3, "task": "epsilon-svr", "loss": "squared_hinge"},
    {"penalty": "l1", "task": "epsilon-svr"},
    {"multiclass": "crammer-singer"},
    {"multiclass": "weston-watkins"},
    {"multiclass": "weston-watkins", "loss": "squared_hinge"},
]


def drawn(model, n=24, d=4, **keywords):
    draw = np.random.default_rng(n)
    X = draw.normal(size=(n, d))
    signal = X[:, 0] - X[:, 1] + draw.normal(size=n)
    y = signal if "task" in model else np.digitize(signal, [-1, 1] if "multiclass" in model else [0])
    return so.Problem(X, y, 0.3, sample_weight=draw.integers(4, size=n) / 3, **model, **keywords)


def verified(ref):
    return so.verify(json.loads(json.dumps(ref.certificate())))


def test_l1_puts_all_the_weight_on_the_feature_that_is_cheaper():
    # The margin needs w₁ + 2w₂ ≥ 1, at the cost |w₁| + |w₂|.
    ref = so.solve(so.Problem([[1, 2], [-1, -2]], [1, -1], C=5, penalty="l1"))
    assert (ref.exact.objective, ref.exact.w, ref.exact.b) == (F(1, 2), (0, F(1, 2)), 0)
    assert (ref.zeros.tolist(), ref.is_w_unique, ref.b_radius) == ([True, False], True, 0)


def test_l1_is_not_unique_on_a_repeated_feature_and_the_elastic_net_is():
    problem = so.Problem([[2, 2, 1], [-2, -2, -1]], [1, -1], C=5, penalty="l1")
    ref, net = so.solve(problem), so.solve(replace(problem, penalty="elasticnet", l1_ratio=0.75))
    assert (ref.objective, ref.is_w_unique, ref.w_radius) == (0.5, False, math.inf)
    assert ref.zeros.tolist() == net.zeros.tolist() == [False, False, True]
    assert net.exact.w == (F(1, 4), F(1, 4), 0)
    assert np.isinf(ref.scores([[1, 0, 0]]).radius).all()
    assert verified(ref).radius is None


def test_w_can_be_unique_where_b_is_not():
    # At C = 1/4 a unit of w saves 1/2, so w = 0, and any b from −1 to 1 is optimal.
    ref = so.solve(so.Problem([[1], [-1]], [1, -1], C=0.25, penalty="l1"))
    assert (ref.objective, ref.zeros.tolist(), ref.w_radius, ref.b_radius) == (0.5, [True], 0, math.inf)


def test_a_penalized_intercept_takes_the_l1_penalty_too():
    # |b|/4 + (3 − b)² is least at b = 3 − 1/8.
    keywords = {"task": "epsilon-svr", "epsilon": 0, "loss": "squared_hinge", "intercept": "penalized"}
    assert so.solve(so.Problem([[0]], [3], penalty="l1", intercept_scaling=4, **keywords)).b == 2.875


@pytest.mark.parametrize(("multiclass", "gap"), [("crammer-singer", F(3, 8)), ("weston-watkins", F(3, 4))])
def test_the_joint_losses_on_one_axis_a_class(multiclass, gap):
    # A row's own class has 2g/3 and the others −g/3, so it costs g²/3 + mC(1 − g), with m = 1 or 2 losses.
    ref = so.solve(so.Problem(np.eye(3), list("abc"), C=0.25, multiclass=multiclass, intercept="none"))
    assert ref.exact.w[0] == (2 * gap / 3, -gap / 3, -gap / 3)
    assert ref.decision_function(np.eye(3)).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_both_backends_agree_where_they_meet(loss, intercept):
    plain = drawn({}, loss=loss, intercept=intercept, intercept_scaling=3)
    known = so.solve(plain).exact
    assert so.solve(replace(plain, penalty="elasticnet", l1_ratio=0)).exact.w == known.w
    # With two classes the weights are ±w/2, so ½‖W‖² is half the usual penalty.
    joint = so.solve(replace(plain, multiclass="weston-watkins", C=plain.C / 2)).exact
    assert (2 * joint.objective, tuple(2 * each for each in joint.w[1])) == (known.objective, known.w)


@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_both_proofs_are_verified_and_agree_with_cvxpy(model, intercept):
    problem = drawn(model, intercept=intercept, intercept_scaling=2)
    found, enclosed = so.crosscheck(problem), so.solve(problem, proof="enclosure")
    exact, (low, high) = found.reference, verified(enclosed).objective
    assert (found.outcome, len(found.programs), verified(exact).proof) == ("agrees", 2, "exact")
    assert low <= exact.exact.objective <= high
    apart = np.abs(np.array(exact.exact.w) - np.vectorize(F)(enclosed.claim()["w"])).max()
    assert apart <= enclosed.w_radius < 1e-12
    assert not (enclosed.zeros & ~exact.zeros).any()


def test_the_cross_check_tells_one_joint_loss_from_the_other(monkeypatch):
    from svm_oracle.formulations import piecewise

    for side in ("primal", "dual"):
        build = getattr(piecewise, side)
        monkeypatch.setattr(
            piecewise, side, lambda p, build=build: build(replace(p, multiclass="weston-watkins"))
        )
    found = so.crosscheck(drawn({"multiclass": "crammer-singer"}))
    assert [each.outcome for each in found.programs] == ["disagrees", "disagrees"]


@pytest.mark.parametrize(
    ("data", "ours", "theirs"),
    [
        (IRIS, {"multiclass": "crammer-singer"}, {"multi_class": "crammer_singer"}),
        (load_breast_cancer(return_X_y=True), {"penalty": "l1", "loss": "squared_hinge"}, {"penalty": "l1"}),
    ],
)
def test_liblinear_minimizes_the_same(data, ours, theirs):
    X, y = scale(data[0]), data[1]
    model = LinearSVC(C=0.1, tol=1e-8, max_iter=10**5, intercept_scaling=2, random_state=0, **theirs).fit(
        X, y
    )
    ref = so.solve(so.Problem(X, y, 0.1, intercept="penalized", intercept_scaling=2, **ours))
    assert ref.decision_function(X) == pytest.approx(model.decision_function(X), abs=1e-4)
    assert (ref.zeros == (model.coef_ == 0)).all()


@pytest.mark.parametrize("model", [MODELS[0], MODELS[1], MODELS[2], MODELS[5]], ids=str)
def test_many_sparse_features(model):
    draw = np.random.default_rng(0)
    X = sparse.random_array((60, 1500), density=0.02, format="csr", rng=draw)
    y = draw.integers(3 if "multiclass" in model else 2, size=60)
    ref = so.solve(so.Problem(X, y, **model), proof="enclosure")
    low, high = verified(ref).objective
    assert high - low < 1e-25


def test_ties_that_floats_cannot_resolve_are_solved_exactly():
    # x = 10⁹ and 10⁹ + 1 need w = 2, as any smaller w loses more at C = 10 than it saves.
    ref = so.solve(so.Problem([[1e9], [1e9 + 1]], [-1, 1], C=10, penalty="l1"))
    assert (ref.exact.w, ref.exact.b) == ((2,), -2_000_000_001)


def test_a_scheme_splits_into_problems_of_two_classes():
    problem = so.Problem(*IRIS, multiclass="ovr", penalty="l1", class_weight={0: 2})
    parts = so.subproblems(problem)
    assert list(parts) == [(0,), (1,), (2,)]
    assert (parts[0,].penalty, parts[0,].weights.sum(), parts[1,].weights.sum()) == ("l1", 200, 150)
    assert [each.n for each in so.subproblems(replace(problem, multiclass="ovo")).values()] == [100] * 3
    with pytest.raises(so.InputError, match="subproblems"):
        so.solve(problem)


@pytest.mark.parametrize("variant", [{"penalty": "l1"}, {"multiclass": "crammer-singer"}])
@pytest.mark.parametrize(
    "use",
    [
        sweep,
        plot_svg,
        render_solution,
    ],
)
def test_it_is_never_taken_for_the_plain_problem(variant, use):
    ref = so.solve(so.Problem([[1], [-1]], [1, -1], **variant))
    with pytest.raises(so.InputError, match=r"cannot be .* yet"):
        use(ref)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"penalty": "l0"}, "penalty must be one of"),
        ({"penalty": "elasticnet"}, "needs an l1_ratio"),
        ({"penalty": "elasticnet", "l1_ratio": math.nan}, "needs an l1_ratio"),
        ({"l1_ratio": 0.5}, "no effect"),
        ({"penalty": "l1", "kernel": "rbf"}, "linear kernel only"),
        ({"penalty": "l1", "C": math.inf}, "finite C"),
        ({"penalty": "l1", "task": "nu-svc"}, "finite C"),
        ({"multiclass": "joint"}, "multiclass must be one of"),
        ({"multiclass": "crammer-singer", "loss": "squared_hinge"}, "no squared loss"),
        ({"multiclass": "weston-watkins", "penalty": "l1"}, "Leave penalty unset"),
        ({"multiclass": "weston-watkins", "task": "epsilon-svr"}, "no classes"),
        ({"multiclass": "weston-watkins", "sample_weight": [1, 0]}, "every class"),
    ],
)
def test_what_is_no_such_model_is_refused(keywords, words):
    with pytest.raises(so.InputError, match=words):
        so.Problem([[1], [-1]], [1, -1], **keywords)


@pytest.mark.parametrize(
    "stated",
    [
        {"penalty": "elasticnet", "l1_ratio": 0.15},
        {"penalty": "elasticnet", "l1_ratio": 0.5, "loss": "squared_hinge", "task": "epsilon-svr"},
        {"penalty": "elasticnet", "l1_ratio": 0.15, "intercept": "penalized", "intercept_scaling": 3},
        {"multiclass": "crammer-singer", "intercept": "penalized"},
        {"multiclass": "weston-watkins"},
        {"multiclass": "weston-watkins", "intercept": "none"},
    ],
)
def test_gradient_steps_settle_at_the_proved_optimum_of_sparse_data(stated, monkeypatch):
    X = sparse.random_array((200, 700), density=0.02, rng=0, format="csr")
    problem = so.Problem(X, np.arange(200) % (3 if "multiclass" in stated else 2), **stated)
    monkeypatch.setattr(guess, "iterates", None)  # so that no other guess can stand in
    ref = so.solve(problem, proof="enclosure")
    x, _ = ascend(form := piecewise_of(problem))
    assert ref.w_radius < 1e-9
    assert x[:, : len(form.features)] == pytest.approx(np.atleast_2d(ref.w)[:, form.features], abs=1e-6)


@pytest.mark.parametrize("variant", [{"penalty": "l1"}, {"multiclass": "weston-watkins"}])
def test_a_proof_of_another_problem_is_withheld(variant, monkeypatch):
    monkeypatch.setattr(engine, "piecewise_of", lambda problem: piecewise_of(replace(problem, C=2)))
    with pytest.raises(so.Undecided, match="failed a last test"):
        so.solve(so.Problem([[1], [2], [3], [4]], [0, 1, 0, 1], **variant))


def test_a_case_states_no_penalty():
    with pytest.raises(so.InputError, match=r"cannot be .* yet"):
        so.Case("x", "core", (), "", so.Problem([[1], [-1]], [1, -1], penalty="l1"))
