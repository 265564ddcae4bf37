from base64 import b64decode
from xml.etree import ElementTree

import pytest

import svm_oracle as so
from report.samples import CRASH, FAILING, MARKUP, PASSING, WRONG, X, Y, saying


@pytest.mark.parametrize(
    ("shown", "start", "has_plot"),
    [
        (lambda: WRONG, "FAILED five-point", True),
        (lambda: CRASH, "CRASHED", False),
        (lambda: FAILING, "FAILED mine.py:fit", True),
        (lambda: PASSING, "PASSED", False),
        (lambda: so.solve(so.Problem(X, Y)), "OPTIMAL", True),
    ],
)
def test_a_notebook_shows_what_print_does_and_a_plot(shown, start, has_plot):
    bundle = shown()._repr_mimebundle_(include=None, exclude=None)
    assert bundle["text/plain"] == str(shown())
    assert bundle["text/plain"].startswith(start)
    _, found, image = bundle["text/html"].partition("base64,")
    assert bool(found) == has_plot
    if has_plot:
        assert ElementTree.fromstring(b64decode(image.partition('"')[0])).get("role") == "img"


def test_names_stay_text(page):
    results = saying(MARKUP)
    page.open(f"<meta charset=utf-8>{results._repr_mimebundle_()['text/html']}")
    assert page.texts("pre") == [str(results)]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert page.complaints() == []
