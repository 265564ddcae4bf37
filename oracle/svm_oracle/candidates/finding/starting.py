"""Starting a Python candidate in this process: as documented where it can be, and otherwise by an adapter."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from svm_oracle.candidates.finding.code import Code, is_authors
from svm_oracle.candidates.finding.documented import documented_ending, is_documented
from svm_oracle.candidates.finding.entries import entries_of
from svm_oracle.candidates.finding.search import Finder
from svm_oracle.candidates.python.adapter import Adapter
from svm_oracle.candidates.python.loading import SUFFIXES, load, locate
from svm_oracle.candidates.python.local import LocalSession
from svm_oracle.candidates.python.opening import Opening, WrittenAdapter, is_file
from svm_oracle.candidates.scripts.definitions import load_definitions
from svm_oracle.problem.errors import InputError


def open_session(opening: Opening, before_trials: Callable[[], None] = lambda: None) -> LocalSession:
    """Raises InputError, and whatever its code raises as it loads."""
    source = opening.source
    if isinstance(source, str):
        source = _resolved(source, opening, before_trials)
    if isinstance(source, WrittenAdapter):
        return LocalSession(source.load(), opening.settings, source)
    return LocalSession(source, opening.settings)


def _resolved(name: str, opening: Opening, before_trials: Callable[[], None]) -> object:
    def search(file: str, only: str = "") -> WrittenAdapter:
        module = load_definitions(file)
        before_trials()
        return Finder(file, module, only, opening).adapter()

    if is_file(name):
        return search(name)
    (home, attribute), definition = locate(name), load(name)
    module = sys.modules.get(getattr(definition, "__module__", ""))
    is_plain = home.lower().endswith(SUFFIXES) and "." not in attribute
    is_plain &= "multiclass" not in opening.declared and opening.declared.get("penalty", "l2") == "l2"
    if not (is_plain and module):
        return definition
    adapter = None
    with suppress(InputError):
        adapter = Adapter(definition)
    if adapter and is_documented(Code(definition, module)):
        if (
            not inspect.isclass(definition)
            or hasattr(definition, "declaration")
            or not is_authors(definition)
        ):
            return definition
        # On a copy, so that the trial leaves nothing behind in the class that is graded.
        copy = vars(load_definitions(home)).get(attribute)
        if not is_authors(copy) or documented_ending(copy, opening) in {"answered", "malformed"}:
            return definition
    if not entries_of(module, attribute):  # the documented way says what is amiss
        return definition
    try:
        return search(home, attribute)
    except InputError:
        profile = adapter and adapter.profile
        if profile and (profile.takes_C or not replace(profile.declaration, **opening.declared).needs_C):
            return definition
        raise
