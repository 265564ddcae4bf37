"""The Jinja environment. Whatever a template prints is escaped for its format, unless it is marked safe."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from svm_oracle.report.wording import advice, changes, evidence, groups, summary, text


def render(template: str, **context: Any) -> str:
    return environment().get_template(template).render(context)


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("svm_oracle.report"),
        autoescape=lambda name: not str(name).endswith(".md"),
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (
        text.number,
        text.vector,
        text.tenths,
        text.duration,
        text.counted,
        text.one_line,
        text.visible,
        text.markdown,
    )
    jinja.filters.update({each.__name__: each for each in filters})
    jinja.tests["failed_another_check"] = evidence.failed_another_check
    jinja.globals.update(advice=advice, changes=changes, evidence=evidence, summary=summary, groups=groups)
    return jinja


def _visible(value: Any) -> Any:
    return text.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value
