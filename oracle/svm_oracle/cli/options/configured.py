"""Defaults from svm-oracle.toml, or `[tool.svm-oracle]` of pyproject.toml: every option is a key."""

import os
import sys
import tomllib
from pathlib import Path
from typing import Any

from cyclopts import App, ArgumentCollection, Token
from cyclopts.config import Dict

from svm_oracle.grading.options import require_known
from svm_oracle.grading.settings import checked, parsed, words_for
from svm_oracle.problem.errors import InputError, about

OWN_FILE, PROJECT_FILE = Path("svm-oracle.toml"), Path("pyproject.toml")  # in the current folder
# The file describes its own candidate. Its declaration must not be applied to another.
NAMING_A_CANDIDATE = {"candidate", "command", "libsvm-cli", "liblinear-cli"}
SELECTING_CASES = {"suite", "case", "data"}
FLAGS = {"header", "no-baseline"}


def no_config_words() -> list[str]:
    """A replay states every setting itself, and must not overwrite the configured reports."""
    try:
        return ["--no-config"] if _configs() else []
    except InputError:
        return ["--no-config"]


def apply_config(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    options = {
        name.removeprefix("--"): [token.value for token in argument.tokens]
        for argument in arguments
        for name in argument.parameter.name or ()
        if name.startswith("--")
    }
    typed = {name: values for name, values in options.items() if values}
    if "no-config" in typed or not (configs := _configs()):
        return
    if len(configs) > 1:
        raise InputError(f"Both {OWN_FILE} and {PROJECT_FILE} configure svm-oracle. Keep one of them.")
    [(file, config)] = configs.items()
    with about(file):
        require_known(config, sorted(options.keys() - {"no-config"}), "key")
    if "update-baseline" in config:
        raise InputError(
            f"{file} sets update-baseline, so every run would accept its own regressions. Remove the "
            "key, and pass --update-baseline when you mean it."
        )
    for name, value in config.items():
        if isinstance(value, bool) and name not in FLAGS:
            raise InputError(f"{file}: {name} takes a value, not true or false. Give one.")
    own, named = (
        {name: os.path.normpath(str(given[name])) for name in NAMING_A_CANDIDATE & given.keys()}
        for given in (config, {name: values[0] for name, values in typed.items()})
    )
    if own and named and own != named:
        print(f"note: {file} is about another candidate, so it is not used.", file=sys.stderr)
        return
    replaced = SELECTING_CASES if SELECTING_CASES & typed.keys() else set()
    values = {name: value for name, value in config.items() if name not in replaced}
    if "set" in values:  # a typed setting overrides only the one of its name
        [settings] = (argument for argument in arguments if argument.name == "--set")
        settings.tokens[:0] = [
            Token(value=word, source=str(file)) for word in _settings(values.pop("set"), file)
        ]
    Dict(values, source=str(file), use_commands_as_keys=False)(app, commands, arguments)


def _settings(given: Any, file: Path) -> list[str]:
    """From a table, or from words as on the command line."""
    with about(file):
        if isinstance(given, dict):
            return words_for(checked(given))
        return words_for(parsed(map(str, given if isinstance(given, list) else [given])))


def _configs() -> dict[Path, dict[str, Any]]:
    """Each file that has settings. A key is spelled like its option, without the leading dashes."""
    own, project = _table(OWN_FILE), _table(PROJECT_FILE)
    if _tool_table(own) and len(own) > 1:
        raise InputError(f"{OWN_FILE} has keys outside [tool.svm-oracle]. Remove that heading.")
    tables = {OWN_FILE: _tool_table(own) or own, PROJECT_FILE: _tool_table(project)}
    return {file: table for file, table in tables.items() if table}


def _table(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not TOML in UTF-8 ({error}). Repair it, or pass --no-config.") from None


def _tool_table(document: dict[str, Any]) -> dict[str, Any]:
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return {}
    table = tools.get("svm-oracle", {})
    if "svm_oracle" in tools or not isinstance(table, dict):
        raise InputError("The settings belong in a table named [tool.svm-oracle]. Rename yours.")
    return table
