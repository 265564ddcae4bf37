"""Model files that other programs saved."""
