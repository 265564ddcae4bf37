"""A faulty solver, with what a diagnosis must say of it."""

from dataclasses import dataclass

FAULTY = {}


@dataclass(frozen=True)
class Faulty:
    solver: object
    codes: set
    suite: str
    constants: dict
    says: str


def faulty(codes, *, suite="core", constants=None, says=""):
    """`codes` are separated by spaces. `says` must appear in one of the messages."""

    def register(solver):
        FAULTY[solver.__name__] = Faulty(solver, set(codes.split()), suite, constants or {}, says)
        return solver

    return register
