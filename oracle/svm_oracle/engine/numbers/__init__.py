"""Exact numbers in bulk, and floats that know their error."""
