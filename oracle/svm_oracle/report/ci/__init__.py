"""Views for a CI service."""
