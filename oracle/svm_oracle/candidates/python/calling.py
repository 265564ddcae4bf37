"""Which keywords a Python candidate is called with. It is offered more by naming more."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from svm_oracle.problem.kernels import KERNEL_PARAMETERS, POLYNOMIAL, RBF
from svm_oracle.problem.tasks import DEFAULT_TASK, TaskName

if TYPE_CHECKING:
    from svm_oracle.problem.arrays import Floats
    from svm_oracle.problem.problem import Problem

OFFERED = {"sample_weight", "task", "nu", "epsilon", "kernel", *KERNEL_PARAMETERS}


@dataclass(frozen=True, kw_only=True)
class Calling:
    """Each mapping holds the named parameters, and whether each is required.

    The methods raise NotImplementedError where the problem needs a keyword that is not named.
    """

    kind: Literal["function", "class", "instance"]
    settings: Mapping[str, bool]  # of the function, or of the constructor
    data: Mapping[str, bool]  # of the function, or of fit
    parameter: str | None  # the one that takes C
    takes_any: bool = False  # it has **kwargs

    @property
    def takes_y(self) -> bool:
        """A solver for one class may take X alone."""
        return any(name not in OFFERED for name in list(self.data)[1:2])

    @property
    def implied_task(self) -> TaskName:
        """By the keywords that it requires. An optional epsilon is as likely to be a tolerance."""
        if "nu" in self.settings and self.data and not self.takes_y:
            return "one-class"
        if self.settings.get("nu"):
            return "nu-svr" if self.parameter else "nu-svc"
        return "epsilon-svr" if self.settings.get("epsilon") else "c-svc"

    def keywords(self, problem: "Problem", parameter: float) -> dict[str, Any]:
        named = self.settings
        needed = [] if problem.kernel_type.has_w else ["kernel", *problem.kernel_parameters]
        if "kernel" not in named and named.get("gamma"):
            own = POLYNOMIAL.name if "degree" in named else RBF.name
            if problem.kernel != own:
                raise NotImplementedError(f"It requires gamma and takes no kernel, so it solves {own} only.")
            needed.remove("kernel")
        needed += [name for name in problem.parameters if name != "C"]
        needed += ["task"] * ("task" in named and problem.task != DEFAULT_TASK)
        if missing := [name for name in needed if name not in named]:
            raise NotImplementedError(f"It takes no {missing[0]}.")
        keywords: dict[str, Any] = {}
        # Where a hard-margin solver has an optional third parameter, that is something other than C.
        has_C = "C" in problem.parameters and not problem.is_hard_margin
        if (name := self.parameter) and (name in {"C", "c"} or named[name] or has_C):
            keywords[name] = parameter
        gamma = problem.gamma if "gamma" in needed else 1.0
        offer = {"kernel": problem.kernel, "gamma": gamma, "degree": problem.degree, "coef0": problem.coef0}
        offer |= {"task": problem.task, "nu": problem.nu, "epsilon": problem.epsilon}
        wanted = {*needed, *filter(named.get, offer), *({"kernel"} & named.keys())}
        return keywords | {name: value for name, value in offer.items() if name in wanted}

    def wants_weights(self, weights: "Floats") -> bool:
        is_weighted = bool((weights != 1).any())
        if is_weighted and "sample_weight" not in self.data:
            raise NotImplementedError("It takes no sample_weight.")
        return is_weighted or self.data.get("sample_weight", False)
