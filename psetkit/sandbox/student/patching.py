"""Changing a library for students, without paying to import one that they do not use."""

import sys
from collections import defaultdict
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Change = Callable[[Any], None]
_waiting: defaultdict[str, list[Change]] = defaultdict(list)


def when_imported(name: str, change: Change) -> None:
    """Apply the change to a module now if it is loaded, and otherwise as soon as it is."""
    if module := sys.modules.get(name):
        change(module)
        return
    _waiting[name].append(change)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _waiting else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_change(module: ModuleType) -> None:
            execute(module)
            for change in _waiting.pop(name, ()):
                change(module)

        spec.loader.exec_module = execute_and_change  # type: ignore[method-assign]
        return spec
