"""How small an error must be."""

from typing import Literal

Level = Literal["loose", "standard", "strict", "precise"]
TOLERANCES: dict[Level, float] = {"loose": 1e-1, "standard": 1e-2, "strict": 1e-5, "precise": 1e-10}
