"""Built-in candidates whose packages are optional extras."""

from importlib import import_module
from typing import Any

from svm_oracle.problem.errors import InputError


def optional(module: str, package: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"it needs the package {package} ({error}). Run `pip install {package}`, or install "
            f"svm-oracle with its extra [{extra}]."
        ) from None
