"""The adapter's source, and the few lines that say what it does."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from svm_oracle.candidates.finding.calls import CHOSEN, literal
from svm_oracle.candidates.finding.readings import NO_INTERCEPT, Reading
from svm_oracle.candidates.python.opening import WrittenAdapter
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.tasks import TASKS

FUNCTIONS = ("decision_function", "predict")
KERNEL_DEFAULTS = {"gamma": 1.0, "degree": 3, "coef0": 0.0}
IMPORTS = {
    r"\bpartial\(": "from functools import partial",
    r"\bPath\(": "from pathlib import Path",
    r"\bnp\.": "import numpy as np",
    r"\bpd\.": "import pandas as pd",
    r"\bso\.": "import svm_oracle as so",
}
HEADING = '"""An adapter for svm-oracle, worked out from trial fits. Read it, edit it and commit it."""'


def as_documented(file: str, name: str) -> WrittenAdapter:
    return _written(file, f"fit = solver.{name}", (f"Found {name}, which is called and read as documented.",))


def adapter_for(file: str, readings: list[Reading], declaration: Declaration) -> WrittenAdapter:
    """One reading for each kernel."""
    call = readings[0].call
    stated = {
        key: value for key, value in asdict(declaration).items() if value != getattr(Declaration(), key)
    }
    lines = [f"@so.declare({', '.join(_keywords(stated))})"] * bool(stated)
    lines.append(f"def fit({', '.join(_signature(readings, declaration))}):")
    if len(readings) == 1 and call.kernel.has_w:
        lines += _indented(_body(readings[0]))
    else:
        for each in readings:
            lines += _indented([f'if kernel == "{each.call.kernel.name}":', *_indented(_body(each))])
        lines.append('    raise NotImplementedError(f"The adapter has no call for the {kernel} kernel.")')
    said = (
        _how_it_is_called(readings, declaration),
        _how_it_is_read(readings[0]),
        _what_was_chosen(readings[0]),
    )
    return _written(file, "\n".join(lines), tuple(filter(None, said)))


def _written(file: str, body: str, worked_out: tuple[str, ...]) -> WrittenAdapter:
    loading = f"solver = so.load_definitions(Path(__file__).parent / {Path(file).as_posix()!r})"
    imports = [line for pattern, line in IMPORTS.items() if re.search(pattern, loading + body)]
    if helpers := [name for name in ("flat", "kernel_function") if f"{name}(" in body]:
        imports.append(f"from svm_oracle.adapters import {', '.join(helpers)}")
    comments = [f"# {''.join(filter(str.isprintable, line))}" for line in worked_out]
    parts = [HEADING, "\n".join(comments), "\n".join(imports), loading + "\n", body]
    return WrittenAdapter("\n\n".join(parts) + "\n", worked_out)


def _signature(readings: list[Reading], declaration: Declaration) -> list[str]:
    call = readings[0].call
    stated = [each for each in TASKS[declaration.task].parameters if each != "C"]
    names = ["X", "y", *[call.variable] * bool(call.entry.parameter), *stated]
    optional: dict[str, Any] = {"sample_weight": None} if call.entry.having("sample_weight") else {}
    if len(readings) > 1 or not call.kernel.has_w:
        optional["kernel"] = call.kernel.name
        optional |= {name: KERNEL_DEFAULTS[name] for each in readings for name in each.call.kernel.parameters}
    for each in readings:
        optional |= each.call.settings
    return [*names, *["*"] * bool(optional), *_keywords(optional)]


def _body(reading: Reading) -> list[str]:
    items = [
        f'"{key}": {"lambda Q: " * (key in FUNCTIONS)}{value},' for key, value in reading.outputs.items()
    ]
    lines = reading.call.lines()
    if len(re.findall(r"\bresult\b", " ".join(lines + items))) == 1:
        # One that also predicts trains anew for each prediction.
        lines = [each for each in lines if "result" not in each or reading.witness != reading.call.entry.name]
        lines = [each.removeprefix("result = ") for each in lines]
    return [*lines, "return {", *_indented(items), "}"]


def _how_it_is_called(readings: list[Reading], declaration: Declaration) -> str:
    call = readings[0].call
    kernels = (
        each.call.kernel.name
        + " (computed by the adapter)" * ("kernel_function" in "".join(each.call.lines()))
        for each in readings
    )
    titles = " and ".join(dict.fromkeys(each.call.entry.title for each in readings))
    facts = [", ".join(kernels)]
    if parameter := call.entry.parameter:
        factor = f"{declaration.parameter_factor:g} × " * (declaration.parameter_factor != 1)
        law = factor + declaration.parameter.replace("/nC", "/(nC)")
        facts += [f"{parameter.name} = {law}"] * (parameter.name != law)
    facts += [declaration.form] * declaration.needs_separable_data
    facts += [f"intercept {declaration.intercept}"] * (declaration.intercept != "free")
    facts += [f"{declaration.feature_scaling} scaling"] * (declaration.feature_scaling != "none")
    facts += [f"given {call.layout.words}"] * bool(call.layout.words)
    facts += ["works only on more than a dozen rows"] * (call.size > 1)
    if call.entry.code.statements:
        facts.append(f"its variables {', '.join(call.values('call'))} are replaced")
    if shared := [
        each.name for each in call.entry.arguments if each.place == "global" and each.role not in CHOSEN
    ]:
        facts.append(f"its globals {', '.join(shared)} are set for each fit")
    return f"Found {titles}: {'; '.join([TASKS[declaration.task].title, *facts])}."


def _how_it_is_read(reading: Reading) -> str:
    plain = {
        key: re.sub(r"flat\(([^()]*)\)(\[0\]$)?", r"\1", value)
        if key == "b" and not reading.b_is_a_weight
        else re.sub(r"flat\(([^()]*)\)", r"\1", value)
        for key, value in reading.outputs.items()
    }
    state = [
        f"{key} = {plain[key]}" for key in ("w", "b", "alpha") if plain.get(key, NO_INTERCEPT) != NO_INTERCEPT
    ]
    if plain.get("decision_function", "").startswith("kernel_function"):
        state.append("its support vectors")
    state += [f"after {each}" for each in reading.call.afterwards if state]
    if reading.limit:
        return f"Read only {reading.limit}."
    if not reading.witness:
        return f"Read {', '.join(state)} by name: no predictor answered, to confirm them."
    if state:
        return f"Read {reading.witness}, and what it confirms: {', '.join(state)}."
    return f"Read only {reading.witness}: nothing else that it keeps gives the same predictions."


def _what_was_chosen(reading: Reading) -> str:
    chosen = ", ".join(_keywords(reading.call.chosen))
    return f"Chose {chosen}, which it requires. --set NAME=VALUE changes them." * bool(chosen)


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={literal(value)}" for name, value in values.items()]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
