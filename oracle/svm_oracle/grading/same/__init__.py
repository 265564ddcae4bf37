"""Comparing an export with its source. That needs no optimum."""
