"""The textbook programs in CVXPY, and their cross-check."""
