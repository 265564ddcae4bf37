"""The implementations under test, and how they are run."""
