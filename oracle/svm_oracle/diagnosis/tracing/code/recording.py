"""A trace: each statement that ran, the numbers that it wrote, and the earlier events that it read."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svm_oracle.diagnosis.tracing.code.source import Site, Variable
from svm_oracle.problem.arrays import Floats

MOST_NUMBERS = 20_000  # in a value that is kept
RESULT = "its result"  # in place of a name, for what a function returns


@dataclass(slots=True, eq=False)
class Event:
    site: Site
    inputs: list["Event"]
    control: "Event | None"  # the last test in its function, or else the call
    time: int = -1
    values: dict[Variable, Floats] = field(default_factory=dict)  # the whole of each, afterwards
    calls_own_code: bool = False
    is_call: bool = False  # its values are the arguments


class Recorder:
    """Rewritten code calls it with the number of a site."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.events: list[Event] = []
        self.unfinished: list[Event] = []  # after a crash, the last is the statement that raised
        self.sites = sites
        self._latest: dict[Variable, tuple[Event, int]] = {}  # with the id of the object
        self._tests: dict[Site | None, Event] = {}
        # By id, so that a write through another name is seen. Holding an object keeps its id its own.
        self._first_names: dict[int, tuple[Variable, Any]] = {}
        self._changes: dict[int, Event] = {}
        for number, site in enumerate(sites):
            if site.function is None and isinstance(site.node, ast.Assign):
                self.wrote(self.begin(number), *[ast.literal_eval(site.node.value)] * len(site.targets))

    def begin(self, number: int) -> int:
        site, inputs = self.sites[number], []
        for variable in site.reads:
            if latest := self._latest.get(variable):
                inputs.append(self._changes.get(latest[1], latest[0]))
        self.unfinished.append(Event(site, inputs, self._tests.get(site.function)))
        return number

    def wrote(self, number: int, *objects: Any) -> None:
        event = self._finished(number)
        if not (event.calls_own_code and isinstance(event.site.node, ast.Expr)):  # which reports for itself
            self._store(event, event.site, objects)

    def gave(self, number: int, value: Any) -> Any:
        event = self._finished(number)
        if not isinstance(event.site.node, ast.Return):
            self._tests[event.site.function] = event
            return value
        if (numbers := numbers_in(value)) is not None:
            event.values[event.site.function, RESULT] = numbers
        if self.unfinished:
            self.unfinished[-1].inputs.append(event)
        return value

    def enter(self, number: int, *arguments: Any) -> None:
        """The arguments are the caller's doing, but for the defaults."""
        heading = binding = self._finished(self.begin(number))
        if self.unfinished:
            caller = self.unfinished[-1]
            caller.calls_own_code = True
            read = [each for each in caller.inputs if not isinstance(each.site.node, ast.Return)]
            binding = Event(
                caller.site, [*read, *caller.inputs[-1:], heading], caller.control, len(self.events)
            )
            self.events.append(binding)
        self._tests[heading.site], binding.is_call = binding, True
        self._store(binding, heading.site, arguments)

    def _finished(self, number: int) -> Event:
        """Those above it were ended by an exception that has been caught."""
        site = self.sites[number]
        while self.unfinished and self.unfinished[-1].site is not site:
            self.unfinished.pop()
        event = self.unfinished.pop() if self.unfinished else Event(site, [], None)
        event.time = len(self.events)
        self.events.append(event)
        return event

    def _store(self, event: Event, site: Site, objects: Sequence[Any]) -> None:
        for (variable, (_, is_part)), value in zip(site.targets.items(), objects, strict=True):
            numbers, name = numbers_in(value), variable
            if numbers is not None and numbers.ndim:
                first_name, _ = self._first_names.setdefault(id(value), (variable, value))
                if is_part or (id(value) in self._changes and isinstance(site.node, ast.AugAssign)):
                    name, self._changes[id(value)] = first_name, event
            elif isinstance(site.node, ast.Expr) and (numbers is not None or not hasattr(value, "__len__")):
                continue  # a call cannot change a number, and `np` is no data
            self._latest[variable] = event, id(value)
            if numbers is not None:
                event.values[name] = numbers


def numbers_in(value: Any) -> Floats | None:
    """A copy, as floats. None for what is not a number, or an array or a list of them."""
    if isinstance(value, float):
        return np.array(value)
    try:
        if not isinstance(value, np.ndarray | np.generic | int | list | tuple):
            value = value.tolist() if hasattr(value, "tolist") else memoryview(value)
        array = np.asarray(value)
    except Exception:  # whatever a foreign type raises
        return None
    return array.astype(float) if array.dtype.kind in "biuf" and array.size <= MOST_NUMBERS else None
