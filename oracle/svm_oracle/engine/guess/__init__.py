"""Floating-point solvers. Nothing here is trusted: a bad guess costs time only."""
