"""Where the built-in cases come from. Grading never runs a recipe: it reads the stored numbers."""
