"""Settings in `[tool.svm-oracle]` of pyproject.toml, or in svm-oracle.toml, in the current folder."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from svm_oracle.grading.options import require_known
from svm_oracle.problem.errors import InputError, about

OWN_FILE, PROJECT_FILE = Path("svm-oracle.toml"), Path("pyproject.toml")


@dataclass(frozen=True)
class Config:
    file: Path
    values: dict[str, Any]  # each key is spelled like its option, without the leading dashes


def is_configured() -> bool:
    try:
        return bool(_configs())
    except InputError:
        return True


def read_config(known: Iterable[str]) -> Config | None:
    found = _configs()
    if len(found) > 1:
        raise InputError(f"Both {OWN_FILE} and {PROJECT_FILE} configure svm-oracle. Keep one of them.")
    if not found:
        return None
    with about(found[0].file):
        require_known(found[0].values, sorted(known), "key")
    return found[0]


def _configs() -> list[Config]:
    own, project = _table(OWN_FILE), _table(PROJECT_FILE)
    if _tool_table(own) and len(own) > 1:
        raise InputError(f"{OWN_FILE} has keys outside [tool.svm-oracle]. Remove that heading.")
    tables = {OWN_FILE: _tool_table(own) or own, PROJECT_FILE: _tool_table(project)}
    return [Config(file, table) for file, table in tables.items() if table]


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
