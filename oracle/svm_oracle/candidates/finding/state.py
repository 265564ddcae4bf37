"""What a fit left behind, and the ways in which that might state f."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any

import numpy as np

from svm_oracle.candidates.finding.calls import ONES_FIRST, ONES_LAST
from svm_oracle.candidates.finding.code import is_authors, is_name, names_returned
from svm_oracle.candidates.finding.entries import STATE_ROLES
from svm_oracle.candidates.finding.names import role_of
from svm_oracle.candidates.finding.trials import TrialFit
from svm_oracle.problem.arrays import Floats

DEEPEST, LONGEST_TUPLE = 2, 8


@dataclass(frozen=True, eq=False)
class Leftover:
    """An attribute, or an item of what was returned."""

    expression: str
    name: str
    value: Any
    numbers: Floats | None

    @property
    def size(self) -> int:
        return 0 if self.numbers is None else self.numbers.size

    @property
    def role(self) -> str:
        return "w" if self.name == "coef_" else role_of(self.name)


@dataclass(frozen=True)
class Weights:
    """Expressions that may state g: as w, as α, or as coefficients on some vectors."""

    kind: str  # the key of the adapter's dict
    expression: str
    g: str  # in Q
    part: Leftover
    b: str = ""  # where the same vector holds b too


def parts_of(fit: TrialFit) -> list[Leftover]:
    returned = names_returned(fit.call.entry.trainer)
    seen: set[int] = set()

    def walk(expression: str, name: str, value: Any, depth: int) -> Iterator[Leftover]:
        numbers = None if value is None or isinstance(value, str | bool) else fit.value(f"flat({expression})")
        is_finite = numbers is not None and np.isfinite(numbers).all()
        yield Leftover(expression, name, value, numbers if is_finite else None)
        if depth == DEEPEST or id(value) in seen:
            return
        inner: list[tuple[str, str, Any]] = []
        if isinstance(value, Mapping):
            inner = [(f"[{key!r}]", key, each) for key, each in value.items() if type(key) is str]
        elif isinstance(value, tuple | list) and depth == 0 and len(value) <= LONGEST_TUPLE:
            written = returned if len(returned) == len(value) else ()
            called = [*getattr(value, "_fields", written), *[""] * len(value)]
            inner = [(f"[{index}]", called[index], each) for index, each in enumerate(value)]
        elif is_authors(type(value)):
            seen.add(id(value))
            offered = [*getattr(value, "__dict__", ()), "coef_", "intercept_"]
            held = {key: fit.value(f"{expression}.{key}") for key in offered if is_name(key)}
            inner = [(f".{key}", key, each) for key, each in held.items() if each is not None]
        for step, key, each in inner:
            yield from walk(expression + step, key, each, depth + 1)

    roots = {"model": "model", "result": returned[0] if len(returned) == 1 else "", "w": "w", "b": "b"}
    shared = (
        each for each in fit.call.entry.arguments if each.place == "global" and each.role in STATE_ROLES
    )
    roots |= {f"solver.{each.name}": each.name for each in shared if each.name not in returned}
    values = {root: value for root in roots if (value := fit.value(root)) is not None}
    return [part for root, value in values.items() for part in walk(root, roots[root], value, 0)]


def primal_weights(fit: TrialFit, parts: list[Leftover]) -> Iterator[Weights]:
    d = fit.toy.X.shape[1]
    ends = {ONES_FIRST: [("[1:]", "[0]")], ONES_LAST: [("[:-1]", "[-1]")]}
    for part in sorted(parts, key=lambda each: each.role != "w"):
        if part.numbers is None:
            continue
        vectors = [f"flat({part.expression})"]
        if part.numbers.size > d + 1 and part.expression == "result":  # all its iterates
            vectors = ["flat(result[-1])", "flat(result[:, -1])"]
        for vector in vectors:
            size = np.size(fit.value(vector))
            if size == d:
                yield Weights("w", vector, f"Q @ {vector}", part)
            elif size == d + 1:
                for w, b in ends.get(fit.call.layout.rows, [*ends[ONES_LAST], *ends[ONES_FIRST]]):
                    yield Weights("w", vector + w, f"Q @ {vector}{w}", part, vector + b)


def dual_weights(fit: TrialFit, parts: list[Leftover], *, is_regression: bool) -> Iterator[Weights]:
    (n, d), kernel = fit.toy.X.shape, fit.call.kernel_function
    vectors = {f"flat({each.expression})": each for each in parts if each.numbers is not None}
    sizes = {text: part.size for text, part in vectors.items()}

    def of_size(size: int) -> list[str]:
        return [text for text in vectors if sizes[text] == size]

    whole = [(each, each) for each in of_size(n)]
    if is_regression:
        whole += [(f"({one} - {other})", one) for one, other in permutations(of_size(n), 2)]
        for each, (first, second) in product(of_size(2 * n), permutations(["[: len(X)]", "[len(X) :]"])):
            whole.append((f"({each}{first} - {each}{second})", each))
    for alpha, source in whole:
        if not is_regression:
            yield Weights("alpha", alpha, f"{kernel}(Q, X) @ ({alpha} * y)", vectors[source])
        unsigned = alpha if is_regression else f"{alpha} * y"
        yield Weights("alpha", unsigned, f"{kernel}(Q, X) @ {alpha}", vectors[source])
    # Most keep the support vectors alone, and which row each came from cannot be told where rows repeat.
    for text, part in vectors.items():
        if fit.value(f"np.shape({part.expression})") == (sizes[text] // d, d):
            alike = of_size(sizes[text] // d)
            signs = [each for each in alike if np.all(np.abs(fit.value(each)) == 1)]
            for one, sign in product(alike, [*signs, ""]):
                coefficients = f"({one} * {sign})" if sign else one
                g = f"{kernel}(Q, {part.expression}) @ {coefficients}"
                yield Weights("decision_function", g, g, vectors[one])


def intercepts(parts: list[Leftover]) -> list[str]:
    """A zero would match by chance wherever there is no intercept, so it counts only under b's name."""
    single = [each for each in parts if each.size == 1]
    kept = [each for each in single if each.role == "b" or np.any(each.numbers)]
    return [f"flat({each.expression})[0]" for each in sorted(kept, key=lambda each: each.role != "b")]
