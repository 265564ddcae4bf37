"""The choices that a problem offers, importable without NumPy."""

from typing import Literal

Task = Literal["c-svc", "nu-svc", "epsilon-svr", "nu-svr", "one-class"]
KernelName = Literal["linear", "poly", "rbf", "precomputed"]
Loss = Literal["hinge", "squared_hinge"]
Intercept = Literal["free", "penalized", "none"]
Proof = Literal["exact", "enclosure"]
Scheme = Literal["ovo", "ovr"]  # more than two classes: one versus one, or one versus the rest

TASK_PARAMETERS: dict[Task, tuple[str, ...]] = {
    "c-svc": ("C",),
    "nu-svc": ("nu",),
    "epsilon-svr": ("C", "epsilon"),
    "nu-svr": ("C", "nu"),
    "one-class": ("nu",),
}
KERNEL_PARAMETERS: dict[KernelName, tuple[str, ...]] = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "precomputed": (),
}
