"""Import on first use, so that a command pays only for the libraries that it needs."""

import importlib
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from wavesift.errors import InputError


def exports(
    package: str, modules: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """Build a package's `__getattr__`, `__dir__` and `__all__`.

    `modules` maps each public name to the module, relative to `package`, that defines it.
    A name that the module's path ends with stands for the module itself, unless the module
    defines that name.
    """

    def lookup(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = importlib.import_module(f"{package}.{modules[name]}")
        if modules[name].rpartition(".")[2] == name:
            return getattr(module, name, module)
        return getattr(module, name)

    return lookup, lambda: sorted(modules), sorted(modules)


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f'In the wavesift folder, run: pip install ".[{extra}]"'
        ) from error
