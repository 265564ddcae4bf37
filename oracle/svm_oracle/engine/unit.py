from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import DATA_ROUNDING, is_usual

__all__ = ["DATA_ROUNDING", "flat_unit", "flatness", "is_usual", "natural_unit"]


def natural_unit(reference: Reference) -> float:
    return reference.unit


def flat_unit(reference: Reference) -> float:
    return reference.flat_unit


def flatness(reference: Reference) -> tuple[bool, bool]:
    return reference.flatness
