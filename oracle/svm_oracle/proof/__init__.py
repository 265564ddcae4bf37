"""Certificates and their checker: the standard library only, and nothing else of ours."""
