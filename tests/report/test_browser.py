from dataclasses import replace

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from report.samples import (
    CONTROLS,
    FAILING,
    MARKUP,
    PASSING,
    PLOT,
    WRONG,
    X,
    optimal,
    printed,
    results_of,
    saying,
)
from svm_oracle.report.comparison import render_comparison
from svm_oracle.report.plots.answer import chart_of
from svm_oracle.report.rendering import render_results

CASES = "#case-table tbody th"
PAGES = {
    "failing": lambda: render_results(FAILING),
    "passing": lambda: render_results(PASSING),
    "empty": lambda: render_results(results_of()),
    "long names": lambda: render_results(saying("x" * 300)),
    "comparison": lambda: render_comparison([FAILING, PASSING, saying("x" * 300)]),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_quiet_offline_and_fits_a_phone(page, name):
    page.open(PAGES[name](), width=360)
    page.unfold()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.complaints() == []


def test_a_page_that_asks_for_another_file_is_noticed(page):
    page.open("<img src=missing.png><script>console.error('oh')</script>")
    complaints = page.complaints()
    assert page.file.with_name("missing.png").as_uri() in complaints
    assert any('"oh"' in each for each in complaints)


def test_the_first_screen_says_what_happened_and_what_to_do(page):
    page.open(render_results(FAILING))
    assert page.texts("header .pill") == ["failed"]
    assert "level standard" in page.one("header").text
    assert "c-rescaled" in page.one("#wrong").text
    assert "Pass C·n." in page.one("#next").text
    assert WRONG.replay in page.one("#next").text
    assert page.evaluate("document.getElementById('next').getBoundingClientRect().bottom") < 800


def test_filters_narrow_the_cases_together(page):
    page.open(render_results(FAILING))
    assert page.texts(CASES) == ["five-point", "two-points", "right", "exact", "weighted"]
    Select(page.one("[name=status]")).select_by_value("pass")
    assert page.texts(CASES) == ["right", "exact"]
    Select(page.one("[name=kinds]")).select_by_value("linear")
    assert page.texts(CASES) == ["right"]
    assert page.texts("output") == ["1 of 5"]
    page.one("a[data-kind=rbf]").click()
    assert page.texts(CASES) == ["exact"]
    Select(page.one("[name=kinds]")).select_by_value("")
    page.one("[name=search]").send_keys("POINT", Keys.ENTER)
    assert page.texts(CASES) == ["five-point", "two-points"]
    assert page.complaints() == []


def test_the_keyboard_sorts_by_value_with_blanks_last(page):
    page.open(render_results(FAILING))
    error = page.one("#case-table th:nth-child(4) button")
    error.send_keys(Keys.ENTER)
    assert page.texts(CASES) == ["exact", "right", "five-point", "two-points", "weighted"]
    error.send_keys(Keys.SPACE)
    assert page.texts(CASES) == ["five-point", "right", "exact", "two-points", "weighted"]
    assert page.texts("[aria-sort=descending]") == ["Error"]
    page.one("#case-table th button").send_keys(Keys.ENTER)
    assert page.texts(CASES) == sorted(case.id for case in FAILING.cases)


def test_a_link_unfolds_the_evidence(page):
    page.open(render_results(results_of(WRONG, replace(WRONG, id="é #2", output="printed"))))
    assert "printed" not in page.texts("pre")
    page.one("#case-table tbody tr:nth-child(2) a").send_keys(Keys.ENTER)
    assert "printed" in page.texts("pre")


def test_the_comparison_filters_by_diagnosis_and_sorts(page):
    page.open(render_comparison([PASSING, FAILING]))
    page.one("#run-table th:nth-child(3) button").click()
    assert page.texts("#run-table tbody th") == ["mine.py:fit", "good.py:fit"]
    Select(page.one("[name=diagnosis]")).select_by_value("c-rescaled")
    assert page.texts("#run-table tbody th") == ["mine.py:fit"]


def test_dark_follows_the_system(page):
    def brightness(scheme, part):
        page.open(render_results(FAILING), scheme=scheme)
        return page.evaluate(f"+getComputedStyle(document.body).{part}.match(/\\d+/)[0]")

    assert brightness("dark", "backgroundColor") < 60 < 200 < brightness("dark", "color")
    assert brightness("light", "color") < 60 < 200 < brightness("light", "backgroundColor")


@pytest.mark.parametrize("render", [render_results, lambda results: render_comparison([results])])
def test_names_stay_text(page, render):
    def structure(text):
        page.open(render(saying(text)))
        page.unfold()
        return page.evaluate(
            "[...document.querySelectorAll('*')].map(e => e.tagName + e.getAttributeNames())"
        )

    assert structure("harmless") == structure(MARKUP + CONTROLS)
    assert MARKUP + r"\x1b[2J\x00\u202e\ud800" in page.texts("pre")
    Select(page.one("form select:last-of-type")).select_by_index(1)
    assert page.texts("output")[0].startswith("1 of")
    assert page.complaints() == []


def test_the_shading_covers_where_the_labels_differ(page):
    chart = chart_of(PLOT)
    page.open(render_results(FAILING))
    for point, found, required in zip(X, printed(X), optimal(X), strict=True):
        x, y = chart.x.share(point[0]) * chart.width, (1 - chart.y.share(point[1])) * chart.height
        is_shaded = page.evaluate(
            f"document.querySelector('.difference').isPointInFill(new DOMPoint({x}, {y}))"
        )
        assert is_shaded == (found * required < 0)
