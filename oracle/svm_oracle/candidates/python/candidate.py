"""A function, an estimator, or the name of one, as a candidate."""

import inspect
import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import Any

import cloudpickle

from svm_oracle.candidates.interface import Candidate, Session
from svm_oracle.candidates.python.loading import locate
from svm_oracle.candidates.python.opening import Opening, is_file
from svm_oracle.candidates.python.worker import WorkerSession
from svm_oracle.problem.errors import InputError


@dataclass(frozen=True)
class PythonCandidate:
    source: Any
    isolate: bool = True
    # What the user said of it, which then need not be worked out.
    settings: Mapping[str, Any] = field(default_factory=dict, compare=False)
    declared: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        if isinstance(self.source, str):
            return self.source
        inner = self.source.func if isinstance(self.source, partial) else self.source
        if hasattr(inner, "get_params") and not inspect.isclass(inner):
            return " ".join(repr(inner).split())
        return str(getattr(inner, "__name__", type(inner).__name__))

    @property
    def arguments(self) -> tuple[str, ...]:
        return (self.source,) if isinstance(self.source, str) else ()

    def start(self, time_limit: float) -> Session:
        if isinstance(self.source, str) and not is_file(self.source):
            locate(self.source)
        opening = Opening(self.source, dict(self.settings), dict(self.declared))
        if self.isolate:
            return WorkerSession(self.name, _pickled(replace(opening, seconds=time_limit)), time_limit)
        from svm_oracle.candidates.finding.starting import open_session

        return open_session(opening)


def as_candidate(given: Any, *, isolate: bool = True) -> Candidate:
    is_one = not inspect.isclass(given) and all(hasattr(given, key) for key in ("name", "arguments", "start"))
    return given if is_one else PythonCandidate(given, isolate)


def informed(candidate: Candidate, settings: Mapping[str, Any], declared: Mapping[str, Any]) -> Candidate:
    """With the settings and the fields of a declaration that its trial fits must go by."""
    is_python = isinstance(candidate, PythonCandidate)
    return replace(candidate, settings=settings, declared=declared) if is_python else candidate  # type: ignore[type-var]


def _pickled(source: Any) -> bytes:
    """Code travels by value where the worker could not import it, as from a test module of pytest's."""
    registered: list[ModuleType] = []

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            is_code = inspect.isfunction(value) or inspect.isclass(value)
            module = sys.modules.get(value.__module__) if is_code else None
            is_new = module and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
            if module and is_new and hasattr(module, "__file__") and not _is_importable(module.__name__):
                cloudpickle.register_pickle_by_value(module)
                registered.append(module)
            return super().reducer_override(value)

    stream = io.BytesIO()
    try:
        Pickler(stream).dump(source)
    except Exception as error:
        raise InputError(
            f"The candidate cannot be sent to a worker process ({error}). "
            "Name it as 'file.py:name', or pass isolate=False."
        ) from None
    finally:
        for module in registered:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def _is_importable(module: str) -> bool:
    """By a fresh interpreter: `importlib.util.find_spec` would answer from what is already loaded."""
    package = module.partition(".")[0]
    specs = (finder.find_spec(package, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    spec = next(filter(None, specs), None)
    if spec is None or package in sys.stdlib_module_names:
        return spec is not None
    homes = spec.submodule_search_locations or [str(spec.origin)]
    return str(sys.modules[module].__file__).startswith(tuple(homes))
