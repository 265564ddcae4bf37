"""Choices that several parts share, importable without NumPy."""

from typing import Literal

Proof = Literal["exact", "enclosure"]
Scheme = Literal["ovo", "ovr"]  # more than two classes: one versus one, or one versus the rest
