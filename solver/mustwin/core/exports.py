"""A package's public names, imported on first use: each command imports the package first."""

import importlib
from collections.abc import Callable
from typing import Any


def lazily(
    package: dict[str, Any], modules: dict[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Its `__getattr__` and `__dir__`, from its globals and the module of each name."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        package[name] = getattr(importlib.import_module(modules[name], package["__name__"]), name)
        return package[name]

    return find, lambda: package["__all__"]
