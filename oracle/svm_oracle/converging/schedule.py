"""Which settings to try, from the least work to the most. Importable without NumPy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from svm_oracle.candidates.effort import Effort, effort_named, raised
from svm_oracle.grading.settings import parsed
from svm_oracle.problem.errors import InputError

Vary = str | Mapping[str, Sequence[float]] | None
LEAST_BUDGET, MOST_BUDGET = 2, 1e7  # a solver may allocate an array as long as its budget
BEYOND_ITS_OWN = 8  # times the work that the solver does by itself


@dataclass(frozen=True)
class Varied:
    """The one setting that the user named. Without values, they are chosen."""

    name: str
    values: tuple[float, ...] = ()

    @classmethod
    def of(cls, vary: Vary) -> "Varied | None":
        """From NAME, NAME=V1,V2,... or {NAME: values}."""
        if vary is None:
            return None
        try:
            if isinstance(vary, str):
                name, sign, text = (part.strip() for part in vary.partition("="))
                given = [parsed([f"{name}={each}"])[name] for each in text.split(",") if sign]
            else:
                [(name, numbers)] = vary.items()
                given = [parsed([f"{name}={each}"])[name] for each in numbers]
            values = [each for each in given if isinstance(each, int | float) and each > 0]
        except (ValueError, TypeError, AttributeError):
            name, given, values = "", [], []
        if not name.isidentifier() or values != given:
            raise InputError(
                f"Cannot vary {vary!r}. Give the name of one setting, alone or with positive numbers, as in "
                "epochs=10,100,1000,10000."
            )
        return cls(name, tuple(dict.fromkeys(values)))

    @property
    def effort(self) -> Effort:
        """With a value to start from. Where its name does not say which way is more work, its values do."""
        middle = self.values[len(self.values) // 2] if self.values else None
        if named := effort_named(self.name):
            return replace(named, value=middle or named.value)
        if not middle:
            raise InputError(
                f"Its name does not say that {self.name} is a budget or a tolerance. Give its values, from "
                f"the least work to the most, as in {self.name}=10,100,1000,10000."
            )
        return Effort(self.name, middle, is_tolerance=self.values[0] > self.values[-1])


@dataclass(frozen=True)
class Schedule:
    lead: Effort  # the one by which work is measured
    steps: tuple[dict[str, float], ...]
    efforts: tuple[Effort, ...]  # all that the solver has, varied or not

    @classmethod
    def of(cls, efforts: Sequence[Effort], varied: Varied | None) -> "Schedule":
        """Unless one is named, all move together, since any one may be what stops the solver."""
        if varied is None:
            lead = max(efforts, key=lambda each: (not each.is_tolerance, each.value))
            return cls(lead, _doubling(lead, efforts), tuple(efforts))
        lead = next((each for each in efforts if each.name == varied.name), varied.effort)
        given = tuple({lead.name: each} for each in sorted(varied.values, reverse=lead.is_tolerance))
        others = [each for each in efforts if each.name != lead.name]
        return cls(lead, given or _doubling(lead, [lead]), (lead, *others))

    def work(self, settings: Mapping[str, float]) -> float:
        return self.lead.work(settings[self.lead.name])

    def is_below_its_own(self, work: float) -> bool:
        return work < self.lead.work(self.lead.value)

    def beyond(self, settings: Mapping[str, float]) -> dict[str, float]:
        """These settings, with every budget well past the solver's own and every tolerance out of the way."""
        far = {each: each.times(math.inf if each.is_tolerance else BEYOND_ITS_OWN) for each in self.efforts}
        return {
            each.name: max(value, settings.get(each.name, value), key=each.work)
            for each, value in far.items()
        }


def _doubling(lead: Effort, efforts: Sequence[Effort]) -> tuple[dict[str, float], ...]:
    """Each step is twice the work. While a budget is below its own value, it alone holds the solver back."""
    halvings = 3 if lead.is_tolerance else max(0, int(math.log2(lead.value / LEAST_BUDGET)))
    steps = [raised(efforts, 1) | raised([lead], 0.5**k) for k in range(halvings, -1, -1)]
    for doublings in count(1):
        step = raised(efforts, 2**doublings)
        is_too_much = not lead.is_tolerance and step[lead.name] > max(
            MOST_BUDGET, BEYOND_ITS_OWN * lead.value
        )
        if is_too_much or step[lead.name] == steps[-1][lead.name]:
            break
        steps.append(step)
    return tuple(steps)


def spelled(settings: Mapping[str, float]) -> str:
    """A budget is written in full while it is short enough to type."""
    return ", ".join(
        f"{name}={value:{'.0f' if value % 1 == 0 and value < 1e9 else '.3g'}}"
        for name, value in settings.items()
    )
