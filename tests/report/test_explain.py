import importlib
import inspect
import math
import pkgutil
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse
from selenium.webdriver.support.select import Select

import svm_oracle as so
from report.samples import CONTROLS, MARKUP, X, Y, printed
from svm_oracle.report import explain
from svm_oracle.report.explain import plot_svg, render_crosscheck, render_solution, save_plot
from svm_oracle.report.plots import trade_off
from svm_oracle.report.solution_json import solution_document
from svm_oracle.sweep import sweep

WIDE = np.random.default_rng(0).normal(size=(5, 4))
PROBLEMS = {
    "one feature": so.Problem([[10000], [10001]], [-1, 1], C=10),
    "w = 0": so.Problem([[1, 1], [1, -1], [-1, 1], [-1, -1]], [1, -1, -1, 1]),
    "one place": so.Problem([[0, 0], [0, 0]], [1, -1]),
    "rbf": so.Problem(X, Y, kernel="rbf"),
    "precomputed": so.Problem([[2, 1], [1, 2]], [1, -1], kernel="precomputed"),
    "sparse and wide": so.Problem(sparse.csr_array(WIDE), Y, sample_weight=[0, 1, 2, 1, 1]),
    "hard margin": so.Problem(WIDE, Y, C=math.inf),
    "overlap": so.Problem(X, Y, C=math.inf),
    "overlap on a line": so.Problem([[0], [1], [2]], [1, -1, 1], C=math.inf),
    "overlap in space": so.Problem([[1, 2, 3]] * 2, [1, -1], C=math.inf),
    "regression on a line": so.Problem(WIDE[:, :1], WIDE[:, 1], task="epsilon-svr", kernel="rbf"),
    "regression in space": so.Problem(WIDE[:, :3], WIDE[:, 3], task="nu-svr"),
    "one class in the plane": so.Problem(X, None, task="one-class", kernel="rbf"),
    "one class in space": so.Problem(WIDE, None, task="one-class"),
    "nu": so.Problem(X, Y, task="nu-svc", nu=0.7),
    "rho within the radius": so.Problem([[0], [0], [1]], [1, -1, 1], task="nu-svc", nu=0.2, kernel="rbf"),
    "nu with no margin": so.Problem(X, Y, task="nu-svc", nu=0.1),
}


@pytest.fixture(scope="module")
def five_point():
    return so.solve(so.Problem(X, Y))


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_kind_of_problem_has_a_page(page, name):
    ref = so.solve(PROBLEMS[name])
    page.open(render_solution(ref, sweep(ref), name), width=360)
    assert page.texts("header .pill") == [ref.status]
    assert len(page.texts("#sweep-table tbody tr")) == (11 if "C" in ref.problem.parameters else 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.complaints() == []


def test_each_point_has_its_hinge_loss_and_its_status(page, five_point):
    page.open(render_solution(five_point, title="five-point"))
    assert page.texts("#point-table td:nth-child(5)") == ["0", "1/2", "7/4", "0", "0"]
    page.one("#point-table th:nth-child(5) button").click()
    assert page.texts("#point-table td:nth-child(5)") == ["0", "0", "0", "1/2", "7/4"]
    Select(page.one("[name=status]")).select_by_value("misclassified")
    assert page.texts("#point-table td:nth-child(2)") == ["(2.5, 2.5)"]


def test_the_trade_off_holds_the_known_solutions(five_point):
    by_C = {each.problem.C: each for each in sweep(five_point).solutions}
    # At C = 10, w = (−1, 1) and the objective is 21.
    assert [trade_off.total_loss(by_C[C]) for C in (1, 10)] == [9 / 4, 2]
    assert by_C[10].margin_width == pytest.approx(2**0.5)


@pytest.mark.parametrize("name", ["regression on a line", "regression in space", "sparse and wide"])
def test_the_total_loss_is_what_c_multiplies(name):
    ref = so.solve(PROBLEMS[name])
    assert 0.5 / ref.margin**2 + trade_off.total_loss(ref) == pytest.approx(ref.objective)


def test_a_hard_margin_is_reached_at_its_largest_multiplier():
    # w = 1 = α₁ + α₂, so each α is 1/2.
    assert sweep(so.solve(so.Problem([[-1], [1]], [-1, 1], C=math.inf))).center == 0.5


def test_a_sweep_that_runs_out_of_work_keeps_the_nearest_values_and_counts_the_rest(five_point):
    kept = [[each.problem.C for each in sweep(five_point, work).solutions] for work in (0, 1_000_000)]
    assert kept[0] == [1]
    assert {0.1, 1, 10} <= set(kept[1]) < {0.01, 0.1, 0.3, 1, 3, 10, 100}
    assert "10 could not be proved" in render_solution(five_point, sweep(five_point, 0))


def test_no_view_imports_the_solver():
    views = "svm_oracle.report"
    for module in pkgutil.walk_packages(importlib.import_module(views).__path__, f"{views}."):
        source = inspect.getsource(importlib.import_module(module.name))
        assert not re.search(r"engine(\.| import )solve|import .*\b(solve|sweep)\b", source), module.name


def test_of_too_many_rows_those_with_most_loss_are_listed(five_point, monkeypatch):
    monkeypatch.setattr(explain, "MOST_LISTED", 1)
    html = render_solution(five_point)
    assert "(2.5, 2.5)" in html
    assert "(2, 2)" not in html


def test_labels_and_titles_stay_text(page):
    text = MARKUP + CONTROLS
    page.open(render_solution(so.solve(so.Problem([[0], [1]], ["<i>", "<u>"])), title=text))
    assert page.texts("h1")[0].startswith(MARKUP)
    assert page.texts("#point-table td:nth-child(3)") == ["<i>", "<u>"]
    assert page.complaints() == []


def test_a_crosscheck_adds_the_formulations(page):
    found = so.crosscheck(so.Problem(X, Y))
    page.open(render_crosscheck(found, sweep(found.reference), "five-point"), width=360)
    assert page.texts(".lead") == [found.conclusion]
    assert {"hinge loss, C = 1", "dual, C = 1"} <= set(page.texts("#program-table tbody th"))
    assert len(page.texts(".claims tbody tr")) == len(found.claims)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.complaints() == []


def test_the_json_of_a_solution_states_the_model_without_the_data(five_point):
    stated = solution_document(five_point)["problem"]
    assert (stated["C"], stated["rows"]) == (1, 5)
    assert not stated.keys() & {"X", "y", "weights"}


def test_a_plot_is_saved_as_svg(five_point, tmp_path):
    save_plot(five_point, tmp_path / "plot.svg", rival=printed)
    layers = {path.get("class") for path in ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}path")}
    assert {"optimal", "margin", "candidate", "support", "violation"} <= layers


def test_a_plot_that_does_not_exist_is_refused():
    with pytest.raises(so.InputError, match="finite C"):
        plot_svg(so.solve(PROBLEMS["overlap in space"]))
