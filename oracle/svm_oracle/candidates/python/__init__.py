"""Functions and estimators, in this process or in a worker."""
