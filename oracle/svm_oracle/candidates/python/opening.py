"""What a worker is told of its candidate. Importable without NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from svm_oracle.candidates.python.loading import SUFFIXES


@dataclass(frozen=True)
class Opening:
    source: Any  # an object, its name, or a WrittenAdapter
    settings: Mapping[str, Any] = field(default_factory=dict)
    declared: Mapping[str, Any] = field(default_factory=dict)
    seconds: float | None = None  # for each trial fit


@dataclass(frozen=True)
class WrittenAdapter:
    source: str
    worked_out: tuple[str, ...]

    def load(self) -> Any:
        """Its function `fit`, as if `init` had written it into the current folder."""
        namespace: dict[str, Any] = {"__name__": "adapter", "__file__": str(Path.cwd() / "adapter.py")}
        exec(compile(self.source, "<adapter>", "exec"), namespace)
        return namespace["fit"]


def is_file(name: str) -> bool:
    """Whether it names a file alone, in which the solver has to be found."""
    return name.lower().endswith(SUFFIXES) and Path(name).is_file()
