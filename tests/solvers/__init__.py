"""Solvers that grade the grader. They share no code with the package."""
