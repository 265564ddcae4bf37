from xml.etree import ElementTree

import pytest

from report.samples import FAILING, PASSING, SKIPPED, results_of, saying
from svm_oracle.report.rendering import COLORS, render_badge


@pytest.mark.parametrize(
    ("results", "words", "outcome"),
    [
        (PASSING, "svm-oracle core: 2/2 pass, standard", "pass"),
        (FAILING, "svm-oracle core: 2/4 pass, standard", "fail"),
        (results_of(SKIPPED), "svm-oracle core: nothing graded, standard", "fail"),
        (results_of(complete=False), "svm-oracle core: interrupted, standard", "interrupted"),
        (saying('<"&\0'), r'svm-oracle <"&\x00: 1/3 pass, standard', "fail"),
    ],
)
def test_a_badge_gives_the_suite_the_count_and_the_level(results, words, outcome):
    badge = ElementTree.fromstring(render_badge(results))
    assert badge.find("{*}title").text == words
    assert badge.find("{*}rect").get("fill") == COLORS[outcome]
