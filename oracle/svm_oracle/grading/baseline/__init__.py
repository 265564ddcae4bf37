"""Holding a run to an earlier one."""
