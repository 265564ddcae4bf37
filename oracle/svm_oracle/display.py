"""How print() and notebooks show what users receive. The package plugs the views in, to avoid a circle."""

from collections.abc import Callable
from typing import ClassVar, Protocol


class Views(Protocol):
    def as_text(self, shown: object, /) -> str: ...

    def as_notebook_output(self, shown: object, /) -> dict[str, str]: ...


class Displayed:
    load_views: ClassVar[Callable[[], Views]]

    def __str__(self) -> str:
        return Displayed.load_views().as_text(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return Displayed.load_views().as_notebook_output(self)
