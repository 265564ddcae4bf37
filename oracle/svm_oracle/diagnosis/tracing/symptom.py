"""What a trace shows amiss, and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Variable


@dataclass(frozen=True)
class Symptom:
    words: str  # empty where nothing can be said but that the answer is wrong
    events: Sequence[Event]  # where it shows, the likeliest first
    stage: Literal["training", "stopping", "b", "outputs"] = "training"
    right: Sequence[Event] = ()  # they wrote the optimum, which clears all that fed them
    culprits: Sequence[Event] = ()  # they are named first, whatever the odds


def quoted(variable: Variable) -> str:
    name = variable[1].lstrip(".")
    return f"`{name}`" if name.isidentifier() else name
