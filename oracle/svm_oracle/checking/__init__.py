"""Grading a model that is already there: an answer, a fitted estimator or a file."""
