"""From a reference and an answer to a verdict."""
