"""The two ways in which the oracle declines to answer."""


class InputError(ValueError):
    """The input is not something that can be solved or graded. The message names the cause and a remedy."""


class Undecided(RuntimeError):
    """The input is fine, but the oracle could not prove an answer within its limits."""
