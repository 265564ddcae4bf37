"""The choices that a problem offers, importable without NumPy."""

from typing import Literal

KernelName = Literal["linear", "poly", "rbf", "precomputed"]
Loss = Literal["hinge", "squared_hinge"]
Intercept = Literal["free", "penalized", "none"]
Proof = Literal["exact", "enclosure"]
