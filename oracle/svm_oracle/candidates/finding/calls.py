"""One way to call an entry, as lines of source. The trial fits and the adapter run the same lines."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from svm_oracle.candidates.finding.code import functions_of, globals_read, is_authors, is_name, names_returned
from svm_oracle.candidates.finding.entries import (
    KERNEL_ROLES,
    STATE_ROLES,
    Argument,
    EntryPoint,
    Place,
    arguments_of,
)
from svm_oracle.candidates.finding.names import ADDS_ONES, KERNEL_WORDS, SPARES_A_WEIGHT, role_of, suggests
from svm_oracle.problem.kernels import KERNEL_PARAMETERS, KernelType

# For what it requires and no case states. The report names each, and --set overrides it.
CHOSEN = {"step": 0.001, "budget": 1000, "passes": 20, "tolerance": 1e-5, "batch": 1, "seed": 0}
TAKEN_NAMES = {*"XyCQqKwb", "np", "pd", "solver", "model", "result", "flat", "so", "parameter"}
# What a parameter with another name than C gets in trial fits: one suits a λ, and the other a C.
STRENGTHS = (0.05, 20.0)
# How a width may stand for the γ of exp(−γ‖x − z‖²).
WIDTHS = ("(2 * gamma) ** -0.5", "gamma**-0.5", "gamma", "1 / (2 * gamma)", "1 / gamma")


@dataclass(frozen=True)
class Handover:
    """How the data is handed over. `rows` is a template for the training rows and for queries alike."""

    rows: str = "{}"
    labels: str = "y"
    words: str = ""
    together: str = ""  # where one argument takes both


ZERO_ONE = Handover(labels="(y > 0).astype(int)", words="labels 0 and 1")
ONES_FIRST, ONES_LAST = "np.insert({}, 0, 1, axis=1)", "np.insert({}, X.shape[1], 1, axis=1)"
ONES = {ONES_FIRST: "a first column of ones", ONES_LAST: "a last column of ones"}
PLAIN_LAYOUTS = (Handover(), Handover(labels="y[:, None]", words="y as a column"))
ARRAY_LAYOUTS = (*PLAIN_LAYOUTS, ZERO_ONE, Handover(labels="y.astype(int)", words="whole labels"))
LAYOUTS = (
    *ARRAY_LAYOUTS,
    Handover("{}.T", words="one column a point"),
    Handover("{}.T", "y[None, :]", "one column a point"),
    Handover("{}.tolist()", "y.tolist()", "lists"),
    Handover("np.asmatrix({})", "np.asmatrix(y).T", "NumPy matrices"),
    Handover("pd.DataFrame({})", "pd.Series(y)", "pandas tables"),
)
JOINT_LAYOUTS = (
    Handover(together="{-1: X[y < 0], 1: X[y > 0]}", words="the rows by label"),
    Handover(together="np.column_stack([X, y])", words="y as the last column"),
    Handover(together="list(zip(X, y))", words="pairs of a row and its label"),
)


@dataclass(frozen=True, kw_only=True)
class Call:
    entry: EntryPoint
    kernel: KernelType
    given: Mapping[str, Any]  # the user's settings
    selection: Mapping[str, str] = field(default_factory=dict)  # by role, what selects the kernel
    layout: Handover = Handover()
    strength: float = STRENGTHS[0]
    is_explicit: bool = False  # the selection can mean no other kernel
    size: int = 1  # how many times the usual rows its trial fits need
    afterwards: tuple[str, ...] = ()  # lines that compute what the fit leaves to its caller

    @property
    def variable(self) -> str:
        """The adapter's name for what stands for C."""
        return "C" if self.entry.having("C") else "parameter"

    @property
    def kernel_function(self) -> str:
        return f'kernel_function("{self.kernel.name}"{"".join(f", {p}={p}" for p in self.kernel.parameters)})'

    @property
    def settings(self) -> dict[str, Any]:
        """The solver's own, which the adapter takes as keywords."""
        return {
            each.name: self._setting(each)
            for each in self.entry.arguments
            if self._is_setting(each) and self._is_free(each.name)
        }

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that neither its author nor the user gave."""
        needed = (e.name for e in self.entry.arguments if not e.is_number and e.name not in self.given)
        return {name: self.settings[name] for name in needed if name in self.settings}

    def budgets(self, effort: int) -> dict[str, Any]:
        """For a trial fit. A budget that suits its author's data would be wasted on a dozen rows."""
        own = {e.name: self.settings.get(e.name) for e in self.entry.arguments if e.role == "budget"}
        usual = CHOSEN["budget"]
        return {
            name: effort * (usual if effort >= 10 else value if name in self.given else min(value, usual))
            for name, value in own.items()
            if isinstance(value, int | float) and value > 0
        }

    @property
    def unknown(self) -> list[Argument]:
        return [each for each in self.entry.arguments if each.is_required and self.value(each) is None]

    def value(self, argument: Argument, queries: str = "X") -> str | None:
        """The expression to pass. None leaves its default."""
        if self._is_setting(argument):
            return argument.name if self._is_free(argument.name) else literal(self._setting(argument))
        rows, parameter = self.layout.rows.format("X"), self.entry.parameter
        always = {"X": self.layout.together or rows, "y": self.layout.labels, **self.selection}
        always |= {"gram": f"{self.kernel_function}(X, X)", "epsilon": "epsilon", "nu": "nu"}
        always |= {"sample_weight": "sample_weight"} | ({parameter.role: self.variable} if parameter else {})
        width = "X.shape[1] + 1" if self.layout.rows in ONES else "X.shape[1]"
        always |= {"n_features": width}
        if argument.role in always:
            return always[argument.role]
        if argument.role == "flag" and (argument.is_required or argument.default is True):
            return "False"
        if_required = {
            "queries": self.layout.rows.format(queries),
            "test_labels": self.layout.labels if queries == "X" else f"np.ones(len({queries}))",
            "n_rows": "len(X)",
            "w": f"np.zeros({width})",
            "b": "0.0",
            "alpha": "np.zeros(len(X))",
            "errors": f"-1.0 * {self.layout.labels}",  # where α and b are 0
            **dict.fromkeys(KERNEL_ROLES, "1"),  # of a kernel that is not in use
        }
        is_wanted = argument.is_required or (argument.role == "queries" and queries != "X")
        return if_required.get(argument.role) if is_wanted else None

    def lines(self) -> list[str]:
        """They leave an instance in `model`, and what was returned in `result`."""
        lines = [f"solver.{name} = {value}" for name, value in self.values("global").items()]
        if self.entry.is_class:
            lines.append(f"model = solver.{self.entry.name}({self._keywords('constructor')})")
            lines += [f"model.{name} = {value}" for name, value in self.values("attribute").items()]
        lines += [f"result = {self.training()}"] * bool(self.entry.method or not self.entry.is_class)
        return [*lines, *self._results_as_globals(), *self.afterwards]

    def training(self, queries: str = "X") -> str:
        if self.entry.code.driver:
            return f"solver.{self.entry.method}(model)"
        if self.entry.code.statements:
            return f"so.replay(solver, {self.entry.method}, {self._keywords('call', queries)})"
        callee = f"model.{self.entry.method}" if self.entry.is_class else f"solver.{self.entry.name}"
        return f"{callee}({self._keywords('call', queries)})"

    def layouts(self) -> list[Handover]:
        entry = self.entry
        if not entry.having("y"):
            return list(JOINT_LAYOUTS)
        # A file that adds a column of ones outside its solver relies on it for b.
        outside = (
            re.search(ADDS_ONES, entry.script.text) if not re.search(ADDS_ONES, entry.code.text) else None
        )
        # So does a solver that leaves its first or last weight out of the penalty.
        sign = outside or re.search(SPARES_A_WEIGHT, entry.code.text)
        is_first = sign and re.search(r"^\w+\W+np\.ones|insert(\(|.*(, |=))0,|\[(0\] *=|1:)", sign[0])
        ones = ONES_FIRST if is_first else ONES_LAST
        widened = [
            replace(each, rows=ones, words=" and ".join(filter(None, (ONES[ones], each.words))))
            for each in ARRAY_LAYOUTS
        ]
        # Labels of −1 and 1 would become −3 and 1, and might still be told apart.
        y = next(each.name for each in entry.arguments if each.role == "y")
        doubles = re.search(rf"\b(2(\.0?)? ?\* ?{y}|{y} ?\* ?2(\.0?)?) ?- ?1\b", entry.code.text)
        layouts = [*widened * bool(sign), *LAYOUTS]
        return sorted(layouts, key=lambda each: bool(doubles) and each.labels != ZERO_ONE.labels)

    def selections(self) -> Iterator["Call"]:
        """Each way in which it may be told of this kernel, its author's own first."""
        entry, kernel = self.entry, self.kernel
        passed = {role: role for role in kernel.parameters if entry.having(role)}
        is_complete = len(passed) == len(kernel.parameters)
        widths = [{"sigma": each} for each in WIDTHS] if kernel.is_radial and entry.having("sigma") else []
        numbers = [passed] * is_complete + widths
        if entry.having("gram") and not entry.having("kernel"):
            yield replace(self, is_explicit=True)
        elif not (argument := entry.having("kernel")):
            yield from (
                replace(self, selection=each, is_explicit=each is passed and kernel.is_radial)
                for each in numbers
            )
        else:
            keys = "".join(re.findall(r"'\w+': ", entry.script.text))  # of a table of kernels
            strings = dict.fromkeys(re.findall(r"""["']([\w -]{3,24})["']""", entry.code.text + keys))
            words = sorted((each for each in strings if suggests(KERNEL_WORDS[kernel.name], each)), key=len)
            for word, each in ((word, each) for word in words[:2] for each in numbers):
                yield replace(self, selection={"kernel": repr(word), **each}, is_explicit=each is passed)
            if not isinstance(argument.default, str):
                for function, each in ((one, each) for one in self._functions() for each in numbers or [{}]):
                    yield replace(self, selection={"kernel": function, **each})
            codes = ["0", "1", "2"] if argument.is_number else [repr(kernel.name)] * (not words)
            defaults: list[dict[str, str]] = [] if argument.is_required else [{}]
            for choice in (*defaults, *({"kernel": each} for each in codes)):
                yield from (replace(self, selection=choice | each) for each in numbers)
            yield replace(self, selection={"kernel": self.kernel_function})

    def _functions(self) -> Iterator[str]:
        """The file's own: as it is, with its parameters bound, or called to make the kernel."""
        for name, function in vars(self.entry.code.module).items():
            if is_name(name) and is_authors(function) and suggests(KERNEL_WORDS[self.kernel.name], name):
                if function is self.entry.code.definition:
                    continue
                own = {each.role: each.name for each in arguments_of(function, "call")}
                bound = [", ".join(f"{own[role]}={role}" for role in self.kernel.parameters if role in own)]
                if self.kernel.is_radial and "sigma" in own:
                    bound = [f"{own['sigma']}={each}" for each in WIDTHS]
                yield f"solver.{name}"
                yield from (f"partial(solver.{name}, {each})" for each in bound if each)
                yield from (f"solver.{name}({each})" for each in bound)

    def _results_as_globals(self) -> Iterator[str]:
        """After `w, b = fit(X, y)`, a script's predictor reads w and b without being given them."""
        own, returned = self.entry.code.module, names_returned(self.entry.trainer)
        read = {
            name for one in vars(own).values() for each in functions_of(one) for name in globals_read(each)
        }
        for at, name in enumerate(returned):
            if name in read and role_of(name) in STATE_ROLES:
                yield f"solver.{name} = result" + f"[{at}]" * (len(returned) > 1)

    def _is_setting(self, argument: Argument) -> bool:
        if argument.role in self.selection or argument is self.entry.parameter:
            return False
        is_tunable = argument.role in CHOSEN and (argument.is_required or argument.is_number)
        return (
            argument.name in self.given or is_tunable or (not argument.role and argument.example is not None)
        )

    def _setting(self, argument: Argument) -> Any:
        own = argument.default if argument.is_number else CHOSEN.get(argument.role, argument.example)
        return self.given.get(argument.name, own)

    def _is_free(self, name: str) -> bool:
        has_kernels = self.entry.having("kernel", "gram", *KERNEL_ROLES)
        return name not in TAKEN_NAMES and not (has_kernels and name in {"kernel", *KERNEL_PARAMETERS})

    def values(self, place: Place, queries: str = "X") -> dict[str, str]:
        values: dict[str, str] = {}
        keyed: dict[str, list[str]] = {}
        for each in self.entry.arguments:
            if each.place == place and each.inside:
                keyed.setdefault(each.inside, [])
            if each.place == place and (value := self.value(each, queries)) is not None:
                if each.inside:
                    keyed[each.inside].append(f"{each.name!r}: {value}")
                else:
                    values[each.name] = value
        return values | {name: f"{{{', '.join(items)}}}" for name, items in keyed.items()}

    def _keywords(self, place: Place, queries: str = "X") -> str:
        return ", ".join(f"{name}={value}" for name, value in self.values(place, queries).items())


def literal(value: Any) -> str:
    """Source for a setting. Unlike repr, it can write infinity."""
    return ast.unparse(ast.Constant(value.item() if hasattr(value, "item") else value))
