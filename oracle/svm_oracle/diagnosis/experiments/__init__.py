"""Detectors that put a question to the solver again, where there is one to ask."""
