"""From "it failed" to what is wrong. docs/diagnosis.md describes the method; diagnose.py is the way in."""
