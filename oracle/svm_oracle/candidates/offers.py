"""What a program or a library cannot be asked. Each function raises NotImplementedError to say so."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from svm_oracle.candidates.interface import Request

if TYPE_CHECKING:
    from svm_oracle.problem.arrays import Floats


def require_plain(
    request: Request, tasks: Collection[str], kernels: Collection[str], *, takes_multiclass: bool = False
) -> None:
    problem = request.binary
    if problem.task not in tasks:
        raise NotImplementedError(f"It does not offer the task {problem.task}.")
    if problem.kernel not in kernels:
        raise NotImplementedError(f"It does not offer the {problem.kernel} kernel.")
    if not request.is_plain or (request.problem is not problem and not takes_multiclass):
        raise NotImplementedError("A program gets its data in one form only: dense, and labelled ±1.")
    if request.settings:
        raise NotImplementedError("A program takes its settings in its command.")


def require_unweighted(weights: "Floats") -> None:
    if (weights != 1).any():
        raise NotImplementedError("It takes no sample_weight.")


def class_weights(signs: "Floats", weights: "Floats") -> tuple[float, float]:
    """The weight of the negative class, then of the positive one."""
    negative, positive = set(weights[signs < 0].tolist()), set(weights[signs > 0].tolist())
    if len(negative) > 1 or len(positive) > 1:
        raise NotImplementedError("It takes a weight for each class, but none for each row.")
    return negative.pop(), positive.pop()
