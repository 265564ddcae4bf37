"""A command's defaults from the configuration file: every option is a key."""

import os
import sys

from cyclopts import App, ArgumentCollection
from cyclopts.config import Dict

from svm_oracle.config import is_configured, read_config
from svm_oracle.problem.errors import InputError

# The file describes its own candidate. Its declaration must not be applied to another.
NAMING_A_CANDIDATE = {"candidate", "command", "libsvm-cli", "liblinear-cli"}
SELECTING_CASES = {"suite", "case", "data"}
FLAGS = {"header", "no-baseline"}


def no_config_words() -> list[str]:
    """A replay states every setting itself, and must not overwrite the configured reports."""
    return ["--no-config"] if is_configured() else []


def apply_config(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    options = {
        name.removeprefix("--"): [token.value for token in argument.tokens]
        for argument in arguments
        for name in argument.parameter.name or ()
        if name.startswith("--")
    }
    typed = {name: values for name, values in options.items() if values}
    if "no-config" in typed or (config := read_config(options.keys() - {"no-config"})) is None:
        return
    if "update-baseline" in config.values:
        raise InputError(
            f"{config.file} sets update-baseline, so every run would accept its own regressions. Remove the "
            "key, and pass --update-baseline when you mean it."
        )
    for name, value in config.values.items():
        if isinstance(value, bool) and name not in FLAGS:
            raise InputError(f"{config.file}: {name} takes a value, not true or false. Give one.")
    own, named = (
        {name: os.path.normpath(str(given[name])) for name in NAMING_A_CANDIDATE & given.keys()}
        for given in (config.values, {name: values[0] for name, values in typed.items()})
    )
    if own and named and own != named:
        print(f"note: {config.file} is about another candidate, so it is not used.", file=sys.stderr)
        return
    replaced = SELECTING_CASES if SELECTING_CASES & typed.keys() else set()
    values = {name: value for name, value in config.values.items() if name not in replaced}
    Dict(values, source=str(config.file), use_commands_as_keys=False)(app, commands, arguments)
