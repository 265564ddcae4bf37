"""The cases that implementations are graded on."""
