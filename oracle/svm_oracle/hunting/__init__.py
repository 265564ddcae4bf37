"""The search for a small problem that a candidate gets wrong."""

BUDGET = 20.0  # seconds; here, so that the command line can show it without loading NumPy
