"""The options that declare what a candidate solves. The task, loss and intercept are in ProblemOptions."""

from dataclasses import dataclass
from typing import Any

import cyclopts

from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.problem.declaration import FeatureScaling, Form, Multiclass, Parameter
from svm_oracle.problem.tasks import Penalty

SHARED = ("task", "loss", "intercept", "intercept_scaling")


@cyclopts.Parameter(
    name="*", group="What the candidate solves (also --task, --loss, --intercept, --intercept-scaling)"
)
@dataclass(frozen=True, kw_only=True)
class DeclarationOptions:
    """None leaves a field as the candidate declares it."""

    multiclass: Multiclass | None = None
    """How it treats more than two classes: one versus one, one versus the rest, by a joint loss, or not."""
    penalty: Penalty | None = None
    """What stands for ½‖w‖²."""
    l1_ratio: float | None = None
    """For elasticnet: ρ in ρ‖w‖₁ + ½(1 − ρ)‖w‖²."""
    parameter: Parameter | None = None
    """What it expects in place of C, for n rows. The λ of a mean loss is 1/nC."""
    parameter_factor: float | None = None
    """A constant that multiplies the parameter."""
    feature_scaling: FeatureScaling | None = None
    """How it scales each feature before it fits."""
    form: Form | None = None
    """hard-margin and max-r solve separable data only."""

    def declared(self, options: ProblemOptions) -> dict[str, Any]:
        given = {name: getattr(options, name) for name in SHARED} | vars(self)
        return {name: value for name, value in given.items() if value is not None}


AS_IT_DECLARES = DeclarationOptions()
