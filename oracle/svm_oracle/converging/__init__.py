"""Where a solver's answers go as it is given more work."""

TIME_LIMIT = 30.0  # seconds for one solver; here, so that the command line can show it without loading NumPy
