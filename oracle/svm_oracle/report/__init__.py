"""Views of solutions and results."""
