"""Whether a well-formed certificate's claim holds, worked out naively and apart from the checker."""

import math
from decimal import Context
from fractions import Fraction
from itertools import combinations, pairwise, permutations

HAIR = Fraction(1, 10**1000)  # below any product of two floats


class Judge:
    def __init__(self, document):
        self.document, self.claim, self.stated = document, document["claim"], document["problem"]
        stated, self.task = self.stated, self.stated["task"]
        self.y, self.s = (list(map(Fraction, stated[key])) for key in ("y", "weights"))
        self.is_hard = stated.get("C") == "inf"
        self.u = [s * (1 if self.is_hard else Fraction(stated.get("C", 1))) for s in self.s]
        self.budget = Fraction(stated.get("nu", 0)) * sum(self.u)
        self.B = Fraction(stated.get("intercept_scaling", 0))
        self.X = [self.dense(row) for row in stated["X"]]
        self.rows = [i for i, s in enumerate(self.s) if s]
        self.K = [[self.kernel(i, j) for j in range(len(self.y))] for i in range(len(self.y))]
        (key,) = self.claim.keys() & {"alpha", "dual_coef", "overlap"}
        given = list(map(Fraction, self.claim[key]))
        self.has_signs_right = key == "dual_coef" or min(given) >= 0
        self.beta = given if key == "dual_coef" else [a * y for a, y in zip(given, self.y, strict=True)]
        self.g = [dot(row, self.beta) for row in self.K]
        self.norm_squared = dot(self.g, self.beta)

    def dense(self, row):
        entries = dict(enumerate(row) if isinstance(row, list) else zip(*row.values(), strict=True))
        return [Fraction(entries.get(j, 0)) for j in range(self.stated["features"])]

    def kernel(self, i, j):
        name, x, z = self.stated["kernel"]["name"], self.X[i], self.X[j]
        given = {key: Fraction(value) for key, value in self.stated["kernel"].items() if key != "name"}
        if name == "precomputed":
            return x[j] + given["ridge"] * (i == j)
        if name == "rbf":
            power, context = -given["gamma"] * (dot(x, x) - 2 * dot(x, z) + dot(z, z)), Context(prec=200)
            return Fraction(context.exp(context.divide(*power.as_integer_ratio())))
        return (given.get("gamma", 1) * dot(x, z) + given.get("coef0", 0)) ** int(given.get("degree", 1))

    def primal(self, offsets):
        """`offsets` is (b,), (b − ρ, b + ρ) or (b + ε, b − ε)."""
        b, half = sum(offsets) / len(offsets), (offsets[0] - offsets[-1]) / 2
        if self.stated["intercept"] == "none" and b:
            return math.inf
        value = (self.norm_squared + ((b / self.B) ** 2 if self.B else 0)) / 2
        value += self.budget * (b if self.task == "one-class" else half)
        for i in self.rows:
            f, y, epsilon = self.g[i] + b, self.y[i], Fraction(self.stated.get("epsilon", half))
            margin = {"c-svc": 1, "nu-svc": -half, "one-class": 0}.get(self.task)
            for slack in [y - f - epsilon, f - y - epsilon] if margin is None else [margin - y * f]:
                if slack > 0 and self.is_hard:
                    return math.inf
                value += self.u[i] * max(0, slack) ** (1 if self.stated["loss"] == "hinge" else 2)
        return value

    def dual(self):
        alpha, is_hinge = list(map(abs, self.beta)), self.stated["loss"] == "hinge"
        is_feasible = (
            (self.is_hard or not is_hinge or all(a <= u for a, u in zip(alpha, self.u, strict=True)))
            and (sum(self.beta) == 0 or self.stated["intercept"] != "free" or self.task == "one-class")
            and (self.task not in {"nu-svc", "one-class"} or sum(alpha) == self.budget)
            and (self.task != "nu-svr" or sum(alpha) <= self.budget)
        )
        value = -(self.norm_squared + (self.B * sum(self.beta)) ** 2) / 2
        if self.task not in {"nu-svc", "one-class"}:
            value += dot(self.y, self.beta) - Fraction(self.stated.get("epsilon", 0)) * sum(alpha)
        if not is_hinge and not self.is_hard:
            value -= sum(alpha[i] ** 2 / (4 * self.u[i]) for i in self.rows)
        return value if is_feasible else -math.inf

    def holds(self):
        if not self.has_signs_right or any(b and not s for b, s in zip(self.beta, self.s, strict=True)):
            return False
        if self.stated["kernel"]["name"] == "precomputed" and not is_semidefinite(self.K):
            return False
        if self.document["status"] == "infeasible":
            is_balanced = self.stated["intercept"] == "none" or sum(self.beta) == 0
            return self.is_hard and any(self.beta) and is_balanced and self.norm_squared == 0
        b = Fraction(self.claim["b"])
        half = Fraction(self.claim.get("epsilon", 0)) - Fraction(self.claim.get("rho", 0))
        (ends,) = (value for key, value in self.claim.items() if key.endswith(("_interval", "_bounds")))
        offsets, ends = ([b + half, b - half], ends) if self.task.startswith("nu") else ([b], [ends])
        return (self.is_exact if self.document["proof"] == "exact" else self.encloses)(offsets, ends)

    def moved(self, offsets, k, value):
        return self.primal([*offsets[:k], value, *offsets[k + 1 :]])

    def is_exact(self, offsets, intervals):
        best, w = self.dual(), [dot(column, self.beta) for column in zip(*self.X, strict=True)]
        for k, ends in enumerate(intervals):
            for end, outward in zip(ends, (-1, 1), strict=True):
                at = outward / HAIR if end is None else Fraction(end)
                is_last = end is None or self.moved(offsets, k, at + outward * HAIR) > best
                if self.moved(offsets, k, at) != best or not is_last:
                    return False
        return (
            self.primal(offsets) == best == Fraction(self.claim["objective"])
            and self.norm_squared == Fraction(self.claim["norm_squared"])
            and w == list(map(Fraction, self.claim.get("w", w)))
        )

    def encloses(self, offsets, bounds):
        """The bounds must at least hold the offsets that are best for the given w, where those are free."""
        (low, high), radius = map(Fraction, self.claim["objective"]), Fraction(self.claim["radius"])
        dual, primal = self.dual(), self.primal(offsets)
        for k, ends in enumerate(bounds):
            for end, outward in zip(ends, (-1, 1), strict=True):
                if end is None or self.stated["intercept"] != "free":
                    holds = end is None or outward * (Fraction(end) - offsets[k]) >= radius * self.B
                else:
                    walk = [self.moved(offsets, k, Fraction(end) + outward * step) for step in (0, HAIR)]
                    holds = all(a < b or b == math.inf for a, b in pairwise(walk))
                if not holds:
                    return False
        return low <= dual and primal <= high and radius >= 0 and 2 * (primal - dual) <= radius**2


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def is_semidefinite(K):
    """Symmetric, with no principal minor below 0."""

    def minor(rows):
        return sum(
            (-1) ** sum(a > b for a, b in combinations(order, 2))
            * math.prod(K[i][j] for i, j in zip(rows, order, strict=True))
            for order in permutations(rows)
        )

    subsets = (rows for size in range(len(K)) for rows in combinations(range(len(K)), size + 1))
    return K == [list(column) for column in zip(*K, strict=True)] and all(
        minor(rows) >= 0 for rows in subsets
    )
