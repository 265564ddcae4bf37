"""Pages, and what notebooks show."""
