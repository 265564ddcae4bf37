from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from report.samples import CONTROLS, FAILING, MARKUP, PASSING, WRONG, results_of, saying
from svm_oracle.report.rendering import render_markdown


def tokens(results):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(render_markdown(results))
    return [token for block in blocks for token in block.children or [block]]


def test_a_summary_gives_the_outcome_the_cause_and_the_replay():
    texts = [token.content.strip() for token in tokens(FAILING)]
    for part in ("❌ svm-oracle: mine.py:fit failed", "c-rescaled", "five-point", "1.68", WRONG.replay):
        assert part in texts


def test_a_pass_is_short():
    assert len(render_markdown(PASSING).splitlines()) <= 4


def test_a_summary_fits_in_a_comment():
    case = replace(WRONG, id="@" * 9999, error=None, message="@" * 9999)
    assert len(render_markdown(results_of(*[case] * 500))) < 65_536


@pytest.mark.parametrize("text", [MARKUP, "~~a~~ _b_ ![c](d) \\ $e$", "# a", "- a", "1. a"])
def test_names_stay_text(text):
    found = tokens(saying(text))
    assert [token.type for token in found] == [token.type for token in tokens(saying("harmless"))]
    assert text in [token.content.replace("\u2060", "") for token in found]


def test_nobody_is_mentioned_and_nothing_is_linked():
    summary = render_markdown(replace(PASSING, candidate="@all #12 http://a.b www.a.b\n# x" + CONTROLS))
    assert not any(part in summary for part in ("@all", "#12", "http://", "www.a", "\n# x", "\x1b"))
