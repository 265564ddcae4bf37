"""Scripts and notebooks: running only the part of one that is needed."""
